/* Workers gather keys in lists of their own. If few corners are wanted, a full list is cut to the
 * best, and the threshold rises to the worst of those, so that most of the image is never scored.
 * Otherwise it is emptied into the level's list. */
#include "cpu/features/detector.h"

#include <string.h>

enum {
    SHORTEST_LIST = 256,  /* of a worker; it repays a sort or an atomic addition */
    SEARCH_OPERATIONS = 8 /* for each byte */
};

typedef struct search {
    const detector *detector;
    const search_level *level;
    bool prunes;
    i64 *keys;
    atomic_int_fast64_t count;
} search;

/* It follows a worker's rows, and its list and a spare follow it. */
typedef struct worker_scan {
    _Alignas(64) corner_scan scan;
    search *search;
    i64 *spare;
} worker_scan;

/* Workers' lists then hold no more than the level could. */
static bool can_prune(const search_level *level, int workers) {
    return (int64_t)2 * level->kept * workers <= level->capacity;
}

static int64_t list_limit(const search_level *level, int workers) {
    return max64(can_prune(level, workers) ? (int64_t)2 * level->kept : 0, SHORTEST_LIST);
}

static int64_t rows_bytes(const detector *self) {
    return round_up(scan_row_bytes(self->pyramid->levels[0].width), _Alignof(worker_scan));
}

static worker_scan *scan_of(const detector *self, int worker) {
    return (worker_scan *)(self->worker_scratch + worker * self->worker_bytes + rows_bytes(self));
}

static void prune(corner_scan *scan) {
    const worker_scan *self = CONTAINER_OF(scan, worker_scan, scan);
    int64_t kept = scan->level->kept;
    if (scan->count <= kept) return;
    self->search->detector->sorting->sort_places(scan->keys, self->spare, scan->count, 0, kept);
    scan->count = kept;
    /* An equal score can still win by its place. */
    scan->threshold = nextafterf(key_score(scan->keys[kept - 1]), 0);
}

static void hand_over(corner_scan *scan) {
    search *shared = CONTAINER_OF(scan, worker_scan, scan)->search;
    memcpy(shared->keys + atomic_fetch_add(&shared->count, scan->count), scan->keys,
           scan->count * sizeof(i64));
    scan->count = 0;
}

static void scan_bands(void *context, int64_t begin, int64_t end, int worker) {
    const search *self = context;
    const search_level *level = self->level;
    const scan_kernels *kernels = ISA_PICK(self->detector->cpu->isa, features_scan);
    (self->detector->task->inputs[0].dtype == KILN_U8 ? kernels->of_u8 : kernels->of_f32)(
        &scan_of(self->detector, worker)->scan, (i32)(level->margin + begin * BAND_ROWS),
        (i32)min64(level->margin + end * BAND_ROWS, level->height - level->margin));
}

int detector_workers(const detector *self, int64_t operations) {
    work cost = {.operations = (double)operations, .parallelism = (double)operations};
    return (int)min64(parallel_workers(self->cpu, &cost), self->workers);
}

int64_t find_corners(const detector *self, const search_level *level, const void *pixels,
                     i64 *keys) {
    if (level->kept == 0) return 0;
    const detector_parameters *given = detector_of(self->task);
    search shared = {self, level, can_prune(level, self->workers), keys};
    int64_t bytes = (int64_t)level->height * level->width * dtype_size(self->task->inputs[0].dtype);
    int64_t limit = list_limit(level, self->workers);
    int workers = detector_workers(self, bytes * SEARCH_OPERATIONS);
    for (int i = 0; i < workers; i++) {
        worker_scan *own = scan_of(self, i);
        i64 *list = (i64 *)(own + 1);
        *own = (worker_scan){{level, pixels, given->arc, given->suppress, given->threshold,
                              self->worker_scratch + i * self->worker_bytes, list, 0, limit,
                              shared.prunes ? prune : hand_over},
                             &shared,
                             list + limit + level->width};
    }
    parallel_for(workers, divide_up(level->height - 2 * level->margin, BAND_ROWS), scan_bands,
                 &shared);
    for (int i = 0; i < workers; i++) hand_over(&scan_of(self, i)->scan);
    int64_t found = shared.count, count = min64(found, level->kept);
    if (count > 0) self->sorting->sort_places(keys, self->spare, found, 0, count);
    return count;
}

void finish_detection(const detector *self, int64_t count) {
    for (int i = 0; i < 2; i++) {
        const operand *output = &self->task->outputs[i];
        int64_t row_bytes = output->layout.strides[1] * dtype_size(output->dtype);
        memset((char *)detector_output(self, i) + count * row_bytes, 0,
               (output->layout.shape[1] - count) * row_bytes);
    }
    *(int64_t *)detector_output(self, 2) = count;
}

/* Scratch for one image at a time: the workers', the caller's, the keys and the spare. */
typedef struct batch {
    detector common;
    void (*body)(const detector *self);
    char *scratch;
    int64_t own_bytes, key_room, spare_room, bytes;
} batch;

static void measure_scratch(batch *self) {
    detector *common = &self->common;
    int64_t longest_list = 0, kept = 0;
    for (int i = 0; i < common->pyramid->level_count; i++) {
        const search_level *level = &common->pyramid->levels[i];
        int64_t limit = list_limit(level, common->workers);
        int64_t found = can_prune(level, common->workers)
                            ? min64(limit * common->workers, level->capacity)
                            : level->capacity;
        longest_list = max64(longest_list, limit + level->width);
        self->spare_room = max64(self->spare_room, found);
        kept += level->kept;
    }
    self->key_room = kept + self->spare_room;
    common->worker_bytes = round_up(rows_bytes(common) + (int64_t)sizeof(worker_scan) +
                                        2 * longest_list * (int64_t)sizeof(i64),
                                    _Alignof(worker_scan)) +
                           WORKER_GAP;
    self->bytes = round_up(common->workers * common->worker_bytes + self->own_bytes +
                               (self->key_room + self->spare_room) * (int64_t)sizeof(i64),
                           _Alignof(worker_scan)) +
                  WORKER_GAP;
}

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
    measure_scratch(&self);
    TRY(task_scratch(work_item, teams * self.bytes, (void **)&self.scratch));
    parallel_for(teams, images, detect_images, &self);
    return KILN_OK;
}

static void detect_fast(const detector *self) {
    const search_level *level = self->pyramid->levels;
    const operand *input = self->task->inputs;
    const char *pixels = (char *)operand_address(input) +
                         self->image * level->image_stride * dtype_size(input->dtype);
    int64_t count = find_corners(self, level, pixels, self->keys);
    i32 *points = detector_output(self, 0), shift = level->shift;
    f32 *scores = detector_output(self, 1);
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        points[2 * i] = key_x(self->keys[i], shift);
        points[2 * i + 1] = key_y(self->keys[i], shift);
        scores[i] = key_score(self->keys[i]);
    }
    finish_detection(self, count);
}

kiln_status cpu_run_fast(device *self, const task *work_item) {
    pyramid plan;
    pyramid_init(&plan, work_item);
    return detect_each(self, work_item, &plan, 0, detect_fast);
}
