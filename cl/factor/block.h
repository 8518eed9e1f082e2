/* What the host tells the kernels of the blocked factorisations. */
#ifndef CL_FACTOR_BLOCK_H
#define CL_FACTOR_BLOCK_H

#include "cl/common/types.h"

/* The side of the triangles and the width of the panels that kernels work on. */
#define LEAF_SIDE 32

/* Part of each matrix of a batch. The offset and the steps count elements. */
typedef struct block_place {
    i64 offset, batch_step, row_step, column_step, rows, columns;
} block_place;

/* What a copy keeps of its source, as bits. The rest is zeros, or ones on the diagonal. */
#define KEEP_BELOW 1
#define KEEP_DIAGONAL 2
#define KEEP_ABOVE 4
#define KEEP_ALL 7

/* Which pivots are bad, as bits. */
#define BAD_IF_ZERO 1
#define BAD_UNLESS_POSITIVE 2
#define BAD_IF_OUT_OF_RANGE 4

#endif
