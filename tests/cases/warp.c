/* Rows of the case table: warps, and area and cubic resizing. */
#include "tests/cases/image_picture.h"
#include "tests/cases/image_reference.h"

#include <math.h>
#include <stdlib.h>

static long double keys(long double distance) {
    long double a = -0.75L, d = fabsl(distance);
    return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : a * (((d - 5) * d + 8) * d - 4);
}

/* `side` is 2 or 4. */
static void expect_sample(expectation *expected, int64_t index, const picture *source, spot at,
                          long double y, long double x, int side) {
    long double sum = 0, largest = 0;
    for (int tap = 0; tap < side * side; tap++) {
        int64_t i = (int64_t)floorl(y) + tap / side + 1 - side / 2,
                j = (int64_t)floorl(x) + tap % side + 1 - side / 2;
        long double value = value_at(source, at, i, j);
        sum += value *
               (side == 4 ? keys(y - i) * keys(x - j) : (1 - fabsl(y - i)) * (1 - fabsl(x - j)));
        largest = fmaxl(largest, fabsl(value));
    }
    expect(expected, index, sum, (side == 4 ? 16 : 6) * largest);
}

static expectation sized(const tensor *input, int64_t height, int64_t width) {
    tensor result = *input;
    result.shape[form_of(input).height_axis] = height;
    result.shape[form_of(input).height_axis + 1] = width;
    return expectation_create(input->dtype, input->rank, result.shape);
}

static expectation sized_by(const op_case *row, const tensor *input) {
    return sized(input, (int64_t)case_number(row, "height"), (int64_t)case_number(row, "width"));
}

static long double in_fixed_point(long double entry) {
    return ldexpl(rintl(ldexpl(entry, 32)), -32);
}

static expectation warped(const op_case *row, const tensor *input, long double *m,
                          expectation expected) {
    picture source = picture_of(input, case_text(row, "border")), frame = form_of(&expected.form);
    bool whole = true;
    for (int i = 0; i < 6; i++) {
        m[i] = in_fixed_point(m[i]);
        whole &= m[i] == rintl(m[i]);
    }
    for (int64_t index = 0; index < expected.form.count; index++) {
        spot at = spot_of(&frame, index);
        long double x = m[0] * at.x + m[1] * at.y + m[2], y = m[3] * at.x + m[4] * at.y + m[5];
        if (whole || case_has(row, "method", "nearest"))
            expected.values[index] =
                value_at(&source, at, (int64_t)floorl(y + 0.5L), (int64_t)floorl(x + 0.5L));
        else
            expect_sample(&expected, index, &source, at, y, x,
                          case_has(row, "method", "cubic") ? 4 : 2);
    }
    free(source.values);
    return expected;
}

static expectation affine_reference(const op_case *row, const tensor *input) {
    long double matrix[6];
    char *text = (char *)case_text(row, "matrix");
    for (int i = 0; i < 6; i++) matrix[i] = strtod(text + (i > 0), &text);
    return warped(row, input, matrix, sized_by(row, input));
}

static expectation rotate_reference(const op_case *row, const tensor *input) {
    picture from = form_of(input), to = from;
    long double angle = case_number(row, "degrees") * M_PIl / 180;
    long double c = in_fixed_point(cosl(angle)), s = in_fixed_point(sinl(angle));
    if (case_has(row, "expand", "true")) {
        to.height = (int64_t)ceill(fabsl(c * from.height) + fabsl(s * from.width));
        to.width = (int64_t)ceill(fabsl(c * from.width) + fabsl(s * from.height));
    }
    long double matrix[] = {
        c, -s, (from.width - 1 - c * (to.width - 1) + s * (to.height - 1)) / 2,
        s, c,  (from.height - 1 - s * (to.width - 1) - c * (to.height - 1)) / 2};
    return warped(row, input, matrix, sized(input, to.height, to.width));
}

