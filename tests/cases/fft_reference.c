/* Long double transforms that follow NumPy's definitions, one whole complex axis at a time. */
#include "tests/cases/fft_reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Splits off the smallest factor, so a prime length costs its square. */
static void sum_terms(number *out, const number *in, int64_t step, int64_t length,
                      const number *roots, number *spare) {
    int64_t factor = 2;
    while (factor < length && length % factor != 0) factor++;
    const int64_t part = length / factor;
    out[0] = in[0];
    if (length == 1) return;
    for (int64_t r = 0; r < factor; r++)
        sum_terms(spare + r * part, in + r * step, step * factor, part, roots, out + r * part);
    for (int64_t k = 0; k < length; k++) {
        const number *terms = spare + k % part;
        number sum = *terms;
        for (int64_t r = 1, power = k; r < factor; r++, power += k - (power + k >= length) * length)
            sum += terms[r * part] * roots[power * step];
        out[k] = sum;
    }
}

typedef struct axis_step {
    int axis, sign;
    int64_t length, kept;
    bool from_half;
    long double scale;
} axis_step;

static expectation transform_axis(expectation source, axis_step step) {
    tensor frame = source.form;
    const int64_t given = frame.shape[step.axis], length = step.length;
    int64_t inner = 1;
    for (int axis = step.axis + 1; axis < frame.rank; axis++) inner *= frame.shape[axis];
    frame.shape[step.axis] = step.kept;
    expectation result = expectation_create(frame.dtype, frame.rank, frame.shape);
    number *roots = calloc(4 * length, sizeof *roots), *in = roots + length, *out = in + length;
    if (!roots) abort();
    for (int64_t k = 0; k < length; k++) roots[k] = cexpl(step.sign * 2 * M_PIl * I * k / length);
    for (int64_t line = 0; line < result.form.count / step.kept; line++) {
        const int64_t outer = line / inner, across = line % inner;
        for (int64_t k = 0; k < length; k++) {
            int64_t from = step.from_half && 2 * k > length ? length - k : k;
            in[k] = from < given ? source.values[(outer * given + from) * inner + across] : 0;
            if (from != k) in[k] = conjl(in[k]);
        }
        sum_terms(out, in, 1, length, roots, out + length);
        for (int64_t k = 0; k < step.kept; k++)
            result.values[(outer * step.kept + k) * inner + across] =
                step.scale * (step.from_half ? creall(out[k]) : out[k]);
    }
    free(roots);
    expectation_free(&source);
    return result;
}

static int parse_list(const op_case *row, const char *name, int64_t *list) {
    int count = 0;
    for (char *text = (char *)case_text(row, name); *text; text += *text == ',')
        list[count++] = strtoll(text, &text, 10);
    return count;
}

static int list_steps(const op_case *row, const tensor *input, axis_step *steps) {
    const char *op = row->op;
    const bool several = strpbrk(op, "2n"), inverse = *op == 'i';
    const bool to_real = !strncmp(op, "ir", 2) || *op == 'h';
    const bool from_real = *op == 'r' || !strncmp(op, "ih", 2);
    int64_t axes[KILN_MAX_RANK], lengths[KILN_MAX_RANK];
    const int length_count = parse_list(row, several ? "s" : "n", lengths);
    const int axis_count = parse_list(row, several ? "axes" : "axis", axes);
    int count = axis_count ? axis_count : strchr(op, '2') ? 2 : length_count;
    if (count == 0) count = input->rank;
    for (int i = 0; i < count; i++) {
        const int axis = (int)((axis_count ? axes[i] : i - count) + input->rank) % input->rank;
        const bool last = i == count - 1;
        int64_t length = to_real && last ? 2 * (input->shape[axis] - 1) : input->shape[axis];
        if (i < length_count && lengths[i] != -1) length = lengths[i];
        long double scale = case_has(row, "norm", inverse ? "backward" : "forward") ? 1.0L / length
                            : case_has(row, "norm", "ortho") ? 1 / sqrtl(length)
                                                             : 1;
        steps[i] = (axis_step){axis,
                               inverse ? 1 : -1,
                               length,
                               from_real && last ? length / 2 + 1 : length,
                               to_real && last,
                               scale};
    }
    return count;
}

expectation transform_reference(const op_case *row, const tensor *input) {
    axis_step steps[KILN_MAX_RANK];
    const int count = list_steps(row, input, steps);
    const bool real = count > 0 && steps[count - 1].from_half;
    const bool single =
        input->dtype == KILN_F32 || input->dtype == KILN_C64 || kiln_dtype_size(input->dtype) <= 2;
    const kiln_dtype part = single ? KILN_F32 : KILN_F64;
    expectation result = expectation_create(real     ? part
                                            : single ? KILN_C64
                                                     : KILN_C128,
                                            input->rank, input->shape);
    for (int64_t i = 0; i < input->count; i++) result.values[i] = tensor_get(input, i);
    long double levels = 0, energy = 0;
    for (int i = 0; i < count; i++) {
        result = transform_axis(result, steps[i]);
        levels += log2l(steps[i].length);
    }
    for (int64_t i = 0; i < result.form.count; i++)
        energy += creall(result.values[i] * conjl(result.values[i]));
    for (int64_t i = 0; i < result.form.count; i++)
        result.tolerances[i] = (4 + levels) * type_ulp(part, 1) *
                               (sqrtl(energy / result.form.count) + cabsl(result.values[i]));
    return result;
}

expectation fftshift_reference(const op_case *row, const tensor *input) {
    int64_t axes[KILN_MAX_RANK] = {0, 1, 2, 3, 4, 5, 6, 7}, at[KILN_MAX_RANK];
    const int count = case_has(row, "axes", "all") ? input->rank : parse_list(row, "axes", axes);
    expectation result = expectation_create(input->dtype, input->rank, input->shape);
    for (int64_t index = 0; index < input->count; index++) {
        tensor_unravel(input, index, at);
        for (int i = 0; i < count; i++) {
            int64_t axis = (axes[i] + input->rank) % input->rank, size = input->shape[axis];
            at[axis] = (at[axis] + (*row->op == 'i' ? size - size / 2 : size / 2)) % size;
        }
        result.values[tensor_locate(input, input->rank, at)] = tensor_get(input, index);
    }
    return result;
}

expectation fftfreq_reference(const op_case *row, const tensor *input) {
    const int64_t n = (int64_t)case_number(row, "n"), count = *row->op == 'r' ? n / 2 + 1 : n;
    expectation result = expectation_create(input->dtype, 1, &count);
    for (int64_t k = 0; k < count; k++) {
        long double value =
            (*row->op == 'r' || 2 * k < n ? k : k - n) / ((long double)n * case_number(row, "d"));
        result.values[k] = value;
        result.tolerances[k] = 2 * type_ulp(input->dtype, value);
    }
    return result;
}
