/* The loops behind scans, recurrences, spreads and windows. */
#ifndef CPU_KERNELS_SERIES_KERNELS_H
#define CPU_KERNELS_SERIES_KERNELS_H

#include "cpu/kernels/fused.h"

/* A recurrence waits on its last step, so this many go together. */
enum { INTERLEAVED_LINES = 4 };

/* The result, which may be exactly an operand. Operands lie in memory as it does. */
typedef struct line_tile {
    int64_t rows, columns, pitch;
    void *result;
} line_tile;

/* Along each row. `carries`, if not NULL, has what came before each. */
typedef void (*scan_kernel)(const line_tile *tile, const void *values, bool reversed,
                            const void *carries);

/* Along rows or down columns. `state` has each line's value before the tile, and then after it. */
typedef void (*recurrence_kernel)(const line_tile *tile, const void *a, const void *b,
                                  bool along_rows, void *state);

/* Fills each row with its value. */
typedef void (*spread_kernel)(const line_tile *tile, const void *values);

/* Windows of one length. `first` has their totals. For a variance it has how far each mean is from
 * its window's first value, so that a large mean costs no accuracy, and `squares` the sum of
 * squared distances from the mean; windows of length 1 need neither. */
typedef struct window_state {
    int64_t length;
    char *first, *squares;
} window_state;

/* Chan's update, of each window with the one `shift` elements on, which is as long or one value. */
typedef void (*moments_kernel)(int64_t count, const window_state *joined, const void *values,
                               const window_state *shorter, int64_t shift);

/* Sets `first` to the totals, or the squares, over the divisor. */
typedef void (*statistic_kernel)(int64_t count, const window_state *windows, bool disperses,
                                 double divisor);

typedef struct series_kernels {
    scan_kernel scans[FOLD_COUNT][DTYPE_COUNT];
    recurrence_kernel recurrences[DTYPE_COUNT];
    spread_kernel spreads[5];  /* of 1, 2, 4, 8 and 16 bytes */
    moments_kernel moments[2]; /* of f32 and f64 */
    statistic_kernel statistics[2];
} series_kernels;

ISA_DECLARE(series_kernels, series_table);

#endif
