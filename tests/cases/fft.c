/* Rows of the case table: Fourier ops, and correlation by transforms. */
#include "tests/cases/fft_reference.h"
#include "tests/cases/image_reference.h"

#include <math.h>
#include <stdio.h>

enum { SINGLE = TYPE(C64) };

#define ROW(op, types, shape, arguments, only) \
    { #op, types, shape, arguments, transform_reference, NULL, NULL, only }
#define COMPLEX(op, shape, arguments) ROW(op, COMPLEX_TYPES, shape, arguments, 0)
#define REAL(op, shape, arguments) ROW(op, FLOATS, shape, arguments, 0)

/* On OpenCL these are small enough for Kiln's own kernels, so their shapes cost no builds. */
static const op_case transforms[] = {
    {"fft", COMPLEX_TYPES, "5x12", NULL, transform_reference, .all_forms = true},
    COMPLEX(ifft, "3x20x19", "axis=1"),
    COMPLEX(fft, "3x21x3", "axis=-2 norm=ortho"),
    COMPLEX(ifft, "2x131", "norm=forward"),
    COMPLEX(fft, "131x3", "axis=0 norm=forward"),
    COMPLEX(ifft, "4x1", "n=1"),
    COMPLEX(fft, "0x6", NULL),
    COMPLEX(fft, "3x10", "n=16"),
    REAL(rfft, "7x30", NULL),
    REAL(rfft, "7x15", "norm=ortho"),
    REAL(rfft, "3x1", NULL),
    REAL(rfft, "3x2", "norm=forward"),
    COMPLEX(irfft, "7x16", NULL),
    COMPLEX(irfft, "7x8", "n=15 norm=ortho"),
    COMPLEX(irfft, "3x1", "n=1"),
    COMPLEX(irfft, "3x2", "norm=forward"),
    COMPLEX(hfft, "3x7", NULL),
    REAL(ihfft, "3x12", NULL),
    COMPLEX(fft2, "2x6x35", NULL),
    COMPLEX(ifft2, "9x2x17", "axes=0,2 norm=ortho"),
    REAL(rfft2, "2x10x36", NULL),
    COMPLEX(irfft2, "2x10x19", NULL),
    COMPLEX(fftn, "3x4x5x6", NULL),
    COMPLEX(ifftn, "5x1x7x2", "axes=2,1,0"),
    REAL(rfftn, "4x6x9", NULL),
    COMPLEX(irfftn, "4x6x5", "s=4,6,9"),
    ROW(fft, TYPE(C128), "2x45", NULL, AS_GPU),
    ROW(fft, ORDERED_TYPES, "2x9", NULL, ONLY_CPU),
    ROW(rfft, ORDERED_TYPES, "2x10", NULL, ONLY_CPU),
    ROW(irfft, FLOATS, "2x10", NULL, ONLY_CPU),
    ROW(fft, COMPLEX_TYPES, "3x0", "n=4", ONLY_CPU),
    ROW(ifft, COMPLEX_TYPES, "10x3", "n=7 axis=0", ONLY_CPU),
    ROW(rfft, FLOATS, "10x3x4", "n=13 axis=0", ONLY_CPU),
    ROW(rfft, FLOATS, "0x8", NULL, ONLY_CPU),
    ROW(irfft, COMPLEX_TYPES, "9x5", "n=6 axis=0", ONLY_CPU),
    ROW(irfft, COMPLEX_TYPES, "2x3", "n=21", ONLY_CPU),
    ROW(hfft, COMPLEX_TYPES, "3x7", "n=9 norm=forward", ONLY_CPU),
    ROW(ihfft, FLOATS, "9x2", "axis=0 norm=ortho", ONLY_CPU),
    ROW(fftn, COMPLEX_TYPES, "()", NULL, ONLY_CPU),
    ROW(fftn, COMPLEX_TYPES, "3x5x6", "s=8,-1", ONLY_CPU),
    ROW(fftn, COMPLEX_TYPES, "2x2x2x2x2x2x2x3", NULL, ONLY_CPU),
    ROW(rfftn, FLOATS, "6x5x4", "s=3,8 axes=2,0", ONLY_CPU),
    ROW(rfftn, FLOATS, "6x5x4", "axes=0,1", ONLY_CPU),
    ROW(rfft2, FLOATS, "600x1", NULL, ONLY_CPU),
    ROW(irfft2, COMPLEX_TYPES, "600x1", "s=600,1", ONLY_CPU),
    ROW(irfftn, COMPLEX_TYPES, "5x6x3", "axes=2,0", ONLY_CPU),
};

CASE_TABLE(fft, transforms)

/* Each takes another path on the CPU: grids, panels that are not full, padding and blocks. */
#define LARGE(op, types, shape, arguments) \
    { #op, types, shape, arguments, transform_reference, NULL, NULL, 1 << CPU_AVX512 }
static const op_case paths[] = {
    ROW(ifft, COMPLEX_TYPES, "2x1000", NULL, ONLY_CPU),
    ROW(ifft, COMPLEX_TYPES, "17000", "norm=ortho", ONLY_CPU),
    ROW(ifft, COMPLEX_TYPES, "521", NULL, ONLY_CPU),
    ROW(fft, COMPLEX_TYPES, "1200x2", "axis=0", ONLY_CPU),
    ROW(ifft, COMPLEX_TYPES, "67x19", "axis=0", ONLY_CPU),
    ROW(fft, COMPLEX_TYPES, "2x13x17", "axis=1", ONLY_CPU),
    ROW(ifft, COMPLEX_TYPES, "139x19", "axis=0", ONLY_CPU),
    ROW(ifft, COMPLEX_TYPES, "17x262", NULL, ONLY_CPU),
    ROW(fft, COMPLEX_TYPES, "323x17", "axis=0", ONLY_CPU),
    ROW(fft, COMPLEX_TYPES, "2144", NULL, ONLY_CPU),
    ROW(rfft, FLOATS, "2x2100", NULL, ONLY_CPU),
    ROW(rfft, FLOATS, "1125", NULL, ONLY_CPU),
    ROW(rfft, FLOATS, "1042", NULL, ONLY_CPU),
    ROW(irfft, COMPLEX_TYPES, "2x1051", NULL, ONLY_CPU),
    ROW(irfft, COMPLEX_TYPES, "563", "n=1125", ONLY_CPU),
    LARGE(fft, SINGLE, "1536x43", "axis=0"),
    LARGE(fft, TYPE(F32), "64x257", NULL),
    LARGE(ifftn, TYPE(F64), "6x11x256", NULL),
    LARGE(fft2, TYPE(C128), "131x25x20", NULL),
    LARGE(rfftn, TYPE(F64), "90x40x36", NULL),
    LARGE(irfftn, TYPE(C128), "90x40x19", NULL),
};

CASE_TABLE(fft, paths)

/* Every radix in every role, in vectors of lines and of columns. */
TEST_EACH(fft, every_short_length, CPU_BACKEND_COUNT) {
    enum { LONGEST = 200 };
    static char texts[LONGEST][3][16];
    static op_case rows[LONGEST][4];
    const int count = run_is_thorough() ? LONGEST : 50;
    for (int i = 0; i < count; i++) {
        char *lines = texts[i][0], *columns = texts[i][1], *given = texts[i][2];
        snprintf(lines, sizeof **texts, "2x%d", i + 1);
        snprintf(columns, sizeof **texts, "%dx17", i + 1);
        snprintf(given, sizeof **texts, "n=%d", i + 1);
        rows[i][0] = (op_case)COMPLEX(fft, lines, NULL);
        rows[i][1] = (op_case)COMPLEX(ifft, columns, "axis=0");
        rows[i][2] = (op_case)REAL(rfft, lines, NULL);
        rows[i][3] = (op_case)COMPLEX(irfft, lines, given);
    }
    kiln_options options = backend_options(_i);
    run_cases((const op_case *)rows, 4 * count, &options, _i);
}

/* No library is offered a device like this. */
TEST(fft, groups_of_one_item_without_double_precision) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.no_fp64 = true;
    options.test.max_group_size = 1;
    options.test.local_memory_bytes = 1024;
    const op_case rows[] = {ROW(ifft2, SINGLE, "70x60", NULL, 0)};
    run_cases(rows, 1, &options, OPENCL_DISCRETE);
}

static const op_case helpers[] = {
    {"fftshift", TYPE(F32), "4x7", NULL, fftshift_reference},
    {"ifftshift", TYPE(F32), "4x7", NULL, fftshift_reference},
    {"fftshift", EVERY_TYPE, "5x1x6", "axes=0,-2", fftshift_reference, .only = ONLY_CPU},
    {"ifftshift", TYPE(C64), "3x9", "axes=-1", fftshift_reference, .only = ONLY_CPU},
    {"fftshift", TYPE(I32), "0x3", NULL, fftshift_reference, .only = ONLY_CPU},
    {"fftshift", TYPE(I32), "()", NULL, fftshift_reference, .only = ONLY_CPU},
    {"fftshift", TYPE(U8), "2x3x2x3x2x3x2x3", NULL, fftshift_reference, .only = ONLY_CPU},
    {"fftfreq", FLOAT_TYPES, "", "n=8 d=0.1 dtype=$type", fftfreq_reference},
    {"fftfreq", FLOAT_TYPES, "", "n=9 dtype=$type", fftfreq_reference},
    {"fftfreq", FLOAT_TYPES, "", "n=1 dtype=$type", fftfreq_reference, .only = ONLY_CPU},
    {"rfftfreq", FLOAT_TYPES, "", "n=8 d=-2 dtype=$type", fftfreq_reference},
    {"rfftfreq", FLOAT_TYPES, "", "n=9 dtype=$type", fftfreq_reference},
};

CASE_TABLE(fft, helpers)

/* Fractional taps whose sum is about 1, so that integer results both round and saturate. */
static void fill_window(tensor *inputs, int count, generator *source) {
    (void)count;
    fill_plain(inputs, source);
    tensor taps = tensor_create(KILN_F32, 2, inputs[1].shape);
    for (int64_t i = 0; i < taps.count; i++)
        tensor_set(&taps, i, 1.0L / taps.count + (random_unit(source) - 0.5) / sqrtl(taps.count));
    tensor_free(&inputs[1]);
    inputs[1] = taps;
}

static void fill_spoilt_pixels(tensor *inputs, int count, generator *source) {
    const long double spoilers[] = {NAN, INFINITY, -INFINITY, 1e30L, -3e38L};
    fill_window(inputs, count, source);
    for (int i = 0; i < 5; i++) tensor_set(inputs, inputs->count / 6 * i + 7 * i, spoilers[i]);
}

static void fill_spoilt_taps(tensor *inputs, int count, generator *source) {
    fill_window(inputs, count, source);
    tensor_set(&inputs[1], 3, INFINITY);
}

#define TILED(op, types, shapes, border, fill, only) \
    { #op, types, shapes, "border=" #border, filter_reference, fill, "fft", only }
static const op_case windows[] = {
    TILED(correlate, REAL_TYPES, "9x21x2 4x5", mirror, fill_window, ONLY_CPU),
    TILED(convolve, TYPE(U8), "2x40x50x3 5x4", wrap, fill_window, 1 << CPU_AVX2 | AS_CPU),
    TILED(correlate, TYPE(F32), "60x150 6x7", symmetric, fill_window, NOT_SHARED),
    TILED(convolve, TYPE(F32), "3x2 12x17", mirror, fill_window, NOT_SHARED),
    TILED(convolve, FLOATS, "5x30 1x9", edge, fill_window, ONLY_CPU),
    TILED(convolve, TYPE(F32), "20x21 5x5", zero, fill_spoilt_pixels, NOT_SHARED),
    TILED(correlate, TYPE(F32), "200x90 3x4", edge, fill_spoilt_pixels, ONLY_CPU),
    TILED(correlate, TYPE(F32), "9x11 3x3", zero, fill_spoilt_taps, NOT_SHARED),
};

CASE_TABLE(fft, windows)
