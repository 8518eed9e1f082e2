/* The products and norms of the suite "linalg". docs/products.md lists them. */
#include "bench/rows.h"

#include "bench/points.h"
#include "bench/products/sweep.h"
#include <float.h>
#include <kiln/kiln.h>
#include <math.h>
#include <string.h>

enum { BATCH = 1024 };

static bool is_complex(kiln_dtype dtype) { return dtype == KILN_C64 || dtype == KILN_C128; }

static long double epsilon(kiln_dtype dtype) {
    return dtype == KILN_I32                        ? 0
           : dtype == KILN_F32 || dtype == KILN_C64 ? FLT_EPSILON
                                                    : DBL_EPSILON;
}

static verdict product_at(const row *self, const sample_array *inputs, const sample_array *output,
                          int64_t index) {
    int64_t depth = inputs->shape[inputs->rank - 1], rows = output->shape[output->rank - 2],
            columns = output->shape[output->rank - 1];
    bool conjugates = !strcmp(self->op, "conj_matmul");
    long double complex total = self->input_count == 3 ? sample_get_complex(&inputs[2], index) : 0;
    long double magnitude = cabsl(total);
    for (int64_t k = 0; k < depth; k++) {
        long double complex left = sample_get_complex(inputs, index / columns * depth + k);
        long double complex term =
            (conjugates ? conjl(left) : left) *
            sample_get_complex(&inputs[1],
                               (index / columns / rows * depth + k) * columns + index % columns);
        total += term;
        magnitude += fabsl(creall(term)) + fabsl(cimagl(term));
    }
    return (verdict){total, 8 * epsilon(output->dtype) * magnitude};
}

static int64_t check_product(const row *self, const sample_array *inputs,
                             const sample_array *output) {
    return check_points(self, inputs, output, product_at);
}

/* The norms are over the last axes. */
static verdict norm_at(const row *self, const sample_array *inputs, const sample_array *output,
                       int64_t index) {
    (void)self;
    int64_t length = sample_count(inputs) / sample_count(output);
    long double total = 0;
    for (int64_t i = 0; i < length; i++) {
        long double complex value = sample_get_complex(inputs, index * length + i);
        total += creall(value) * creall(value) + cimagl(value) * cimagl(value);
    }
    return (verdict){sqrtl(total), 64 * epsilon(output->dtype) * sqrtl(total)};
}

static int64_t check_norm(const row *self, const sample_array *inputs, const sample_array *output) {
    return check_points(self, inputs, output, norm_at);
}

static void multiply(const row *self, kiln_scope *scope, const kiln_array *inputs,
                     kiln_array *result) {
    bool conjugates = self->op[0] == 'c';
    *result = kiln_matmul(scope, conjugates ? kiln_conj(scope, inputs[0]) : inputs[0], inputs[1]);
}

/* `count` products of rows x depth by depth x columns, with no batch axis if it is 1. */
static row *add_products(const char *op, const char *variant, kiln_dtype dtype, int64_t count,
                         int64_t rows, int64_t depth, int64_t columns) {
    const char *type = kiln_dtype_name(dtype);
    int batch = count > 1;
    row *added =
        batch ? add_row(op, check_product, 2, SAMPLE(dtype, signed, count),
                        "Products_%s%s_%dx%dx%d", type, variant, (int)count, (int)rows, (int)depth)
              : add_row(op, check_product, 2, SAMPLE(dtype, signed, 1), "Product_%s%s_%d", type,
                        variant, (int)rows);
    for (int i = 0; i < 2; i++) {
        sample_array *input = &added->inputs[i];
        input->rank = batch + 2;
        input->shape[batch] = i ? depth : rows;
        input->shape[batch + 1] = i ? columns : depth;
        if (dtype == KILN_I32) input->fill = &index_fill, input->parameter = 1000;
    }
    if (!strcmp(op, "matmul") || !strcmp(op, "conj_matmul")) added->build = multiply;
    if (dtype != KILN_I32)
        added->flops = (is_complex(dtype) ? 8.0 : 2.0) * (double)(count * rows * depth * columns);
    return added;
}

static row *add_square(const char *op, const char *variant, kiln_dtype dtype, int64_t side) {
    return add_products(op, variant, dtype, 1, side, side, side);
}

static void add_accumulation(kiln_dtype dtype, int64_t side) {
    row *added = add_square("matmul_add", "_accumulate", dtype, side);
    added->inputs[added->input_count++] = added->inputs[0];
    added->reads_into = true;
}

static void add_norm(const char *op, sample_array input) {
    row *added = add_row(op, check_norm, 1, input, "Norm_%s_%dx%d", kiln_dtype_name(input.dtype),
                         (int)input.shape[0], (int)input.shape[1]);
    if (!strcmp(op, "vector_norm")) set_number(added, "axis", 1);
}

static void add_published_rows(void) {
    begin_group("linalg", "matmul 10 to 100");
    for (int side = 10; side <= 100; side += 10) add_square("matmul", "", KILN_F64, side);
    begin_group("linalg", "matmul over 100");
    for (int side = 200; side <= 1000; side += 100) add_square("matmul", "", KILN_F64, side);
    add_square("matmul", "", KILN_F64, 2000);
    begin_group("linalg", "tensor products");
    add_square("matmul", "", KILN_C128, 640);
    add_square("conj_matmul", "_conj", KILN_C128, 640);
    set_number(add_square("tensordot", "_tensordot", KILN_C128, 640), "axes", 1);
    set_text(add_square("einsum", "_einsum", KILN_F64, 1024), "subscripts", "ij,jk->ik");
    add_square("matmul", "_into", KILN_F64, 1024)->reads_into = true;
    add_accumulation(KILN_F64, 1024);
    begin_group("linalg", "norms");
    add_norm("matrix_norm", SAMPLE(KILN_C128, signed, 2048, 1536));
    add_norm("matrix_norm", SAMPLE(KILN_F64, signed, 2048, 2048));
}

void add_products_rows(void) {
    add_published_rows();
    add_products_sweep();
    begin_group("linalg", "small matmul batches");
    static const int sides[] = {2, 3, 4, 5, 6, 8, 12, 16};
    for (kiln_dtype dtype = KILN_F32; dtype <= KILN_F64; dtype++)
        for (int i = 0; i < COUNT(sides); i++)
            add_products("matmul", "", dtype, BATCH, sides[i], sides[i], sides[i]);
    begin_group("linalg", "other products and norms");
    add_products("matmul", "", KILN_C64, BATCH, 4, 4, 4);
    add_products("matmul", "", KILN_C128, BATCH, 7, 7, 7);
    add_products("matmul", "_by_3", KILN_F32, 1009, 7, 13, 3);
    add_products("matmul", "_by_vector", KILN_F64, 1009, 6, 6, 1);
    add_products("matmul", "_by_vector", KILN_F32, 1, 2003, 2003, 1);
    add_square("matmul", "", KILN_F32, 37);
    add_square("matmul", "", KILN_F32, 1000);
    add_square("matmul", "", KILN_F32, 1024);
    add_square("matmul", "", KILN_I32, 301);
    add_square("conj_matmul", "_conj", KILN_C64, 101);
    add_accumulation(KILN_F32, 301);
    add_norm("vector_norm", SAMPLE(KILN_F32, signed, 100003, 3));
}
