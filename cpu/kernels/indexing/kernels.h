/* The loops behind indexing and searching. Tables "by size" are for 1, 2, 4, 8 and 16 bytes. */
#ifndef CPU_KERNELS_INDEXING_KERNELS_H
#define CPU_KERNELS_INDEXING_KERNELS_H

#include "cpu/kernels/fused.h"
#include "src/core/indexing.h"
#include "src/core/search.h"

static inline int size_class(kiln_dtype dtype) { return __builtin_ctzll(dtype_size(dtype)); }

/* A processor may hold each load back until it knows where all earlier stores go. So loops that
 * store by index find this many addresses before they use any. */
#define ADDRESS_BATCH 8
#define EACH_IN_BATCH(i) _Pragma("GCC unroll 8") for (int i = 0; i < ADDRESS_BATCH; i++)

/* The two fastest axes of a pick_space. */
typedef struct pick_patch {
    char *array, *dense;
    const void *indices;
    pick_axis columns, rows;
    i64 step, limit;
    i64 first_owned, owned; /* other indices are checked and left to another worker */
    move_kernel move;       /* for the elements' size */
    bool wide_indices, streams;
    bool is_far; /* the indexed array is too large for a core's own cache */
} pick_patch;

/* Stops at the first index out of range and returns its position in `indices`, or else -1. */
typedef i64 (*pick_kernel)(const pick_patch *patch);

typedef struct pick_kernels {
    pick_kernel read[5], write[5]; /* by size */
    pick_kernel add[DTYPE_COUNT];  /* by accumulated_type */
} pick_kernels;

ISA_DECLARE(pick_kernels, pick_table);

/* Writes `total` elements for `length` counts. Without values, they are `first` and so on. */
typedef void (*expand_kernel)(void *out, i64 total, const void *counts, i64 length,
                              const void *values, i64 first);

typedef struct count_kernels {
    /* Of a block, up to TOO_MANY; or, if count i is the first that is negative, -1 - i. */
    i64 (*total)(const void *counts, i64 length);
    expand_kernel positions, values[5]; /* by size */
} count_kernels;

ISA_DECLARE(count_kernels, mask_table);
ISA_DECLARE(count_kernels, count_table);

enum { MOST_EXTREME_LINES = 1024, LONGEST_EXTREME_LINE = 1 << 30 };
enum { SHORTEST_EXTREME_ROW = 64 }; /* it fills any vector, and repays reducing one */

/* The best of each of `lines` lines. `stride` is the one that is not 1, in elements. */
typedef void (*extreme_kernel)(candidate *best, const void *values, i64 lines, i64 length,
                               i64 stride, extreme_rule rule);

typedef struct extreme_kernels {
    extreme_kernel rows[4], columns[4]; /* by size */
} extreme_kernels;

ISA_DECLARE(extreme_kernels, extreme_table);

enum { SEARCH_BLOCK = 512 };

/* A sorted table. Its guide, if it has one, cuts the range of values into equal buckets, and gives
 * each the start of a window of the table that covers all of the bucket's entries. */
typedef struct search_table {
    const void *entries;
    i64 length, window;
    const u32 *starts;
    f64 low, scale;
    i32 last_bucket;
    bool is_even;    /* entry i is in bucket i, so the buckets need no guide */
    const u8 *flags; /* or NULL: whether the first entry plus i is an entry, for i up to `span` */
    u64 span;        /* one past the last entry */
} search_table;

/* Counts are at most SEARCH_BLOCK. */
typedef struct search_kernels {
    f64 (*entry)(const void *entries, i64 position);
    bool (*descends)(const void *entries, i64 length);
    i64 (*find_disorder)(const void *entries, i64 length, bool descending); /* or -1 */
    /* A greater value never gets a lesser bucket. */
    void (*buckets)(i32 *out, const void *values, i64 count, const search_table *table);
    /* Writes bool for SEARCH_MEMBER, and i64 otherwise. */
    void (*search)(void *out, const void *values, i64 count, const search_table *table,
                   search_mode mode);
    /* As a search for SEARCH_BIN, among even edges. */
    void (*bin_evenly)(i64 *out, const void *values, i64 count, const search_table *table);
    /* For integers. Sets the flags, if they fit in `room`. */
    void (*flag_entries)(search_table *table, u8 *flags, i64 room);
} search_kernels;

typedef struct search_list {
    const search_kernels *of[DTYPE_COUNT];
} search_list;

ISA_DECLARE(search_list, search_tables);

#endif
