/* Turns pending nodes into one task, fusing the maps and views behind them. */
#ifndef SRC_GRAPH_LOWER_H
#define SRC_GRAPH_LOWER_H

#include "src/graph/context.h"

/* A copy takes no instruction, so there can be more fused nodes than instructions. */
enum { MAX_FUSED = MAX_INSTRUCTIONS + 16 };

/* A pending node at one position. A node seen through two different views is fused twice. */
typedef struct fused_node {
    node *node;
    int result; /* its register */
    layout position;
} fused_node;

typedef struct lowering {
    node *blocker; /* to be computed first */
    bool full;     /* the program ran out of room; fewer roots might fit */
    node *largest; /* the fused node with the most instructions behind it */
    int largest_size;
    int fused_count;
    node *inputs[MAX_INPUTS];
    program program;
    job job;
    fused_node fused[MAX_FUSED];
} lowering;

/* Whether two pending nodes can be outputs of one task. */
bool can_share_pass(const node *a, const node *b);

/* Fills in the job, or returns false with `blocker` or `full` set; one root always gets a blocker.
 * `destination`, if not NULL, takes the place of the one root's storage. */
bool lower(lowering *self, node *const *roots, int count, const operand *destination);

#endif
