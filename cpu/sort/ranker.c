#include "cpu/sort/ranker.h"

const rank_kernels *rank_kernels_for(const cpu_device *cpu, kiln_dtype dtype) {
    return &ISA_PICK(cpu->isa, sort_ranks)->widths[__builtin_ctzll(dtype_size(dtype))];
}

ranker ranker_create(const device *cpu, const task *work_item) {
    kiln_dtype dtype = work_item->inputs[0].dtype;
    return (ranker){sorter_create(as_cpu(cpu), KILN_I64, false),
                    rank_kernels_for(as_cpu(cpu), dtype),
                    key_rule_create(dtype, dtype_size(dtype), sort_of(work_item)->descending),
                    dtype_size(dtype)};
}

ranking ranking_create(const ranker *tools, const void *values, int64_t count, i64 *words,
                       i64 *spare) {
    return (ranking){tools, values, words,
                     spare, count,  __builtin_ctzll(power_of_two_above(count))};
}

void ranking_pack(ranking *self) {
    const rank_kernels *kernels = self->tools->kernels;
    const key_rule *rule = &self->tools->rule;
    self->range = kernels->find_range(self->values, 0, self->count, rule);
    self->may_hide_order = kernels->pack(self->words, self->values, 0, self->count, rule,
                                         self->place_bits, self->range);
}

void ranking_settle(const ranking *self, int64_t begin, int64_t end) {
    const ranker *tools = self->tools;
    i64 *words = self->words;
    int bits = self->place_bits;
    while (self->may_hide_order) {
        int64_t first =
            tools->kernels->find_disorder(words, begin, end, self->values, &tools->rule, bits);
        if (first == end) return;
        int64_t last = first + 1;
        while (first > begin && words_tie(words[first - 1], words[last], bits)) first--;
        while (last + 1 < end && words_tie(words[first], words[last + 1], bits)) last++;
        begin = last + 1;
        bool hides_more =
            tools->kernels->repack(words + first, begin - first, self->values, &tools->rule, bits);
        tools->words.keys->sort(words + first, self->spare + first, begin - first);
        if (hides_more) ranking_settle(self, first, begin);
    }
}

void ranking_sort(ranking *self) {
    ranking_pack(self);
    if (!ranking_deal(self, 1))
        self->tools->words.keys->sort(self->words, self->spare, self->count);
    ranking_settle(self, 0, self->count);
}