static expectation cubic_reference(const op_case *row, const tensor *input) {
    expectation expected = sized_by(row, input);
    picture source = picture_of(input, "edge"), frame = form_of(&expected.form);
    long double half = case_has(row, "origin", "centre") ? 0.5L : 0;
    for (int64_t index = 0; index < expected.form.count; index++) {
        spot at = spot_of(&frame, index);
        expect_sample(&expected, index, &source, at,
                      (at.y + half) * source.height / frame.height - half,
                      (at.x + half) * source.width / frame.width - half, 4);
    }
    free(source.values);
    return expected;
}

/* How much of output pixel i, which is `from` long, lies in source pixel j, which is `to` long. */
static long double share(int64_t i, int64_t j, int64_t from, int64_t to) {
    return (fminl((i + 1) * from, (j + 1) * to) - fmaxl(i * from, j * to)) / from;
}

static expectation area_reference(const op_case *row, const tensor *input) {
    expectation expected = sized_by(row, input);
    picture source = picture_of(input, "edge"), frame = form_of(&expected.form);
    for (int64_t index = 0; index < expected.form.count; index++) {
        spot at = spot_of(&frame, index);
        long double sum = 0, largest = 0;
        for (int64_t y = at.y * source.height / frame.height;
             y * frame.height < (at.y + 1) * source.height; y++) {
            for (int64_t x = at.x * source.width / frame.width;
                 x * frame.width < (at.x + 1) * source.width; x++) {
                sum += value_at(&source, at, y, x) * share(at.y, y, source.height, frame.height) *
                       share(at.x, x, source.width, frame.width);
                largest = fmaxl(largest, fabsl(value_at(&source, at, y, x)));
            }
        }
        expect(&expected, index, sum, 12 * largest);
    }
    free(source.values);
    return expected;
}

#define ROTATE(types, shape, arguments, only) \
    { "rotate", types, shape, arguments, rotate_reference, NULL, NULL, only, false }
#define AFFINE(types, shape, arguments, only) \
    { "warp_affine", types, shape, arguments, affine_reference, NULL, NULL, only, false }
#define EACH_METHOD(ROW, types, shape, arguments, only)      \
    ROW(types, shape, arguments " method=nearest", only),    \
        ROW(types, shape, arguments " method=linear", only), \
        ROW(types, shape, arguments " method=cubic", only)
#define BOTH(ROW, shape, arguments)                      \
    EACH_METHOD(ROW, USUAL, shape, arguments, ONLY_CPU), \
        EACH_METHOD(ROW, TYPE(U8), shape, arguments, ONLY_OPENCL)
#define BORDERED(border, shape, arguments) BOTH(AFFINE, shape, arguments " border=" #border)

