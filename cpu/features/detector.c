/* Dividing a batch among threads. */
#include "cpu/features/detector.h"

#include <string.h>

enum { SCRATCH_ALIGNMENT = 64 };

int detector_workers(const detector *self, int64_t operations) {
    work cost = {.operations = (double)operations, .parallelism = (double)operations};
    return (int)min64(parallel_workers(self->cpu, &cost), self->workers);
}

void clear_rows(const detector *self, int64_t begin, int64_t end) {
    for (int i = 0; i < 2 && begin < end; i++) {
        const operand *output = &self->task->outputs[i];
        int64_t row_bytes = output->layout.strides[1] * dtype_size(output->dtype);
        memset((char *)detector_output(self, i) + begin * row_bytes, 0, (end - begin) * row_bytes);
    }
}

/* Scratch for one image at a time: the workers', the caller's, the keys and the spare. */
typedef struct batch {
    detector common;
    void (*body)(const detector *self);
    char *scratch;
    int64_t own_bytes, key_room, bytes;
} batch;

static void detect_images(void *context, int64_t begin, int64_t end, int worker) {
    const batch *self = context;
    detector one = self->common;
    one.worker_scratch = self->scratch + worker * self->bytes;
    one.own = one.worker_scratch + one.workers * one.worker_bytes;
    one.keys = (i64 *)(one.own + self->own_bytes);
    one.spare = one.keys + self->key_room;
    for (one.image = begin; one.image < end; one.image++) self->body(&one);
}

kiln_status detect_each(device *target, const task *work_item, const pyramid *plan,
                        int64_t own_bytes, void (*body)(const detector *self)) {
    const cpu_device *cpu = as_cpu(target);
    int64_t images = work_item->inputs[0].layout.shape[BATCH];
    int workers = parallel_workers(cpu, &work_item->work);
    /* Whole images are shared out if the last round leaves at most a quarter of the time idle. */
    int teams = 4 * images >= 3 * round_up(images, workers) ? (int)min64(workers, images) : 1;
    batch self = {{cpu, work_item, plan, ISA_PICK(cpu->isa, sort_keys_64),
                   .workers = teams > 1 ? 1 : workers},
                  body,
                  .own_bytes = round_up(own_bytes, sizeof(i64))};
    corner_room room = corner_room_of(plan, self.common.workers);
    self.key_room = room.keys;
    self.common.worker_bytes = round_up(room.worker_bytes, SCRATCH_ALIGNMENT) + WORKER_GAP;
    self.bytes = self.common.workers * self.common.worker_bytes + WORKER_GAP +
                 round_up(self.own_bytes + (room.keys + room.spare_keys) * (int64_t)sizeof(i64),
                          SCRATCH_ALIGNMENT);
    TRY(task_scratch(work_item, teams * self.bytes, (void **)&self.scratch));
    parallel_for(teams, images, detect_images, &self);
    return KILN_OK;
}
