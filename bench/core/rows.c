/* The rows of the six core families. The core suite has the names, types and sizes of the Phoronix
 * Test Suite's ArrayFire profile, misspellings included. */
#include "bench/rows.h"
#include "bench/core/checks.h"

#include <inttypes.h>
#include <kiln/kiln.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *suite;

static sample_array vector(kiln_dtype dtype, int64_t length) {
    return (sample_array){dtype, 1, {length}, &uniform_fill, 0, NULL};
}
static sample_array matrix(kiln_dtype dtype, int64_t height, int64_t width) {
    return (sample_array){dtype, 2, {height, width}, &uniform_fill, 0, NULL};
}
static sample_array picture(kiln_dtype dtype, int64_t height, int64_t width, int channels) {
    return (sample_array){dtype, channels > 1 ? 3 : 2, {height, width, channels}, &picture_fill, 0,
                          NULL};
}

static void add_maps(kiln_dtype dtype) {
    enum { NONE = -1 };
    static const struct {
        const char *name, *op;
        int constant;
        bool floats_only;
    } maps[] = {
        /* clang-format off */
        {"ADD", "add", NONE, false}, {"SUBTRACT", "sub", NONE, false},
        {"MULTIPLY", "mul", NONE, false}, {"DIVIDE", "div", NONE, false},
        {"MIN", "minimum", NONE, false}, {"MAX", "maximum", NONE, false},
        {"REMAINDER", "rem", NONE, false}, {"MODULO", "mod", NONE, false},
        {"ATAN2", "atan2", NONE, true}, {"HYPOT", "hypot", NONE, true}, {"POW", "pow", NONE, true},
        {"ADD_CONSTANT", "add", 1, false}, {"SUBTRACT_CONSTANT", "sub", 1, false},
        {"MULTIPY_CONSTANT", "mul", 2, false}, {"DIVIDE_CONSTANT", "div", 2, false},
        {"SIN", "sin", NONE, true}, {"COS", "cos", NONE, true}, {"TAN", "tan", NONE, true},
        {"ARC_SIN", "asin", NONE, true}, {"ARC_COS", "acos", NONE, true},
        {"ARC_TAN", "atan", NONE, true}, {"HYP_SIN", "sinh", NONE, true},
        {"HYP_COS", "cosh", NONE, true}, {"HYP_TAN", "tanh", NONE, true},
        {"HYP_ARC_SIN", "asinh", NONE, true}, {"HYP_ARC_COS", "acosh", NONE, true},
        {"HYP_ARC_TAN", "atanh", NONE, true}, {"EXP", "exp", NONE, true},
        {"EXP_M1", "expm1", NONE, true}, {"ERF", "erf", NONE, true}, {"ERFC", "erfc", NONE, true},
        {"LOG_E", "log", NONE, true}, {"LOG_1P", "log1p", NONE, true},
        {"LOG10", "log10", NONE, true}, {"SQRT", "sqrt", NONE, true}, {"CBRT", "cbrt", NONE, true},
        {"TGAMMA", "tgamma", NONE, true}, {"LGAMMA", "lgamma", NONE, true},
        {"IS_ZERO", "equal", 0, true}, {"IS_INF", "isinf", NONE, true},
        {"IS_NAN", "isnan", NONE, true},
        /* clang-format on */
    };
    for (int i = 0; i < COUNT(maps); i++) {
        if (maps[i].floats_only && dtype != KILN_F32 && dtype != KILN_F64) continue;
        bool has_constant = maps[i].constant != NONE;
        row *added = add_row(
            maps[i].op, check_map, kiln_find_op(maps[i].op)->array_count - has_constant,
            vector(dtype, LONG_VECTOR), "Elwise_%s_%s", published_label(dtype), maps[i].name);
        added->has_constant = has_constant;
        added->constant = maps[i].constant;
    }
}

static void add_resize(const char *name, sample_array image, double scale, const char *method) {
    begin_group(suite, "resize");
    row *added = add_row("resize", check_resize, 1, image, "%s", name);
    set_number(added, "height", (int)((double)image.shape[0] * scale));
    set_number(added, "width", (int)((double)image.shape[1] * scale));
    set_text(added, "method", method);
    double rows_read = scale * (strcmp(method, "linear") ? 1 : 2);
    added->read_share = rows_read < 1 ? rows_read : 1;
}

static void add_convolve(const char *prefix, sample_array image, int side) {
    begin_group(suite, "convolve");
    row *added = add_row("convolve", check_convolve, 2, image, "%s_%dx%d", prefix, side, side);
    bool wide = image.dtype != KILN_F32 && kiln_dtype_size(image.dtype) > 2;
    added->inputs[1] =
        (sample_array){wide ? KILN_F64 : KILN_F32, 2, {side, side}, &taps_fill, 0, NULL};
    added->flops = 2.0 * side * side * (double)sample_count(&image);
    set_text(added, "border", "zero");
}

