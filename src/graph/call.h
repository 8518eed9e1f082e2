/* What every public op does around its own logic:
 *
 *     call op;
 *     array_view x;
 *     if (!call_begin(&op, scope, "name", 1, &array, &x)) return NO_ARRAY;
 *     return call_end(&op, build(&op, &x), &x);
 *
 * In between, the lock is held and values need no retaining or releasing. */
#ifndef SRC_GRAPH_CALL_H
#define SRC_GRAPH_CALL_H

#include "src/graph/node.h"

#define NO_ARRAY KILN_NO_ARRAY

enum { MAX_CALL_OPERANDS = 64 };

typedef struct call {
    kiln_scope *scope;
    const char *name;
    kiln_status status; /* the first failure of src/ops/compose.h, which outranks any other */
    node *new_nodes;
    int operand_count;
    bool holds_operands;
    node *operands[MAX_CALL_OPERANDS];
} call;

static inline bool array_is_given(kiln_array array) { return array.generation != 0; }

/* Looks up the operands. False if the scope has failed, now or earlier. */
bool call_begin(call *self, kiln_scope *scope, const char *name, int count,
                const kiln_array *arrays, array_view *values);

/* One more operand, for an op that takes any number. Make it a node's operand before the next
 * call_find, call_update or call_read: those may let go of the lock. */
kiln_status call_find(call *self, kiln_array array, array_view *value);

/* Returns a handle to `result`, or makes the failure stick. */
kiln_array call_end(call *self, kiln_status status, const array_view *result);

/* call_begin for an op with several results, whose handles it clears if it fails. */
bool call_begin_many(call *self, kiln_scope *scope, const char *name, int count,
                     const kiln_array *arrays, array_view *values, int result_count,
                     kiln_array *const *handles);

/* Stores a handle through each pointer that is not NULL. */
void call_end_many(call *self, kiln_status status, int count, const array_view *results,
                   kiln_array *const *handles);

/* For an op with several results that could not begin. */
void call_clear_handles(int count, kiln_array *const *handles);

/* Ends a call that makes no array. */
kiln_status call_finish(call *self, kiln_status status);

/* Adds a node with a valid shape, and sets `result` to the whole of it. `result` may be one of the
 * operands. */
kiln_status call_node(call *self, op_id op, kiln_dtype dtype, const layout *shape, int count,
                      const array_view *operands, array_view *result);

/* A structured op. No operand or result may be empty. */
typedef struct task_request {
    const task_kind *kind;
    work work;
    const void *parameters; /* up to MAX_PARAMETER_BYTES are copied */
    size_t parameter_bytes;
    int operand_count; /* up to MAX_NODE_OPERANDS */
    const array_view *operands;
    /* The first operand is a private array, and the one result is that array, changed in place. The
     * task sees it as outputs[0] and not as an input. On OpenCL, only its last launch may write. */
    bool modifies;
    struct {
        kiln_dtype dtype;
        const layout *shape; /* valid; NULL ends the list */
    } results[MAX_RESULTS];
} task_request;

/* Parameters that are too large do not compile. */
#define TASK_PARAMETERS(variable) \
    .parameters = &(variable),    \
    .parameter_bytes =            \
        sizeof(char[sizeof(variable) <= MAX_PARAMETER_BYTES ? (int)sizeof(variable) : -1])

/* `results` may be the operands. They are packed. */
kiln_status call_task(call *self, const task_request *request, array_view *results);

/* A private array is the whole result of call_blank, call_cast, call_fill or call_update in this
 * call, used by nothing else. This one has no values: updates must cover it. */
kiln_status call_blank(call *self, kiln_dtype dtype, const layout *shape, array_view *result);

/* Sets part of a private array in place, with the value's maps fused into the write. `part` is a
 * view of the array with no element twice, and `value`, of its shape, is converted to its type. */
kiln_status call_update(call *self, array_view *array, const layout *part, const array_view *value);

/* Computes an array now and writes it packed, for an op whose result's shape depends on data. */
kiln_status call_read(call *self, const array_view *array, void *out);

/* Keeps the call's operands alive while the lock is let go. */
void call_hold_operands(call *self);

/* These replace `array` with a pending result. A cast to its own type gives a packed copy. */
kiln_status call_cast(call *self, array_view *array, kiln_dtype dtype);

/* Copies it unless it has that type and is packed from `first_packed_axis` on. */
kiln_status call_require(call *self, array_view *array, kiln_dtype dtype, int first_packed_axis);

/* To a valid shape of the same count; copies if it must. */
kiln_status call_reshape(call *self, array_view *array, int rank, const int64_t *shape);

/* A rank-0 number that takes its type from its consumer. */
kiln_status call_constant(call *self, constant number, array_view *result);

/* An array of one type and shape, filled with an integer. */
kiln_status call_fill(call *self, int64_t number, kiln_dtype dtype, const layout *shape,
                      array_view *result);

#endif
