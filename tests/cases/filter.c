/* Rows of the case table: separable and one-dimensional filters. OpenCL builds a program for each
 * pair of types, so most shapes run there in f32 alone. */
#include "tests/cases/image_reference.h"

#include <math.h>
#include <string.h>

#define ROW(op, reference, types, shapes, arguments, method, only) \
    { #op, types, shapes, arguments, reference##_reference, fill_filter, method, only, false }
#define SEPARABLE(border, shapes, method, only) \
    ROW(convolve_separable, separable, TYPE(F32), shapes, "border=" #border, method, only)
#define GAUSSIAN(types, shape, arguments, only) \
    ROW(gaussian_filter, gaussian, types, shape, arguments, NULL, only)
#define BOX(border, shape, window, method) \
    ROW(box_filter, box, TYPE(F32), shape, window " border=" #border, method, 0)
#define SOBEL(types, shape, arguments, only) ROW(sobel, sobel, types, shape, arguments, NULL, only)

enum { RARELY = ONLY_CPU | AS_CPU }; /* OpenCL runs these only in a thorough run */

static void fill_bright(tensor *image, int count, generator *source) {
    (void)count;
    for (int64_t i = 0; i < image->count; i++) tensor_set(image, i, 255 - random_below(source, 2));
}

static const op_case separables[] = {
    ROW(convolve_separable, separable, REAL_TYPES, "9x70x3 4 3", "border=mirror", NULL, ONLY_CPU),
    ROW(correlate_separable, separable, REAL_TYPES, "6x5 3 2", NULL, NULL, ONLY_CPU),
    ROW(correlate_separable, separable, TYPE(F32), "37x150 6 4", "border=wrap", "one_pass", 0),
    {"correlate_separable", TYPE(F32), "2x9x37x3 2 3", NULL, separable_reference, fill_filter,
     .all_forms = true},
    {"correlate_separable", TYPE(F32), "30x70 3 5", NULL, separable_reference,
     .fill = fill_spoilt_filter},
    EACH_BORDER(SEPARABLE, "19x35 7 5", NULL, 0),
    EACH_BORDER(SEPARABLE, "3x2x4 12 17", NULL, 0),
    EACH_BORDER(SEPARABLE, "2x700x3 1 4", NULL, 0),
    EACH_BORDER(SEPARABLE, "2x9x11x3 5 4", "two_passes", AS_GPU),
    SEPARABLE(mirror, "3x80 1 37", NULL, ONLY_CPU),
    SEPARABLE(mirror, "3x50x2 1 21", NULL, ONLY_CPU),
    SEPARABLE(mirror, "3x50x3 1 37", NULL, ONLY_CPU),
    SEPARABLE(edge, "1x1 3 4", NULL, 0),
    SEPARABLE(edge, "0x5 3 3", NULL, 0),
    SEPARABLE(mirror, "2x30 1 4095", NULL, 0),
    SEPARABLE(symmetric, "5x3 4095 1", NULL, 0),
    SEPARABLE(wrap, "1x4x1500 3 3", NULL, 0),
    SEPARABLE(zero, "2x9000 9 1", NULL, 0),

    GAUSSIAN(USUAL, "13x40x3", "sigma=0.8 border=mirror", RARELY),
    GAUSSIAN(TYPE(F64), "7x40", "sigma=2 radius=3", RARELY),
    GAUSSIAN(TYPE(F16) | TYPE(U16), "7x40", NULL, ONLY_CPU),
    GAUSSIAN(TYPE(F32), "5x9", "sigma=0", 0),
    GAUSSIAN(TYPE(F32), "5x9", "sigma=1e-300 radius=2", 0),
    GAUSSIAN(TYPE(F32), "5x9", "sigma=0.3 radius=9", 0),
    GAUSSIAN(TYPE(F32), "5x9", "sigma=1e300 radius=2", 0),
    GAUSSIAN(TYPE(F32), "2x3x4", "sigma=17 border=wrap", 0),

    ROW(box_filter, box, WIDTHS, "9x40x3", "height=4 width=6", "running", ONLY_CPU),
    ROW(box_filter, box, USUAL, "9x40x3", NULL, NULL, RARELY),
    {"box_filter", TYPE(F32), "2x6x9x2", "height=9 width=23", box_reference, .all_forms = true},
    {"box_filter", TYPE(F32), "30x70", "height=4 width=5", box_reference, fill_spoilt_filter,
     .implementation = "running"},
    EACH_BORDER(BOX, "11x13x2", "height=4 width=27", "running"),
    BOX(edge, "3x5", "height=1 width=1", "running"),
    BOX(mirror, "2x300x3", "height=1 width=131", "running"),
    BOX(wrap, "2x2500", "height=2 width=16", "running"),
    BOX(symmetric, "70x3", "height=33 width=2", "running"),
    BOX(mirror, "2x3", "height=2 width=4095", "running"),

    {"box_filter", TYPE(U8), "3x150", "height=1 width=225", box_reference, fill_bright,
     "short_sums", ONLY_CPU},
    ROW(box_filter, box, TYPE(U8), "9x300", "height=13 width=13", "short_sums", ONLY_CPU),
    {"box_filter", TYPE(U8), "5x40", "height=17 width=17", box_reference, fill_bright, NULL,
     ONLY_CPU},
    ROW(box_filter, box, TYPE(U8), "6x7", "height=3 width=5 border=wrap", "short_sums", ONLY_CPU),

    ROW(sobel, sobel, TYPE(U8), "5x800x3", "size=5 border=wrap", "short_sums", ONLY_CPU),
    ROW(sobel, sobel, TYPE(U8), "5x70", NULL, "one_pass", ONLY_CPU),
    SOBEL(REAL_TYPES, "7x70", NULL, ONLY_CPU),
    SOBEL(TYPE(U8), "9x37x3", "direction=y size=5 border=zero", 0),
    SOBEL(TYPE(I8), "5x37", "size=7", ONLY_CPU),
    SOBEL(TYPE(F32), "5x9", "size=31 border=mirror", 0),
};

CASE_TABLE(separable, separables)

static kiln_dtype line_result_type(kiln_dtype array, kiln_dtype taps) {
    if (!type_in(array, FLOAT_TYPES | COMPLEX_TYPES))
        return type_in(taps, FLOAT_TYPES | COMPLEX_TYPES) ? taps : KILN_I64;
    return type_in(taps, COMPLEX_TYPES) ? taps : array;
}

/* Transforms spread errors, so with long taps they are relative to the largest value. */
static expectation line_reference(const op_case *row, const tensor *inputs) {
    const tensor *array = inputs, *taps = &inputs[1];
    const int axis = ((int)case_number(row, "axis") + array->rank) % array->rank;
    const int64_t n = array->shape[axis], k = taps->count;
    const bool full = case_has(row, "mode", "full"), same = case_has(row, "mode", "same");
    tensor result = *array;
    result.shape[axis] = full ? n + k - 1 : same ? n : n - k + 1;
    const kiln_dtype dtype = line_result_type(array->dtype, taps->dtype);
    expectation expected = expectation_create(dtype, result.rank, result.shape);
    for (int64_t index = 0, at[KILN_MAX_RANK]; index < expected.form.count; index++) {
        tensor_unravel(&expected.form, index, at);
        const int64_t i = at[axis] + (full ? 0 : same ? (k - 1) / 2 : k - 1);
        long double magnitude = k > 64 ? (long double)k / 8 : 0;
        for (int64_t j = i < n ? 0 : i - n + 1; j < k && j <= i; j++) {
            at[axis] = i - j;
            number tap = strcmp(row->op, "convolve1d") == 0 ? tensor_get(taps, j)
                                                            : conjl(tensor_get(taps, k - 1 - j));
            number term = tap * tensor_get(array, tensor_locate(array, array->rank, at));
            expected.values[index] += term;
            magnitude += fabsl(creall(term)) + fabsl(cimagl(term));
        }
        if (dtype != KILN_I64) expected.tolerances[index] = 4 * magnitude * type_ulp(dtype, 1);
    }
    return expected;
}

static void fill_counts(tensor *inputs, int count, generator *source) {
    for (tensor *each = inputs; each < inputs + count; each++)
        for (int64_t i = 0; i < each->count; i++)
            tensor_set(each, i, random_below(source, each->dtype == KILN_BOOL ? 2 : 128));
}

#define OTHER_TAPS(name, dtype)                                         \
    static void name(tensor *inputs, int count, generator *source) {    \
        tensor taps = tensor_create(dtype, 1, inputs[1].shape);         \
        tensor_free(&inputs[1]);                                        \
        inputs[1] = taps;                                               \
        for (int i = 0; i < count; i++) fill_plain(&inputs[i], source); \
    }
OTHER_TAPS(fill_real_taps, KILN_F32)
OTHER_TAPS(fill_complex_taps, KILN_C64)

#define LINE_ROW(op, types, shapes, arguments, fill, only) \
    { #op, types, shapes, arguments, line_reference, fill, NULL, only, false }
#define EACH_EXTENT(shapes, axis, only)                                                \
    LINE_ROW(convolve1d, TYPE(F32), shapes, "axis=" #axis, NULL, only),                \
        LINE_ROW(correlate1d, TYPE(F32), shapes, "mode=same axis=" #axis, NULL, only), \
        LINE_ROW(convolve1d, TYPE(F32), shapes, "mode=valid axis=" #axis, NULL, only)

static const op_case lines[] = {
    LINE_ROW(correlate1d, FLOAT_TYPES | COMPLEX_TYPES, "3x150 5", NULL, NULL, ONLY_CPU),
    LINE_ROW(convolve1d, INTEGER_TYPES | TYPE(BOOL), "40 6", NULL, fill_counts, ONLY_CPU),
    LINE_ROW(convolve1d, TYPE(I32), "20 4200", NULL, fill_counts, ONLY_CPU),
    LINE_ROW(convolve1d, TYPE(U8) | TYPE(C64), "40 6", NULL, fill_real_taps, ONLY_CPU),
    LINE_ROW(correlate1d, TYPE(F32), "40 6", NULL, fill_complex_taps, ONLY_CPU),
    {"convolve1d", TYPE(F32), "2x3x9x1x5 4", "axis=2 mode=same", line_reference, .all_forms = true},
    EACH_EXTENT("1 1", 0, 0),
    EACH_EXTENT("0x9 3", 1, 0),
    EACH_EXTENT("700x6 3", -1, 0),
    EACH_EXTENT("2x1100x3 4", 1, 0),
    EACH_EXTENT("2x13x70 6", 1, 0),
    EACH_EXTENT("3x2100 2", 0, 0),
    EACH_EXTENT("310 300", 0, ONLY_CPU),
    LINE_ROW(correlate1d, TYPE(F32), "310 300", "mode=valid", NULL, 0),
    LINE_ROW(convolve1d, TYPE(F32), "160x33 150", "axis=0 mode=valid", NULL, 0),
    LINE_ROW(convolve1d, TYPE(F32), "3x2 9", "mode=same", NULL, 0),
    LINE_ROW(convolve1d, TYPE(F32), "5x33 64", "axis=0", NULL, 0),
    EACH_EXTENT("1100x2 700", 0, ONLY_CPU),
    LINE_ROW(convolve1d, TYPE(F32), "2x4200 150", "mode=same", NULL, 0),
    LINE_ROW(correlate1d, TYPE(F32), "9 4100", "mode=same", NULL, RARELY),
};

CASE_TABLE(convolve1d, lines)
