/* The leaf loops of sorting. Values are coded as signed integer keys, sorted as such and decoded;
 * narrow values can be counted instead. */
#ifndef CPU_KERNELS_SORT_KERNELS_H
#define CPU_KERNELS_SORT_KERNELS_H

#include "cl/common/sort_key.h"
#include "cpu/isa.h"

enum {
    KEY_WIDTH_COUNT = 5, /* values of 1, 2, 4, 8 and 16 bytes */
    /* sort_short_rows may read and write this far past its last row: a vector of rows, and one. */
    SHORT_ROWS_SLACK_BYTES = 33 * 64
};

/* For signed keys of one width. `spare` has room for `count` keys, and is overwritten. */
typedef struct key_kernels {
    int64_t key_bytes, lanes, longest_short_row;
    void (*sort)(void *keys, void *spare, int64_t count);
    /* Gives places [begin, end) their sorted keys, and leaves junk in the others. */
    void (*sort_places)(void *keys, void *spare, int64_t count, int64_t begin, int64_t end);
    int64_t (*count_up_to)(const void *keys, int64_t count, const void *limit);
    /* Packed rows. The target and the source do not overlap. */
    void (*sort_short_rows)(void *target, const void *source, int64_t rows, int64_t length);
    /* Takes `buckets` - 1 splitters from a sorted sample of `buckets` * `spacing` keys. A key that
     * is common in the sample gets a bucket to itself, which is marked as constant. */
    void (*choose_splitters)(void *splitters, bool *is_constant, const void *sample,
                             int64_t buckets, int64_t spacing);
    /* Groups keys into 2^levels buckets, of which bucket i takes those above splitter i - 1 and up
     * to splitter i, and ends at ends[i]. They finish in `spare` if `levels` is odd. */
    void (*split)(void *keys, void *spare, int64_t count, const void *splitters, int levels,
                  uint32_t *ends);
    void (*fill)(void *target, const void *value, int64_t count);
} key_kernels;

/* For values of one width, with a key_rule_signed. Keys are as wide, and may then be coded in
 * place, except that one byte becomes two. */
typedef struct coding_kernels {
    void (*encode)(void *keys, const void *values, int64_t count, key_rule rule);
    void (*decode)(void *values, const void *keys, int64_t count, key_rule rule);
} coding_kernels;

typedef struct coding_list {
    coding_kernels widths[KEY_WIDTH_COUNT];
} coding_list;

/* For values of one or two bytes, with a bin for each bit pattern. */
typedef struct counting_kernels {
    /* Sets a histogram from fewer than 2^32 values. */
    void (*count)(uint32_t *histogram, const void *values, int64_t count);
    /* From histograms that lie side by side, finds where each key's run ends in the sorted row. */
    void (*accumulate)(int64_t *ends, const uint32_t *histograms, int64_t parts, key_rule rule);
    /* Writes places [begin, end) of the sorted row. */
    void (*expand)(void *row, int64_t begin, int64_t end, const int64_t *ends, key_rule rule);
} counting_kernels;

/* All three steps at once, for up to MOST_FEW_BYTES one-byte values. */
typedef struct few_bytes_kernels {
    void (*sort)(void *target, const void *source, int64_t count, key_rule rule);
} few_bytes_kernels;

enum { MOST_FEW_BYTES = 8192 };

ISA_DECLARE(few_bytes_kernels, sort_few_bytes);
ISA_DECLARE(key_kernels, sort_keys_16);
ISA_DECLARE(key_kernels, sort_keys_32);
ISA_DECLARE(key_kernels, sort_keys_64);
ISA_DECLARE(key_kernels, sort_keys_128);
ISA_DECLARE(coding_list, sort_coding);
ISA_DECLARE(counting_kernels, sort_counting_8);
ISA_DECLARE(counting_kernels, sort_counting_16);

/* A place in [0, range), well scattered over seeds. Samplers seed it with an address, so that no
 * fixed input defeats them. The sorted result is unique, so it does not depend on the samples. */
INLINE int64_t scattered_place(u64 seed, int64_t range) {
    const u64 golden_ratio = 0x9e3779b97f4a7c15;
    u64 mixed = seed * golden_ratio;
    mixed = (mixed ^ mixed >> 32) * golden_ratio;
    return (int64_t)((unsigned __int128)mixed * (u64)range >> 64);
}

#endif
