#include "tests/cases/factor_fixture.h"

#include "bench/factor/factor.h"
#include <math.h>
#include <stdlib.h>

const kiln_dtype factor_types[4] = {KILN_F32, KILN_F64, KILN_C64, KILN_C128};

sample_array as_sample(const tensor *self) {
    sample_array sample = {self->dtype, self->rank, .data = self->data};
    memcpy(sample.shape, self->shape, sizeof sample.shape);
    return sample;
}

static tensor generated(const fill *rule, kiln_dtype dtype, int rank, const int64_t *shape) {
    tensor made = tensor_create(dtype, rank, shape);
    sample_array sample = as_sample(&made);
    rule->generate(&sample, made.count);
    return made;
}

static bool op_is(const factor_trial *trial, const char *start) {
    return !strncmp(trial->op, start, strlen(start));
}

static bool has_flag(const factor_trial *trial, const char *name) {
    return (trial->flags[0] && !strcmp(trial->flags[0], name)) ||
           (trial->flags[1] && !strcmp(trial->flags[1], name));
}

static number reshaped_entry(const factor_trial *trial, number value, int64_t i, int64_t j) {
    bool single = trial->dtype == KILN_F32 || trial->dtype == KILN_C64;
    switch (trial->kind) {
    case MATRIX_HUGE: return value * (single ? 1e30L : 1e290L);
    case MATRIX_TINY: return value * (single ? 1e-30L : 1e-290L);
    case MATRIX_GRADED:
        return value * powl(type_ulp(trial->dtype, 1),
                            (long double)i / trial->rows + (long double)j / trial->columns);
    case MATRIX_HILBERT: return 1.0L / (1 + i + j);
    case MATRIX_ONES: return 1;
    case MATRIX_ZEROS: return 0;
    case MATRIX_IDENTITY: return i == j;
    case MATRIX_CYCLE: return i == (j + 1) % trial->rows;
    case MATRIX_JORDAN: return i == j + 1;
    default: return value;
    }
}

tensor factor_matrices(const factor_trial *trial) {
    bool half = op_is(trial, "cholesky") || op_is(trial, "triangular_solve");
    const fill *rule = half || op_is(trial, "lu_solve")  ? &definite_fill
                       : trial->kind == MATRIX_DEFICIENT ? &deficient_fill
                                                         : &general_fill;
    half |= op_is(trial, "eigh") || op_is(trial, "eigvalsh");
    tensor a = generated(rule, trial->dtype, KILN_SHAPE(trial->count, trial->rows, trial->columns));
    for (int64_t index = 0; index < a.count; index++) {
        int64_t i = index / trial->columns % trial->rows, j = index % trial->columns;
        bool unread =
            i == j ? has_flag(trial, "unit_diagonal") : half && (i < j) != has_flag(trial, "upper");
        tensor_set(&a, index, unread ? NAN : reshaped_entry(trial, tensor_get(&a, index), i, j));
    }
    return a;
}

static int make_inputs(const factor_trial *trial, tensor *inputs) {
    int count = 0;
    inputs[count++] = factor_matrices(trial);
    if (op_is(trial, "lu_solve"))
        inputs[count++] = generated(&swaps_fill, KILN_I32, KILN_SHAPE(trial->count, trial->rows));
    if (strstr(trial->op, "solve") || op_is(trial, "lstsq"))
        inputs[count++] = generated(&signed_fill, trial->dtype,
                                    KILN_SHAPE(trial->count, trial->rows, trial->right_columns));
    return count;
}

static void call_qr_r(const row *self, kiln_scope *scope, const kiln_array *inputs,
                      kiln_array *results) {
    kiln_qr(scope, inputs[0], row_has_flag(self, "complete"), NULL, results);
}

static row row_of(const factor_trial *trial, int input_count) {
    row made = {.op = trial->op, .input_count = input_count, .result_count = 1};
    for (int i = 0; i < 2 && trial->flags[i]; i++) set_text(&made, trial->flags[i], "true");
    if (!strcmp(trial->op, "svd") && !trial->flags[0]) set_text(&made, "full_matrices", "false");
    if (op_is(trial, "qr_r"))
        made.build = call_qr_r;
    else
        made.result_count = kiln_find_op(trial->op)->result_count;
    return made;
}

uint64_t factor_try(kiln_context *context, factor_trial trial) {
    tensor inputs[3];
    row made = row_of(&trial, make_inputs(&trial, inputs));
    kiln_scope *s = kiln_begin(context);
    kiln_array arrays[3], results[KILN_MAX_RESULTS];
    sample_array given[3], found[KILN_MAX_RESULTS];
    void *backings[3] = {0};
    for (int i = 0; i < made.input_count; i++) {
        arrays[i] = tensor_give(s, &inputs[i], trial.form, &backings[i]);
        given[i] = as_sample(&inputs[i]);
    }
    row_call(&made, s, arrays, results);
    uint64_t hash = 0;
    for (int i = 0; i < made.result_count; i++) {
        tensor read = tensor_read(s, results[i]);
        found[i] = as_sample(&read);
        for (size_t j = 0; j < tensor_bytes(&read); j++)
            hash = hash * 1000003 + ((uint8_t *)read.data)[j];
    }
    ASSERT_OK(kiln_end(s));
    int64_t wrong = check_factorisation(&made, given, found);
    ck_assert_msg(wrong < 0,
                  "%s %s %s of %s %ldx%ldx%ld, %ld right, kind %d, form %d: matrix %ld is wrong",
                  trial.op, trial.flags[0] ? trial.flags[0] : "",
                  trial.flags[1] ? trial.flags[1] : "", kiln_dtype_name(trial.dtype), trial.count,
                  trial.rows, trial.columns, trial.right_columns, trial.kind, trial.form, wrong);
    for (int i = 0; i < made.result_count; i++) free(found[i].data);
    for (int i = 0; i < made.input_count; i++) {
        tensor_free(&inputs[i]);
        free(backings[i]);
    }
    return hash;
}
