/* The first largest key of each line. In a row, each lane of a vector keeps its largest key and the
 * step at which it came, and only that step is read again. Columns keep a running best side by
 * side. */
#include "cpu/kernels/indexing/kernels.h"
#include "cpu/kernels/simd.h"

enum {
    STEP_VECTORS = 4,
    MOST_STEPS = 120, /* in a block of a row; lanes of any width can count them */
    PREFETCH_BYTES = 4096
};

/* A program can set the processor to compare them as zeros. */
INLINE bool sees_subnormals(void) {
    static const volatile f32 smallest = 0x1p-149F;
    return smallest > 0;
}

#define REAL f32 /* of the keys' width; narrower ones never use it */
#define T i8
#include "cpu/kernels/indexing/extremes_of_width.h"
#define T i16
#include "cpu/kernels/indexing/extremes_of_width.h"
#define T i32
#include "cpu/kernels/indexing/extremes_of_width.h"
#undef REAL
#define REAL f64
#define T i64
#include "cpu/kernels/indexing/extremes_of_width.h"

const extreme_kernels ISA_SYMBOL(extreme_table) = {
    {rows_i8, rows_i16, rows_i32, rows_i64}, {columns_i8, columns_i16, columns_i32, columns_i64}};
