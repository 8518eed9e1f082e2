/* Rows of the case table: image ops. On OpenCL each type of each op costs a build and shapes cost
 * nothing, so a few types go through every shape there. */
#include "tests/cases/image_reference.h"

#include <math.h>

/* Fractional taps whose sum is about 1, so that integer results both round and saturate. */
void fill_filter(tensor *inputs, int count, generator *source) {
    fill_plain(inputs, source);
    bool wide = type_in(inputs->dtype, TYPE(I32) | TYPE(U32) | TYPE(I64) | TYPE(U64) | TYPE(F64));
    for (tensor *taps = &inputs[1]; taps < inputs + count; taps++) {
        tensor fractions = tensor_create(wide ? KILN_F64 : KILN_F32, taps->rank, taps->shape);
        long double spread = 3 / sqrtl(taps->count);
        for (int64_t i = 0; i < taps->count; i++)
            tensor_set(&fractions, i, 1.0L / taps->count + (random_unit(source) - 0.5) * spread);
        tensor_free(taps);
        *taps = fractions;
    }
}

static void spoil(tensor *image, generator *source) {
    const long double spoilers[] = {NAN, INFINITY, -INFINITY};
    for (int i = 0; i < 9; i++)
        tensor_set(image, random_below(source, image->count), spoilers[i % 3]);
}

void fill_spoilt_filter(tensor *inputs, int count, generator *source) {
    fill_filter(inputs, count, source);
    spoil(inputs, source);
}

/* Values within about 250 of each other, which the default sigma_range weighs unevenly. */
static void fill_scene(tensor *image, int count, generator *source) {
    (void)count;
    bool is_float = type_in(image->dtype, FLOAT_TYPES);
    long double base = is_float ? -100 : fmaxl(type_lowest(image->dtype), -1e12L);
    for (int64_t i = 0; i < image->count; i++) {
        long double value = random_unit(source) * (i % 7 == 0 ? 255 : 90);
        tensor_set(image, i, base + (is_float ? value : floorl(value)));
    }
}

static void fill_spoilt_scene(tensor *image, int count, generator *source) {
    fill_scene(image, count, source);
    spoil(image, source);
    tensor_set(image, image->count / 2, -1e37L);
}

#define SCALED_SCENE(name, factor)                                  \
    static void name(tensor *image, int count, generator *source) { \
        fill_scene(image, count, source);                           \
        for (int64_t i = 0; i < image->count; i++)                  \
            tensor_set(image, i, tensor_real(image, i) * (factor)); \
    }
SCALED_SCENE(fill_faint_scene, 1e-30L)
SCALED_SCENE(fill_bright_scene, 1e30L)

