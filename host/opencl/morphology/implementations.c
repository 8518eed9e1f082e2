/* Launches the rank filters that work in one kernel. */
#include "host/opencl/morphology/methods.h"

enum {
    ITEM_ROWS = 8,
    TILE_BYTES = 32 * KIB, /* the least local memory of any current GPU */
    TALLEST_BOXES = 32,
    /* Beyond this area the loads from the tile outweigh a few passes through global memory. */
    LARGEST_BOXES = 21 * 21,
    /* For the tiles of one launch that ranks: thousands of groups for a usual window. */
    RANKING_BYTES = 128 * MIB,
    LARGEST_TEAM = 256
};

static image_window window_of(const task *work_item) {
    if (work_item->kind == &median_filter_task) {
        const median_filter_parameters *window = median_filter_of(work_item);
        return (image_window){window->rows, window->columns, window->rows / 2, window->columns / 2};
    }
    const int64_t *shape = work_item->inputs[1].layout.shape;
    return (image_window){(i32)shape[0], (i32)shape[1], extreme_filter_of(work_item)->anchor_row,
                          extreme_filter_of(work_item)->anchor_column};
}

static int64_t tile_pitch(const task *work_item, tile_shape shape) {
    int64_t halo = (window_of(work_item).columns - 1) * work_item->inputs[0].layout.shape[CHANNELS];
    return shape.items_across * shape.lanes + round_up(halo, shape.lanes);
}

static int64_t tile_bytes(const task *work_item, tile_shape shape) {
    return (shape.items_down * ITEM_ROWS + window_of(work_item).rows - 1) *
           tile_pitch(work_item, shape) * dtype_size(work_item->inputs[0].dtype);
}

/* With the words of a mask. */
static bool tile_fits(const device *target, const task *work_item, tile_shape shape) {
    return tile_bytes(work_item, shape) + window_of(work_item).columns * (int64_t)sizeof(u32) <=
           min64(TILE_BYTES, (int64_t)as_opencl(target)->local_memory_bytes);
}

static tile_shape one_item(const device *target, const task *work_item) {
    return (tile_shape){key_lanes(target, work_item), ITEM_ROWS, 1, 1, 1};
}

/* A tile that is nearly all halo is no use. */
static fitness offer_tile(const device *target, const task *work_item, bool is_best) {
    tile_shape shape = one_item(target, work_item);
    if (!tile_fits(target, work_item, shape)) return DECLINES;
    shape.items_across = 16 / shape.lanes;
    return is_best && tile_fits(target, work_item, shape) ? PREFERRED : ABLE;
}

/* Returns the bytes of the tile. */
static size_t init_tiled(image_launch *self, device *target, const task *work_item,
                         image_window *window) {
    tile_shape wanted = one_item(target, work_item), *shape = &self->shape;
    wanted.items_across = as_opencl(target)->tuned[TUNED_rank_filter_across];
    wanted.items_down = as_opencl(target)->tuned[TUNED_rank_filter_down];
    image_launch_init(self, target, work_item, pixel_bits(work_item),
                      image_row_elements(work_item->inputs), wanted);
    while (!tile_fits(target, work_item, *shape)) {
        bool is_tall = 2 * shape->items_down * ITEM_ROWS > shape->items_across * shape->lanes;
        *(shape->items_down > 1 && (is_tall || shape->items_across == 1) ? &shape->items_down
                                                                         : &shape->items_across) /=
            2;
    }
    *window = window_of(work_item);
    window->pitch = (i32)tile_pitch(work_item, *shape);
    return tile_bytes(work_item, *shape);
}

static fitness offer_boxes(const device *target, const task *work_item) {
    image_window window = window_of(work_item);
    return window.rows > TALLEST_BOXES
               ? DECLINES
               : offer_tile(target, work_item, window.rows * window.columns <= LARGEST_BOXES);
}

