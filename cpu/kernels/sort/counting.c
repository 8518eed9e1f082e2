/* Counting sort of 8-bit and 16-bit values. Histograms are indexed by the values' own bits, so the
 * key rule is applied once for each bin and not for each value. */
#include "cpu/kernels/simd.h"
#include "cpu/kernels/sort/kernels.h"

enum {
    BYTE_BINS = 256,
    /* Equal neighbours would each wait for the last one's increment, so they use separate tables.
     */
    BYTE_TABLES = 8,
    /* Keeps equal bins of different tables from lying a multiple of 4 KiB apart. */
    TABLE_PADDING = 16,
    /* Fewer values do not repay clearing and adding up the tables. */
    TABLES_FROM = 512,
    BLOCK_VALUES = 256,
    SPREAD = 8
};

static void count_u8(uint32_t *histogram, const void *source, int64_t count) {
    const u8 *values = source;
    int64_t done = 0;
    memset(histogram, 0, BYTE_BINS * sizeof *histogram);
    if (count >= TABLES_FROM) {
        uint32_t tables[BYTE_TABLES][BYTE_BINS + TABLE_PADDING] = {{0}};
        for (; done + BYTE_TABLES <= count; done += BYTE_TABLES)
            for (int i = 0; i < BYTE_TABLES; i++) tables[i][values[done + i]]++;
        for (int i = 0; i < BYTE_TABLES; i++)
            for (int bin = 0; bin < BYTE_BINS; bin++) histogram[bin] += tables[i][bin];
    }
    for (; done < count; done++) histogram[values[done]]++;
}

INLINE void count_block(uint32_t *histogram, const u16 *values) {
    _Pragma("GCC unroll 8") for (int i = 0; i < BLOCK_VALUES; i++) histogram[values[i]]++;
}

/* The common value is counted in a different bin for each lane, and those counts are moved back. */
INLINE void count_skewed_block(uint32_t *histogram, const u16 *values, u16 common) {
    typedef u16 lanes __attribute__((vector_size(SPREAD * sizeof(u16))));
    lanes next, matches = {0};
    u16 spread[BLOCK_VALUES];
    for (int i = 0; i < BLOCK_VALUES; i += SPREAD) {
        memcpy(&next, values + i, sizeof next);
        lanes is_common = (lanes)(next == common);
        matches -= is_common;
        next ^= is_common & (lanes){0, 1, 2, 3, 4, 5, 6, 7};
        memcpy(spread + i, &next, sizeof next);
    }
    count_block(histogram, spread);
    uint32_t total = 0;
    for (int lane = 0; lane < SPREAD; lane++) {
        histogram[common ^ lane] -= matches[lane];
        total += matches[lane];
    }
    histogram[common] += total;
}

/* Several tables this large would not stay in cache, so probes look for a common value instead. */
static void count_u16(uint32_t *histogram, const void *source, int64_t count) {
    const u16 *values = source, *end = values + count;
    memset(histogram, 0, (HIGHEST_u16 + 1) * sizeof *histogram);
    for (; end - values >= BLOCK_VALUES; values += BLOCK_VALUES) {
        u16 a = values[BLOCK_VALUES / 4], b = values[BLOCK_VALUES / 2],
            c = values[3 * BLOCK_VALUES / 4];
        if (a == b || a == c || b == c)
            count_skewed_block(histogram, values, a == b ? a : c);
        else
            count_block(histogram, values);
    }
    for (; values < end; values++) histogram[*values]++;
}

INLINE u16 value_of_bin(int64_t bin, key_rule rule, int64_t bytes) {
    return bytes == 1 ? from_key_u8(bin, rule) : from_key_u16(bin, rule);
}

INLINE void accumulate(int64_t *ends, const uint32_t *histograms, int64_t parts, key_rule rule,
                       int64_t bytes) {
    int64_t bins = 1 << 8 * bytes, total = 0;
    for (int64_t bin = 0; bin < bins; bin++) {
        const uint32_t *counts = histograms + value_of_bin(bin, rule, bytes);
        total += counts[0];
        for (int64_t part = 1; part < parts; part++) total += counts[part * bins];
        ends[bin] = total;
    }
}

/* Runs are written as whole vectors, and each overwrites what spilled from the one before. */
INLINE void expand(char *row, int64_t begin, int64_t end, const int64_t *ends, key_rule rule,
                   int64_t bytes) {
    int64_t bin = 0, lanes = VECTOR_BYTES / bytes;
    for (int64_t step = 1 << (8 * bytes - 1); step > 0; step /= 2)
        if (ends[bin + step - 1] <= begin) bin += step;
    for (int64_t at = begin; at < end; bin++) {
        u16 value = value_of_bin(bin, rule, bytes);
        vector_u8 repeated = bytes == 1 ? splat_u8(value) : (vector_u8)splat_u16(value);
        int64_t stop = ends[bin] < end ? ends[bin] : end;
        if (stop + lanes <= end) {
            do store_u8(row + at * bytes, repeated);
            while ((at += lanes) < stop);
        } else {
            for (; at + lanes <= stop; at += lanes) store_u8(row + at * bytes, repeated);
            for (; at < stop; at++) memcpy(row + at * bytes, &value, bytes); /* little-endian */
        }
        at = stop;
    }
}

#define DEFINE_COUNTING(bits)                                                                     \
    static void accumulate_u##bits(int64_t *ends, const uint32_t *histograms, int64_t parts,      \
                                   key_rule rule) {                                               \
        accumulate(ends, histograms, parts, rule, bits / 8);                                      \
    }                                                                                             \
    static void expand_u##bits(void *row, int64_t begin, int64_t end, const int64_t *ends,        \
                               key_rule rule) {                                                   \
        expand(row, begin, end, ends, rule, bits / 8);                                            \
    }                                                                                             \
    const counting_kernels ISA_SYMBOL(sort_counting_##bits) = {count_u##bits, accumulate_u##bits, \
                                                               expand_u##bits};
DEFINE_COUNTING(8)
DEFINE_COUNTING(16)