static const op_case warps[] = {
    EACH_METHOD(ROTATE, REAL_TYPES, "13x40", "degrees=20", ONLY_CPU),
    EACH_METHOD(ROTATE, REAL_TYPES, "7x19x3", "degrees=-100 expand=true border=edge", ONLY_CPU),
    ROTATE(TYPE(F64), "9x20x2", "degrees=45 method=nearest", ONLY_OPENCL),
    ROTATE(TYPE(F64), "9x20x2", "degrees=33 method=cubic", AS_GPU),
    {"rotate", TYPE(F32), "2x9x37x3", "degrees=190", rotate_reference, .all_forms = true},
    {"rotate", FLOATS, "9x20", "degrees=-630 expand=true", rotate_reference, fill_all_awkward,
     .only = ONLY_CPU},
    EACH_METHOD(ROTATE, WIDTHS | TYPE(U16), "18x21x4", "degrees=300 expand=true border=symmetric",
                ONLY_CPU),
    /* Shuffles of one piece in a row, and of two. */
    ROTATE(TYPE(U8) | TYPE(I16), "70x110", "degrees=133 method=nearest", ONLY_CPU),
    ROTATE(TYPE(U8) | TYPE(I16), "40x110x2", "degrees=-4 method=nearest", ONLY_CPU),
    AFFINE(TYPE(U8) | TYPE(I16), "50x130",
           "matrix=2.1,0.1,1.3,0.03,1.9,2 height=18 width=60 method=nearest", ONLY_CPU),
    BOTH(ROTATE, "0x5", "degrees=10"),
    BOTH(ROTATE, "1x1", "degrees=10 border=mirror"),
    BOTH(ROTATE, "5x21x2", "degrees=3"),
    BOTH(ROTATE, "5x21x4", "degrees=300 expand=true"),
    BOTH(ROTATE, "3x4x300", "degrees=77 border=wrap"),
    EACH_BORDER(BORDERED, "5x7x3", "matrix=0.9,0.4,-15.2,-0.3,1.1,-4 height=17 width=35"),
    /* Inside a source whose rows conflict in the cache, and one whose rows do not. */
    BOTH(AFFINE, "100x512", "matrix=0.6,-0.5,60,0.5,0.6,3 height=34 width=131"),
    BOTH(AFFINE, "60x90x3", "matrix=0.4,0.1,4.3,-0.1,0.7,17 height=33 width=130"),
    /* Blocks that must be halved. */
    BOTH(AFFINE, "30x40", "matrix=-41.5,3,700,2.1,30.3,-200 height=20 width=37 border=wrap"),
    BOTH(AFFINE, "3x4x3", "matrix=3e8,1.5,-4e8,-2e8,0.25,1e3 height=3 width=4 border=edge"),
    BOTH(AFFINE, "4x4", "matrix=0,0,1.5,0,0,2.25 height=2 width=300"),
    BOTH(AFFINE, "4x4", "matrix=1,0,0,0,1,0 height=0 width=3"),
    ROTATE(TYPE(U8), "400x333", "degrees=45", 0),
};

CASE_TABLE(warp, warps)

static void fill_holes(tensor *image, int count, generator *source) {
    (void)count;
    fill_plain(image, source);
    for (int i = 0; i < 12; i++)
        tensor_set(image, random_below(source, image->count), i % 2 ? NAN : INFINITY);
}

#define RESIZE(method, types, shape, size, fill, only) \
    { "resize", types, shape, size " method=" #method, method##_reference, fill, NULL, only, false }
#define SMOOTH(types, shape, size, only) \
    RESIZE(cubic, types, shape, size, NULL, only), RESIZE(area, types, shape, size, NULL, only)
#define SMOOTH_SHAPE(shape, size) \
    SMOOTH(WIDTHS | TYPE(I32), shape, size, ONLY_CPU), SMOOTH(TYPE(U8), shape, size, ONLY_OPENCL)

static const op_case resamplings[] = {
    SMOOTH(REAL_TYPES, "9x70x3", "height=14 width=45", ONLY_CPU),
    SMOOTH(REAL_TYPES, "5x30", "height=7 width=71", ONLY_CPU),
    RESIZE(area, FLOATS, "16x50", "height=6 width=15", fill_holes, ONLY_CPU),
    RESIZE(area, FLOATS, "6x20", "height=9 width=30", fill_holes, ONLY_CPU),
    RESIZE(area, TYPE(F32), "16x250", "height=6 width=3", fill_holes, AS_GPU),
    SMOOTH_SHAPE("1x1", "height=3 width=5"),
    SMOOTH_SHAPE("4x5", "height=0 width=3"),
    SMOOTH_SHAPE("7x5x4", "height=1 width=1"),
    SMOOTH_SHAPE("2x6x26x2", "height=3 width=13"),
    SMOOTH_SHAPE("12x92", "height=3 width=23"),
    SMOOTH_SHAPE("11x30x3", "height=40 width=61 origin=corner"),
    SMOOTH_SHAPE("3x1500", "height=4 width=7"),
    SMOOTH_SHAPE("700x3", "height=2 width=4"),
    SMOOTH_SHAPE("3x4x150", "height=4 width=3"),
    SMOOTH_SHAPE("3x2x3", "height=2 width=1501"),
    SMOOTH_SHAPE("3x9001", "height=2 width=4003"),
};

CASE_TABLE(resample, resamplings)
