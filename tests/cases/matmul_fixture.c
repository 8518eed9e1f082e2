#include "tests/cases/matmul_fixture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct fenced_matrix {
    tensor values;
    bool transposed;
    char *mapping;
    size_t mapped_bytes;
} fenced_matrix;

kiln_context *open_forcing(backend which, const char *implementation) {
    kiln_options options = backend_options(which);
    options.test.implementation = implementation;
    return open_with(&options);
}

/* Filled with NaN if there is no generator. */
static fenced_matrix fenced_create(kiln_dtype dtype, int64_t rows, int64_t columns, bool transposed,
                                   generator *source) {
    fenced_matrix self = {.values = {dtype, 2, {rows, columns}, rows * columns, NULL},
                          .transposed = transposed};
    size_t page = sysconf(_SC_PAGESIZE), bytes = tensor_bytes(&self.values);
    self.mapped_bytes = (bytes / page + 2) * page;
    self.mapping =
        mmap(NULL, self.mapped_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(self.mapping != MAP_FAILED);
    char *fence = self.mapping + self.mapped_bytes - page;
    ck_assert_int_eq(mprotect(fence, page, PROT_NONE), 0);
    self.values.data = fence - bytes;
    for (int64_t i = 0; i < self.values.count; i++)
        tensor_set(&self.values, i, source ? (double)random_below(source, 17) - 8 : NAN);
    return self;
}

static kiln_array fenced_borrow(kiln_scope *scope, const fenced_matrix *self) {
    const int64_t *shape = self->values.shape;
    kiln_array array =
        kiln_borrow(scope, self->values.data, self->values.dtype,
                    KILN_SHAPE(shape[self->transposed], shape[!self->transposed]), NULL);
    return self->transposed ? kiln_transpose(scope, array) : array;
}

/* Replaces `vector` with the matrix times it. */
static void apply(const fenced_matrix *self, long double **vector) {
    int64_t rows = self->values.shape[0], columns = self->values.shape[1];
    long double *result = calloc(rows, sizeof *result);
    ck_assert_ptr_nonnull(result);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            result[i] +=
                (*vector)[j] *
                tensor_real(&self->values, self->transposed ? j * rows + i : i * columns + j);
    free(*vector);
    *vector = result;
}

static long double *random_weights(int64_t count) {
    generator source = {1};
    long double *weights = calloc(count, sizeof *weights);
    ck_assert_ptr_nonnull(weights);
    for (int64_t i = 0; i < count; i++) weights[i] = 1 + random_below(&source, 1 << 20);
    return weights;
}

/* Compares result w with left (right w) for random weights w, which takes only quadratic time. */
static bool is_product(const fenced_matrix *left, const fenced_matrix *right,
                       const fenced_matrix *result) {
    const int64_t *shape = result->values.shape;
    long double *expected = random_weights(shape[1]), *actual = random_weights(shape[1]);
    apply(right, &expected);
    apply(left, &expected);
    apply(result, &actual);
    bool equal = true;
    for (int64_t i = 0; i < shape[0]; i++) equal &= actual[i] == expected[i];
    free(expected);
    free(actual);
    return equal;
}

const char *check_exact_product(kiln_context *context, exact_product shape) {
    generator source = {shape.rows * 1000 + shape.columns};
    fenced_matrix matrices[] = {fenced_create(shape.dtype, shape.rows, shape.depth,
                                              shape.orientation & LEFT_TRANSPOSED, &source),
                                fenced_create(shape.dtype, shape.depth, shape.columns,
                                              shape.orientation & RIGHT_TRANSPOSED, &source),
                                fenced_create(shape.dtype, shape.rows, shape.columns, false, NULL)};
    kiln_scope *scope = kiln_begin(context);
    kiln_array result =
        kiln_matmul(scope, fenced_borrow(scope, &matrices[0]), fenced_borrow(scope, &matrices[1]));
    ASSERT_OK(kiln_read(scope, result, matrices[2].values.data, tensor_bytes(&matrices[2].values)));
    kiln_placement placement;
    ASSERT_OK(kiln_explain(scope, &placement));
    ASSERT_OK(kiln_end(scope));
    ck_assert_msg(is_product(&matrices[0], &matrices[1], &matrices[2]),
                  "%s is wrong for %s, %" PRId64 " x %" PRId64 " by a depth of %" PRId64
                  ", orientation %d",
                  placement.implementation, kiln_dtype_name(shape.dtype), shape.rows, shape.columns,
                  shape.depth, shape.orientation);
    for (int i = 0; i < 3; i++) munmap(matrices[i].mapping, matrices[i].mapped_bytes);
    return placement.implementation;
}