static kiln_status run_boxes(device *target, const task *work_item) {
    image_launch self;
    image_window window;
    size_t bytes = init_tiled(&self, target, work_item, &window);
    key_rule rule = extreme_filter_rule(work_item);
    self.grid.border = BORDER_ZERO;
    return image_launch_start(&self, "cl/morphology/boxes.cl", "fold_boxes",
                              ARGUMENTS(IMAGE_ARGUMENTS(self), ARGUMENT(rule), ARGUMENT(window),
                                        LOCAL_ARGUMENT(bytes),
                                        LOCAL_ARGUMENT(window.columns * sizeof(u32)),
                                        MASK_ARGUMENTS(&work_item->inputs[1])));
}

static fitness offer_network(const device *target, const task *work_item) {
    const median_filter_parameters *window = median_filter_of(work_item);
    return median_is_small_square(window) || window->rows * window->columns <= LARGEST_SORT_NETWORK
               ? offer_tile(target, work_item, true)
               : DECLINES;
}

static kiln_status run_network(device *target, const task *work_item) {
    image_launch self;
    image_window window;
    size_t bytes = init_tiled(&self, target, work_item, &window);
    key_rule rule = median_filter_rule(work_item);
    self.grid.border = median_filter_of(work_item)->border;
    if (median_is_small_square(median_filter_of(work_item)))
        define_integer(&self.definitions, "SIDE", window.rows);
    else
        define_integer(&self.definitions, "SORTED", (int64_t)window.rows * window.columns);
    return image_launch_start(
        &self, "cl/morphology/network.cl", "median_network",
        ARGUMENTS(IMAGE_ARGUMENTS(self), ARGUMENT(rule), ARGUMENT(window), LOCAL_ARGUMENT(bytes)));
}

static kiln_status run_ranks(device *target, const task *work_item) {
    opencl_device *self = as_opencl(target);
    /* Each item has its own counts, so a team has small digits. */
    int64_t digit_bits = opencl_is_cpu(self) ? 8 : 4, count_bytes = (int64_t)sizeof(u32)
                                                                    << digit_bits;
    int64_t shorter =
        min64(median_filter_of(work_item)->rows, median_filter_of(work_item)->columns);
    /* Large windows have few tiles, so their teams are larger. */
    int64_t wanted =
        max64(self->tuned[TUNED_median_team],
              opencl_is_cpu(self) ? 1 : min64(power_of_two_below(shorter), LARGEST_TEAM));
    int64_t items = min64(min64(wanted, (int64_t)self->group_limit),
                          max64((int64_t)self->local_memory_bytes / count_bytes - 1, 1));
    median_plan plan = median_plan_of(work_item, items);
    int64_t size = dtype_size(work_item->inputs[0].dtype), word = sizeof(u32);
    int64_t groups = clamp64(min64(RANKING_BYTES, (int64_t)target->max_allocation_bytes) /
                                 (plan.room * (size + 2 * word)),
                             1, plan.tiles);
    void *keys, *places, *spare;
    TRY(task_scratch(work_item, groups * plan.room * size, &keys));
    TRY(task_scratch(work_item, groups * plan.room * word, &places));
    TRY(task_scratch(work_item, groups * plan.room * word, &spare));
    definitions text;
    definitions_init(&text);
    define_type(&text, "T", pixel_bits(work_item));
    define_integer(&text, "DIGIT_BITS", digit_bits);
    for (int64_t first = 0; first < plan.tiles; first += groups) {
        launch request = {"cl/morphology/ranks.cl",
                          "median_ranks",
                          &text,
                          {min64(groups, plan.tiles - first)},
                          {items}};
        TRY(opencl_launch(self, &request,
                          ARGUMENTS(ARGUMENT(work_item->inputs[0].memory),
                                    ARGUMENT(work_item->outputs[0].memory), ARGUMENT(plan),
                                    ARGUMENT(first), ARGUMENT(keys), ARGUMENT(places),
                                    ARGUMENT(spare), LOCAL_ARGUMENT((items + 1) * count_bytes))));
    }
    return KILN_OK;
}

const implementation opencl_morphology_implementations[] = {
    {&extreme_filter_task, "boxes", offer_boxes, run_boxes},
    {&extreme_filter_task, "passes", NULL, opencl_run_mask_passes},
    {&median_filter_task, "network", offer_network, run_network},
    {&median_filter_task, "ranks", NULL, run_ranks},
    {0},
};
