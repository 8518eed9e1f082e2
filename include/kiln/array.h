/* Making, evaluating, reading and keeping arrays. Values never change, and ops are lazy. */
#ifndef KILN_ARRAY_H
#define KILN_ARRAY_H

#include <kiln/types.h>

/* Copies packed row-major data. Errors: a bad type, rank or size; NULL data unless empty. */
KILN_API kiln_array kiln_from(kiln_scope *scope, const void *data, kiln_dtype dtype, int rank,
                              const int64_t *shape);

/* Uses the caller's memory, which must stay unchanged until `scope` ends; whatever still depends
 * on it then gets a copy. `data` points at the first element. `byte_strides` may be negative or
 * zero, and NULL means packed. Errors: as kiln_from; a stride that is not a whole number of
 * elements; data that is not aligned for its type. */
KILN_API kiln_array kiln_borrow(kiln_scope *scope, const void *data, kiln_dtype dtype, int rank,
                                const int64_t *shape, const int64_t *byte_strides);

/* A number that takes the type of a float or complex operand, and is f32 otherwise. */
KILN_API kiln_array kiln_scalar(kiln_scope *scope, double value);

/* A number that takes its operand's type, and is i64 alone or beside bool. Arithmetic with an
 * integer type that cannot hold it is an error; a comparison is still exact. */
KILN_API kiln_array kiln_integer(kiln_scope *scope, int64_t value);

/* Computes the arrays and waits. Results stay on the device that made them. Elementwise results
 * of one shape share a pass over memory, and so do reductions of one shape and axis. */
KILN_API kiln_status kiln_eval(kiln_scope *scope, int count, const kiln_array *arrays);

/* Writes the array to `out`, packed and row-major. On the CPU, a pending result is computed
 * straight into `out`. `out` may overlap borrowed inputs, which keep their values.
 * Errors: the scope's error; `bytes` is not the array's size. Either leaves `out` alone. */
KILN_API kiln_status kiln_read(kiln_scope *scope, kiln_array array, void *out, size_t bytes);

/* As kiln_read, with one stride in bytes for each axis. Gaps between elements are not touched.
 * Errors: as kiln_borrow; strides under which elements would interleave or coincide. */
KILN_API kiln_status kiln_read_strided(kiln_scope *scope, kiln_array array, void *out,
                                       const int64_t *byte_strides);

typedef struct kiln_array_info {
    kiln_dtype dtype;
    int rank;
    int64_t shape[KILN_MAX_RANK];
    int64_t count; /* elements */
    size_t bytes;  /* what kiln_read writes */
    uint64_t reserved[4];
} kiln_array_info;

/* Type and shape, with nothing computed. On an error `info` is zeroed. */
KILN_API kiln_status kiln_describe(kiln_scope *scope, kiln_array array, kiln_array_info *info);

/* Hands an array of this scope to its parent, or from an outermost scope to the context, where
 * every scope and thread can use it until kiln_drop or kiln_close. Returns the same handle. */
KILN_API kiln_array kiln_keep(kiln_scope *scope, kiln_array array);

/* Frees a handle early, whichever scope owns it. Results that depend on it are unaffected. */
KILN_API void kiln_drop(kiln_scope *scope, kiln_array array);

/* The loop form, `x = f(x)`: moves `value` to the scope that owns `*variable`, drops the old
 * array and stores `value` in `*variable`. After an error `*variable` is unchanged. */
KILN_API void kiln_replace(kiln_scope *scope, kiln_array *variable, kiln_array value);

#endif
