/* The insides of contexts, scopes and handles. Functions here need the context's lock. */
#ifndef SRC_GRAPH_CONTEXT_H
#define SRC_GRAPH_CONTEXT_H

#include "host/schedule/machine.h"
#include "src/core/custom.h"
#include "src/graph/node.h"

/* Slot 0 is never used, so 0 ends a list of slots. A free slot has generation 0. */
typedef struct slot {
    uint32_t generation;
    uint32_t previous, next;
    kiln_scope *owner;
    array_view value;
} slot;

/* Ended scopes are recycled and never freed before their context, so a stale one is detected. */
struct kiln_scope {
    kiln_context *context;
    kiln_scope *parent; /* NULL once it has ended */
    kiln_status status;
    int pinned; /* a device, or AUTOMATIC */
    bool warms_up;
    uint32_t first_slot;
    list_link sibling, children;
    list_link loans; /* nodes that borrow memory until it ends */
    decision latest;
    char message[MESSAGE_BYTES];
};

struct kiln_context {
    slot *slots;
    uint32_t slot_capacity, free_slot, generation;
    node *free_nodes;
    int free_node_count;
    uint64_t mark;
    interval *borrowed;
    list_link ended_scopes;
    list_link recordings, plans; /* those being recorded, and the rest */
    uint64_t plan_count;
    farewell *farewells; /* that are due */
    int export_count;    /* of arrays that are lent out, which outlive kiln_close */
    bool closed;
    kiln_kernel *kernels;
    kiln_options options; /* resolved; its strings are the context's own */
    kiln_scope root;      /* owns the arrays that are kept on the context */
    machine machine;
};

/* Unlocks, and then makes the farewells that are due. */
void context_unlock(kiln_context *context);

/* Ends the loan of an array, and frees a closed context after its last. It takes the lock itself.
 */
void context_release_export(kiln_context *context, node *held);

void scope_init(kiln_scope *scope, kiln_context *context, kiln_scope *parent);

/* Frees its arrays and inner scopes. */
void scope_empty(kiln_scope *scope);

/* Takes the lock and returns KILN_OK if the scope can work, and else its error, without the lock.
 * Unlike the rest, it is called unlocked. */
kiln_status scope_enter(kiln_scope *scope);

/* Makes a failure stick, with `op` in front of this thread's message, and unlocks. */
kiln_status scope_leave(kiln_scope *scope, const char *op, kiln_status status);

kiln_status handle_create(kiln_scope *owner, const array_view *array, kiln_array *handle);

/* The slot stays where it is until the next handle is created or the lock is let go. */
kiln_status handle_find(const kiln_context *context, kiln_array handle, slot **found);

void handle_move(kiln_scope *owner, slot *moved);
void handle_free(kiln_context *context, slot *freed);

/* Of the caller's memory. It needs no lock. */
kiln_status check_alignment(const void *data, kiln_dtype dtype);

/* Gives a borrowing node its own copy, once no task is reading it. */
kiln_status loan_detach(kiln_context *context, node *borrower);

/* The device that "cpu", "opencl" or "opencl:N" names, or AUTOMATIC for "auto" and NULL. */
kiln_status find_device(machine *devices, const char *on, int *index);

#endif
