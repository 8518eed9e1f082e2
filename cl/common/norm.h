/* Euclidean norms without overflow or underflow, in one pass. A block's plain sum of squares is
 * used if it is finite and at least SAFE_SUM, where squares that underflowed are below its last
 * place. Otherwise the block is summed again, scaled by a power of two that brings every square
 * that matters into range. */
#ifndef CL_COMMON_NORM_H
#define CL_COMMON_NORM_H

#include "cl/common/types.h"

/* It stays in L1 for a second pass, and gives 16 values to each item of a GPU's group. */
#define NORM_BLOCK 4096

#define SAFE_SUM_f32 0x1p-80F
#define SCALE_UP_f32 0x1p90F
#define SCALE_DOWN_f32 0x1p-90F
#define SAFE_SUM_f64 0x1p-900
#define SCALE_UP_f64 0x1p600
#define SCALE_DOWN_f64 0x1p-600

/* Offsets, steps and lengths count real numbers. */
typedef struct norm_rows {
    i64 offset, row_step, length, row_blocks, blocks, result_offset;
} norm_rows;

#endif
