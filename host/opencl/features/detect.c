/* Launches the detectors: a search of each level, a sort of all lists, and then FAST's results, or
 * ORB's ranking, second sort and descriptors. */
#include "host/opencl/features/methods.h"
#include "host/opencl/sort/sorter.h"

typedef struct detector_shape {
    int64_t group_size;
    int64_t lanes, tile_width; /* of a search */
    int64_t item_keys;         /* of a sort; a power of two, from 8 */
} detector_shape;

/* A GPU's group is a multiple of every vendor's wave, and a row of its tile is a whole wave or two.
 * A lone item has the widest vector of OpenCL C, and a tile that fits a first-level cache. */
static const detector_shape gpu_shape = {256, 1, 64, 8}, lone_shape = {1, 16, 256, 1024};

enum { SHRINK_ROWS = 8, LONE_SHRINK_ROWS = 32, LONE_SHRINK_WIDTH = 1024, FEWEST_TILE_ROWS = 4 };

typedef struct detection {
    opencl_device *target;
    const task *task;
    const detector_shape *shape;
    pyramid plan;
    int64_t images, lists;
    void *levels, *counts, *keys[2];
    feature_program search, select;
    int64_t tile_rows;
} detection;

#define LIST_ARGUMENTS(self)                                                                    \
    ARGUMENT((self)->levels), ARGUMENT((self)->plan.level_count),                               \
        ARGUMENT((self)->plan.image_keys), ARGUMENT((self)->counts), ARGUMENT((self)->keys[0]), \
        ARGUMENT((self)->keys[1])

static void define_search(detection *self) {
    const detector_shape *shape = self->shape;
    kiln_dtype dtype = self->task->inputs[0].dtype;
    /* A row has pixels, scores and places, and the ring's rows take less than 4 more of those. */
    int64_t row_bytes = (shape->tile_width + 16) * (2 * dtype_size(dtype) + (int64_t)sizeof(u16));
    self->tile_rows = clamp64((int64_t)self->target->local_memory_bytes / row_bytes - 4,
                              FEWEST_TILE_ROWS, self->target->tuned[TUNED_corner_tile_rows]);
    feature_program_init(&self->search, self->target, "cl/features/search.cl", shape->group_size);
    definitions *text = &self->search.definitions;
    define_type(text, "T", dtype);
    define_integer(text, "ARC", detector_of(self->task)->arc);
    define_integer(text, "LANES", shape->lanes);
    define_integer(text, "TILE_WIDTH", shape->tile_width);
    define_integer(text, "TILE_ROWS", self->tile_rows);
}

static kiln_status begin_detection(detection *self, device *target, const task *work_item) {
    self->target = as_opencl(target);
    self->task = work_item;
    self->shape = suits_lone_items(self->target) ? &lone_shape : &gpu_shape;
    pyramid_init(&self->plan, work_item);
    self->images = work_item->inputs[0].layout.shape[BATCH];
    self->lists = self->images * self->plan.level_count;
    define_search(self);
    feature_program_init(&self->select, self->target, "cl/features/select.cl",
                         self->shape->group_size);
    define_integer(&self->select.definitions, "ITEM_KEYS", self->shape->item_keys);
    TRY(task_scratch(work_item, sizeof self->plan.levels, &self->levels));
    TRY(task_scratch(work_item, self->lists * sizeof(u32), &self->counts));
    for (int i = 0; i < 2; i++)
        TRY(task_scratch(work_item, self->images * self->plan.image_keys * sizeof(i64),
                         &self->keys[i]));
    return feature_launch(&self->select, "clear_counts",
                          divide_up(self->lists, self->select.group_size),
                          ARGUMENTS(ARGUMENT(self->counts), ARGUMENT(self->lists)));
}

static kiln_status search_one_level(const detection *self, int index, void *pixels) {
    const search_level *level = &self->plan.levels[index];
    const detector_parameters *given = detector_of(self->task);
    int64_t reach = given->suppress;
    int64_t across =
        divide_up(level->width - 2 * level->margin, self->shape->tile_width - 2 * reach);
    int64_t down = divide_up(level->height - 2 * level->margin, self->tile_rows - 2 * reach);
    return feature_launch(&self->search, "search", self->images * down * across,
                          ARGUMENTS(LIST_ARGUMENTS(self), ARGUMENT(pixels), ARGUMENT(*level),
                                    ARGUMENT(index), ARGUMENT(given->threshold),
                                    ARGUMENT_AS(i32, reach), ARGUMENT_AS(u32, across),
                                    ARGUMENT_AS(u32, down)));
}

static int64_t sorted_tile(const detection *self) {
    return self->select.group_size * self->shape->item_keys;
}

/* No list is longer than `longest`. */
static kiln_status sort_lists(const detection *self, int64_t longest) {
    int64_t groups = min64(divide_up(longest, sorted_tile(self)),
                           divide_up(filling_groups(self->target), self->images));
    for (int64_t from = 1, to = sorted_tile(self);; from = to, to *= 2) {
        TRY(feature_launch(&self->select, "sort_lists", self->lists * groups,
                           ARGUMENTS(LIST_ARGUMENTS(self), ARGUMENT_AS(u32, groups), ARGUMENT(from),
                                     ARGUMENT(to))));
        if (to >= longest) return KILN_OK;
    }
}

