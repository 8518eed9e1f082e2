/* Searching a sorted table. A block of values takes each step of its binary search together, with
 * no branch, so their loads overlap. */
#include "cpu/kernels/indexing/kernels.h"
#include <string.h>

/* REAL is the type in which buckets are worked out. */
#define T f32
#define REAL f32
#include "cpu/kernels/indexing/search_of_type.h"
#undef REAL
#define REAL f64
#define T f64
#include "cpu/kernels/indexing/search_of_type.h"
#define T i32
#include "cpu/kernels/indexing/search_of_type.h"
#define T i64
#include "cpu/kernels/indexing/search_of_type.h"
#define T u64
#include "cpu/kernels/indexing/search_of_type.h"

const search_list ISA_SYMBOL(search_tables) = {{[KILN_F32] = &kernels_f32,
                                                [KILN_F64] = &kernels_f64,
                                                [KILN_I32] = &kernels_i32,
                                                [KILN_I64] = &kernels_i64,
                                                [KILN_U64] = &kernels_u64}};
