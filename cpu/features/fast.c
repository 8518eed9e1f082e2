/* FAST on the CPU: the best corners of one level. */
#include "cpu/features/detector.h"

enum { ROW_OPERATIONS = 16 }; /* to write one row of the results */

static void write_rows(void *context, int64_t begin, int64_t end, int worker) {
    const detector *self = context;
    (void)worker;
    int64_t used = clamp64(*(int64_t *)detector_output(self, 2), begin, end);
    i32 *points = detector_output(self, 0), shift = self->pyramid->levels[0].shift;
    f32 *scores = detector_output(self, 1);
    const i64 *keys = self->keys;
    for (int64_t i = begin; i < used; i++) {
        points[2 * i] = key_x(keys[i], shift);
        points[2 * i + 1] = key_y(keys[i], shift);
        scores[i] = key_score(keys[i]);
    }
    clear_rows(self, used, end);
}

static void detect_fast(const detector *self) {
    const search_level *level = self->pyramid->levels;
    const operand *input = self->task->inputs;
    const char *pixels = (char *)operand_address(input) +
                         self->image * level->image_stride * dtype_size(input->dtype);
    *(int64_t *)detector_output(self, 2) = find_corners(self, level, pixels, self->keys);
    parallel_for(detector_workers(self, (int64_t)level->quota * ROW_OPERATIONS), level->quota,
                 write_rows, (void *)self);
}

kiln_status cpu_run_fast(device *self, const task *work_item) {
    pyramid plan;
    pyramid_init(&plan, work_item);
    return detect_each(self, work_item, &plan, 0, detect_fast);
}
