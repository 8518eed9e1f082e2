/* Setting part of an array. */
#include "src/graph/evaluate.h"
#include "src/ops/compose.h"
#include "src/ops/manipulation.h"
#include <inttypes.h>
#include <kiln/manipulation.h>

/* A small part is written over a copy, which is free if the array is dying. From this share of the
 * array on, that could save little, and writing the part twice would cost much. */
enum { LARGE_SHARE = 4 };

static bool is_large_part(const array_view *array, const layout *part) {
    return !node_is_pending(array->node) &&
           layout_count(part) * LARGE_SHARE >= layout_count(&array->layout);
}

/* A long chain of updates is computed here, before the copy. Were it cut after the copy, the
 * caller would still hold the array, and the copy could not take its buffer. */
static kiln_status overwrite(call *self, array_view *array, const layout *part,
                             const array_view *value) {
    if (node_is_pending(array->node) && array->node->op == OP_update &&
        array->node->pending_count >= MAX_INSTRUCTIONS / 2) {
        call_hold_operands(self);
        TRY(evaluate(self->scope, array->node));
    }
    TRY(call_cast(self, array, view_type(array)));
    return call_update(self, array, part, value);
}

static kiln_status update_block(call *self, array_view *array, array_view *value, int count,
                                const int64_t *starts) {
    layout part;
    layout_pack(&part, array->layout.rank, array->layout.shape);
    if (count != part.rank || (count > 0 && !starts) || value->layout.rank != part.rank)
        return FAIL(KILN_ERROR_SHAPE, "shape %s needs a block of rank %d and as many starts",
                    SHAPE_TEXT(&part), part.rank);
    for (int axis = 0; axis < count; axis++) {
        int64_t size = value->layout.shape[axis];
        if (starts[axis] < 0 || starts[axis] > part.shape[axis] - size)
            return FAIL(KILN_ERROR_SHAPE, "a block of shape %s at %s does not lie inside shape %s",
                        SHAPE_TEXT(&value->layout), shape_format(count, starts).text,
                        SHAPE_TEXT(&array->layout));
        view_narrow(&part, axis, starts[axis], size);
    }
    TRY(build_cast(self, value, view_type(array)));
    return is_large_part(array, &part)
               ? build_inset(self, view_type(array), array, value, starts, array)
               : overwrite(self, array, &part, value);
}

kiln_array kiln_block_update(kiln_scope *scope, kiln_array array, kiln_array value, int count,
                             const int64_t *starts) {
    call self;
    array_view views[2];
    if (!call_begin(&self, scope, "block_update", 2, (kiln_array[]){array, value}, views))
        return NO_ARRAY;
    return call_end(&self, update_block(&self, &views[0], &views[1], count, starts), views);
}

static kiln_status update_slice(call *self, array_view *array, array_view *value, int axis,
                                int64_t start, int64_t stop, int64_t step) {
    layout part;
    layout_pack(&part, array->layout.rank, array->layout.shape);
    TRY(layout_resolve_axis(&part, &axis));
    TRY(view_slice(&part, axis, start, stop, step));
    TRY(view_broadcast(&value->layout, part.rank, part.shape));
    TRY(build_cast(self, value, view_type(array)));
    if (step != 1 || !is_large_part(array, &part)) return overwrite(self, array, &part, value);
    int64_t starts[KILN_MAX_RANK] = {0};
    starts[axis] = part.offset / part.strides[axis];
    return build_inset(self, view_type(array), array, value, starts, array);
}

kiln_array kiln_slice_update(kiln_scope *scope, kiln_array array, kiln_array value, int axis,
                             int64_t start, int64_t stop, int64_t step) {
    call self;
    array_view views[2];
    if (!call_begin(&self, scope, "slice_update", 2, (kiln_array[]){array, value}, views))
        return NO_ARRAY;
    return call_end(&self, update_slice(&self, &views[0], &views[1], axis, start, stop, step),
                    views);
}
