/* Where the elements of an array lie in its storage. */
#ifndef SRC_CORE_LAYOUT_H
#define SRC_CORE_LAYOUT_H

#include "src/core/common.h"

/* The offset and the strides count elements. */
typedef struct layout {
    int rank;
    int64_t offset;
    int64_t shape[KILN_MAX_RANK];
    int64_t strides[KILN_MAX_RANK];
} layout;

static inline int64_t layout_count(const layout *view) {
    int64_t count = 1;
    for (int axis = 0; axis < view->rank; axis++) count *= view->shape[axis];
    return count;
}

static inline bool layout_same_shape(const layout *a, const layout *b) {
    if (a->rank != b->rank) return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->shape[axis] != b->shape[axis]) return false;
    return true;
}

static inline bool layout_equal(const layout *a, const layout *b) {
    if (a->offset != b->offset || !layout_same_shape(a, b)) return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->strides[axis] != b->strides[axis] && a->shape[axis] > 1) return false;
    return true;
}

/* Checks a shape that comes from a caller, or from combining shapes, against the limits. */
kiln_status shape_check(int rank, const int64_t *shape);

/* Row-major with no gaps, at offset 0. */
void layout_pack(layout *view, int rank, const int64_t *shape);

/* Whether the axes from `first_axis` on are row-major with no gaps. */
bool layout_is_packed_from(const layout *view, int first_axis);
static inline bool layout_is_packed(const layout *view) { return layout_is_packed_from(view, 0); }

/* The lowest and highest positions that a non-empty layout reaches. */
void layout_span(const layout *view, int64_t *lowest, int64_t *highest);

/* Turns a negative axis into a position and checks it. */
kiln_status layout_resolve_axis(const layout *view, int *axis);

/* Widens `shape` so that `view` broadcasts to it too. False if the two conflict. */
bool layout_join_shape(layout *shape, const layout *view);

/* The rest change `view`, or return false and leave it as it was. */
bool layout_broadcast(layout *view, int rank, const int64_t *shape);

/* To a shape of the same count. False if only a copy can do it. */
bool layout_reshape(layout *view, int rank, const int64_t *shape);

/* `outer` addresses a packed array of `inner`'s shape, whose elements really lie at `inner`.
 * Makes `outer` address them there. False if no strides can. */
bool layout_compose(layout *outer, const layout *inner);

void layout_swap_axes(layout *view, int a, int b);
void layout_move_axis(layout *view, int source, int destination);
void layout_flip(layout *view, int axis);
void layout_insert_axis(layout *view, int axis);
void layout_remove_axis(layout *view, int axis);

/* "[2, 3]", for messages. */
typedef struct shape_text {
    char text[KILN_MAX_RANK * 22 + 3];
} shape_text;

shape_text shape_format(int rank, const int64_t *shape);
#define SHAPE_TEXT(view) (shape_format((view)->rank, (view)->shape).text)

#endif
