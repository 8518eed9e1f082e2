/* The sweep's rows for resizing, warps and colour conversion. */
#include "bench/sweep.h"
#include "bench/warp/warp.h"

#include <math.h>
#include <stdio.h>

static kiln_dtype draw_type(void) {
    return DRAW(KILN_U8, KILN_U8, KILN_U8, KILN_U16, KILN_I16, KILN_F32, KILN_F32, KILN_F64);
}

static int64_t *sides_of(sample_array *image) { return image->shape + (image->rank == 4); }

static row *add_image_row(const char *group, sample_array image) {
    row *added = add_drawn_row(group, NULL, 1, image);
    allow_rounding(added);
    return added;
}

static void set_size(row *self, double scale) {
    set_number(self, "height", ceil((double)sides_of(self->inputs)[0] * scale));
    set_number(self, "width", ceil((double)sides_of(self->inputs)[1] * scale));
}

static void set_sampling(row *self) {
    set_text(self, "method", DRAW_TEXT("nearest", "linear", "linear", "cubic"));
    set_text(self, "border",
             DRAW_TEXT("zero", "zero", "zero", "edge", "mirror", "symmetric", "wrap"));
}

static void draw_resize(int64_t count) {
    double scale = (double)draw_scale(15, 300) / 100;
    kiln_dtype dtype = draw_type();
    row *added = add_image_row(
        "resize", draw_picture(dtype, (int64_t)((double)count / fmax(scale * scale, 1))));
    set_size(added, scale);
    set_text(added, "method", DRAW_TEXT("nearest", "linear", "linear", "cubic", "area"));
}

static void draw_rotate(int64_t count) {
    row *added = add_image_row("warp", draw_picture(draw_type(), count));
    set_number(added, "degrees", (double)draw_integer(-1800, 1800) / 10);
    set_text(added, "expand", DRAW_TEXT("false", "false", "true"));
    set_sampling(added);
}

/* A zoom and a turn about the centre. */
static void draw_warp_affine(int64_t count) {
    row *added = add_image_row("warp", draw_picture(draw_type(), count));
    double step = (double)draw_scale(50, 200) / 100, angle = (double)draw_integer(-60, 60) / 100;
    double c = step * cos(angle), s = step * sin(angle);
    double y = (double)sides_of(added->inputs)[0] / 2, x = (double)sides_of(added->inputs)[1] / 2;
    char matrix[sizeof added->arguments->value];
    if (snprintf(matrix, sizeof matrix, "%.2f,%.2f,%.0f,%.2f,%.2f,%.0f", c, -s, x - c * x + s * y,
                 s, c, y - s * x - c * y) < 0)
        return;
    set_text(added, "matrix", matrix);
    set_size(added, 1);
    set_sampling(added);
}

static void draw_convert_colour(int64_t count) {
    static const struct {
        const char *from, *to;
        int channels;
    } pairs[] = {{"nv12", "rgb", 1}, {"yuyv", "bgr", 2},  {"hsv", "rgb", 3},   {"rgb", "hsv", 3},
                 {"rgb", "grey", 3}, {"bgra", "grey", 4}, {"bgr", "rgb", 3},   {"rgb", "rgba", 3},
                 {"bgra", "rgb", 4}, {"grey", "rgb", 1},  {"rgb", "ycbcr", 3}, {"ycbcr", "bgr", 3}};
    enum { CAMERAS = 2, HUES = 2 };
    int pair = (int)draw_integer(0, COUNT(pairs) - 1), channels = pairs[pair].channels;
    kiln_dtype dtype = pair < CAMERAS + HUES ? KILN_U8 : DRAW(KILN_U8, KILN_U8, KILN_U16, KILN_F32);
    double side = sqrt((double)count / 3), stretch = (double)draw_integer(60, 160) / 100;
    int64_t height = 6 * (int64_t)ceil(side / stretch / 6), width = (int64_t)ceil(side * stretch);
    if (pair < CAMERAS) width += width % 2;
    row *added =
        add_image_row("colour", channels == 1 ? SAMPLE(dtype, uniform, height, width)
                                              : SAMPLE(dtype, uniform, height, width, channels));
    set_text(added, "from", pairs[pair].from);
    set_text(added, "to", pairs[pair].to);
}

void add_warp_sweep(void) {
    for (sweep_size size = 0; size < SWEEP_SIZES; size++) {
        draw_resize(begin_draws("resize", size));
        draw_rotate(begin_draws("rotate", size));
        draw_warp_affine(begin_draws("warp_affine", size));
        draw_convert_colour(begin_draws("convert_colour", size));
    }
}
