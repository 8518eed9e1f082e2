/* One task puts stored arrays together. Where a source is still to be computed or converted, each
 * part is written on its own instead, with the source's maps fused into the write. */
#include "src/ops/manipulation.h"

typedef struct part_writer {
    part_visitor visitor;
    call *call;
    const array_view *sources;
    array_view result;
} part_writer;

static const layout *source_layout(const part_visitor *visitor, int index) {
    return &CONTAINER_OF(visitor, part_writer, visitor)->sources[index].layout;
}

static kiln_status write_part(part_visitor *visitor, int index, const layout *from,
                              const layout *to) {
    part_writer *self = CONTAINER_OF(visitor, part_writer, visitor);
    return call_update(self->call, &self->result, to,
                       &(array_view){self->sources[index].node, *from});
}

static bool suits_task(const array_view *source, kiln_dtype dtype) {
    const node *own = source->node;
    bool fuses = node_is_pending(own) && op_is_map(own->op) && layout_count(&own->layout) > 1;
    return !fuses && own->op != OP_constant && own->dtype == dtype &&
           layout_count(&source->layout) > 0;
}

static int count_parts(const assembly *plan, int sources, int rank) {
    int parts = plan->rule == ASSEMBLE_JOIN ? sources : 1;
    for (int axis = 0; axis < rank && plan->rule != ASSEMBLE_JOIN; axis++) {
        int sides = (plan->before[axis] > 0) + (plan->after[axis] > 0);
        parts = plan->rule == ASSEMBLE_INSET ? parts + sides : parts * (1 + sides);
    }
    return parts;
}

kiln_status build_assembly(call *self, const assembly *plan, kiln_dtype dtype, const layout *shape,
                           int count, const array_view *sources, array_view *result) {
    int parts = count_parts(plan, count, shape->rank);
    bool is_one_task = count <= MAX_NODE_OPERANDS && parts <= MOST_ASSEMBLED_PARTS;
    for (int i = 0; i < count && is_one_task; i++) is_one_task = suits_task(&sources[i], dtype);
    if (is_one_task) {
        double elements = (double)layout_count(shape);
        work cost = {2 * elements * (double)dtype_size(dtype), 0, elements, parts,
                     dtype_needs_fp64(dtype)};
        task_request request = {&assembly_task,         cost,
                                TASK_PARAMETERS(*plan), .operand_count = count,
                                .operands = sources,    .results = {{dtype, shape}}};
        return call_task(self, &request, result);
    }
    part_writer writer = {{count, source_layout, write_part}, self, sources};
    TRY(call_blank(self, dtype, shape, &writer.result));
    layout whole = writer.result.layout;
    TRY(assembly_visit(plan, &whole, &writer.visitor));
    *result = writer.result;
    return KILN_OK;
}

kiln_status build_inset(call *self, kiln_dtype dtype, const array_view *around,
                        const array_view *value, const int64_t *starts, array_view *result) {
    assembly plan = {ASSEMBLE_INSET};
    for (int axis = 0; axis < around->layout.rank; axis++) {
        plan.before[axis] = starts[axis];
        plan.after[axis] = around->layout.shape[axis] - starts[axis] - value->layout.shape[axis];
    }
    return build_assembly(self, &plan, dtype, &around->layout, 2, (array_view[]){*around, *value},
                          result);
}
