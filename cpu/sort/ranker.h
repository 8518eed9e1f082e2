/* Stable order from the unstable vector sort. Each value becomes a word that ends in its place, and
 * the words are sorted. Where a key is too wide for its word, runs of tied words that turn out to
 * be out of order are packed with the bits that were lost, and sorted again. */
#ifndef CPU_SORT_RANKER_H
#define CPU_SORT_RANKER_H

#include "cpu/sort/sorter.h"

typedef struct ranker {
    sorter words;
    const rank_kernels *kernels;
    key_rule rule;
    int64_t value_bytes;
} ranker;

const rank_kernels *rank_kernels_for(const cpu_device *cpu, kiln_dtype dtype);
ranker ranker_create(const device *cpu, const task *work_item);

/* Values, and their words. `spare` has room for as many. */
typedef struct ranking {
    const ranker *tools;
    const void *values;
    i64 *words, *spare;
    int64_t count;
    int place_bits;
    key_range range; /* holds the keys, once they are packed */
    bool may_hide_order;
} ranking;

ranking ranking_create(const ranker *tools, const void *values, int64_t count, i64 *words,
                       i64 *spare);
void ranking_pack(ranking *self);

/* Sorts words that have just been packed, if their keys are narrow enough for that to be quick. */
bool ranking_deal(const ranking *self, int workers);

/* Orders the ties among words [begin, end), which are sorted. */
void ranking_settle(const ranking *self, int64_t begin, int64_t end);

/* Packs, sorts and settles. */
void ranking_sort(ranking *self);

#endif
