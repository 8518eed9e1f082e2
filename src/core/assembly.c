#include "src/core/assembly.h"

const task_kind assembly_task = {.name = "assembly"};

static kiln_status show(part_visitor *visitor, int index, const layout *from, const layout *to) {
    return layout_count(to) > 0 ? visitor->visit(visitor, index, from, to) : KILN_OK;
}

static kiln_status visit_joined(int axis, const layout *whole, part_visitor *visitor) {
    int64_t start = 0;
    for (int i = 0; i < visitor->source_count; i++) {
        const layout *own = visitor->source(visitor, i);
        layout part = *whole;
        if (axis == KILN_ALL_AXES) {
            layout_pack(&part, own->rank, own->shape);
            part.offset = whole->offset + start;
            start += layout_count(own);
        } else {
            view_narrow(&part, axis, start, own->shape[axis]);
            start += own->shape[axis];
        }
        TRY(show(visitor, i, own, &part));
    }
    return KILN_OK;
}

/* A slab comes off each side of each axis in turn, which leaves the place of the inset. */
static kiln_status visit_inset(const int64_t *starts, layout inner, part_visitor *visitor) {
    layout rest = *visitor->source(visitor, 0);
    const layout *inset = visitor->source(visitor, 1);
    for (int axis = 0; axis < inner.rank; axis++) {
        int64_t length = inset->shape[axis], end = starts[axis] + length;
        for (int after = 0; after < 2; after++) {
            int64_t start = after ? end : 0, size = after ? inner.shape[axis] - end : starts[axis];
            if (size == 0) continue;
            layout from = rest, to = inner;
            view_narrow(&from, axis, start, size);
            view_narrow(&to, axis, start, size);
            TRY(show(visitor, 0, &from, &to));
        }
        view_narrow(&inner, axis, starts[axis], length);
        view_narrow(&rest, axis, starts[axis], length);
    }
    return show(visitor, 1, inset, &inner);
}

/* Turns a view of the array into one of its border on one side. */
static void view_border(layout *view, int axis, kiln_border border, int64_t width, bool after) {
    int64_t size = view->shape[axis], skipped = border == KILN_BORDER_MIRROR;
    if (border == KILN_BORDER_EDGE || size == 1) {
        view_narrow(view, axis, after ? size - 1 : 0, width);
        view->strides[axis] = 0;
        return;
    }
    if (border != KILN_BORDER_WRAP) layout_flip(view, axis);
    view_narrow(view, axis, after ? skipped : size - skipped - width, width);
}

/* The middle and the two borders of `axis`, each with all of those of the later axes. */
static kiln_status visit_borders(const assembly *plan, int axis, const layout *source,
                                 const layout *part, part_visitor *visitor) {
    if (axis == part->rank) return show(visitor, 0, source, part);
    int64_t before = plan->before[axis], size = source->shape[axis] + min64(plan->after[axis], 0);
    const int64_t starts[] = {before, 0, before + size},
                  sizes[] = {size, before, plan->after[axis]};
    for (int side = 0; side < COUNT_OF(sizes); side++) {
        if (sizes[side] <= 0) continue;
        layout from = *source, to = *part;
        view_narrow(&to, axis, starts[side], sizes[side]);
        if (side > 0) view_border(&from, axis, plan->border, sizes[side], side == 2);
        from.shape[axis] = sizes[side];
        TRY(visit_borders(plan, axis + 1, &from, &to, visitor));
    }
    return KILN_OK;
}

kiln_status assembly_visit(const assembly *plan, const layout *whole, part_visitor *visitor) {
    switch (plan->rule) {
    case ASSEMBLE_JOIN: return visit_joined(plan->axis, whole, visitor);
    case ASSEMBLE_INSET: return visit_inset(plan->before, *whole, visitor);
    default: return visit_borders(plan, 0, visitor->source(visitor, 0), whole, visitor);
    }
}

typedef struct lister {
    part_visitor visitor;
    const task *task;
    part_list *list;
} lister;

static const layout *input_layout(const part_visitor *visitor, int index) {
    return &CONTAINER_OF(visitor, lister, visitor)->task->inputs[index].layout;
}

static kiln_status list_part(part_visitor *visitor, int index, const layout *from,
                             const layout *to) {
    const lister *self = CONTAINER_OF(visitor, lister, visitor);
    const operand *output = self->task->outputs;
    part_list *list = self->list;
    list->parts[list->count].from =
        (operand){self->task->inputs[index].memory, output->dtype, *from};
    list->parts[list->count++].to = (operand){output->memory, output->dtype, *to};
    return KILN_OK;
}

void assembly_list_parts(const task *work_item, part_list *list) {
    lister self = {{work_item->input_count, input_layout, list_part}, work_item, list};
    list->count = 0;
    assembly_visit(work_item->parameters, &work_item->outputs[0].layout, &self.visitor);
}
