/* Arrays made from a shape and a rule. Errors of all: a bad shape; a 128-bit integer type. */
#ifndef KILN_CREATION_H
#define KILN_CREATION_H

#include <kiln/types.h>

/* Every element is 0, 1 or `value`. They fuse into their consumers, and so need no memory. An
 * integer type truncates `value`. Errors: a value outside an integer type's range. */
KILN_API kiln_array kiln_zeros(kiln_scope *scope, kiln_dtype dtype, int rank, const int64_t *shape);
KILN_API kiln_array kiln_ones(kiln_scope *scope, kiln_dtype dtype, int rank, const int64_t *shape);
KILN_API kiln_array kiln_full(kiln_scope *scope, double value, kiln_dtype dtype, int rank,
                              const int64_t *shape);

/* The same, with the type and shape of `model`, which is not computed. */
KILN_API kiln_array kiln_zeros_like(kiln_scope *scope, kiln_array model);
KILN_API kiln_array kiln_ones_like(kiln_scope *scope, kiln_array model);
KILN_API kiln_array kiln_full_like(kiln_scope *scope, kiln_array model, double value);

/* The vector of start + i step, with ceil((stop - start) / step) elements or none. Errors: bool; a
 * step of 0; a number that is not finite; an element outside the type's range; for an integer type,
 * a start or step with a fraction. */
KILN_API kiln_array kiln_arange(kiln_scope *scope, double start, double stop, double step,
                                kiln_dtype dtype);

/* `count` evenly spaced numbers from exactly `start`. With `endpoint` the last is exactly `stop`,
 * and otherwise one step short of it. Errors: a type that is not float or complex; a negative
 * count; a bound that is not finite in that type. */
KILN_API kiln_array kiln_linspace(kiln_scope *scope, double start, double stop, int64_t count,
                                  bool endpoint, kiln_dtype dtype);

/* A rows x columns matrix with 1 where column - row = k, and 0 elsewhere. */
KILN_API kiln_array kiln_eye(kiln_scope *scope, int64_t rows, int64_t columns, int64_t k,
                             kiln_dtype dtype);

/* In the last two axes, tril keeps the elements with column - row <= k and triu those with
 * column - row >= k. The rest become 0, NaN included. Errors: fewer than two axes. */
KILN_API kiln_array kiln_tril(kiln_scope *scope, kiln_array array, int64_t k);
KILN_API kiln_array kiln_triu(kiln_scope *scope, kiln_array array, int64_t k);

/* From [..., n] to [..., n + |k|, n + |k|]: zeros, with each vector where column - row = k.
 * Errors: rank 0 or KILN_MAX_RANK. */
KILN_API kiln_array kiln_diag_embed(kiln_scope *scope, kiln_array array, int64_t k);

typedef enum kiln_grid_order {
    KILN_GRID_XY, /* the first vector runs along columns and the second along rows */
    KILN_GRID_IJ  /* vector i runs along axis i */
} kiln_grid_order;

/* Stores `count` views of rank `count` in `grids`, each repeating one vector along the other axes.
 * Errors: an operand that is not a vector; more than KILN_MAX_RANK of them. */
KILN_API void kiln_meshgrid(kiln_scope *scope, int count, const kiln_array *vectors,
                            kiln_grid_order order, kiln_array *grids);

#endif
