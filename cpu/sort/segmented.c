/* Segmented sort of keys alone, of up to 64 bits. */
#include "cpu/sort/segments.h"

enum {
    STAGE_BYTES = 8 * KIB, /* with its spare and its spans, it fits in the first-level cache */
    COUNTED_FROM = 257 /* measured: fewer bytes fit a network, which beats visiting their bins */
};

typedef struct key_sort {
    segment_walk walk;
    row_sort job;
    char *spare;
} key_sort;

static void sort_stage(const segment_walk *walk, const stretch *keys) {
    const row_sort *job = &CONTAINER_OF(walk, key_sort, walk)->job;
    const sorter *tools = &job->sorter;
    const char *source = job->input + keys->first * tools->value_bytes;
    char *target = job->output + keys->first * tools->value_bytes;
    _Alignas(64) char stage[STAGE_BYTES + SPANS_SLACK_BYTES], spare[STAGE_BYTES];
    span left[MOST_SPANS];
    tools->coding->encode(stage, source, keys->count, tools->rule);
    int64_t count = tools->spans->sort_spans(stage, keys->spans, keys->span_count, left),
            counted = 0;
    for (int64_t i = 0; i < count; i++) {
        if (tools->value_bytes == 1 && span_length(left[i]) >= COUNTED_FROM)
            left[counted++] = left[i];
        else
            tools->keys->sort(stage + span_start(left[i]) * tools->keys->key_bytes, spare,
                              span_length(left[i]));
    }
    tools->coding->decode(target, stage, keys->count, tools->rule);
    for (int64_t i = 0; i < counted; i++)
        count_bytes(tools, target + span_start(left[i]), source + span_start(left[i]),
                    span_length(left[i]));
}

static void sort_alone(const segment_walk *walk, const stretch *keys) {
    const key_sort *self = CONTAINER_OF(walk, key_sort, walk);
    const sorter *tools = &self->job.sorter;
    const char *source = self->job.input + keys->first * tools->value_bytes;
    char *target = self->job.output + keys->first * tools->value_bytes;
    if (tools->value_bytes == 1) {
        count_bytes(tools, target, source, keys->count);
        return;
    }
    tools->coding->encode(target, source, keys->count, tools->rule);
    tools->keys->sort(target, self->spare + keys->room * tools->value_bytes, keys->count);
    tools->coding->decode(target, target, keys->count, tools->rule);
}

static kiln_status sort_shared(const segment_walk *walk, const stretch *keys) {
    const key_sort *self = CONTAINER_OF(walk, key_sort, walk);
    kiln_dtype dtype = walk->task->inputs->dtype;
    int64_t first = keys->first * dtype_size(dtype);
    operand source = host_row(self->job.input + first, dtype, keys->count);
    operand target = host_row(self->job.output + first, dtype, keys->count);
    return sort_together(walk, &source, &target, sort_of(walk->task)->descending, self->spare);
}

fitness offer_segmented_sort(const device *self, const task *work_item) {
    (void)self;
    return dtype_is(work_item->inputs->dtype, TYPES_KEY) ? DECLINES : PREFERRED;
}

kiln_status run_segmented_sort(device *self, const task *work_item) {
    if (!offsets_are_valid(self, work_item)) return KILN_OK;
    key_sort state = {.job = row_sort_create(self, work_item)};
    const sorter *tools = &state.job.sorter;
    segment_walk *walk = &state.walk;
    TRY(segment_walk_init(walk, self, work_item, tools->value_bytes,
                          STAGE_BYTES / tools->keys->key_bytes));
    walk->sort_stage = sort_stage;
    walk->sort_alone = sort_alone;
    walk->sort_shared = sort_shared;
    int64_t room = segment_walk_room(walk) * tools->value_bytes;
    if (room > 0) TRY(task_scratch(work_item, room, (void **)&state.spare));
    copy_outside(walk, work_item->inputs, work_item->outputs);
    return segment_walk_run(walk);
}
