/* The parts of a program that the interpreter runs as chains (cpu/kernels/chain/chain.h). */
#ifndef CPU_CHAINS_H
#define CPU_CHAINS_H

#include "cpu/kernels/chain/chain.h"
#include "cpu/tiling.h"

/* For each instruction a load, the op and a store; and a little for each input and output.
 */
enum { MOST_LINKS = 3 * MAX_INSTRUCTIONS + MAX_INPUTS + 2 * MAX_OUTPUTS };

/* In bytes. A longer row that is only folded is better off with the plain loop. */
enum { LONGEST_CHAINED_ROW = 2048 };

/* A link names a register, or the results of one of the task's own folds. */
enum { FIRST_TOTAL = MAX_REGISTERS };

typedef struct planned_link {
    uint8_t code, operand;
} planned_link;

typedef struct chain {
    kiln_dtype dtype;
    int before;     /* the instruction that it runs before */
    int first, end; /* links */
    int64_t length; /* where its rows end, which in a ragged fold may be early */
} chain;

typedef struct chain_plan {
    int count;                               /* 0 if chains would not pay */
    int64_t fewest_columns, shortest_length; /* a tile with less runs without them */
    unsigned folded_outputs;                 /* a bit for each whose rows a chain reduces */
    bool chained[MAX_INSTRUCTIONS];
    bool in_place[MAX_INPUTS];  /* chains read it where it lies */
    bool needed[MAX_REGISTERS]; /* something other than a chain reads it */
    chain chains[MAX_INSTRUCTIONS + MAX_OUTPUTS];
    planned_link links[MOST_LINKS];
} chain_plan;

/* `lengths`, along the tiling's last axis, are those of a ragged fold's operands, or NULL. */
void chains_plan(chain_plan *self, const task *work_item, const tiling *tiles,
                 const int64_t *lengths, bool prefetches);

static inline bool chains_suit(const chain_plan *self, const tiling *tiles, const tile *current) {
    return self->count > 0 &&
           min64(current->columns, self->shortest_length - current->start[tiles->column_axis]) >=
               self->fewest_columns;
}

#endif
