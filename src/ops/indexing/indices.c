/* The public ops that read and write by index. */
#include "src/ops/indexing/selection.h"
#include <kiln/indexing.h>

typedef enum addressing { SLICES, ALONG_AXIS, COORDINATES, WINDOW } addressing;

typedef struct indexing_op {
    const char *name;
    addressing how;
    int axis;
    bool adds;
    int rank; /* of a window that is read */
    const int64_t *shape;
} indexing_op;

/* May flatten `array`. */
static kiln_status make_selection(call *self, indexing_op op, array_view *array, array_view indices,
                                  selection *result) {
    const layout *view = &array->layout;
    if (op.how == COORDINATES) return select_coordinates(self, view, indices, result);
    if (op.how == WINDOW) return select_window(self, view, indices, op.rank, op.shape, result);
    TRY(resolve_or_flatten(self, array, &op.axis));
    return (op.how == SLICES ? select_slices : select_along_axis)(self, view, indices, op.axis,
                                                                  result);
}

static kiln_array read_indexed(kiln_scope *scope, kiln_array x, kiln_array indices,
                               indexing_op op) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, op.name, 2, (kiln_array[]){x, indices}, operands))
        return NO_ARRAY;
    selection part;
    kiln_status status = make_selection(&self, op, operands, operands[1], &part);
    if (status == KILN_OK) status = selection_read(&self, &part, operands);
    return call_end(&self, status, operands);
}

static kiln_status build_write(call *self, indexing_op op, array_view *array, array_view indices,
                               array_view values) {
    array_view packed = *array;
    layout_pack(&packed.layout, array->layout.rank, array->layout.shape);
    op.rank = values.layout.rank;
    op.shape = values.layout.shape;
    selection part;
    TRY(make_selection(self, op, &packed, indices, &part));
    for (int i = 0; op.how == ALONG_AXIS && i < packed.layout.rank; i++)
        if (i != op.axis && i != op.axis + packed.layout.rank && op.axis != KILN_ALL_AXES &&
            part.indices.layout.shape[i] != packed.layout.shape[i])
            return FAIL(KILN_ERROR_SHAPE, "indices of shape %s are wider than shape %s",
                        SHAPE_TEXT(&indices.layout), SHAPE_TEXT(&array->layout));
    part.rule.adds = op.adds;
    return selection_write(self, &part, array, values);
}

static kiln_array write_indexed(kiln_scope *scope, kiln_array x, kiln_array indices,
                                kiln_array values, indexing_op op) {
    call self;
    array_view operands[3];
    if (!call_begin(&self, scope, op.name, 3, (kiln_array[]){x, indices, values}, operands))
        return NO_ARRAY;
    return call_end(&self, build_write(&self, op, operands, operands[1], operands[2]), operands);
}

kiln_array kiln_take(kiln_scope *scope, kiln_array x, kiln_array indices, int axis) {
    return read_indexed(scope, x, indices, (indexing_op){"take", SLICES, axis});
}

kiln_array kiln_scatter(kiln_scope *scope, kiln_array x, kiln_array indices, kiln_array values,
                        int axis) {
    return write_indexed(scope, x, indices, values, (indexing_op){"scatter", SLICES, axis});
}

kiln_array kiln_scatter_add(kiln_scope *scope, kiln_array x, kiln_array indices, kiln_array values,
                            int axis) {
    return write_indexed(scope, x, indices, values,
                         (indexing_op){"scatter_add", SLICES, axis, .adds = true});
}

kiln_array kiln_take_along_axis(kiln_scope *scope, kiln_array x, kiln_array indices, int axis) {
    return read_indexed(scope, x, indices, (indexing_op){"take_along_axis", ALONG_AXIS, axis});
}

kiln_array kiln_put_along_axis(kiln_scope *scope, kiln_array x, kiln_array indices,
                               kiln_array values, int axis) {
    return write_indexed(scope, x, indices, values,
                         (indexing_op){"put_along_axis", ALONG_AXIS, axis});
}

kiln_array kiln_gather_nd(kiln_scope *scope, kiln_array x, kiln_array coordinates) {
    return read_indexed(scope, x, coordinates, (indexing_op){"gather_nd", COORDINATES});
}

kiln_array kiln_scatter_nd(kiln_scope *scope, kiln_array x, kiln_array coordinates,
                           kiln_array values) {
    return write_indexed(scope, x, coordinates, values, (indexing_op){"scatter_nd", COORDINATES});
}

kiln_array kiln_scatter_add_nd(kiln_scope *scope, kiln_array x, kiln_array coordinates,
                               kiln_array values) {
    return write_indexed(scope, x, coordinates, values,
                         (indexing_op){"scatter_add_nd", COORDINATES, .adds = true});
}

kiln_array kiln_dynamic_slice(kiln_scope *scope, kiln_array x, kiln_array starts, int rank,
                              const int64_t *shape) {
    return read_indexed(scope, x, starts,
                        (indexing_op){"dynamic_slice", WINDOW, .rank = rank, .shape = shape});
}

kiln_array kiln_dynamic_update_slice(kiln_scope *scope, kiln_array x, kiln_array update,
                                     kiln_array starts) {
    return write_indexed(scope, x, starts, update, (indexing_op){"dynamic_update_slice", WINDOW});
}
