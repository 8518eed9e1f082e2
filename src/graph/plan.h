/* The inside of a plan. Nodes that depend on its inputs carry its serial number while it is being
 * recorded, and the tasks that compute them are added to it. Everything here needs the lock. */
#ifndef SRC_GRAPH_PLAN_H
#define SRC_GRAPH_PLAN_H

#include "host/schedule/sequence.h"
#include "src/graph/lower.h"
#include <kiln/plan.h>

/* A node that the plan refers to: an input's example or a constant. */
typedef struct held_node {
    struct held_node *next;
    node *node;
} held_node;

typedef struct plan_port {
    kiln_dtype dtype;
    layout layout;
} plan_port;

struct kiln_plan {
    kiln_context *context;
    list_link link; /* among the context's recordings, or its other plans */
    uint64_t serial;
    bool recording;
    bool spoiled; /* a task was added and then failed */
    held_node *held;
    plan_port *ports; /* the inputs, then the outputs */
    sequence sequence;
};

/* The plan that is recording a node, or NULL. */
kiln_plan *find_recording(const kiln_context *context, uint64_t serial);

static inline kiln_plan *plan_recording(const kiln_context *context, const node *self) {
    return self->recording ? find_recording(context, self->recording) : NULL;
}

/* Adds a lowered task, before it runs. It must have no donor. */
kiln_status plan_capture(kiln_plan *self, lowering *lowered, node *const *roots);

#endif
