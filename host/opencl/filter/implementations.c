/* Launches the separable and one-dimensional filters. */
#include "cl/filter/axis_grid.h"
#include "host/opencl/filter/frames.h"
#include "host/opencl/image/tiles.h"
#include "src/core/filter.h"

enum {
    GROUP_ITEMS = 256,
    ADJACENT_LINES = 32, /* in a tile of an axis: a warp's worth of adjacent memory */
    AXIS_ITEM_ROWS = 7,
    LONGEST_PIECE = 256,
    WIDEST_HALO_IN_TILES = 2 /* beyond which two passes do less */
};

/* What TAP_ARGUMENTS of cl/filter/taps.h receives. */
typedef struct tap_values {
    axis_taps taps;
    f32 singles[2];
    void *given;
    bool fp64;
} tap_values;

/* Taps that are not given still need some buffer. */
static tap_values tap_values_of(const task *work_item, axis_taps taps, int operand_index) {
    const operand *given = &work_item->inputs[taps.rule.kind == TAPS_GIVEN ? operand_index : 0];
    return (tap_values){placed_taps(taps, given),
                        {(f32)taps.scale, (f32)taps.steepness},
                        given->memory,
                        work_item->work.fp64};
}

#define TAP_ARGUMENTS(self)                                                          \
    ARGUMENT((self).taps.rule),                                                      \
        (self).fp64 ? ARGUMENT((self).taps.scale) : ARGUMENT((self).singles[0]),     \
        (self).fp64 ? ARGUMENT((self).taps.steepness) : ARGUMENT((self).singles[1]), \
        ARGUMENT((self).given)

static kiln_dtype working_type(const task *work_item) {
    return dtype_working_float(work_item->outputs[0].dtype);
}

/* One pass along an axis. With `ends` it is of running sums. */
typedef struct axis_pass {
    operand input, output; /* for their memory and types */
    axis_grid grid;
    tap_values taps;
    void *ends;
} axis_pass;

/* Short lines and a short inner axis leave room in a group for more lines. */
static size_t fit_axis_tile(axis_grid *grid, const opencl_device *target, int64_t group,
                            int64_t size, int64_t tap_count) {
    const int64_t room = image_tile_bytes(target) / size;
    const int64_t items = clamp64(room / (2 * AXIS_ITEM_ROWS), 1, group);
    const int64_t down = min64(items / min64(grid->inner, min64(ADJACENT_LINES, items)),
                               divide_up(grid->results, AXIS_ITEM_ROWS));
    const int64_t across = min64(items / down, grid->outer * grid->inner);
    const int64_t results = down * AXIS_ITEM_ROWS * across;
    grid->items_across = (i32)across;
    grid->items_down = (i32)down;
    grid->tiles_down = divide_up(grid->results, down * AXIS_ITEM_ROWS);
    grid->piece = (i32)clamp64((room - results) / (across + 1), 1, min64(tap_count, LONGEST_PIECE));
    return (results + grid->piece * (across + 1)) * size;
}

static kiln_status launch_axis(opencl_device *target, kiln_dtype working, axis_pass pass) {
    definitions names;
    definitions_init(&names);
    define_type(&names, "T", pass.output.dtype);
    define_type(&names, "SOURCE", pass.input.dtype);
    define_type(&names, "WORKING", working);
    definitions_print(&names, "#define LANES 1\n#define ITEM_VECTORS 1\n#define ITEM_ROWS %d\n",
                      AXIS_ITEM_ROWS);
    axis_grid *grid = &pass.grid;
    const int64_t lines = grid->outer * grid->inner, tap_count = pass.taps.taps.rule.count;
    /* One size for every shape, since some drivers build a kernel again for each. */
    const int64_t group = min64(GROUP_ITEMS, (int64_t)target->group_limit);
    launch request = {"cl/filter/axis.cl", pass.ends ? "sum_axis" : "correlate_axis", &names,
                      .group_size = {group}};
    kernel_argument room = ARGUMENT(pass.ends);
    if (pass.ends) {
        grid->tiles_down = divide_up(grid->results, tap_count);
        request.groups[0] = divide_up(lines * grid->tiles_down, group);
    } else {
        room = LOCAL_ARGUMENT(fit_axis_tile(grid, target, group, dtype_size(working), tap_count));
        request.groups[0] = divide_up(lines, grid->items_across) * grid->tiles_down;
    }
    return opencl_launch(target, &request,
                         ARGUMENTS(ARGUMENT(pass.input.memory), ARGUMENT(pass.output.memory),
                                   ARGUMENT(pass.grid), room, TAP_ARGUMENTS(pass.taps)));
}

static axis_grid packed_axis(int64_t outer, int64_t length, int64_t inner, kiln_border border) {
    return (axis_grid){.outer_stride = length * inner,
                       .step = inner,
                       .outer = outer,
                       .length = length,
                       .results = length,
                       .inner = inner,
                       .border = border};
}

