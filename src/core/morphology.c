#include "src/core/morphology.h"

const task_kind extreme_filter_task = {.name = "extreme_filter", .takes_any_data = true},
                median_filter_task = {.name = "median_filter", .takes_any_data = true};

key_rule extreme_filter_rule(const task *filter) {
    kiln_dtype dtype = filter->inputs[0].dtype;
    bool greatest = extreme_filter_of(filter)->greatest;
    key_rule rule = key_rule_create(dtype, dtype_size(dtype), greatest);
    /* An ascending sort puts NaN last, and this needs it first. */
    if (!greatest) rule.rotation = dtype == KILN_BOOL ? HIGHEST_u8 - 1 : -rule.rotation;
    return rule;
}

/* A larger tile sorts fewer pixels twice, and a smaller one has fewer strangers to walk past. On
 * Zen 3 a margin from 8 to 48 makes little difference. The cap bounds memory. */
enum { TILE_MARGIN = 24, LARGEST_TILE = 1024 };

static median_axis median_axis_of(const task *filter, int axis, int64_t unit) {
    const median_filter_parameters *parameters = median_filter_of(filter);
    const layout *input = &filter->inputs[0].layout;
    int64_t size = input->shape[axis];
    int window = axis == HEIGHT ? parameters->rows : parameters->columns;
    int64_t longest = min64(window + TILE_MARGIN, LARGEST_TILE);
    int64_t tile = min64(size, round_up(divide_up(size, divide_up(size, longest)), unit));
    return (median_axis){.input_stride = input->strides[axis],
                         .output_stride = filter->outputs[0].layout.strides[axis],
                         .size = (i32)size,
                         .window = window,
                         .tile = (i32)tile,
                         .tiles = (i32)divide_up(size, tile)};
}

median_plan median_plan_of(const task *filter, int64_t items) {
    const median_filter_parameters *parameters = median_filter_of(filter);
    const layout *input = &filter->inputs[0].layout, *output = &filter->outputs[0].layout;
    bool is_wide = parameters->columns > parameters->rows;
    median_axis along = median_axis_of(filter, is_wide ? WIDTH : HEIGHT, 1),
                across = median_axis_of(filter, is_wide ? HEIGHT : WIDTH, items);
    int64_t region = (int64_t)(along.tile + along.window - 1) * (across.tile + across.window - 1);
    return (median_plan){
        .rule = median_filter_rule(filter),
        .along = along,
        .across = across,
        .input_offset = input->offset,
        .input_batch_stride = input->strides[BATCH],
        .output_offset = output->offset,
        .output_batch_stride = output->strides[BATCH],
        .tiles = input->shape[BATCH] * along.tiles * across.tiles * input->shape[CHANNELS],
        .room = round_up(region, MEDIAN_CHUNK),
        .channels = (i32)input->shape[CHANNELS],
        .border = parameters->border,
    };
}
