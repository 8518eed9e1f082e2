#include "cpu/sort/segments.h"
#include <string.h>

enum {
    /* No worker is left alone with more than this part of its share of the keys... */
    LARGEST_SHARE = 4,
    /* ...unless that is too little to share, and none with so much that it outgrows the cache. */
    SMALLEST_SHARED_BYTES = 256 * KIB,
    LARGEST_LONE_BYTES = 8 * MIB,
    LARGEST_LONE_KEYS = 1 << 20
};

typedef struct offset_check {
    const offset_kernels *kernels;
    const task *task;
    atomic_bool failed;
} offset_check;

static void check_offsets(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    offset_check *self = context;
    segment_list list = segments_of(self->task);
    int64_t bad = self->kernels->find_bad(offsets_of(self->task)->memory, &list, begin, end);
    if (bad == end) return;
    fault_report(self->task->fault, bad);
    self->failed = true;
}

bool offsets_are_valid(const device *cpu, const task *work_item) {
    const operand *offsets = offsets_of(work_item);
    if (!offsets) return true;
    int64_t count = offsets->layout.shape[0];
    offset_check check = {ISA_PICK(as_cpu(cpu)->isa, sort_offsets), work_item, false};
    work cost = {.bytes = (double)(count * dtype_size(offsets->dtype)),
                 .parallelism = (double)count};
    parallel_for(parallel_workers(as_cpu(cpu), &cost), count, check_offsets, &check);
    return !check.failed;
}

static int64_t start_of(const segment_walk *self, int64_t segment) {
    return segment_start(self->offsets, self->list, segment);
}

static int64_t longest_possible(const segment_walk *self) {
    return self->list.length ? self->list.length : self->list.key_count;
}

kiln_status segment_walk_init(segment_walk *self, device *cpu, const task *work_item,
                              int64_t key_bytes, int64_t stage_keys) {
    const operand *offsets = offsets_of(work_item);
    *self = (segment_walk){cpu,
                           work_item,
                           offsets ? offsets->memory : NULL,
                           segments_of(work_item),
                           parallel_workers(as_cpu(cpu), &work_item->work),
                           stage_keys};
    int64_t share =
        self->workers > 1 ? self->list.key_count / (LARGEST_SHARE * self->workers) : INT64_MAX;
    self->shared_from = clamp64(share, SMALLEST_SHARED_BYTES / key_bytes,
                                min64(LARGEST_LONE_BYTES / key_bytes, LARGEST_LONE_KEYS));
    if (longest_possible(self) < self->shared_from) return KILN_OK;
    self->extra_bytes = sample_sort_extra_bytes(longest_possible(self) * key_bytes);
    return task_scratch(work_item, self->extra_bytes, (void **)&self->extra);
}

int64_t segment_walk_room(const segment_walk *self) {
    int64_t longest = longest_possible(self);
    if (longest <= self->stage_keys) return 0;
    return !self->list.length || longest >= self->shared_from ? longest : self->workers * longest;
}

/* The segments that start in a range own the scratch from the first one's start to the last one's
 * end. Each uses the front of that, which stays in cache. */
static void sort_range(void *context, int64_t begin, int64_t end, int worker) {
    const segment_walk *self = context;
    const offset_kernels *kernels = ISA_PICK(as_cpu(self->owner)->isa, sort_offsets);
    int64_t next = offsets_below(self->offsets, self->list, begin);
    int64_t stop = min64(offsets_below(self->offsets, self->list, end), self->list.count);
    if (next >= stop) return;
    span spans[MOST_SPANS];
    stretch keys = {.spans = spans,
                    .room = self->list.length ? worker * self->list.length : start_of(self, next)};
    while (next < stop) {
        keys.span_count = kernels->list_spans(spans, self->offsets, &self->list, next,
                                              min64(stop - next, MOST_SPANS), self->stage_keys);
        keys.first = start_of(self, next);
        next += max64(keys.span_count, 1);
        keys.count = start_of(self, next) - keys.first;
        if (keys.span_count == 0 && keys.count < self->shared_from) self->sort_alone(self, &keys);
        if (keys.span_count > 0 && keys.count > 0) self->sort_stage(self, &keys);
    }
}

/* A segment long enough to be shared cannot lie between two probes. */
kiln_status segment_walk_run(const segment_walk *self) {
    parallel_for(self->workers, self->list.key_count, sort_range, (void *)self);
    int64_t end = start_of(self, self->list.count);
    for (int64_t probe = start_of(self, 0); self->extra && probe < end;) {
        int64_t segment = offsets_below(self->offsets, self->list, probe + 1) - 1;
        stretch keys = {.first = start_of(self, segment)};
        keys.count = start_of(self, segment + 1) - keys.first;
        if (keys.count >= self->shared_from) TRY(self->sort_shared(self, &keys));
        probe = keys.first + keys.count + self->shared_from - 1;
    }
    return KILN_OK;
}

void copy_outside(const segment_walk *self, const operand *source, const operand *target) {
    int64_t size = dtype_size(source->dtype), end = start_of(self, self->list.count) * size;
    char *from = operand_address(source), *to = operand_address(target);
    memcpy(to, from, start_of(self, 0) * size);
    memcpy(to + end, from + end, self->list.key_count * size - end);
}

kiln_status sort_together(const segment_walk *self, const operand *source, const operand *target,
                          bool descending, void *spare) {
    arena memory = {{spare, self->extra},
                    {layout_count(&source->layout) * dtype_size(source->dtype), self->extra_bytes}};
    return sort_as_step(self->owner, self->task, source, target, descending, &memory);
}
