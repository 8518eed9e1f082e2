/* A chain is a run of float arithmetic on one accumulator, a block of 256 bytes that stays in
 * vector registers. Beside a loop for each op, it saves a store and a load for each step, reads
 * pitched rows where they lie, and takes a number for a whole row without spreading it. */
#ifndef CPU_KERNELS_CHAIN_CHAIN_H
#define CPU_KERNELS_CHAIN_CHAIN_H

#include "cpu/kernels/fused.h"

enum { CHAIN_BLOCK_BYTES = 256, MOST_CHAIN_FOLDS = 8 };

/* Those from LINK_LOAD on come in pairs. The second takes one number for each row. */
typedef enum link_code {
    LINK_NONE,
    LINK_STORE,
    LINK_PREFETCH,
    LINK_NEG,
    LINK_ABS,
    LINK_SQUARE,
    LINK_FOLD, /* plus a fold_index. Its operand gets one result for each row */
    LINK_LOAD = LINK_FOLD + FOLD_COUNT,
    LINK_ADD = LINK_LOAD + 2,
    LINK_SUB = LINK_ADD + 2,
    LINK_SUB_FROM = LINK_SUB + 2,
    LINK_MUL = LINK_SUB_FROM + 2,
    LINK_DIV = LINK_MUL + 2,
    LINK_DIV_INTO = LINK_DIV + 2,
    LINK_REPLACE_NAN = LINK_DIV_INTO + 2
} link_code;

typedef struct link_operand {
    char *data;
    int64_t row_stride; /* in bytes */
} link_operand;

/* A jump costs as much as the arithmetic, so a link also does the load before it and the store
 * after it, where those have data. Its code is none of LINK_NONE, LINK_STORE and LINK_LOAD. */
typedef struct chain_link {
    link_operand load, operand, store;
    link_code code;
    int fold; /* which of the chain's */
    bool last;
} chain_link;

/* Rows are at least a block long. What it stores may be exactly one of its operands. Folds give the
 * same bits on every instruction set. */
typedef void (*chain_kernel)(const chain_link *links, int64_t rows, int64_t row_bytes);

typedef struct chain_kernels {
    chain_kernel f32, f64;
} chain_kernels;

ISA_DECLARE(chain_kernels, chain_table);

#endif
