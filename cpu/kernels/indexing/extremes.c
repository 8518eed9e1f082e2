/* The first largest key of each line. A row is read once, for the largest key of each block, and
 * only the best block is read again to find the place. Columns keep a running best side by side. */
#include "cpu/kernels/indexing/kernels.h"
#include "cpu/kernels/simd.h"

enum { BLOCK_BYTES = 2048, SHORT_ROW = 8, PREFETCH_BYTES = 4096 };

/* PLACE counts a block's elements, in lanes as narrow as will do. */
#define T i8
#define PLACE i16
#include "cpu/kernels/indexing/extremes_of_width.h"
#define T i16
#define PLACE i16
#include "cpu/kernels/indexing/extremes_of_width.h"
#define T i32
#define PLACE i32
#include "cpu/kernels/indexing/extremes_of_width.h"
#define T i64
#define PLACE i64
#include "cpu/kernels/indexing/extremes_of_width.h"

const extreme_kernels ISA_SYMBOL(extreme_table) = {
    {rows_i8, rows_i16, rows_i32, rows_i64}, {columns_i8, columns_i16, columns_i32, columns_i64}};
