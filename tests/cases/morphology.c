/* Rows of the case table: the rank filters. On OpenCL each size of pixel costs a build for each
 * method, and shapes cost nothing. */
#include "tests/cases/image_picture.h"
#include "tests/cases/image_reference.h"

#include <math.h>
#include <stdlib.h>

static int compare_nan_last(const void *first, const void *second) {
    long double a = *(const long double *)first, b = *(const long double *)second;
    return isunordered(a, b) ? !isnan(b) - !isnan(a) : (a > b) - (a < b);
}

static expectation median_reference(const op_case *row, const tensor *image) {
    int64_t rows = (int64_t)case_number(row, "height"),
            columns = (int64_t)case_number(row, "width");
    expectation result = expectation_create(image->dtype, image->rank, image->shape);
    picture source = picture_of(image, case_text(row, "border"));
    long double *window = calloc(rows * columns, sizeof *window);
    for (int64_t index = 0; index < image->count; index++) {
        spot at = spot_of(&source, index);
        for (int64_t i = 0; i < rows * columns; i++)
            window[i] = value_at(&source, at, at.y + i / columns - rows / 2,
                                 at.x + i % columns - columns / 2);
        qsort(window, rows * columns, sizeof *window, compare_nan_last);
        result.values[index] = window[rows * columns / 2];
    }
    free(source.values);
    free(window);
    return result;
}

/* `sign` is 1 to erode and -1 to dilate. Frees the source's values. */
static picture apply_mask(const tensor *image, const tensor *mask, picture source, int sign) {
    picture result = picture_of(image, "zero"), places = picture_of(mask, "zero");
    long double none = type_in(image->dtype, FLOAT_TYPES) ? sign * INFINITY
                       : image->dtype == KILN_BOOL        ? sign > 0
                       : sign > 0                         ? type_highest(image->dtype)
                                                          : type_lowest(image->dtype);
    int64_t rows = mask->shape[0], columns = mask->shape[1];
    for (int64_t index = 0; index < image->count; index++) {
        spot at = spot_of(&source, index);
        long double best = none;
        for (int64_t i = 0; i < rows; i++)
            for (int64_t j = 0; j < columns; j++) {
                int64_t y = at.y + sign * (i - rows / 2), x = at.x + sign * (j - columns / 2);
                if (y < 0 || y >= source.height || x < 0 || x >= source.width ||
                    places.values[i * columns + j] == 0)
                    continue;
                long double value = value_at(&source, at, y, x);
                if (isnan(value) || sign * value < sign * best) best = value;
            }
        result.values[index] = best;
    }
    free(source.values);
    free(places.values);
    return result;
}

static expectation mask_reference(const op_case *row, const tensor *inputs) {
    char initial = row->op[0];
    int sign = initial == 'e' || initial == 'o' ? 1 : -1;
    picture masked = apply_mask(inputs, &inputs[1], picture_of(inputs, "zero"), sign);
    if (initial == 'o' || initial == 'c') masked = apply_mask(inputs, &inputs[1], masked, -sign);
    expectation result = expectation_create(inputs->dtype, inputs->rank, inputs->shape);
    for (int64_t i = 0; i < inputs->count; i++) result.values[i] = masked.values[i];
    free(masked.values);
    return result;
}

/* The mask is bool. A few extreme pixels show the shape of even a large one. */
#define MASK_FILL(name, condition)                                                                \
    static void name(tensor *inputs, int count, generator *source) {                              \
        (void)count;                                                                              \
        fill_plain(inputs, source);                                                               \
        for (int i = 0; i < 4 && inputs->count > 500 && type_in(inputs->dtype, FLOAT_TYPES); i++) \
            tensor_set(inputs, random_below(source, inputs->count),                               \
                       i < 2 ? copysignl(NAN, -i) : (i - 2.5L) * INFINITY);                       \
        tensor mask = tensor_create(KILN_BOOL, 2, inputs[1].shape);                               \
        for (int64_t i = 0; i < mask.count; i++) {                                                \
            int64_t top = i / mask.shape[1] - mask.shape[0] / 2,                                  \
                    left = i % mask.shape[1] - mask.shape[1] / 2;                                 \
            double y = 2.0 * (double)top / (double)mask.shape[0],                                 \
                   x = 2.0 * (double)left / (double)mask.shape[1];                                \
            (void)y, (void)x;                                                                     \
            tensor_set(&mask, i, condition);                                                      \
        }                                                                                         \
        tensor_free(&inputs[1]);                                                                  \
        inputs[1] = mask;                                                                         \
    }
