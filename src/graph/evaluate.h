/* Computing pending nodes. It needs the context's lock, and lets go of it while tasks run. */
#ifndef SRC_GRAPH_EVALUATE_H
#define SRC_GRAPH_EVALUATE_H

#include "src/graph/context.h"

/* Computes and stores a node. */
kiln_status evaluate(kiln_scope *scope, node *target);

/* The same for several, which share passes where they can. */
kiln_status evaluate_all(kiln_scope *scope, node *const *targets, int count);

/* If the node is pending and its task is placed on the host, computes it into `destination` and
 * sets `delivered`; it then stays pending. Otherwise as evaluate. `destination` has the node's
 * shape, and must be packed unless the node is a map. */
kiln_status evaluate_into(kiln_scope *scope, node *target, const operand *destination,
                          bool *delivered);

#endif
