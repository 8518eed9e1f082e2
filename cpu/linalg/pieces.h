/* Cuts a batch of products into pieces and shares them among threads. */
#ifndef CPU_LINALG_PIECES_H
#define CPU_LINALG_PIECES_H

#include "cpu/kernels/linalg/matmul.h"
#include "cpu/parallel.h"
#include "src/core/product.h"

/* The largest piece. Cutting the depth changes the rounding, so `depth` must follow from the shape
 * alone. */
typedef struct piece_shape {
    int64_t rows, columns, depth;
} piece_shape;

/* Only whole matrices come more than one at a time. */
typedef void (*piece_function)(const void *method, const block_product *piece, int worker);

typedef struct division {
    const product *whole;
    piece_shape piece;
    int workers;
    piece_function multiply;
    const void *method;
    char *partial_results; /* for each cut of the depth after the first */
} division;

/* The size of the fewest equal parts, each a multiple of `unit`, that are at most about `limit`. */
static inline int64_t even_part(int64_t total, int64_t limit, int64_t unit) {
    return total <= limit ? total : round_up(divide_up(total, divide_up(total, limit)), unit);
}

/* The whole depth, unless the result is too small to share among threads. */
int64_t piece_depth(const product *whole);

/* Pieces that keep the workers evenly busy, in whole tiles, and at most about `widest` wide. */
piece_shape piece_for_workers(const product *whole, int workers, int64_t tile_columns,
                              int64_t widest);

/* Takes the scratch memory that division_run needs. */
kiln_status division_prepare(division *self, const task *work_item);
void division_run(division *self, const cpu_device *cpu);

#endif
