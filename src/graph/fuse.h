/* Builds the program of a task from the pending nodes behind its roots. */
#ifndef SRC_GRAPH_FUSE_H
#define SRC_GRAPH_FUSE_H

#include "src/graph/lower.h"

/* Each returns a register, or NO_REGISTER with the lowering's `blocker` or `full` set. */

/* An operand of `consumer` at a position in `source`, converted to `dtype`. */
int fuse_operand(lowering *self, const node *consumer, node *source, const layout *position,
                 kiln_dtype dtype);

/* A pending map, scan or fold, whether or not fusing it pays. */
int fuse_node(lowering *self, node *source, const layout *position);

int block_on(lowering *self, node *blocker);

/* Returns its layout, to be filled in. */
layout *add_input(lowering *self, node *source);

#endif
