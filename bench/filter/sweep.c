/* The sweep's rows of the linear and bilateral filters. */
#include "bench/sweep.h"
#include "bench/filter/filter.h"

static int64_t draw_odd(int64_t lowest, int64_t highest) {
    return draw_scale(lowest, highest - 1) | 1;
}

static row *draw_picture_row(const char *group, int input_count, int64_t count) {
    kiln_dtype dtype = DRAW(KILN_U8, KILN_U8, KILN_U8, KILN_U16, KILN_F32, KILN_F32, KILN_F64);
    row *added = add_drawn_row(group, NULL, input_count, draw_picture(dtype, count));
    set_text(added, "border", DRAW_TEXT("edge", "mirror", "zero", "symmetric"));
    allow_rounding(added);
    return added;
}

static kiln_dtype tap_type(const row *self) {
    return self->inputs[0].dtype == KILN_F64 ? KILN_F64 : KILN_F32;
}

static void draw_window(int64_t count) {
    row *added = draw_picture_row("convolve", 2, count);
    int64_t height = draw_odd(3, 21), width = draw_integer(0, 3) ? height : draw_scale(2, 21);
    added->inputs[1] = SAMPLE(tap_type(added), taps, height, width);
}

static void draw_bilateral(int64_t count) {
    row *added = draw_picture_row("bilateral", 1, count);
    set_number(added, "radius", (double)draw_integer(1, 4));
    set_number(added, "sigma_space", (double)draw_integer(1, 5));
    set_number(added, "sigma_range", (double)draw_scale(10, 100));
}

static void draw_separable(int64_t count) {
    row *added = draw_picture_row("separable", 3, count);
    for (int i = 1; i <= 2; i++) {
        int64_t length = draw_odd(3, 31);
        added->inputs[i] = SAMPLE(tap_type(added), taps, length);
    }
}

static void draw_gaussian(int64_t count) {
    row *added = draw_picture_row("separable", 1, count);
    int64_t radius = draw_scale(1, 15);
    set_number(added, "radius", (double)radius);
    set_number(added, "sigma", 0.5 + 0.3 * (double)radius);
}

static void draw_box(int64_t count) {
    row *added = draw_picture_row("separable", 1, count);
    int64_t height = draw_odd(3, 63), width = draw_integer(0, 3) ? height : draw_scale(2, 63);
    set_number(added, "height", (double)height);
    set_number(added, "width", (double)width);
}

static void draw_sobel(int64_t count) {
    row *added = draw_picture_row("separable", 1, count);
    set_text(added, "direction", DRAW_TEXT("y", "x"));
    set_number(added, "size", DRAW(3, 3, 3, 5, 7));
    added->tolerance = 0;
}

static void draw_lines(int64_t count) {
    kiln_dtype dtype = DRAW(KILN_F32, KILN_F32, KILN_F64, KILN_F64, KILN_C64);
    int rank = DRAW(1, 1, 2, 3), axis = (int)draw_integer(0, rank - 1);
    sample_array array = draw_array(dtype, rank, count, &signed_fill);
    row *added = add_drawn_row("convolve1d", NULL, 2, array);
    int64_t length = draw_scale(2, array.shape[axis] < 2000 ? array.shape[axis] : 2000);
    added->inputs[1] = SAMPLE(dtype, signed, length);
    set_number(added, "axis", axis);
    set_text(added, "mode", DRAW_TEXT("full", "same", "valid"));
}

void add_filter_sweep(void) {
    static const struct {
        const char *op;
        void (*draw)(int64_t count);
    } ops[] = {
        {"convolve", draw_window},
        {"correlate", draw_window},
        {"bilateral", draw_bilateral},
        {"convolve_separable", draw_separable},
        {"correlate_separable", draw_separable},
        {"gaussian_filter", draw_gaussian},
        {"box_filter", draw_box},
        {"sobel", draw_sobel},
        {"convolve1d", draw_lines},
        {"correlate1d", draw_lines},
    };
    for (int i = 0; i < COUNT(ops); i++)
        for (sweep_size size = 0; size < SWEEP_SIZES; size++)
            ops[i].draw(begin_draws(ops[i].op, size));
}
