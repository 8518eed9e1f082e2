/* Finds the pending nodes that could be computed in one pass with another. */
#ifndef SRC_GRAPH_COMPANIONS_H
#define SRC_GRAPH_COMPANIONS_H

#include "src/graph/context.h"

/* The arrays that a caller is waiting for. */
typedef struct wanted_nodes {
    node *const *nodes;
    int count;
} wanted_nodes;

/* Fills `group` with `goal` and then its companions, up to MAX_OUTPUTS, and returns its size. A
 * map's companions are wanted themselves, and a fold's are needed by something that is. */
int find_companions(kiln_context *context, wanted_nodes wanted, node *goal, node **group);

#endif
