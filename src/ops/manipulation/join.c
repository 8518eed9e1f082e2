/* Concatenation and stacking. */
#include "src/graph/context.h"
#include "src/ops/manipulation.h"
#include <kiln/manipulation.h>
#include <stdlib.h>

static kiln_status promote_pieces(int count, const array_view *pieces, kiln_dtype *dtype) {
    *dtype = view_type(pieces);
    for (int i = 1; i < count; i++) {
        kiln_dtype own = view_type(&pieces[i]);
        if (own == *dtype) continue;
        if (dtype_is(own, TYPES_KEY) || dtype_is(*dtype, TYPES_KEY))
            return FAIL(KILN_ERROR_TYPE, "cannot join %s and %s", dtype_name(*dtype),
                        dtype_name(own));
        *dtype = dtype_promote(*dtype, own);
    }
    return KILN_OK;
}

static kiln_status refuse_shapes(const array_view *pieces, int index) {
    return FAIL(KILN_ERROR_SHAPE, "cannot join shape %s and, as array %d, shape %s",
                SHAPE_TEXT(&pieces[0].layout), index, SHAPE_TEXT(&pieces[index].layout));
}

static kiln_status join_shapes(int count, const array_view *pieces, int axis, layout *shape) {
    bool flat = axis == KILN_ALL_AXES;
    *shape = flat ? (layout){.rank = 1} : pieces[0].layout;
    int64_t *total = &shape->shape[flat ? 0 : axis];
    *total = 0;
    for (int i = 0; i < count; i++) {
        const layout *own = &pieces[i].layout;
        bool fits = flat || own->rank == shape->rank;
        for (int other = 0; !flat && fits && other < own->rank; other++)
            fits = other == axis || own->shape[other] == shape->shape[other];
        if (!fits) return refuse_shapes(pieces, i);
        *total += flat ? layout_count(own) : own->shape[axis];
        TRY(shape_check(shape->rank, shape->shape));
    }
    return KILN_OK;
}

kiln_status build_concatenate(call *self, int count, const array_view *pieces, int axis,
                              array_view *result) {
    if (axis != KILN_ALL_AXES) TRY(layout_resolve_axis(&pieces[0].layout, &axis));
    layout shape;
    kiln_dtype dtype;
    TRY(join_shapes(count, pieces, axis, &shape));
    TRY(promote_pieces(count, pieces, &dtype));
    return build_assembly(self, &(assembly){ASSEMBLE_JOIN, axis}, dtype, &shape, count, pieces,
                          result);
}

static kiln_status add_stacking_axis(int count, array_view *pieces, int axis) {
    for (int i = 1; i < count; i++)
        if (!layout_same_shape(&pieces[0].layout, &pieces[i].layout))
            return refuse_shapes(pieces, i);
    for (int i = 0; i < count; i++) TRY(view_expand(&pieces[i].layout, axis));
    return KILN_OK;
}

/* The lock may be let go on the way, so the pieces are retained. */
static kiln_status join(call *self, int count, const kiln_array *arrays, int axis, bool stacks,
                        array_view *result) {
    if (count < 1 || !arrays) return FAIL(KILN_ERROR_ARGUMENT, "needs at least one array");
    array_view few[MAX_NODE_OPERANDS];
    array_view *pieces = count <= COUNT_OF(few) ? few : malloc(count * sizeof *pieces);
    if (!pieces) return OUT_OF_MEMORY();
    kiln_status status = KILN_OK;
    int found = 0;
    while (found < count && (status = call_find(self, arrays[found], &pieces[found])) == KILN_OK)
        node_retain(pieces[found++].node);
    if (status == KILN_OK && stacks) status = add_stacking_axis(count, pieces, axis);
    if (status == KILN_OK) status = build_concatenate(self, count, pieces, axis, result);
    while (found > 0) node_release(self->scope->context, pieces[--found].node);
    if (pieces != few) free(pieces);
    return status;
}

kiln_array kiln_concatenate(kiln_scope *scope, int count, const kiln_array *arrays, int axis) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, "concatenate", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, join(&self, count, arrays, axis, false, &result), &result);
}

kiln_array kiln_stack(kiln_scope *scope, int count, const kiln_array *arrays, int axis) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, "stack", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, join(&self, count, arrays, axis, true, &result), &result);
}
