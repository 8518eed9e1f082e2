/* The lazy graph. A node is a packed array, computed or pending; arrays are views of nodes.
 * Everything here needs the context's lock. */
#ifndef SRC_GRAPH_NODE_H
#define SRC_GRAPH_NODE_H

#include "host/memory/storage.h"
#include "src/core/interval_set.h"

typedef struct node node;

typedef struct array_view {
    node *node;
    layout layout;
} array_view;

/* A call to the owner of a node's memory, once the node is gone. It is made without the lock. */
typedef struct farewell {
    void (*function)(void *state);
    void *state;
    struct farewell *next;
} farewell;

typedef enum node_state { NODE_PENDING, NODE_RUNNING, NODE_COMPUTED } node_state;

/* A pending node that has been computed this often without being stored is stored next time. */
enum { RECOMPUTE_LIMIT = 2 };

enum { MAX_NODE_OPERANDS = 8, MAX_RESULTS = 4 };

typedef union node_parameters {
    constant constant;
    struct {
        op_id combine; /* add, mul, minimum, maximum, or for floats fmin or fmax */
        unsigned axes; /* a bit for each reduced axis */
    } fold;
    /* Of a structured node of the kind lines_task. Its operands are broadcast to its shape. */
    struct {
        int op; /* LINE_SCAN or LINE_RECURRENCE */
        op_id combine;
        int axis;
        unsigned flags;
    } scan;
    int result_index;
    _Alignas(max_align_t) unsigned char structured[MAX_PARAMETER_BYTES];
} node_parameters;

struct node {
    op_id op;
    node_state state;
    kiln_dtype dtype;
    kiln_dtype operand_type; /* what a map or fold converts its operands to */
    int references;          /* from handles, pending consumers and calls in progress */
    int handles;
    int times_computed;
    uint64_t recording; /* the serial number of a plan whose inputs it depends on, or 0 */
    bool kept;          /* has left its scope, so it will be wanted again */

    /* Upper bounds on the pending nodes behind it, and on the stored bytes that they hold. */
    int pending_count;
    size_t held_bytes;

    /* Hints about what it is, or is a map of, that could be fused along lines; 0 for nothing. */
    int64_t folded_length; /* a fold of lines this long */
    int scanned_axis;      /* a scan along this axis, counted from the end */

    /* For walks over the graph. */
    uint64_t mark;
    int references_seen;

    const char *caller;     /* the public op that made it */
    int running_generation; /* of the process that is computing it */
    /* If it is surveyed: what leaving it on each device would cost the rest of its graph. */
    bool surveyed;
    float later[MAX_DEVICES];

    node *next; /* among the free nodes, or a call's new ones */
    node_parameters parameters;

    /* Of a structured node. */
    const task_kind *kind;

    work work;
    /* If it has several results, these hold them until their OP_result nodes take them. */
    int result_count;
    node *results[MAX_RESULTS];

    bool modifies; /* it works in its first operand's storage, which nothing else refers to */
    layout layout; /* its own shape, packed */
    int operand_count;
    array_view operands[MAX_NODE_OPERANDS]; /* a map's are broadcast to its shape */
    storage storage;

    /* While its data is the caller's: its place in the scope's list and the context's set. */
    list_link loan;
    interval range;
    farewell *farewell; /* from malloc, or NULL */
};

static inline kiln_dtype view_type(const array_view *array) { return array->node->dtype; }
static inline bool view_is_whole(const array_view *array) {
    return layout_is_packed(&array->layout) &&
           layout_count(&array->layout) == layout_count(&array->node->layout);
}
static inline bool node_is_pending(const node *self) { return self->state != NODE_COMPUTED; }

static inline bool node_is_scan(const node *self) { return self->kind == &lines_task; }

/* A pending node with one reference and no operands; an empty one counts as computed. The shape
 * must have passed shape_check. NULL when out of memory. */
node *node_create(kiln_context *context, op_id op, kiln_dtype dtype, int rank,
                  const int64_t *shape);
void node_add_operand(node *self, const array_view *source);

/* The node's scanned_axis, as an axis of the view. */
int view_scanned_axis(const array_view *array);

static inline void node_retain(node *self) { self->references++; }
void node_release(kiln_context *context, node *self);

/* Marks its storage as filled, and lets go of its operands. */
void node_complete(kiln_context *context, node *self);

/* Whether it should be computed before more is built on it, to bound the graph and its memory. */
bool node_is_overgrown(kiln_context *context, node *self);

/* Ends a node's use of borrowed memory, without a copy. */
void node_end_loan(kiln_context *context, node *self);

#endif
