/* Turns pending nodes into one task, fusing what it can of the graph behind them. */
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

enum { ANY_AXIS = -1, NO_AXIS = -2 };

typedef struct lowering {
    node *blocker; /* to be computed first */
    bool full;     /* the program ran out of room; fewer roots might fit */
    node *largest; /* the fused node with the most instructions behind it */
    int largest_size;
    int fused_count;
    int line_axis;       /* the one that lines may run along, or ANY_AXIS or NO_AXIS */
    int64_t line_length; /* once they are used */
    bool uses_lines;
    node *inputs[MAX_INPUTS];
    program program;
    job job;
    fused_node fused[MAX_FUSED];
} lowering;

/* Whether two pending nodes can be outputs of one task. */
bool can_share_pass(const node *a, const node *b);

/* Fills in the job, or returns false with `blocker` or `full` set; one root always gets a blocker.
 * `destination`, if not NULL, takes the place of the one root's storage. Of several folds, the
 * first must be the longest. */
bool lower(lowering *self, node *const *roots, int count, const operand *destination);

#endif