static void add_bilateral(const char *name, sample_array image, int radius) {
    begin_group(suite, "bilateral");
    row *added = add_row("bilateral", check_bilateral, 1, image, "%s", name);
    set_number(added, "radius", radius);
    set_number(added, "sigma_space", 2.5);
    set_number(added, "sigma_range", 50);
}

static void add_sort(const char *suffix, sample_array keys, bool descending) {
    begin_group(suite, "sort");
    set_text(
        add_row("sort", check_sort, 1, keys, "Sort_%s_%s", published_label(keys.dtype), suffix),
        "descending", descending ? "true" : "false");
}

static void square_matrix(const row *self, kiln_scope *scope, const kiln_array *inputs,
                          kiln_array *result) {
    (void)self;
    *result = kiln_matmul(scope, inputs[0], inputs[0]);
}

static void add_matmul(const char *suffix, sample_array matrices) {
    begin_group(suite, "matmul");
    row *added = add_row("matmul", check_matmul, 1, matrices, "MatrixMultiply_%s%s",
                         published_label(matrices.dtype), suffix);
    added->build = square_matrix;
    added->flops =
        2.0 * (double)sample_count(&matrices) * (double)matrices.shape[matrices.rank - 1];
}

/* A name that lasts until the next call. */
static const char *typed_name(const char *prefix, kiln_dtype dtype, const char *suffix) {
    static char name[sizeof(row){0}.name];
    snprintf(name, sizeof name, "%s_%s%s", prefix, published_label(dtype), suffix);
    return name;
}

static const int windows[] = {5, 9, 11};

static void add_square_image_rows(kiln_dtype dtype) {
    sample_array image = matrix(dtype, SIDE, SIDE);
    add_resize(typed_name("Shrink_2D", dtype, "_AF_INTERP_NEAREST"), image, 0.5, "nearest");
    add_resize(typed_name("Shrink_2D", dtype, "_AF_INTERP_BILINEAR"), image, 0.5, "linear");
    add_resize(typed_name("Expand_2D", dtype, "_AF_INTERP_NEAREST"), image, 2, "nearest");
    add_resize(typed_name("Expand_2D", dtype, "_AF_INTERP_BILINEAR"), image, 2, "linear");
    for (int i = 0; i < COUNT(windows); i++)
        add_convolve(typed_name("Convolve", dtype, ""), image, windows[i]);
    if (dtype != KILN_I64) add_bilateral(typed_name("BilateralFilter", dtype, ""), image, 3);
}

static void add_core_suite(void) {
    static const kiln_dtype key_types[] = {KILN_U8,  KILN_U16, KILN_I16, KILN_U32, KILN_I32,
                                           KILN_U64, KILN_I64, KILN_F32, KILN_F64};
    suite = "core";
    begin_group(suite, "elementwise");
    for (int i = 0; i < COUNT(six_types); i++) add_maps(six_types[i]);
    begin_group(suite, "sum");
    for (int i = 0; i < COUNT(six_types); i++) {
        add_row("sum", check_sum, 1, vector(six_types[i], VECTOR), "Sum_1D_%s",
                published_label(six_types[i]));
        set_text(add_row("sum", check_sum, 1, matrix(six_types[i], SIDE, SIDE), "Sum_2D_%s",
                         published_label(six_types[i])),
                 "axis", "-1");
    }
    for (int i = 0; i < COUNT(six_types); i++) add_square_image_rows(six_types[i]);
    sample_array frame = picture(KILN_F32, FRAME_HEIGHT, FRAME_WIDTH, 1);
    add_resize("Image_Resize_Shrink_2x", frame, 0.5, "nearest");
    add_resize("Image_Resize_Expand_2x", frame, 2, "nearest");
    for (int i = 0; i < COUNT(windows); i++) {
        char name[sizeof(row){0}.name];
        snprintf(name, sizeof name, "Image_Bilateral_%dx%d", windows[i], windows[i]);
        add_convolve("Image_Convolve", frame, windows[i]);
        add_bilateral(name, frame, windows[i] / 2);
        last_row()->published_oddity = "the published rows all used a 7 x 7 window";
    }
    for (int i = 0; i < COUNT(key_types); i++) {
        add_sort("ACENDING", vector(key_types[i], VECTOR), false);
        add_sort("DECENDING", vector(key_types[i], VECTOR), true);
        last_row()->published_oddity = "the published row sorted ascending";
    }
    add_matmul("", matrix(KILN_F32, SIDE, SIDE));
    add_matmul("", matrix(KILN_F64, SIDE, SIDE));
}