#define RESIZE_ROW(types, shape, size, method, fill, only) \
    { "resize", types, shape, size " method=" #method, resize_reference, fill, NULL, only, false }
#define RESIZE(types, shape, size, only)                \
    RESIZE_ROW(types, shape, size, linear, NULL, only), \
        RESIZE_ROW(types, shape, size, nearest, NULL, only)
#define RESIZE_SHAPE(shape, size) \
    RESIZE(USUAL, shape, size, ONLY_OPENCL), RESIZE(WIDTHS, shape, size, ONLY_CPU)

static const op_case resizes[] = {
    RESIZE(REAL_TYPES, "9x70x3", "height=14 width=45", ONLY_CPU),
    RESIZE(REAL_TYPES, "10x300", "height=5 width=150", ONLY_CPU),
    RESIZE(REAL_TYPES, "6x150x3", "height=3 width=75", ONLY_CPU),
    RESIZE(REAL_TYPES, "6x70x4", "height=3 width=35", ONLY_CPU),
    RESIZE(REAL_TYPES, "5x70", "height=10 width=140", ONLY_CPU),
    RESIZE(TYPE(I16) | TYPE(I64), "9x70x3", "height=14 width=45", ONLY_OPENCL),
    RESIZE_ROW(TYPE(U16) | TYPE(I32) | TYPE(F64), "9x70x3", "height=14 width=45", linear, NULL,
               AS_CPU),
    RESIZE_ROW(INTEGER_TYPES, "8x90", "height=11 width=70", linear, fill_all_awkward, ONLY_CPU),
    RESIZE_ROW(INTEGER_TYPES, "8x140", "height=4 width=70", linear, fill_all_awkward, ONLY_CPU),
    {"resize", TYPE(F32), "2x9x37x3", "height=20 width=31", resize_reference, .all_forms = true},
    RESIZE_SHAPE("1x1", "height=3 width=5"),
    RESIZE_SHAPE("7x5x4", "height=1 width=1"),
    RESIZE_SHAPE("4x5", "height=0 width=3"),
    RESIZE_SHAPE("0x4x5x3", "height=2 width=3"),
    RESIZE_SHAPE("3x14x262x2", "height=7 width=131"),
    RESIZE_SHAPE("19x67x3", "height=38 width=134"),
    RESIZE_SHAPE("12x90", "height=4 width=30"),
    RESIZE_SHAPE("12x90", "height=6 width=45 origin=corner"),
    RESIZE_SHAPE("11x90x3", "height=25 width=61 origin=corner"),
    RESIZE_SHAPE("40x1500", "height=3 width=7"),
    RESIZE_SHAPE("3x4x150", "height=4 width=3"),
    RESIZE_SHAPE("3x2x3", "height=2 width=3001"),
    {"resize", WIDTHS, "4x3000x3", "height=2 width=1500", resize_reference,
     .implementation = "halved", .only = ONLY_CPU},
    {"resize", WIDTHS, "4x300x3", "height=2 width=150", resize_reference,
     .implementation = "gathered", .only = ONLY_CPU},
    RESIZE(FLOATS, "3x40x8", "height=4 width=23", ONLY_CPU),
    RESIZE(TYPE(F32), "1x300007", "height=1 width=200003", 0),
    RESIZE(TYPE(U8), "520x700", "height=777 width=555", 0),
    RESIZE_ROW(FLOATS, "16x50", "height=32 width=100 origin=corner", linear, fill_all_awkward,
               ONLY_CPU),
    RESIZE_ROW(FLOATS, "16x50", "height=8 width=25", linear, fill_all_awkward, ONLY_CPU),
    RESIZE_ROW(TYPE(F32), "16x50", "height=16 width=75 origin=corner", linear, fill_all_awkward, 0),
};

CASE_TABLE(resize, resizes)

#define FILTER(op, types, shapes, border, only) \
    { #op, types, shapes, "border=" #border, filter_reference, fill_filter, NULL, only, false }
#define CONVOLVE(border, shapes) FILTER(convolve, TYPE(F32), shapes, border, 0)

static const op_case filters[] = {
    FILTER(convolve, REAL_TYPES, "11x70x3 5x5", mirror, ONLY_CPU),
    FILTER(correlate, REAL_TYPES, "9x128 3x3", zero, ONLY_CPU),
    FILTER(correlate, TYPE(U8) | TYPE(U64), "37x70 4x6", symmetric, 0),
    FILTER(convolve, TYPE(I8) | TYPE(U32), "11x70x3 5x5", wrap, AS_CPU),
    FILTER(convolve, TYPE(I8) | TYPE(F64), "11x70x3 5x5", wrap, AS_GPU),
    {"convolve", TYPE(F32), "2x9x37x3 2x3", NULL, filter_reference, fill_filter, .all_forms = true},
    {"correlate", TYPE(F32), "30x70 3x5", NULL, filter_reference, .fill = fill_spoilt_filter},
    EACH_BORDER(CONVOLVE, "35x67 11x11"),
    EACH_BORDER(CONVOLVE, "3x2x4 12x17"),
    EACH_BORDER(CONVOLVE, "1x1 3x4"),
    CONVOLVE(edge, "0x5 3x3"),
    CONVOLVE(edge, "7x64 1x1"),
    CONVOLVE(zero, "7x64 1x9"),
    CONVOLVE(mirror, "14x64 9x1"),
    CONVOLVE(wrap, "10x9 67x131"),
    CONVOLVE(mirror, "5x30 1x4095"),
    CONVOLVE(symmetric, "30x5 4095x2"),
    CONVOLVE(wrap, "3x4x1500 3x7"),
    CONVOLVE(zero, "6x3001x3 3x3"),
    FILTER(convolve, USUAL, "301x448 3x3", edge, 0),
};

CASE_TABLE(correlate, filters)

#define BILATERAL(types, shape, arguments, fill, only) \
    { "bilateral", types, shape, arguments, bilateral_reference, fill, NULL, only, false }
#define GREY(shape, arguments, fill) BILATERAL(TYPE(F32), shape, arguments, fill, 0)
#define SMOOTH(border, shape, radius) GREY(shape, "border=" #border " radius=" #radius, fill_scene)
#define FORCED(name, types, shape, only) \
    { "bilateral", types, shape, "radius=2", bilateral_reference, fill_scene, name, only, false }

static const op_case bilaterals[] = {
    BILATERAL(REAL_TYPES, "7x40", NULL, fill_scene, ONLY_CPU),
    BILATERAL(TYPE(U8), "9x37x3", "border=mirror", fill_scene, 0),
    BILATERAL(TYPE(F64), "5x37x4", "border=wrap", fill_scene, NOT_SHARED),
    BILATERAL(FLOATS, "5x150x2", "radius=1", fill_scene, ONLY_CPU),
    BILATERAL(TYPE(F32), "5x9x7", "radius=2 border=zero sigma_range=200", fill_scene, 0),
    BILATERAL(TYPE(F32), "1x3x70", "radius=1 sigma_range=500", fill_scene, 0),
    BILATERAL(FLOATS, "12x40x3", "radius=1", fill_spoilt_scene, ONLY_CPU),
    BILATERAL(FLOATS, "2x5", "radius=32 sigma_space=20", fill_scene, ONLY_CPU),
    BILATERAL(USUAL, "3x1100x3", "radius=1 border=wrap", fill_scene, ONLY_CPU),
    BILATERAL(TYPE(F32), "2x900x5", "radius=1", fill_scene, ONLY_CPU),
    BILATERAL(TYPE(F64), "6x20", "sigma_range=5e-324", fill_scene, ONLY_CPU),
    BILATERAL(TYPE(U8), "40x700", "radius=2", fill_scene, ONLY_CPU),
    {"bilateral", TYPE(F32), "2x6x37x1", NULL, bilateral_reference, fill_scene, .all_forms = true},
    EACH_BORDER(SMOOTH, "35x37", 2),
    EACH_BORDER(SMOOTH, "2x3", 7),
    SMOOTH(edge, "0x3", 1),
    SMOOTH(edge, "3x20", 0),
    GREY("3x4", "radius=70 sigma_space=40 border=wrap", fill_scene),
    GREY("20x40", "radius=1", fill_spoilt_scene),
    GREY("6x20", "sigma_range=1e-300", fill_scene),
    GREY("6x20", "sigma_range=1e300", fill_scene),
    GREY("6x20", "sigma_range=0.5", fill_scene),
    GREY("6x20", "sigma_space=1e-300", fill_scene),
    GREY("6x20", "sigma_space=0.2", fill_scene),
    GREY("6x20", "sigma_space=1e300", fill_scene),
    GREY("6x20", "sigma_range=5e-29", fill_faint_scene),
    GREY("6x20", "sigma_range=5e31", fill_bright_scene),
    FORCED("paired", FLOATS, "5x200", ONLY_CPU),
    FORCED("direct", WIDTHS, "5x70x3", ONLY_CPU),
    FORCED("direct", TYPE(F32), "5x70", AS_GPU),
    FORCED("tiled", TYPE(F32), "5x70", AS_GPU),
};

CASE_TABLE(bilateral, bilaterals)

/* Small groups and little local memory cut windows into more pieces. None of this needs fp64. */
static const op_case restricted[] = {
    RESIZE_ROW(TYPE(F32), "9x37x3", "height=20 width=31", linear, NULL, 0),
    CONVOLVE(mirror, "2x19x37x3 20x13"),
    SMOOTH(symmetric, "19x37", 9),
};

TEST_EACH(image_limits, run_restricted, 2) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.no_fp64 = true;
    options.test.max_group_size = _i == 0 ? 1 : 32;
    options.test.local_memory_bytes = 1024;
    run_cases(restricted, sizeof restricted / sizeof *restricted, &options, OPENCL_DISCRETE);
}
