/* Segmented reductions, by the folds' row kernels. Workers first total the aligned blocks that lie
 * within one segment. A long segment is then its two ends and the totals of its blocks, so work is
 * even at any lengths, and the order of the operations depends on the offsets alone. */
#include "cpu/sort/segments.h"
#include <string.h>

/* A block of converted values stays in the first-level cache. */
enum { BLOCK = 1024, LONGEST_WHOLE = 16 * BLOCK };

typedef struct segment_fold {
    const void *offsets;
    segment_list list;
    const offset_kernels *lister;
    span_fold fold_spans;
    fold_kernel fold;
    map_kernel convert; /* NULL if the values have the accumulator's type */
    const char *values;
    char *results, *totals;
    int64_t value_bytes, total_bytes;
    int64_t longest_whole; /* a segment up to this long is folded in one call */
} segment_fold;

/* Values [begin, end) in the accumulator's type, in `room` if need be. */
static const char *converted(const segment_fold *self, void *room, int64_t begin, int64_t end) {
    const char *values = self->values + begin * self->value_bytes;
    if (!self->convert) return values;
    self->convert(end - begin, room, values, NULL, NULL);
    return (const char *)room;
}

static void fold_values(const segment_fold *self, void *result, int64_t begin, int64_t end) {
    u64 room[BLOCK];
    self->fold(1, end - begin, result, converted(self, room, begin, end));
}

static void total_blocks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const segment_fold *self = context;
    for (int64_t block = begin, segment_end = 0, length = 0; block < end; block++) {
        int64_t first = block * BLOCK;
        if (segment_end <= first) {
            int64_t next = offsets_below(self->offsets, self->list, first + 1);
            if (next > self->list.count) return;
            segment_end = segment_start(self->offsets, self->list, next);
            length =
                next > 0 ? segment_end - segment_start(self->offsets, self->list, next - 1) : 0;
        }
        if (length > self->longest_whole && first + BLOCK <= segment_end)
            fold_values(self, self->totals + block * self->total_bytes, first, first + BLOCK);
    }
}

static void fold_totals(const segment_fold *self, void *result, int64_t begin, int64_t end) {
    if (end - begin <= BLOCK) {
        self->fold(1, end - begin, result, self->totals + begin * self->total_bytes);
        return;
    }
    element halves[2];
    fold_totals(self, halves, begin, (begin + end) / 2);
    fold_totals(self, (char *)halves + self->total_bytes, (begin + end) / 2, end);
    self->fold(1, 2, result, halves);
}

static void fold_long_segment(const segment_fold *self, void *result, int64_t begin, int64_t end) {
    int64_t first = divide_up(begin, BLOCK), last = end / BLOCK;
    element parts[3];
    fold_values(self, parts, begin, first * BLOCK);
    fold_totals(self, (char *)parts + self->total_bytes, first, last);
    fold_values(self, (char *)parts + 2 * self->total_bytes, last * BLOCK, end);
    self->fold(1, 3, result, parts);
}

/* Segments shorter than a block are taken together, as many as fit in one. */
static void fold_segments(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const segment_fold *self = context;
    element room[BLOCK + FOLDED_AT_ONCE];
    span spans[MOST_SPANS];
    for (int64_t next = begin; next < end;) {
        char *results = self->results + next * self->total_bytes;
        int64_t first = segment_start(self->offsets, self->list, next);
        int64_t count = self->lister->list_spans(spans, self->offsets, &self->list, next,
                                                 min64(end - next, MOST_SPANS), BLOCK);
        next += max64(count, 1);
        int64_t stop = segment_start(self->offsets, self->list, next);
        if (count == 0) {
            (stop - first > self->longest_whole ? fold_long_segment : fold_values)(self, results,
                                                                                   first, stop);
            continue;
        }
        const void *values = converted(self, room, first, stop);
        if (!self->convert && stop + FOLDED_AT_ONCE > self->list.key_count)
            values = memcpy(room, values, (stop - first) * self->total_bytes);
        self->fold_spans(results, values, spans, count, self->fold);
    }
}

kiln_status run_segmented_fold(device *self, const task *work_item) {
    if (!offsets_are_valid(self, work_item)) return KILN_OK;
    const cpu_device *cpu = as_cpu(self);
    kiln_dtype from = dtype_in_kernels(work_item->inputs->dtype), to = work_item->outputs->dtype;
    int index = fold_index(sort_of(work_item)->combine);
    segment_fold run = {
        offsets_of(work_item)->memory,      segments_of(work_item),
        ISA_PICK(cpu->isa, sort_offsets),   ISA_PICK(cpu->isa, sort_span_folds)->folds[index][to],
        cpu->folds->rows[index][to],        from == to ? NULL : cpu->casts[from][to],
        operand_address(work_item->inputs), operand_address(work_item->outputs),
        .value_bytes = dtype_size(from),    .total_bytes = dtype_size(to)};
    /* A sum's error would grow with the length of a call. */
    run.longest_whole = run.convert || index == FOLD_add ? BLOCK : LONGEST_WHOLE;
    int64_t blocks = run.list.key_count / BLOCK;
    int workers = parallel_workers(cpu, &work_item->work);
    if (blocks > 0) TRY(task_scratch(work_item, blocks * run.total_bytes, (void **)&run.totals));
    parallel_for(workers, blocks, total_blocks, &run);
    parallel_for(workers, run.list.count, fold_segments, &run);
    return KILN_OK;
}
