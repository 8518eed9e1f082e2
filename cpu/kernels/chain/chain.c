/* Without this, GCC merges the links' jumps into one again. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-crossjumping", "no-gcse")
#endif

#include "cpu/kernels/chain/chain.h"
#include "cpu/kernels/simd.h"

enum {
    BLOCK_VECTORS = CHAIN_BLOCK_BYTES / VECTOR_BYTES,
    TOTAL_BYTES = 64, /* a fold's running total: the widest vector */
    TOTAL_VECTORS = TOTAL_BYTES / VECTOR_BYTES,
    PREFETCH_DISTANCE = 4096
};

#define EACH(count) _Pragma("GCC unroll 16") for (int k = 0; k < (count); k++)

#define T f32
#define MASK i32
#include "cpu/kernels/chain/chain_of_type.h"
#undef T
#undef MASK
#define T f64
#define MASK i64
#include "cpu/kernels/chain/chain_of_type.h"

const chain_kernels ISA_SYMBOL(chain_table) = {run_chain_f32, run_chain_f64};