kiln_status opencl_run_fast(device *target, const task *work_item) {
    detection self;
    TRY(begin_detection(&self, target, work_item));
    TRY(search_one_level(&self, 0, work_item->inputs[0].memory));
    TRY(sort_lists(&self, self.plan.levels[0].capacity));
    int64_t groups = divide_up(detector_of(work_item)->max_points, sorted_tile(&self));
    return feature_launch(&self.select, "write_corners", self.images * groups,
                          ARGUMENTS(LIST_ARGUMENTS(&self), ARGUMENT_AS(u32, groups),
                                    OUTPUT_ARGUMENTS(work_item, 0), OUTPUT_ARGUMENTS(work_item, 1),
                                    OUTPUT_ARGUMENTS(work_item, 2)));
}

typedef struct orb_detection {
    detection common;
    feature_program code;
    int64_t shrink_width, shrink_rows, patch_items;
    void *input, *smaller, *pattern, *ranked_counts;
} orb_detection;

static kiln_status begin_orb(orb_detection *self) {
    const detection *common = &self->common;
    feature_program_init(&self->code, common->target, "cl/features/orb.cl",
                         common->shape->group_size);
    int64_t items = self->code.group_size;
    definitions *text = &self->code.definitions;
    define_integer(text, "SHRINK_WIDTH",
                   self->shrink_width = items > 1 ? items : LONE_SHRINK_WIDTH);
    define_integer(text, "SHRINK_ROWS",
                   self->shrink_rows = items > 1 ? SHRINK_ROWS : LONE_SHRINK_ROWS);
    define_integer(text, "PATCH_ITEMS", self->patch_items = min64(items, PATCH_PITCH));
    define_integer(text, "MOST_LEVELS", KILN_MAX_ORB_LEVELS);
    self->input = common->task->inputs[0].memory;
    TRY(task_scratch(common->task, max64(common->images * common->plan.image_bytes, 1),
                     &self->smaller));
    TRY(task_scratch(common->task, sizeof(test_pattern), &self->pattern));
    TRY(task_scratch(common->task, common->lists * sizeof(u32), &self->ranked_counts));
    return feature_launch(&self->code, "draw_pattern", divide_up(TEST_COUNT, items),
                          ARGUMENTS(ARGUMENT(self->pattern)));
}

static kiln_status make_level(const orb_detection *self, int index) {
    const search_level *to = &self->common.plan.levels[index], *from = to - 1;
    int64_t across = divide_up(to->width, self->shrink_width),
            down = divide_up(to->height, self->shrink_rows);
    void *source = index == 1 ? self->input : self->smaller;
    return feature_launch(&self->code, "shrink", self->common.images * down * across,
                          ARGUMENTS(ARGUMENT(source), ARGUMENT(self->smaller), ARGUMENT(*from),
                                    ARGUMENT(*to),
                                    ARGUMENT_AS(u64, shrink_step(from->height, to->height)),
                                    ARGUMENT_AS(u64, shrink_step(from->width, to->width)),
                                    ARGUMENT_AS(u32, across), ARGUMENT_AS(u32, down)));
}

static kiln_status rank_corners(orb_detection *self) {
    detection *common = &self->common;
    int64_t kept = 1;
    for (int i = 0; i < common->plan.level_count; i++)
        kept = max64(kept, common->plan.levels[i].kept);
    int64_t groups = divide_up(kept, self->code.group_size);
    TRY(feature_launch(&self->code, "rank", common->lists * groups,
                       ARGUMENTS(LIST_ARGUMENTS(common), ARGUMENT_AS(u32, groups),
                                 ARGUMENT(self->input), ARGUMENT(self->smaller),
                                 ARGUMENT(self->ranked_counts))));
    common->counts = self->ranked_counts;
    return sort_lists(common, kept);
}

kiln_status opencl_run_orb(device *target, const task *work_item) {
    orb_detection self;
    const detection *common = &self.common;
    TRY(begin_detection(&self.common, target, work_item));
    TRY(begin_orb(&self));
    for (int i = 0; i < common->plan.level_count; i++) {
        if (i > 0) TRY(make_level(&self, i));
        TRY(search_one_level(common, i, i > 0 ? self.smaller : self.input));
    }
    TRY(sort_lists(common, common->plan.levels[0].capacity));
    TRY(rank_corners(&self));
    int64_t rows = detector_of(work_item)->max_points;
    self.code.group_size = self.patch_items;
    return feature_launch(
        &self.code, "describe", common->images * rows,
        ARGUMENTS(LIST_ARGUMENTS(common), ARGUMENT_AS(u32, rows), ARGUMENT(self.input),
                  ARGUMENT(self.smaller), ARGUMENT(self.pattern), OUTPUT_ARGUMENTS(work_item, 0),
                  OUTPUT_ARGUMENTS(work_item, 1), OUTPUT_ARGUMENTS(work_item, 2)));
}
