/* Products of two arrays: tensordot, dot, outer, vecdot and cross. */
#include "src/core/product.h"
#include "src/ops/linalg/contraction.h"
#include "src/ops/linalg/matmul.h"
#include <inttypes.h>
#include <kiln/linalg.h>

/* Pairs of axes to sum over. */
typedef struct pairing {
    int count;
    const int64_t *axes[2];
} pairing;

static kiln_status check_sizes(const array_view *operands, int left_axis, int right_axis) {
    const layout *left = &operands[0].layout, *right = &operands[1].layout;
    if (left->shape[left_axis] == right->shape[right_axis]) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "axis %d of %s and axis %d of %s differ in size", left_axis,
                SHAPE_TEXT(left), right_axis, SHAPE_TEXT(right));
}

/* Every axis has its own label, and then each summed axis on the right takes its partner's. */
static kiln_status label_pairs(const array_view *operands, pairing pairs, term *terms,
                               label_set *summed) {
    for (int side = 0; side < 2; side++) {
        terms[side] = (term){operands[side], {operands[side].layout.rank}};
        for (int axis = 0; axis < KILN_MAX_RANK; axis++)
            terms[side].axes.labels[axis] = (uint8_t)(side * KILN_MAX_RANK + axis);
    }
    *summed = 0;
    for (int i = 0; i < pairs.count; i++) {
        int axes[2];
        for (int side = 0; side < 2; side++) {
            axes[side] = (int)clamp64(pairs.axes[side][i], INT16_MIN, INT16_MAX);
            TRY(layout_resolve_axis(&operands[side].layout, &axes[side]));
            label_set own = only_label(side * KILN_MAX_RANK + axes[side]);
            if (*summed & own) return FAIL(KILN_ERROR_SHAPE, "axis %d is repeated", axes[side]);
            *summed |= own;
        }
        TRY(check_sizes(operands, axes[0], axes[1]));
        terms[1].axes.labels[axes[1]] = (uint8_t)axes[0];
    }
    return KILN_OK;
}

static kiln_status contract_two(call *self, term *terms, const label_list *output,
                                array_view *result) {
    TRY(build_contraction(self, 2, terms, output));
    *result = terms->array;
    return KILN_OK;
}

static kiln_status build_pairs(call *self, array_view *operands, pairing pairs) {
    term terms[2];
    label_set summed;
    TRY(label_pairs(operands, pairs, terms, &summed));
    if (terms[0].axes.count + terms[1].axes.count - 2 * pairs.count > KILN_MAX_RANK)
        return FAIL(KILN_ERROR_SHAPE, "the result would have more than %d axes", KILN_MAX_RANK);
    label_list output = {0};
    for (const term *each = terms; each < terms + 2; each++)
        for (int axis = 0; axis < each->axes.count; axis++)
            if (!(summed & only_label(each->axes.labels[axis])))
                output.labels[output.count++] = each->axes.labels[axis];
    return contract_two(self, terms, &output, operands);
}

static kiln_status build_tensordot(call *self, array_view *operands, pairing pairs) {
    static const int64_t in_order[KILN_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7};
    const layout *left = &operands[0].layout, *right = &operands[1].layout;
    if (pairs.count < 0 || !pairs.axes[0] != !pairs.axes[1])
        return FAIL(KILN_ERROR_ARGUMENT,
                    "needs two lists of axes of one length, or none and a count of 0 or more");
    if (pairs.count > min64(left->rank, right->rank))
        return FAIL(KILN_ERROR_SHAPE, "shapes %s and %s do not both have %d axes", SHAPE_TEXT(left),
                    SHAPE_TEXT(right), pairs.count);
    if (!pairs.axes[0])
        pairs = (pairing){pairs.count, {in_order + left->rank - pairs.count, in_order}};
    return build_pairs(self, operands, pairs);
}

kiln_array kiln_tensordot(kiln_scope *scope, kiln_array left, kiln_array right, int count,
                          const int64_t *left_axes, const int64_t *right_axes) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, "tensordot", 2, (kiln_array[]){left, right}, operands))
        return NO_ARRAY;
    return call_end(&self,
                    build_tensordot(&self, operands, (pairing){count, {left_axes, right_axes}}),
                    operands);
}

kiln_array kiln_dot(kiln_scope *scope, kiln_array left, kiln_array right) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, "dot", 2, (kiln_array[]){left, right}, operands)) return NO_ARRAY;
    const int ranks = operands[0].layout.rank * operands[1].layout.rank;
    if (max64(operands[0].layout.rank, operands[1].layout.rank) == 2 && ranks > 0)
        return call_end(&self, build_matmul(&self, operands), operands);
    const int64_t left_axis = -1, right_axis = operands[1].layout.rank > 1 ? -2 : -1;
    pairing pairs = {ranks > 0, {&left_axis, &right_axis}};
    return call_end(&self, build_pairs(&self, operands, pairs), operands);
}

