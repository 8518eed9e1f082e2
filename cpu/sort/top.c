/* The first k of a stable sort. A scan collects the keys that sort before the kth best so far, and
 * each time there are enough they are sorted and cut down to k again. Where rows are few, workers
 * take parts of one, and the parts' best are then cut down in the same way. */
#include "cpu/sort/ranker.h"

enum {
    FEWEST_NEW = 24,       /* candidates between sorts, to repay starting one */
    SMALLEST_PART = 16384, /* keys; and a part is many times k */
    PART_SHARE = 16
};

typedef struct top_run {
    row_sort job;
    ranker tools;
    const rank_kernels *place_kernels;
    int64_t kept, parts, capacity;
    i64 *places; /* the task's output */
    i64 *rooms;  /* one for each worker */
    i64 *part_places;
} top_run;

/* A room is arrays of `capacity`: places, words, spare words, and values of up to two words. */
enum { ROOM_ARRAYS = 5 };

static i64 *room_of(const top_run *self, int worker) {
    return self->rooms + worker * ROOM_ARRAYS * self->capacity;
}

/* Puts the best of the candidates in `best`, which may be the same array. */
static void keep_best(const top_run *self, int worker, const char *row, i64 *best,
                      const i64 *places, int64_t count) {
    i64 *words = room_of(self, worker) + self->capacity, *spare = words + self->capacity;
    void *values = spare + self->capacity;
    self->tools.kernels->gather(values, row, places, count, ALL_PLACE_BITS);
    ranking order = ranking_create(&self->tools, values, count, words, spare);
    ranking_sort(&order);
    self->place_kernels->gather(spare, places, words, self->kept, order.place_bits);
    for (int64_t i = 0; i < self->kept; i++) best[i] = spare[i];
}

static void find_best(const top_run *self, int worker, const char *row, i64 *best, int64_t begin,
                      int64_t end) {
    i64 *places = room_of(self, worker);
    int64_t most = self->kept + max64(self->kept, FEWEST_NEW), count = min64(most, end - begin);
    for (int64_t i = 0; i < count; i++) places[i] = begin++;
    while (begin < end) {
        keep_best(self, worker, row, places, places, count);
        count = self->kept;
        begin = self->tools.kernels->collect(places, &count, most, row, begin, end,
                                             places[count - 1], &self->tools.rule);
    }
    keep_best(self, worker, row, best, places, count);
}

static void search_parts(void *context, int64_t begin, int64_t end, int worker) {
    const top_run *self = context;
    const row_sort *job = &self->job;
    for (int64_t i = begin; i < end; i++) {
        int64_t part = i % self->parts;
        find_best(self, worker, job->input + i / self->parts * job->input_pitch,
                  self->part_places + i * self->kept, job->length * part / self->parts,
                  job->length * (part + 1) / self->parts);
    }
}

static void finish_rows(void *context, int64_t begin, int64_t end, int worker) {
    const top_run *self = context;
    for (int64_t i = begin; i < end; i++) {
        const char *row = self->job.input + i * self->job.input_pitch;
        i64 *best = self->places + i * self->kept;
        int64_t candidates = self->parts * self->kept;
        if (self->parts > 1)
            keep_best(self, worker, row, best, self->part_places + i * candidates, candidates);
        else
            find_best(self, worker, row, best, 0, self->job.length);
        self->tools.kernels->gather(self->job.output + i * self->kept * self->tools.value_bytes,
                                    row, best, self->kept, ALL_PLACE_BITS);
    }
}

kiln_status run_top_k(device *self, const task *work_item) {
    top_run run = {row_sort_create(self, work_item), ranker_create(self, work_item),
                   rank_kernels_for(as_cpu(self), KILN_I64), work_item->outputs[0].layout.shape[1],
                   .places = operand_address(work_item->outputs)};
    row_sort *job = &run.job;
    job->output = operand_address(&work_item->outputs[1]);
    int64_t fitting = job->length / max64(SMALLEST_PART, PART_SHARE * run.kept);
    run.parts =
        rows_occupy_workers(job->rows, job->workers) ? 1 : clamp64(fitting, 1, job->workers);
    run.capacity = max64(run.parts, 2) * run.kept + FEWEST_NEW + COLLECTED_AT_ONCE;
    int workers = (int)min64(job->workers, job->rows * run.parts);
    TRY(task_scratch(work_item, workers * ROOM_ARRAYS * run.capacity * sizeof(i64),
                     (void **)&run.rooms));
    if (run.parts > 1) {
        TRY(task_scratch(work_item, job->rows * run.parts * run.kept * sizeof(i64),
                         (void **)&run.part_places));
        parallel_for(workers, job->rows * run.parts, search_parts, &run);
    }
    parallel_for(workers, job->rows, finish_rows, &run);
    return KILN_OK;
}
