/* What the front ends of the factorisations share: types, batches and empty matrices. */
#ifndef SRC_OPS_FACTOR_FACTORING_H
#define SRC_OPS_FACTOR_FACTORING_H

#include "src/core/factor.h"
#include "src/graph/call.h"
#include <kiln/factor.h>

typedef enum result_type { OF_MATRIX, OF_REAL, OF_COMPLEX, OF_INDEX } result_type;

/* What a result holds when an operand is empty. */
typedef enum vacant { ZEROS, ONES, IDENTITY } vacant;

/* A result for one matrix. */
typedef struct result_form {
    result_type type;
    int rank;
    int64_t shape[2];
    vacant if_empty;
} result_form;

typedef struct factoring {
    const task_kind *kind;
    factor_parameters options;
    double effort; /* multiply-adds for one matrix, as a multiple of m n k */
    int input_count;
    result_form results[MAX_FACTOR_RESULTS];
} factoring;

typedef struct sides {
    int64_t m, n, k;
} sides;

/* Checks that it is a batch of matrices. */
kiln_status matrix_sides(const array_view *a, bool square, sides *result);

kiln_status check_triangle(kiln_triangle triangle);

/* Transposes it if its upper triangle is the one to read. */
kiln_status view_as_lower(array_view *a, kiln_triangle triangle);

static inline void transpose_matrices(array_view *a) {
    layout_swap_axes(&a->layout, a->layout.rank - 2, a->layout.rank - 1);
}

/* Checks that `b` has m rows, and makes a vector a column. */
kiln_status view_as_columns(const array_view *a, array_view *b, bool *was_vector);

/* The type that the first two inputs, or the only one, are worked on in. */
kiln_status factor_type(int count, const array_view *inputs, kiln_dtype *dtype);

/* Adds the task. Its inputs are matrices, and a third is a column of i32. Sets the wanted results,
 * each at its own number. */
kiln_status build_factoring(call *self, const factoring *plan, const array_view *inputs,
                            array_view *results);

/* A batch of identity matrices. */
kiln_status build_identities(call *self, kiln_dtype dtype, layout shape, array_view *result);

/* A bit for each handle that is not NULL. */
unsigned wanted_results(int count, kiln_array *const *handles);

/* U and VH come with `vectors`. */
kiln_status build_svd(call *self, const array_view *a, bool vectors, bool full,
                      array_view *results);

/* As kiln_svdvals and kiln_inv. The result replaces the operand. */
kiln_status build_svdvals(call *self, array_view *a);
kiln_status build_inv(call *self, array_view *a);

#endif