static kiln_status run_correlate1d(device *target, const task *work_item) {
    const operand *input = work_item->inputs, *output = work_item->outputs;
    const int64_t *shape = input->layout.shape;
    axis_pass pass = {*input, *output,
                      packed_axis(shape[OUTER], shape[ALONG], shape[INNER], KILN_BORDER_ZERO),
                      tap_values_of(work_item, *(const axis_taps *)work_item->parameters, 1)};
    pass.grid.input_offset = input->layout.offset;
    pass.grid.output_offset = output->layout.offset;
    pass.grid.results = output->layout.shape[ALONG];
    return launch_axis(as_opencl(target), input->dtype, pass);
}

/* The vertical sums are kept as working values. */
static kiln_status run_passes(device *target, const task *work_item, bool running) {
    const separable_parameters *filter = separable_of(work_item);
    const layout *view = &work_item->inputs[0].layout;
    const int64_t *shape = view->shape;
    operand sums = {.dtype = working_type(work_item)};
    const size_t bytes = layout_count(view) * dtype_size(sums.dtype);
    TRY(task_scratch(work_item, bytes, &sums.memory));
    axis_pass down = {
        work_item->inputs[0], sums,
        packed_axis(shape[BATCH], shape[HEIGHT], shape[WIDTH] * shape[CHANNELS], filter->border),
        tap_values_of(work_item, filter->axes[VERTICAL], 1), running ? sums.memory : NULL};
    down.grid.input_offset = view->offset;
    down.grid.outer_stride = view->strides[BATCH];
    down.grid.step = view->strides[HEIGHT];
    axis_pass across = {
        sums, work_item->outputs[0],
        packed_axis(shape[BATCH] * shape[HEIGHT], shape[WIDTH], shape[CHANNELS], filter->border),
        tap_values_of(work_item, filter->axes[HORIZONTAL], 2)};
    across.grid.output_offset = work_item->outputs[0].layout.offset;
    if (running) TRY(task_scratch(work_item, bytes, &across.ends));
    TRY(launch_axis(as_opencl(target), sums.dtype, down));
    return launch_axis(as_opencl(target), sums.dtype, across);
}

static kiln_status run_running(device *target, const task *work_item) {
    return run_passes(target, work_item, true);
}

static kiln_status run_two_passes(device *target, const task *work_item) {
    return run_passes(target, work_item, false);
}

/* Lays out the local tile, with fewer items if it must. Returns its bytes, or 0 if it is too large.
 */
static size_t fit_separable(image_launch *self, image_window *window) {
    tile_shape *shape = &self->shape;
    const int64_t halo = (int64_t)(window->columns - 1) * self->grid.channels;
    const int64_t widest = self->device->tuned[TUNED_separable_items_across] * shape->lanes;
    while (halo <= WIDEST_HALO_IN_TILES * widest && shape->items_across > 0) {
        const int64_t pitch = round_up(shape->items_across * shape->lanes + halo, shape->lanes);
        const int64_t plane = shape->items_down * shape->item_rows * pitch;
        const int64_t bytes = (plane + window->rows + window->columns) * self->working_size;
        window->pitch = (i32)pitch;
        window->plane = (i32)plane;
        if (bytes <= image_tile_bytes(self->device)) return bytes;
        *(shape->items_down > 1 ? &shape->items_down : &shape->items_across) /= 2;
    }
    return 0;
}

static kiln_status run_one_pass(device *target, const task *work_item) {
    const separable_parameters *filter = separable_of(work_item);
    const int *tuned = as_opencl(target)->tuned;
    const kiln_dtype pixels = work_item->outputs[0].dtype;
    const int64_t lanes = image_lanes(target, pixels), across = tuned[TUNED_separable_items_across];
    image_launch self;
    image_launch_init(&self, target, work_item, pixels, image_row_elements(work_item->inputs),
                      (tile_shape){lanes, tuned[TUNED_separable_item_rows], across,
                                   lanes > 1 ? 1 : GROUP_ITEMS / across, 1});
    define_type(&self.definitions, "SOURCE", work_item->inputs[0].dtype);
    self.grid.border = filter->border;
    const tap_values vertical = tap_values_of(work_item, filter->axes[VERTICAL], 1);
    const tap_values horizontal = tap_values_of(work_item, filter->axes[HORIZONTAL], 2);
    image_window window = {(i32)vertical.taps.rule.count, (i32)horizontal.taps.rule.count,
                           (i32)vertical.taps.rule.anchor, (i32)horizontal.taps.rule.anchor};
    const size_t tile_bytes = fit_separable(&self, &window);
    if (tile_bytes == 0) return run_two_passes(target, work_item);
    return image_launch_start(&self, "cl/filter/separable.cl", "separable",
                              ARGUMENTS(IMAGE_ARGUMENTS(self), ARGUMENT(window),
                                        LOCAL_ARGUMENT(tile_bytes), TAP_ARGUMENTS(vertical),
                                        TAP_ARGUMENTS(horizontal)));
}

const implementation opencl_filter_implementations[] = {
    {&separable_task, "running", offer_running_sums, run_running},
    {&separable_task, "one_pass", NULL, run_one_pass},
    {&separable_task, "two_passes", NULL, run_two_passes},
    {&correlate1d_task, "direct", NULL, run_correlate1d},
    {&correlate_frames_task, "fft", NULL, opencl_run_frames},
    {0},
};
