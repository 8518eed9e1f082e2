/* ORB on the CPU. Each level is made, searched and ranked while it is in cache. Each point then
 * finds its row of the result by searching the other levels' lists. */
#include "cpu/features/detector.h"
#include <pthread.h>

/* Vector operations for a pixel of a level, to rank a corner, and to describe one. */
enum { SHRINK_OPERATIONS = 3, RANK_OPERATIONS = 4000, DESCRIBE_OPERATIONS = 16000 };

static test_pattern pattern;
static pthread_once_t pattern_drawn = PTHREAD_ONCE_INIT;

static void draw_pattern(void) {
    for (i32 i = 0; i < TEST_COUNT; i++) draw_test(&pattern, i);
}

typedef struct orb_image {
    const detector *detector;
    const orb_kernels *kernels;
    int level; /* that is being worked on */
    shrinking shrinking;
    const u8 *pixels[KILN_MAX_ORB_LEVELS];
    int64_t starts[KILN_MAX_ORB_LEVELS + 1]; /* of the levels' keys */
} orb_image;

static void shrink_bands(void *context, int64_t begin, int64_t end, int worker) {
    const orb_image *self = context;
    u8 *row = (u8 *)self->detector->worker_scratch + worker * self->detector->worker_bytes;
    self->kernels->shrink(&self->shrinking, (i32)(begin * BAND_ROWS),
                          (i32)min64(end * BAND_ROWS, self->shrinking.to->height), row);
}

static const u8 *make_level(orb_image *self, const search_level *level) {
    const detector *owner = self->detector;
    self->shrinking = (shrinking){level - 1, level, self->pixels[self->level - 1],
                                  (u8 *)owner->own + level->offset,
                                  (shrink_run *)(owner->own + owner->pyramid->image_bytes)};
    self->kernels->plan_shrink(&self->shrinking);
    parallel_for(detector_workers(owner, level->height * level->pitch * SHRINK_OPERATIONS),
                 divide_up(level->height, BAND_ROWS), shrink_bands, self);
    return self->shrinking.target;
}

static void rank_corners(void *context, int64_t begin, int64_t end, int worker) {
    const orb_image *self = context;
    (void)worker;
    self->kernels->rank(&self->detector->pyramid->levels[self->level], self->pixels[self->level],
                        self->detector->keys + self->starts[self->level] + begin, end - begin);
}

static void describe_points(void *context, int64_t begin, int64_t end, int worker) {
    const orb_image *self = context;
    const pyramid *plan = self->detector->pyramid;
    const int64_t *starts = self->starts;
    const i64 *keys = self->detector->keys;
    f32 *points = detector_output(self->detector, 0);
    u8 *descriptors = detector_output(self->detector, 1);
    (void)worker;
    for (int64_t i = begin, level = 0; i < end; i++) {
        while (i >= starts[level + 1]) level++;
        int64_t row = i - starts[level];
        for (int other = 0; other < plan->level_count; other++)
            if (other != level)
                row += keys_ahead(keys + starts[other], starts[other + 1] - starts[other], keys[i],
                                  other < level);
        self->kernels->describe(&plan->levels[level], self->pixels[level], keys[i], &pattern,
                                points + row * KILN_ORB_COLUMNS,
                                descriptors + row * KILN_ORB_DESCRIPTOR_BYTES);
    }
}

static void detect_orb(const detector *owner) {
    const pyramid *plan = owner->pyramid;
    orb_image self = {owner, ISA_PICK(owner->cpu->isa, features_orb)};
    self.pixels[0] =
        (u8 *)operand_address(owner->task->inputs) + owner->image * plan->levels->image_stride;
    for (int i = 0; i < plan->level_count; i++) {
        const search_level *level = &plan->levels[self.level = i];
        if (i > 0) self.pixels[i] = make_level(&self, level);
        i64 *keys = owner->keys + self.starts[i];
        int64_t found = find_corners(owner, level, self.pixels[i], keys),
                count = min64(found, level->quota);
        parallel_for(detector_workers(owner, found * RANK_OPERATIONS), found, rank_corners, &self);
        sort_best(owner, keys, found, count);
        self.starts[i + 1] = self.starts[i] + count;
    }
    int64_t count = self.starts[plan->level_count];
    parallel_for(detector_workers(owner, count * DESCRIBE_OPERATIONS), count, describe_points,
                 &self);
    clear_rows(owner, count, detector_of(owner->task)->max_points);
    *(int64_t *)detector_output(owner, 2) = count;
}

kiln_status cpu_run_orb(device *self, const task *work_item) {
    pyramid plan;
    pyramid_init(&plan, work_item);
    pthread_once(&pattern_drawn, draw_pattern);
    int64_t runs = (plan.levels[0].width + ROW_SLACK) / SHRINK_RUN;
    return detect_each(self, work_item, &plan,
                       plan.image_bytes + runs * (int64_t)sizeof(shrink_run), detect_orb);
}
