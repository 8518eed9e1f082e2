/* What the sweeps of layout, indexing and sorting share. */
#ifndef BENCH_LAYOUT_DRAWS_H
#define BENCH_LAYOUT_DRAWS_H

#include "bench/sweep.h"

typedef struct drawn_op drawn_op;
struct drawn_op {
    const char *name, *group;
    row *(*draw)(const drawn_op *self, int64_t count);
    int least_rank;
    build_function *view; /* makes the op's view directly, as the call is too short to be named */
};

/* A row of each size for each op. A view is the same at any size, so all but the tiny are copied.
 */
void add_drawn_ops(const drawn_op *ops, int count);

bool op_name_has(const drawn_op *op, const char *part);

kiln_dtype draw_ordered_type(void);
kiln_dtype draw_any_type(void);

/* Of uniform values, and a rank from the op's least to two more. */
sample_array draw_operand(const drawn_op *op, kiln_dtype dtype, int64_t count);

/* Draws an axis of the row's first input, and sets the argument "axis". */
int draw_axis(row *self);

/* The same for a reduction, which sometimes covers every axis. */
void draw_reduced_axes(row *self);

/* Without its NaNs, which are one element in 13, no line of two or more is empty. */
extern const fill gappy_fill;

void set_numbers(row *self, const char *name, int count, const int64_t *values);

/* Copies the views that the row's op gives. */
build_function copy_view;

#endif
