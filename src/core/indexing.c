#include "src/core/indexing.h"

_Static_assert(PICK_RANK == KILN_MAX_RANK && TOO_MANY > KILN_MAX_ELEMENTS, "limits must agree");

const task_kind gather_task = {"gather", "an index is out of range at position"};
const task_kind scatter_task = {"scatter", "an index is out of range at position"};
const task_kind locate_task = {"locate", "a coordinate is out of range at position"};
const task_kind tally_task = {"tally", "a count is negative at position"};
const task_kind expand_task = {.name = "expand"};

static bool continues(const pick_axis *faster, pick_place stride) {
    pick_place end = {0};
    pick_advance(&end, faster, faster->size);
    return end.array == stride.array && end.index == stride.index && end.dense == stride.dense;
}

picking picking_of(const task *self) {
    const pick_parameters *given = self->parameters;
    bool writes = self->kind == &scatter_task;
    picking result = {.space = {.step = given->step, .limit = given->limit},
                      .array = writes ? self->outputs : &self->inputs[1],
                      .indices = self->inputs,
                      .dense = writes ? &self->inputs[1] : self->outputs,
                      .writes = writes,
                      .adds = given->adds,
                      .distinct = given->distinct};
    const layout *indices = &result.indices->layout, *dense = &result.dense->layout;
    result.origin = (pick_place){result.array->layout.offset, indices->offset, dense->offset};
    pick_space *space = &result.space;
    for (int axis = dense->rank - 1; axis >= 0; axis--) {
        pick_place stride = {given->strides[axis], indices->strides[axis], dense->strides[axis]};
        if (dense->shape[axis] == 1) continue;
        if (space->rank > 0 && continues(&space->axes[space->rank - 1], stride))
            space->axes[space->rank - 1].size *= dense->shape[axis];
        else
            space->axes[space->rank++] = (pick_axis){dense->shape[axis], stride};
    }
    for (int64_t axis = space->rank; axis < PICK_RANK; axis++) space->axes[axis].size = 1;
    return result;
}

kiln_dtype accumulated_type(kiln_dtype dtype) {
    return dtype_is(dtype, TYPES_SIGNED) ? dtype_unsigned(dtype_size(dtype)) : dtype;
}
