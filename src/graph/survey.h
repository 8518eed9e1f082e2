/* Shows the scheduler a whole pending graph before its first task is placed. */
#ifndef SRC_GRAPH_SURVEY_H
#define SRC_GRAPH_SURVEY_H

#include "src/graph/context.h"

/* Sets `later` in the nodes that are expected to be stored on the way to the targets. */
void survey_graph(kiln_scope *scope, node *const *targets, int count, bool caller_reads);

#endif
