#include "bench/agreement.h"

#include "src/cli/files.h"
#include <kiln/kiln.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Room for another order of summation, and for the error bounds of OpenCL's functions. */
#define SINGLE_TOLERANCE 1e-4
#define DOUBLE_TOLERANCE 1e-11

static double magnitude(const sample_array *array, int64_t index) {
    return cabs((double complex)sample_get_complex(array, index));
}

/* Errors are relative to a typical element too, because a sum that cancels keeps its terms'. */
static double typical_magnitude(const sample_array *array) {
    double logarithms = 0;
    int64_t count = 0, length = sample_count(array);
    for (int64_t i = 0; i < length; i += 1 + length / 1000) {
        double size = magnitude(array, i);
        if (!isnormal(size)) continue;
        logarithms += log(size);
        count++;
    }
    return count ? exp(logarithms / (double)count) : 0;
}

static int64_t first_difference(const sample_array *got, const sample_array *wanted, double slack) {
    if (memcmp(got->data, wanted->data, sample_bytes(got)) == 0) return -1;
    if (got->dtype == KILN_F16 || kiln_dtype_size(got->dtype) * (got->dtype != KILN_C128) > 8)
        return 0;
    double tolerance = got->dtype == KILN_F32 || got->dtype == KILN_C64    ? SINGLE_TOLERANCE
                       : got->dtype == KILN_F64 || got->dtype == KILN_C128 ? DOUBLE_TOLERANCE
                                                                           : 0;
    double typical = typical_magnitude(wanted);
    size_t size = kiln_dtype_size(got->dtype);
    for (int64_t i = 0, count = sample_count(got); i < count; i++) {
        if (!memcmp((char *)got->data + i * size, (char *)wanted->data + i * size, size)) continue;
        double error =
            cabs((double complex)(sample_get_complex(got, i) - sample_get_complex(wanted, i)));
        double expected = magnitude(wanted, i);
        if (isnan(expected) && isnan(magnitude(got, i))) continue;
        if (isinf(expected) || !(error <= slack + tolerance * (expected + typical))) return i;
    }
    return -1;
}

static int64_t compare_result(kiln_scope *scope, kiln_array result, const sample_array *got,
                              double slack) {
    sample_array wanted = *got;
    wanted.data = allocate_large(sample_bytes(got));
    bool read = wanted.data && kiln_read(scope, result, wanted.data, sample_bytes(got)) == KILN_OK;
    int64_t wrong = read ? first_difference(got, &wanted, slack) : 0;
    free(wanted.data);
    return wrong;
}

int64_t check_agreement(const row *self, const sample_array *inputs, const sample_array *outputs) {
    kiln_context *context;
    kiln_options plainest = {.on = "cpu", .threads = 1, .instruction_set = "baseline"};
    if (kiln_open(&plainest, &context) != KILN_OK) return 0;
    kiln_scope *scope = kiln_begin(context);
    kiln_array operands[MOST_ROW_INPUTS], results[KILN_MAX_RESULTS];
    for (int i = 0; i < self->input_count; i++)
        operands[i] =
            kiln_from(scope, inputs[i].data, inputs[i].dtype, inputs[i].rank, inputs[i].shape);
    row_call(self, scope, operands, results);
    int64_t wrong = -1;
    for (int i = 0; i < self->result_count && wrong < 0; i++)
        wrong = compare_result(scope, results[i], &outputs[i], self->tolerance);
    kiln_close(context);
    return wrong;
}
