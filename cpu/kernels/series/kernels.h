/* The loops behind scans, recurrences and spreads. */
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

typedef struct series_kernels {
    scan_kernel scans[FOLD_COUNT][DTYPE_COUNT];
    recurrence_kernel recurrences[DTYPE_COUNT];
    spread_kernel spreads[5]; /* of 1, 2, 4, 8 and 16 bytes */
} series_kernels;

ISA_DECLARE(series_kernels, series_table);

#endif
