/* Stable sorts of rows and of segments: words are sorted, and then the outputs gathered by them.
 * 128-bit keys go this way even without values, since vectors can compare their words. */
#include "cpu/sort/ranker.h"
#include "cpu/sort/segments.h"

enum {
    STAGE_WORDS = 1024, /* with their values and outputs, they fit in the first-level cache */
    PARTS_PER_WORKER = 8,
    MOST_PARTS = 256,
    WORDS_REPAY_FROM = 8 /* shorter rows of 128-bit keys take only a few comparisons each */
};

typedef struct stable_sort {
    segment_walk walk;
    ranker tools;
    /* For each output, the input that it is gathered from, or NULL for places. */
    const operand *sources[2];
    i64 *words, *spare;
    const operand *lender; /* an output with room for the spare words, until it is written */
} stable_sort;

static char *element_at(const operand *array, int64_t place) {
    return (char *)operand_address(array) + place * dtype_size(array->dtype);
}

static ranking start_ranking(const stable_sort *self, const stretch *keys, i64 *words, i64 *spare) {
    return ranking_create(&self->tools, element_at(self->walk.task->inputs, keys->first),
                          keys->count, words, spare);
}

static ranking start_long_ranking(const stable_sort *self, const stretch *keys) {
    return start_ranking(self, keys, self->words + keys->room,
                         self->lender ? (i64 *)element_at(self->lender, keys->first)
                                      : self->spare + keys->room);
}

/* Places count from the start of their row. The ranking starts at one. */
static void write_places(i64 *target, const ranking *order, int64_t length, int64_t begin,
                         int64_t end) {
    for (int64_t row = begin - begin % length; row < end; row += length) {
        int64_t stop = min64(row + length, end);
        int bits = order->place_bits;
#pragma omp simd
        for (int64_t i = max64(row, begin); i < stop; i++)
            target[i] = word_place(order->words[i], bits) - row;
    }
}

/* Writes the outputs for words [begin, end) of the keys from `first` on. */
static void write_outputs(const stable_sort *self, const ranking *order, int64_t first,
                          int64_t begin, int64_t end) {
    const task *work_item = self->walk.task;
    for (int i = 0; i < work_item->output_count; i++) {
        const operand *source = self->sources[i], *target = &work_item->outputs[i];
        if (source)
            rank_kernels_for(self->tools.words.cpu, source->dtype)
                ->gather(element_at(target, first + begin), element_at(source, first),
                         order->words + begin, end - begin, order->place_bits);
        else
            write_places((i64 *)element_at(target, first), order, self->walk.list.length, begin,
                         end);
    }
}

/* One scan covers the stage, and only the spans in which it finds disorder are looked into. */
static void settle_spans(const ranking *order, const span *next) {
    const ranker *tools = order->tools;
    for (int64_t place = 0;;) {
        place = tools->kernels->find_disorder(order->words, place, order->count, order->values,
                                              &tools->rule, order->place_bits);
        if (place == order->count) return;
        while (span_start(*next) + span_length(*next) <= place) next++;
        int64_t end = span_start(*next) + span_length(*next);
        if (place + 1 < end) ranking_settle(order, span_start(*next), end);
        place = end;
    }
}

static void sort_stage(const segment_walk *walk, const stretch *keys) {
    const stable_sort *self = CONTAINER_OF(walk, stable_sort, walk);
    const sorter *tools = &self->tools.words;
    _Alignas(64) i64 words[STAGE_WORDS + SPANS_SLACK_BYTES / sizeof(i64)], spare[STAGE_WORDS];
    span left[MOST_SPANS];
    ranking order = start_ranking(self, keys, words, spare);
    ranking_pack(&order);
    int64_t count = tools->spans->sort_spans(words, keys->spans, keys->span_count, left);
    for (int64_t i = 0; i < count; i++)
        tools->keys->sort(words + span_start(left[i]), spare, span_length(left[i]));
    if (order.may_hide_order) settle_spans(&order, keys->spans);
    write_outputs(self, &order, keys->first, 0, keys->count);
}

static void sort_alone(const segment_walk *walk, const stretch *keys) {
    const stable_sort *self = CONTAINER_OF(walk, stable_sort, walk);
    ranking order = start_long_ranking(self, keys);
    ranking_sort(&order);
    write_outputs(self, &order, keys->first, 0, keys->count);
}

/* One segment, of which part i is [cuts[i], cuts[i + 1]). */
typedef struct shared_ranking {
    const stable_sort *owner;
    ranking order;
    int64_t first, cuts[MOST_PARTS + 1];
    key_range ranges[MOST_PARTS];
    atomic_bool may_hide_order;
} shared_ranking;