MASK_FILL(full, 1)
MASK_FILL(none, 0)
MASK_FILL(disc, y *y + x * x < 1)
MASK_FILL(cross, y == 0 || x == 0)
MASK_FILL(corner, y<-0.3 && x> 0.3)
MASK_FILL(ragged, random_below(source, 4) > 0)
MASK_FILL(sparse, random_below(source, 9) == 0)

enum { F32 = TYPE(F32), BYTES = TYPE(BOOL) | TYPE(U8) | TYPE(I8) };

#define MASKED(op, types, shapes, fill, ...) \
    { #op, types, shapes, NULL, mask_reference, fill, __VA_ARGS__ }
#define BOTH(types, shapes, fill, ...)               \
    MASKED(erode, types, shapes, fill, __VA_ARGS__), \
        MASKED(dilate, types, shapes, fill, __VA_ARGS__)
#define EACH_MASK(types, shapes, ...)                                                 \
    BOTH(types, shapes, full, __VA_ARGS__), BOTH(types, shapes, ragged, __VA_ARGS__), \
        MASKED(erode, types, shapes, disc, __VA_ARGS__),                              \
        MASKED(dilate, types, shapes, cross, __VA_ARGS__),                            \
        MASKED(erode, types, shapes, corner, __VA_ARGS__),                            \
        MASKED(dilate, types, shapes, sparse, __VA_ARGS__),                           \
        MASKED(erode, types, shapes, none, __VA_ARGS__)

static const op_case masks[] = {
    BOTH(ORDERED_TYPES, "7x70 5x5", corner, .only = ONLY_CPU),
    BOTH(F32 | TYPE(BOOL) | TYPE(I8) | TYPE(U32) | TYPE(F64), "7x70 5x5", corner,
         .only = ONLY_OPENCL),
    BOTH(REAL_TYPES, "6x20 2x3", fill_all_awkward, .only = ONLY_CPU),
    BOTH(F32, "2x9x17x3 4x3", ragged, .only = ONLY_CPU),
    BOTH(F32, "2x9x17x1 4x3", ragged, .all_forms = true),
    MASKED(opening, F32 | TYPE(BOOL), "20x33 4x5", ragged, NULL),
    MASKED(closing, F32 | TYPE(BOOL), "2x20x9x2 4x5", ragged, NULL),
    EACH_MASK(F32, "40x67 11x13", NULL),
    EACH_MASK(F32, "2x40x9x3 34x10", NULL),
    EACH_MASK(F32, "3x2 12x17", NULL),
    EACH_MASK(F32, "12x90 2x45", "passes", ONLY_OPENCL),
    EACH_MASK(F32, "12x90 2x45", NULL, ONLY_CPU),
    EACH_MASK(F32, "19x270 5x7", NULL, ONLY_CPU),
    BOTH(F32, "24x260 21x2", full, NULL, ONLY_CPU),
    BOTH(F32, "135x70 131x1", full, NULL, ONLY_CPU),
    BOTH(F32, "9x260 22x2", full, NULL, ONLY_CPU),
    BOTH(F32, "9x260 22x2", ragged, NULL, ONLY_CPU),
    BOTH(ORDERED_TYPES, "5x350x3 4x2", full, .only = ONLY_CPU),
    BOTH(F32, "40x9 32x3", disc, NULL),
    BOTH(F32, "0x5 3x3", full, NULL),
    BOTH(F32, "1x1 1x1", full, NULL),
    BOTH(F32, "9x20 1x1", full, "passes", ONLY_OPENCL),
    BOTH(F32, "300x2 150x1", full, NULL),
    BOTH(F32, "2x300 1x4095", full, NULL),
    BOTH(F32, "150x3 4095x2", sparse, NULL),
    MASKED(erode, WIDTHS, "50x30 40x3", disc, NULL, ONLY_CPU),
    MASKED(erode, F32, "3x4x3000 3x7", ragged, NULL),
    MASKED(dilate, F32, "6x1501x3 4x3", full, NULL),
    MASKED(erode, F32, "301x448 9x1", full, NULL, ONLY_CPU),
    MASKED(erode, F32, "301x448 3x3", cross, NULL),
};

CASE_TABLE(morphology, masks)

#define MEDIAN(types, shape, rows, columns, border, ...)                                      \
    {                                                                                         \
        "median_filter", types, shape, "height=" #rows " width=" #columns " border=" #border, \
            median_reference, __VA_ARGS__                                                     \
    }
#define BORDERED(border, shape, rows, columns) MEDIAN(F32, shape, rows, columns, border, NULL)
#define ON_CPU(types, rows, columns, border) \
    MEDIAN(types, "5x23x3", rows, columns, border, fill_all_awkward, .only = ONLY_CPU)

static const op_case medians[] = {
    ON_CPU(ORDERED_TYPES, 3, 3, zero),
    ON_CPU(WIDTHS, 5, 5, edge),
    ON_CPU(WIDTHS, 7, 7, mirror),
    ON_CPU(WIDTHS, 1, 1, edge),
    ON_CPU(WIDTHS, 2, 2, wrap),
    ON_CPU(WIDTHS, 1, 9, zero),
    ON_CPU(WIDTHS, 5, 3, symmetric),
    ON_CPU(WIDTHS, 2, 11, mirror),
    ON_CPU(ORDERED_TYPES, 6, 6, zero),
    MEDIAN(TYPE(F64), "36x21", 3, 3, zero, .only = ONLY_CPU),
    MEDIAN(TYPE(F64), "8x21", 5, 5, wrap, .only = ONLY_CPU),
    MEDIAN(TYPE(F64), "8x21", 7, 7, edge, .only = ONLY_CPU),
    MEDIAN(TYPE(F64), "8x21", 3, 4, edge, .only = ONLY_CPU),
    MEDIAN(BYTES, "2x3x401", 2, 15, symmetric, .only = ONLY_CPU),
    MEDIAN(TYPE(U8), "60x9x2", 9, 7, wrap, .only = ONLY_CPU),
    MEDIAN(TYPE(U8), "2x800", 3, 9, zero, .only = ONLY_CPU),
    MEDIAN(TYPE(U8), "3x2", 181, 181, edge, .only = ONLY_CPU),
    MEDIAN(TYPE(U8), "3x2", 190, 180, wrap, .only = ONLY_CPU),
    MEDIAN(F32 | TYPE(I8), "9x37x3", 3, 3, zero, fill_all_awkward, .only = ONLY_OPENCL),
    MEDIAN(F32, "37x40", 7, 7, edge, .only = NOT_SHARED),
    MEDIAN(F32, "2x9x17x1", 3, 3, mirror, .all_forms = true),
    MEDIAN(F32, "9x17x2", 3, 4, mirror, .only = ONLY_CPU | AS_CPU),
    MEDIAN(F32, "2x9x17x1", 5, 8, wrap, fill_all_awkward, .all_forms = true),
    MEDIAN(F32, "40x25x3", 9, 9, mirror, NULL),
    MEDIAN(F32, "35x67", 5, 5, edge, .only = ONLY_CPU),
    MEDIAN(F32, "35x67", 5, 5, symmetric, .only = AS_CPU),
    EACH_BORDER(BORDERED, "35x67", 3, 3),
    EACH_BORDER(BORDERED, "2x1x2", 3, 3),
    EACH_BORDER(BORDERED, "3x2", 12, 17),
    MEDIAN(F32, "70x45", 12, 9, symmetric, NULL),
    MEDIAN(F32, "0x5", 3, 3, edge, NULL),
    MEDIAN(F32, "2x5", 1, 4095, mirror, NULL),
    MEDIAN(F32, "2x2x600", 3, 3, wrap, NULL),
    MEDIAN(F32, "2x2x9000", 3, 3, wrap, .only = ONLY_CPU),
    MEDIAN(F32, "3x1501x3", 3, 3, mirror, NULL),
    MEDIAN(F32, "9x20", 3, 3, edge, NULL, "ranks"),
    MEDIAN(TYPE(U8), "9x20", 3, 3, edge, NULL, "histograms", ONLY_CPU),
};

CASE_TABLE(morphology, medians)