static void plain_add(const row *self, kiln_scope *scope, const kiln_array *inputs,
                      kiln_array *result) {
    (void)self;
    *result = kiln_add(scope, inputs[0], inputs[1]);
}

static void polynomial(const row *self, kiln_scope *scope, const kiln_array *inputs,
                       kiln_array *result) {
    (void)self;
    kiln_array a = inputs[0], b = inputs[1];
    *result = kiln_add(scope, kiln_mul(scope, kiln_add(scope, kiln_mul(scope, a, b), a), b), a);
}

static void squared_distance(const row *self, kiln_scope *scope, const kiln_array *inputs,
                             kiln_array *result) {
    (void)self;
    *result =
        kiln_sum(scope, kiln_square(scope, kiln_sub(scope, inputs[0], inputs[1])), KILN_ALL_AXES);
}

/* What the published rows leave out: small, odd and batched shapes, colour, and fusion. */
static void add_varied_suite(void) {
    suite = "varied";
    begin_group(suite, "elementwise");
    add_row("add", check_map, 2, vector(KILN_F32, 1000), "Add_f32_1000")->build = plain_add;
    add_row("add", check_map, 2, vector(KILN_F32, 100003), "Add_f32_100003")->build = plain_add;
    add_row("exp", check_map, 1, vector(KILN_F32, 100003), "Exp_f32_100003");
    add_row("polynomial", check_map, 2, vector(KILN_F32, 100003), "Fused_f32_POLYNOMIAL_100003")
        ->build = polynomial;
    add_row("polynomial", check_map, 2, vector(KILN_F32, LONG_VECTOR), "Fused_f32_POLYNOMIAL")
        ->build = polynomial;
    add_row("squared_distance", check_sum, 2, vector(KILN_F32, VECTOR),
            "Fused_f32_SQUARED_DISTANCE")
        ->build = squared_distance;
    begin_group(suite, "sum");
    set_text(add_row("sum", check_sum, 1, matrix(KILN_F32, 300007, 19), "Sum_f32_300007x19"),
             "axis", "-1");
    const sample_array photos[] = {picture(KILN_U8, 1079, 1917, 3), picture(KILN_F32, 601, 803, 3)};
    for (int i = 0; i < COUNT(photos); i++) {
        add_resize(typed_name("Colour", photos[i].dtype, "_Shrink_0.37"), photos[i], 0.37,
                   "linear");
        add_resize(typed_name("Colour", photos[i].dtype, "_Expand_1.7"), photos[i], 1.7, "linear");
        add_convolve(typed_name("Colour", photos[i].dtype, "_Convolve"), photos[i], 3);
        add_convolve(typed_name("Colour", photos[i].dtype, "_Convolve"), photos[i], 7);
        add_bilateral(typed_name("Colour", photos[i].dtype, "_Bilateral_5x5"), photos[i], 2);
    }
    add_sort("10007", vector(KILN_F32, 10007), false);
    add_sort("3001x701", matrix(KILN_F32, 3001, 701), false);
    add_sort("200003x13", matrix(KILN_I32, 200003, 13), false);
    add_sort("1000003", vector(KILN_I64, 1000003), true);
    add_matmul("_1000", matrix(KILN_F64, 1000, 1000));
    add_matmul("_301", matrix(KILN_F32, 301, 301));
    add_matmul("_1009x24x24", (sample_array){KILN_F32, 3, {1009, 24, 24}, &uniform_fill, 0, NULL});
}

/* The core families over sizes. The rows that one call adds are named for their group and size. */
static void add_crossover_size(int64_t count) {
    const row *first = last_row() + 1;
    int64_t side = (int64_t)sqrt((double)count);
    sample_array values = vector(KILN_F32, count), image = matrix(KILN_F32, side, side);
    begin_group(suite, "add");
    add_row("add", check_map, 2, values, "-")->build = plain_add;
    begin_group(suite, "sine");
    add_row("sin", check_map, 1, values, "-");
    begin_group(suite, "sum");
    add_row("sum", check_sum, 1, values, "-");
    add_resize("-", image, 0.7, "linear");
    add_convolve("-", image, 5);
    add_bilateral("-", image, 2);
    add_sort("-", values, false);
    if (side <= SIDE) add_matmul("-", image);
    for (row *each = last_row(); each >= first; each--)
        snprintf(each->name, sizeof each->name, "Crossover_%s_%" PRId64, each->group, count);
}

static void add_crossover_suite(void) {
    static const int64_t counts[] = {100,    1000,    10000,   40000,
                                     200000, 1000000, 1 << 22, LONG_VECTOR};
    suite = "crossover";
    for (int i = 0; i < COUNT(counts); i++) add_crossover_size(counts[i]);
}

void add_core_rows(void) {
    add_core_suite();
    add_varied_suite();
    add_crossover_suite();
}