static void find_ranges(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    shared_ranking *self = context;
    const ranker *tools = self->order.tools;
    for (int64_t part = begin; part < end; part++)
        self->ranges[part] = tools->kernels->find_range(self->order.values, self->cuts[part],
                                                        self->cuts[part + 1], &tools->rule);
}

static void pack_words(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    shared_ranking *self = context;
    const ranking *order = &self->order;
    self->may_hide_order =
        order->tools->kernels->pack(order->words, order->values, begin, end, &order->tools->rule,
                                    order->place_bits, order->range);
}

/* Moves a cut on to the end of the run of tied words that it splits. */
static int64_t cut_after_ties(const ranking *order, int64_t cut) {
    i64 before = order->words[cut - 1];
    for (int64_t high = order->count; cut < high;) {
        int64_t probe = (cut + high) / 2;
        if (words_tie(order->words[probe], before, order->place_bits))
            cut = probe + 1;
        else
            high = probe;
    }
    return cut;
}

static void settle_parts(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const shared_ranking *self = context;
    ranking_settle(&self->order, self->cuts[begin], self->cuts[end]);
}

static void write_range(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const shared_ranking *self = context;
    write_outputs(self->owner, &self->order, self->first, begin, end);
}

static void pack_together(shared_ranking *self, int workers, int64_t parts) {
    parallel_for(workers, parts, find_ranges, self);
    key_range *range = &self->order.range;
    *range = self->ranges[0];
    for (const key_range *part = self->ranges; part < self->ranges + parts; part++) {
        if (part->low < range->low) range->low = part->low;
        if (part->high > range->high) range->high = part->high;
    }
    parallel_for(workers, self->order.count, pack_words, self);
    self->order.may_hide_order = self->may_hide_order;
}

static kiln_status sort_shared(const segment_walk *walk, const stretch *keys) {
    const stable_sort *self = CONTAINER_OF(walk, stable_sort, walk);
    shared_ranking state = {self, start_long_ranking(self, keys), keys->first};
    int64_t parts = min64(PARTS_PER_WORKER * walk->workers, MOST_PARTS);
    for (int64_t i = 1; i <= parts; i++) state.cuts[i] = keys->count * i / parts;
    pack_together(&state, walk->workers, parts);
    operand words = host_row(state.order.words, KILN_I64, keys->count);
    if (!ranking_deal(&state.order, walk->workers))
        TRY(sort_together(walk, &words, &words, false, state.order.spare));
    for (int64_t i = 1; i < parts; i++) state.cuts[i] = cut_after_ties(&state.order, state.cuts[i]);
    parallel_for(walk->workers, parts, settle_parts, &state);
    parallel_for(walk->workers, keys->count, write_range, &state);
    return KILN_OK;
}

static kiln_status allocate_words(stable_sort *self, const task *work_item) {
    int64_t bytes = segment_walk_room(&self->walk) * (int64_t)sizeof(i64);
    if (bytes == 0) return KILN_OK;
    TRY(task_scratch(work_item, bytes, (void **)&self->words));
    for (int i = 0; i < work_item->output_count; i++)
        if (dtype_table[work_item->outputs[i].dtype].alignment >= (int)sizeof(i64))
            self->lender = &work_item->outputs[i];
    return self->lender ? KILN_OK : task_scratch(work_item, bytes, (void **)&self->spare);
}

fitness offer_word_sort(const device *self, const task *work_item) {
    (void)self;
    const operand *keys = work_item->inputs;
    if (!dtype_is(keys->dtype, TYPES_KEY) || !layout_is_packed(&keys->layout)) return DECLINES;
    return keys->layout.shape[1] >= WORDS_REPAY_FROM ? PREFERRED : ABLE;
}

kiln_status run_stable_sort(device *self, const task *work_item) {
    if (!offsets_are_valid(self, work_item)) return KILN_OK;
    stable_sort state = {.tools = ranker_create(self, work_item),
                         .sources = {values_of(work_item), work_item->inputs}};
    if (work_item->kind == &sort_task || work_item->kind == &segmented_sort_task)
        state.sources[0] = work_item->inputs;
    segment_walk *walk = &state.walk;
    TRY(segment_walk_init(walk, self, work_item, sizeof(i64), STAGE_WORDS));
    walk->sort_stage = sort_stage;
    walk->sort_alone = sort_alone;
    walk->sort_shared = sort_shared;
    TRY(allocate_words(&state, work_item));
    for (int i = 0; offsets_of(work_item) && i < work_item->output_count; i++)
        copy_outside(walk, state.sources[i], &work_item->outputs[i]);
    return segment_walk_run(walk);
}
