/* Sets of axes. The API passes them where it takes one axis, coded in the lowest ints. */
#ifndef SRC_CORE_AXES_H
#define SRC_CORE_AXES_H

#include "src/core/layout.h"

typedef struct axis_set {
    unsigned mask; /* a bit for each axis */
    bool keepdims;
} axis_set;

/* Takes one axis, KILN_ALL_AXES, or a value from kiln_axes or kiln_keepdims. */
kiln_status axes_resolve(const layout *view, int axis, axis_set *result);

/* Whether it is anything but one plain axis. */
bool axis_is_set(int axis);

/* The product of the sizes of the axes in `mask`. */
int64_t axes_count(const layout *view, unsigned mask);

void axes_remove(layout *view, unsigned mask);

/* Undoes axes_remove, with size 1 on those axes. */
void axes_insert(layout *view, unsigned mask);

#endif