static kiln_status build_outer(call *self, array_view *operands) {
    for (int i = 0; i < 2; i++)
        TRY(call_reshape(self, &operands[i], 1, (int64_t[]){layout_count(&operands[i].layout)}));
    return build_pairs(self, operands, (pairing){0});
}

kiln_array kiln_outer(kiln_scope *scope, kiln_array left, kiln_array right) {
    call self;
    array_view operands[2];
    if (!call_begin(&self, scope, "outer", 2, (kiln_array[]){left, right}, operands))
        return NO_ARRAY;
    return call_end(&self, build_outer(&self, operands), operands);
}

/* Moves the axis to the end of both operands, and broadcasts the others. */
static kiln_status align_vectors(array_view *operands, int axis) {
    int axes[] = {axis, axis};
    for (int i = 0; i < 2; i++) TRY(layout_resolve_axis(&operands[i].layout, &axes[i]));
    TRY(check_sizes(operands, axes[0], axes[1]));
    for (int i = 0; i < 2; i++)
        layout_move_axis(&operands[i].layout, axes[i], operands[i].layout.rank - 1);
    return broadcast_together(2, operands);
}

static kiln_status build_vecdot(call *self, array_view *operands, int axis) {
    if (dtype_is(view_type(operands), TYPES_COMPLEX)) TRY(build_map(self, OP_conj, operands));
    TRY(align_vectors(operands, axis));
    label_list labels = {operands->layout.rank, {0, 1, 2, 3, 4, 5, 6, 7}};
    term terms[] = {{operands[0], labels}, {operands[1], labels}};
    labels.count--;
    return contract_two(self, terms, &labels, operands);
}

kiln_array kiln_vecdot(kiln_scope *scope, kiln_array left, kiln_array right, int axis) {
    call self;
    array_view operands[MAX_OPERANDS];
    if (!call_begin(&self, scope, "vecdot", 2, (kiln_array[]){left, right}, operands))
        return NO_ARRAY;
    return call_end(&self, build_vecdot(&self, operands, axis), operands);
}

/* The operands have the result's shape, with the components along `axis`. */
static kiln_status add_cross(call *self, array_view *operands, kiln_dtype dtype, int axis,
                             array_view *result) {
    const layout shape = operands->layout;
    const int64_t count = layout_count(&shape), outer = axes_count(&shape, (1U << axis) - 1);
    const layout flat = {3, .shape = {outer, 3, count / 3 / outer}};
    for (int i = 0; i < 2; i++) TRY(call_reshape(self, &operands[i], flat.rank, flat.shape));
    work cost = {.bytes = 3.0 * (double)(count * dtype_size(dtype)),
                 .operations = 4.0 * (double)(count * dtype_parts(dtype) * dtype_parts(dtype)),
                 .parallelism = (double)count / 3,
                 .launches = 1,
                 .fp64 = dtype_needs_fp64(dtype)};
    task_request request = {&cross_task, cost, .operand_count = 2, .operands = operands,
                            .results = {{dtype, &flat}}};
    TRY(call_task(self, &request, result));
    layout_pack(&result->layout, shape.rank, shape.shape);
    return KILN_OK;
}

static kiln_status build_cross(call *self, array_view *operands, int axis, array_view *result) {
    kiln_dtype dtype;
    TRY(product_type(2, (const array_view *[]){operands, operands + 1}, &dtype));
    if (dtype == KILN_BOOL) return FAIL(KILN_ERROR_TYPE, "does not take bool operands");
    const kiln_dtype working = product_working_type(dtype);
    for (int i = 0; i < 2; i++) TRY(build_cast(self, &operands[i], working));
    TRY(align_vectors(operands, axis));
    const layout *shape = &operands->layout;
    const int last = shape->rank - 1;
    if (shape->shape[last] != 3)
        return FAIL(KILN_ERROR_SHAPE, "needs vectors of 3 components, not %" PRId64,
                    shape->shape[last]);
    TRY(layout_resolve_axis(shape, &axis));
    for (int i = 0; i < 2; i++) layout_move_axis(&operands[i].layout, last, axis);
    if (layout_count(shape) == 0) return call_fill(self, 0, dtype, shape, result);
    TRY(add_cross(self, operands, working, axis, result));
    return build_cast(self, result, dtype);
}

kiln_array kiln_cross(kiln_scope *scope, kiln_array left, kiln_array right, int axis) {
    call self;
    array_view operands[2], result;
    if (!call_begin(&self, scope, "cross", 2, (kiln_array[]){left, right}, operands))
        return NO_ARRAY;
    return call_end(&self, build_cross(&self, operands, axis, &result), &result);
}
