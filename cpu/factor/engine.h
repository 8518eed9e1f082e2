/* What the CPU's factorisations are written in: matrices of any of the four types, products,
 * scratch memory and threads. Work is cut by shape alone, so threads never change a result. */
#ifndef CPU_FACTOR_ENGINE_H
#define CPU_FACTOR_ENGINE_H

#include "cpu/kernels/factor/kernels.h"
#include "cpu/linalg/matmul.h"
#include "src/core/factor.h"
#include <complex.h>

enum { SPARE_BYTES = 256 * KIB };

typedef struct engine {
    kiln_dtype dtype;
    int64_t size; /* of an element */
    const line_kernels *kernels;
    multiplier products;
    int worker; /* ALL_WORKERS where it may start threads */
    char *spares;
    char *arena; /* NULL while a method is only being asked for its size */
    int64_t taken;
} engine;

/* Works on one matrix of the batch and returns its status; unless that is 0, its results become
 * NaN. It first takes all of its memory, and stops there if the engine has no arena. */
typedef int factor_method(engine *self, const factor_problem *problem, int64_t index);

factor_method cholesky_method, lu_factor_method, lu_method, det_method, solve_method, inv_method,
    lu_solve_method, triangular_solve_method, qr_method, eigh_method, eig_method, svd_method,
    lstsq_method;

/* A row-major or column-major matrix; the source or target of a copy may have any steps. */
typedef struct block {
    char *data;
    int64_t rows, columns, row_step, column_step; /* steps count bytes */
    bool conjugated;                              /* as a factor of a product */
} block;

static inline char *block_address(block self, int64_t row, int64_t column) {
    return self.data + row * self.row_step + column * self.column_step;
}

/* The rows from `top` to `bottom`, and the columns from `left` to `right`. */
static inline block block_cut(block self, int64_t top, int64_t bottom, int64_t left,
                              int64_t right) {
    return (block){block_address(self, top, left),
                   bottom - top,
                   right - left,
                   self.row_step,
                   self.column_step,
                   self.conjugated};
}
static inline block block_rows(block self, int64_t top, int64_t bottom) {
    return block_cut(self, top, bottom, 0, self.columns);
}
static inline block block_columns(block self, int64_t left, int64_t right) {
    return block_cut(self, 0, self.rows, left, right);
}
static inline block transposed(block self) {
    return (block){self.data,        self.columns,  self.rows,
                   self.column_step, self.row_step, self.conjugated};
}
static inline block conjugated(block self) {
    self.conjugated = !self.conjugated;
    return self;
}
static inline block adjoint(block self) { return conjugated(transposed(self)); }

static inline block packed_block(char *data, int64_t rows, int64_t columns, int64_t size) {
    return (block){data, rows, columns, columns * size, size};
}

static inline char *address_in_batch(const matrices *all, int64_t index, int64_t size) {
    return (char *)all->memory + (all->offset + index * all->batch_step) * size;
}

static inline block input_block(const engine *self, const matrices *all, int64_t index,
                                int64_t rows, int64_t columns) {
    return (block){address_in_batch(all, index, self->size), rows, columns,
                   all->row_step * self->size, all->column_step * self->size};
}

static inline block first_input(const engine *self, const factor_problem *problem, int64_t index) {
    return input_block(self, &problem->a, index, problem->rows, problem->columns);
}

static inline block result_block(const engine *self, const factor_problem *problem, int result,
                                 int64_t index, int64_t rows, int64_t columns) {
    return packed_block(address_in_batch(&problem->results[result], index, self->size), rows,
                        columns, self->size);
}

static inline scalar scalar_get(kiln_dtype dtype, const void *source) {
    switch (dtype) {
    case KILN_F32: return *(const float *)source;
    case KILN_F64: return *(const double *)source;
    case KILN_C64: return *(const float complex *)source;
    default: return *(const double complex *)source;
    }
}

static inline void scalar_set(kiln_dtype dtype, void *target, scalar value) {
    switch (dtype) {
    case KILN_F32: *(float *)target = (float)creal(value); break;
    case KILN_F64: *(double *)target = creal(value); break;
    case KILN_C64: *(float complex *)target = (float complex)value; break;
    default: *(double complex *)target = value;
    }
}

static inline double squared_modulus(scalar z) { return creal(z) * creal(z) + cimag(z) * cimag(z); }

/* Of an array of the engine's real type. */
static inline double real_get(const engine *self, const void *array, int64_t index) {
    return dtype_needs_fp64(self->dtype) ? ((const double *)array)[index]
                                         : ((const float *)array)[index];
}
static inline void real_set(const engine *self, void *array, int64_t index, double value) {
    if (dtype_needs_fp64(self->dtype))
        ((double *)array)[index] = value;
    else
        ((float *)array)[index] = (float)value;
}
static inline int64_t real_size(const engine *self) {
    return dtype_size(dtype_component(self->dtype));
}

double engine_epsilon(const engine *self);
/* Below this, a number's last bits may have been lost to underflow. */
double engine_tiny(const engine *self);

/* SPARE_BYTES that belong to the calling thread, for a step that calls no other user of them. */
static inline char *engine_spare(const engine *self) {
    return self->spares + max64(self->worker, 0) * SPARE_BYTES;
}

void *engine_take(engine *self, int64_t bytes);
/* Row-major, with rows that start on cache lines and do not share cache sets. */
block engine_take_rows(engine *self, int64_t rows, int64_t columns);
static inline block engine_take_columns(engine *self, int64_t rows, int64_t columns) {
    return transposed(engine_take_rows(self, columns, rows));
}

/* The packed result itself to work in; or such rows, if its own would crowd a few cache sets. */
block engine_take_instead(engine *self, block result);

/* Calls the function for each item, on threads if `operations` multiply-adds in all repay them. */
typedef void item_function(const engine *self, void *context, int64_t item);
void engine_each(const engine *self, double operations, int64_t count, item_function *function,
                 void *context);

/* result = alpha left right + beta result */
void block_multiply(const engine *self, double alpha, block left, block right, double beta,
                    block result);

typedef enum region { WHOLE, LOWER, UPPER } region;

/* Copies a region of the source, which has at least the target's shape, and zeroes the rest. */
void block_copy(const engine *self, block target, block source, region part);
void block_zero(const engine *self, block target);
void block_set_diagonal(const engine *self, block target, scalar value);

/* Zeroes what follows each column of engine_take_columns, up to the next. */
void block_zero_padding(const engine *self, block columns);

/* The lines of such columns, from the vector that holds row `top` on. */
static inline lines whole_lines(const engine *self, block columns, int64_t top) {
    int64_t mask = self->kernels->vector_bytes - 1, start = top * self->size & ~mask;
    return (lines){columns.data + start, columns.column_step, columns.columns,
                   ((columns.rows * self->size + mask) & ~mask) - start};
}

void line_divide(const engine *self, char *line, int64_t count, scalar divisor);
double line_norm(const engine *self, const char *line, int64_t count);

/* Divides padded columns by the power of two that brings their largest part near 1, and returns it;
 * or NaN, if they are not finite. */
double block_normalise(const engine *self, block columns);

#endif
