#include "src/core/features.h"

const task_kind fast_task = {.name = "fast"}, orb_task = {.name = "orb"},
                match_task = {.name = "match"};

_Static_assert((int)POINT_COLUMNS == (int)KILN_ORB_COLUMNS &&
                   TEST_COUNT == 8 * KILN_ORB_DESCRIPTOR_BYTES,
               "kernels cannot read the public header");
_Static_assert(8 * KILN_MAX_DESCRIPTOR_BYTES < NO_MATCH >> PIECE_BITS, "a distance fits in a key");

enum {
    PYRAMID_ALIGNMENT = 64,
    RANKED_PER_POINT = 2, /* the corners whose Harris response is found, as in OpenCV */
    SHORTEST_PIECE = 128  /* of candidates; it repays loading the queries */
};

/* Never under half of the side before, which the CPU's kernel relies on. */
static i32 next_side(i32 before, i32 first, double scale) {
    return (i32)max64(llround(first / scale), divide_up(before, 2));
}

static void add_levels(pyramid *self, const detector_parameters *given) {
    const search_level *first = self->levels;
    while (self->level_count < given->levels) {
        double scale = pow(given->scale_step, self->level_count);
        const search_level *before = &self->levels[self->level_count - 1];
        i32 height = next_side(before->height, first->height, scale);
        i32 width = next_side(before->width, first->width, scale);
        if (min64(height, width) <= 2 * given->margin) return;
        int64_t pitch = round_up(width, PYRAMID_ALIGNMENT);
        self->levels[self->level_count++] = (search_level){
            .offset = self->image_bytes, .pitch = pitch, .height = height, .width = width};
        self->image_bytes += height * pitch;
    }
}

/* A level's share of the points is inversely proportional to its scale. */
static int64_t rows_before(const detector_parameters *given, int level, int level_count) {
    if (level == 0 || level == level_count) return level ? given->max_points : 0;
    double rate = -log(given->scale_step);
    return llround((double)given->max_points * expm1(rate * level) / expm1(rate * level_count));
}

void pyramid_init(pyramid *self, const task *detection) {
    const detector_parameters *given = detector_of(detection);
    const layout *image = &detection->inputs[0].layout;
    self->level_count = 1;
    self->image_bytes = self->image_keys = 0;
    self->levels[0] =
        (search_level){image->offset, image->strides[HEIGHT], image->strides[BATCH],
                       .height = (i32)image->shape[HEIGHT], .width = (i32)image->shape[WIDTH]};
    add_levels(self, given);
    for (int i = 0; i < self->level_count; i++) {
        search_level *level = &self->levels[i];
        int64_t spacing = given->suppress ? 2 : 1;
        if (i > 0) level->image_stride = self->image_bytes;
        level->margin = given->margin;
        level->shift = __builtin_ctzll(power_of_two_above(level->width));
        level->capacity = divide_up(level->height - 2 * level->margin, spacing) *
                          divide_up(level->width - 2 * level->margin, spacing);
        level->first_key = self->image_keys;
        self->image_keys += level->capacity;
        level->first_row = rows_before(given, i, self->level_count);
        level->quota = (i32)(rows_before(given, i + 1, self->level_count) - level->first_row);
        int64_t wanted =
            (int64_t)level->quota * (detection->kind == &orb_task ? RANKED_PER_POINT : 1);
        level->kept = (i32)min64(wanted, level->capacity);
        level->scale_x = (f32)((double)image->shape[WIDTH] / level->width);
        level->scale_y = (f32)((double)image->shape[HEIGHT] / level->height);
    }
}

static descriptor_lists lists_of(const task *matching, int side) {
    int counted = ((const match_parameters *)matching->parameters)->counts[side];
    const layout *view = &matching->inputs[side].layout,
                 *counts = &matching->inputs[counted].layout;
    return (descriptor_lists){view->offset, view->strides[0], view->strides[1],  view->shape[1],
                              counted > 0,  counts->offset,   counts->strides[0]};
}

match_plan match_plan_of(const task *matching, int64_t block_rows, int64_t parts) {
    const int64_t *shape = matching->inputs[0].layout.shape;
    match_plan plan = {lists_of(matching, 0), lists_of(matching, 1), shape[0], shape[2] / 4,
                       divide_up(shape[1], block_rows)};
    int64_t pieces = divide_up(parts, plan.batch * plan.blocks);
    plan.piece_rows =
        clamp64(divide_up(plan.candidates.rows, pieces), SHORTEST_PIECE, 1 << PIECE_BITS);
    plan.pieces = divide_up(plan.candidates.rows, plan.piece_rows);
    return plan;
}
