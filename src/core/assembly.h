/* Arrays that are put together from parts of others: joins, insets, borders and rolls. */
#ifndef SRC_CORE_ASSEMBLY_H
#define SRC_CORE_ASSEMBLY_H

#include "src/core/status.h"
#include "src/core/task.h"
#include <kiln/image.h>

/* The inputs have any strides and the type of outputs[0], which is packed. The parameters are an
 * assembly, of at most MOST_ASSEMBLED_PARTS. */
extern const task_kind assembly_task;

enum { MOST_ASSEMBLED_PARTS = 32 };

/* Keeps `count` elements of an axis, from `start` on. */
static inline void view_narrow(layout *view, int axis, int64_t start, int64_t count) {
    if (count > 0) view->offset += start * view->strides[axis];
    view->shape[axis] = count;
}

typedef enum assembly_rule {
    ASSEMBLE_JOIN,  /* the sources side by side along `axis`, or flat for KILN_ALL_AXES */
    ASSEMBLE_INSET, /* source 0, with source 1 over it from the index `before` on */
    /* One source, between borders no wider than it is. Where `after` is negative, it is cut short.
     */
    ASSEMBLE_BORDERS
} assembly_rule;

typedef struct assembly {
    assembly_rule rule;
    int axis;
    kiln_border border;
    int64_t before[KILN_MAX_RANK], after[KILN_MAX_RANK];
} assembly;

/* Is shown each part that is not empty. `from` is a view of a source, and `to` of the result. */
typedef struct part_visitor part_visitor;
struct part_visitor {
    int source_count;
    const layout *(*source)(const part_visitor *self, int index);
    kiln_status (*visit)(part_visitor *self, int index, const layout *from, const layout *to);
};

kiln_status assembly_visit(const assembly *plan, const layout *whole, part_visitor *visitor);

typedef struct part_list {
    int count;
    struct {
        operand from, to;
    } parts[MOST_ASSEMBLED_PARTS];
} part_list;

void assembly_list_parts(const task *work_item, part_list *list);

#endif
