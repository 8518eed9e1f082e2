/* The loops behind maps and folds. They neither allocate nor start threads. */
#ifndef CPU_KERNELS_FUSED_H
#define CPU_KERNELS_FUSED_H

#include "cpu/isa.h"
#include "src/core/op.h"

/* Operands beyond the op's are ignored. `out` may be exactly one of the operands. An element's
 * result does not depend on its position or its neighbours. */
typedef void (*map_kernel)(int64_t count, void *out, const void *a, const void *b, const void *c);

typedef struct map_entry {
    op_id op;
    kiln_dtype dtype;
    kiln_dtype result; /* of a cast */
    map_kernel kernel; /* NULL ends the list */
} map_entry;

typedef struct map_list {
    const map_entry *entries;
} map_list;

/* The first two are complete. The others replace loops that the compiler cannot vectorise. */
ISA_DECLARE(map_list, portable_maps);
ISA_DECLARE(map_list, portable_casts);
ISA_DECLARE(map_list, vector_maths);
ISA_DECLARE(map_list, vector_division);
ISA_DECLARE(map_list, vector_comparisons);
ISA_DECLARE(map_list, vector_shifts);

/* Reduces each row of a packed matrix. */
typedef void (*fold_kernel)(int64_t rows, int64_t columns, void *out, const void *values);

/* Reduces each column of a matrix whose rows are `pitch` elements apart. */
typedef void (*column_kernel)(int64_t rows, int64_t columns, void *out, const void *values,
                              int64_t pitch);

/* Those after FOLD_COUNT are only in fold_kernels: the extremes of floats that skip NaN, and 64-bit
 * sums of narrower integers. */
enum { FOLD_add, FOLD_mul, FOLD_minimum, FOLD_maximum, FOLD_COUNT };
enum { FOLD_fmin = FOLD_COUNT, FOLD_fmax, FOLD_widening, FOLD_KINDS };

static inline int fold_index(op_id combine) {
    return combine == OP_add       ? FOLD_add
           : combine == OP_mul     ? FOLD_mul
           : combine == OP_minimum ? FOLD_minimum
           : combine == OP_maximum ? FOLD_maximum
           : combine == OP_fmin    ? FOLD_fmin
                                   : FOLD_fmax;
}

/* X(op, type) for each fold and scan that has a kernel. */
/* clang-format off */
#define EACH_SUMMED_TYPE(X, op) X(op, i64) X(op, u64) X(op, f32) X(op, f64) X(op, c64) X(op, c128)
#define EACH_ORDERED_TYPE(X, op) \
    X(op, i8) X(op, u8) X(op, i16) X(op, u16) X(op, i32) X(op, u32) X(op, i64) X(op, u64) \
    X(op, f32) X(op, f64)
#define EACH_FOLD(X) \
    EACH_SUMMED_TYPE(X, add) EACH_SUMMED_TYPE(X, mul) \
    EACH_ORDERED_TYPE(X, minimum) EACH_ORDERED_TYPE(X, maximum)
/* clang-format on */

typedef struct fold_kernels {
    fold_kernel rows[FOLD_KINDS][DTYPE_COUNT];
    column_kernel columns[FOLD_KINDS][DTYPE_COUNT];
} fold_kernels;

ISA_DECLARE(fold_kernels, fold_table);

/* Copies a matrix between any strides, in bytes. */
typedef void (*move_kernel)(char *target, int64_t target_row, int64_t target_column,
                            const char *source, int64_t source_row, int64_t source_column,
                            int64_t rows, int64_t columns);

typedef struct move_kernels {
    move_kernel by_size[5];                                          /* 1, 2, 4, 8 and 16 bytes */
    void (*stream)(void *target, const void *source, int64_t bytes); /* bypasses the cache */
} move_kernels;

ISA_DECLARE(move_kernels, move_table);

#endif
