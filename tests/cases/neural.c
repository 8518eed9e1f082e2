/* Rows of the case table: softmax and the norms. */
#include "tests/cases/lines.h"

#include <math.h>
#include <string.h>

static kiln_dtype float_type(kiln_dtype dtype) {
    return type_in(dtype, FLOAT_TYPES) ? dtype : kiln_dtype_size(dtype) <= 2 ? KILN_F32 : KILN_F64;
}

/* An optional operand at an index of the first. */
static long double beside(const tensor *inputs, int which, int64_t index, long double absent) {
    int64_t at[KILN_MAX_RANK];
    tensor_unravel(inputs, index, at);
    return inputs[which].data
               ? tensor_real(&inputs[which], tensor_locate(&inputs[which], inputs->rank, at))
               : absent;
}

/* `ulps` are those of the working type, at the size `scale`. */
static void expect(expectation *expected, int64_t index, long double value, long double ulps,
                   long double scale) {
    kiln_dtype dtype = expected->form.dtype;
    expected->values[index] = value;
    if (isfinite(value))
        expected->tolerances[index] = 2 * type_ulp(dtype, value) +
                                      ulps * type_ulp(dtype == KILN_F16 ? KILN_F32 : dtype, scale);
}

static expectation softmax_reference(const op_case *row, const tensor *inputs) {
    line_set lines = lines_of(row, inputs);
    bool reduces = !strcmp(row->op, "logsumexp"), logs = strstr(row->op, "log") != NULL;
    expectation expected =
        expectation_create(float_type(inputs->dtype), inputs->rank - reduces, inputs->shape);
    for (int64_t line = 0; line < lines.count; line++) {
        long double total = 0;
        for (int64_t i = 0; i < lines.length; i++) {
            int64_t index = line_index(&lines, line, i);
            if (beside(inputs, 1, index, 1) != 0) total += expl(tensor_real(inputs, index));
        }
        if (reduces) expect(&expected, line, logl(total), 8, 1);
        for (int64_t i = 0; i < lines.length && !reduces; i++) {
            int64_t index = line_index(&lines, line, i);
            long double logarithm = beside(inputs, 1, index, 1) != 0
                                        ? tensor_real(inputs, index) - logl(total)
                                        : -INFINITY;
            expect(&expected, index, logs ? logarithm : expl(logarithm),
                   logs ? 8 : 12 + fminl(-logarithm, 100), logs ? 1 : expl(logarithm));
        }
    }
    return expected;
}

static expectation norm_reference(const op_case *row, const tensor *inputs) {
    line_set lines = lines_of(row, inputs);
    expectation expected =
        expectation_create(float_type(inputs->dtype), inputs->rank, inputs->shape);
    for (int64_t line = 0; line < lines.count; line++) {
        long double mean = 0, power = 0;
        for (int64_t i = 0; i < lines.length && row->op[0] == 'l'; i++)
            mean += tensor_real(inputs, line_index(&lines, line, i)) / lines.length;
        for (int64_t i = 0; i < lines.length; i++)
            power +=
                powl(tensor_real(inputs, line_index(&lines, line, i)) - mean, 2) / lines.length;
        long double scale = 1 / sqrtl(power + case_number(row, "epsilon"));
        for (int64_t i = 0; i < lines.length; i++) {
            int64_t index = line_index(&lines, line, i);
            long double x = tensor_real(inputs, index);
            expect(&expected, index,
                   (x - mean) * scale * beside(inputs, 1, index, 1) + beside(inputs, 2, index, 0),
                   8, 1 + (fabsl(x) + fabsl(mean)) * scale);
        }
    }
    return expected;
}

/* Too large for a plain exp in f32. A mask hides about half, and the first 150 elements wholly. */
static void fill_logits(tensor *inputs, int count, generator *source) {
    for (int64_t i = 0; i < inputs->count; i++)
        tensor_set(inputs, i,
                   100 + (type_in(inputs->dtype, FLOAT_TYPES) ? 20 * random_unit(source)
                                                              : (double)random_below(source, 20)));
    if (count == 1) return;
    tensor mask = tensor_create(KILN_BOOL, inputs[1].rank, inputs[1].shape);
    tensor_free(&inputs[1]);
    for (int64_t i = mask.rank > 1 ? 150 : 0; i < mask.count; i++)
        tensor_set(&mask, i, random_below(source, 2));
    inputs[1] = mask;
}

#define SOFTMAX(op, types, shapes, axis, only) \
    { #op, types, shapes, "axis=" #axis, softmax_reference, fill_logits, NULL, only, false }
#define NORM(op, types, shapes, axis, only) \
    { #op, types, shapes, "epsilon=0.001 axis=" #axis, norm_reference, NULL, NULL, only, false }
#define EACH_OP(types, only)                                                                    \
    SOFTMAX(softmax, types, "9x150", -1, only), SOFTMAX(log_softmax, types, "9x150", -1, only), \
        SOFTMAX(masked_softmax, types, "9x150 9x150", -1, only),                                \
        SOFTMAX(masked_log_softmax, types, "9x150 9x150", -1, only),                            \
        SOFTMAX(logsumexp, types, "9x150", -1, only),                                           \
        NORM(layer_norm, (types)&FLOAT_TYPES, "9x150 150 150", -1, only),                       \
        NORM(rms_norm, (types)&FLOAT_TYPES, "9x150 150", -1, only)

static const op_case normalisations[] = {
    EACH_OP(FLOAT_TYPES | TYPE(U8) | TYPE(I32), ONLY_CPU),
    EACH_OP(TYPE(F32), NOT_SHARED),
    SOFTMAX(softmax, TYPE(F32), "2x5000", 1, 0),
    SOFTMAX(softmax, TYPE(F32), "60x70", 0, 0),
    SOFTMAX(softmax, TYPE(F32), "700x3", 1, 0),
    SOFTMAX(softmax, TYPE(F32), "40x40", 0, ONLY_CPU),
    SOFTMAX(softmax, TYPE(F32), "90x10x11", 1, ONLY_CPU),
    SOFTMAX(softmax, TYPE(F32), "600x20", 0, ONLY_CPU),
    SOFTMAX(softmax, TYPE(F32), "70000", 0, ONLY_CPU),
    SOFTMAX(softmax, TYPE(F32), "4x1", 1, ONLY_CPU),
    SOFTMAX(softmax, TYPE(F32), "4x0", 1, ONLY_CPU),
    SOFTMAX(logsumexp, TYPE(F32), "4x0", 1, ONLY_CPU),
    SOFTMAX(log_softmax, TYPE(F64), "3x11x17", all, ONLY_CPU),
    SOFTMAX(masked_softmax, TYPE(F64), "3x11x17 17", 2, ONLY_CPU),
    NORM(layer_norm, TYPE(F32), "3x11x17", 1, ONLY_CPU),
    NORM(rms_norm, TYPE(I16), "3x11x17", 2, ONLY_CPU),
    {"layer_norm", TYPE(F32), "3x11x17 11x17", "axis=1,2", norm_reference, .only = ONLY_CPU},
};

CASE_TABLE(neural, normalisations)
