/* The published rows of rotation, and the steps of a camera pipeline on a full-HD frame. */
#include "bench/points.h"
#include "bench/warp/warp.h"

#include <math.h>

enum { HD_HEIGHT = 1080, HD_WIDTH = 1920 };

/* An eighth of a turn. The square root keeps a position off any tie but the diagonals' own. */
static verdict rotated_at(const row *self, const sample_array *image, const sample_array *output,
                          int64_t index) {
    (void)self, (void)output;
    int64_t line = index / SIDE;
    long double centre = (SIDE - 1) / 2.0L, x = index % SIDE - centre, y = line - centre;
    int64_t column = (int64_t)floorl(centre + (x - y) * sqrtl(0.5L) + 0.5L),
            top = (int64_t)floorl(centre + (x + y) * sqrtl(0.5L) + 0.5L);
    bool inside = column >= 0 && column < SIDE && top >= 0 && top < SIDE;
    return (verdict){inside ? sample_get(image, top * SIDE + column) : 0, 0};
}

static int64_t check_rotation(const row *self, const sample_array *inputs,
                              const sample_array *output) {
    return check_points(self, inputs, output, rotated_at);
}

static row *add_frame_row(const char *op, sample_array frame, const char *name) {
    row *added = add_row(op, NULL, 1, frame, "Colour_%s_%s", published_label(frame.dtype), name);
    allow_rounding(added);
    return added;
}

static void add_conversion(sample_array frame, const char *from, const char *to, const char *name) {
    row *added = add_frame_row("convert_colour", frame, name);
    set_text(added, "from", from);
    set_text(added, "to", to);
}

static void add_turn(sample_array frame, const char *method, const char *name) {
    row *added = add_frame_row("rotate", frame, name);
    set_number(added, "degrees", 10);
    set_text(added, "method", method);
}

static void add_shrinking(sample_array frame, const char *method, const char *name) {
    row *added = add_frame_row("resize", frame, name);
    set_number(added, "height", 400);
    set_number(added, "width", 711);
    set_text(added, "method", method);
}

void add_warp_rows(void) {
    begin_group("arrayfire", "rotate");
    for (int i = 0; i < COUNT(six_types); i++) {
        row *added = add_row("rotate", check_rotation, 1, SAMPLE(six_types[i], uniform, SIDE, SIDE),
                             "Rotate_%s_INTERP_NEAREST", published_label(six_types[i]));
        set_number(added, "degrees", 45);
        set_text(added, "method", "nearest");
    }
    const sample_array frame = SAMPLE(KILN_U8, picture, HD_HEIGHT, HD_WIDTH, 3);
    begin_group("varied", "colour");
    add_conversion(frame, "rgb", "grey", "RGB_to_grey");
    add_conversion(frame, "rgb", "hsv", "RGB_to_HSV");
    add_conversion(SAMPLE(KILN_U8, picture, HD_HEIGHT * 3 / 2, HD_WIDTH), "nv12", "rgb",
                   "NV12_to_RGB");
    begin_group("varied", "rotate");
    add_turn(frame, "linear", "Rotate_linear");
    add_turn(frame, "cubic", "Rotate_cubic");
    begin_group("varied", "resize");
    add_shrinking(frame, "area", "Shrink_area");
    add_shrinking(frame, "cubic", "Shrink_cubic");
    add_warp_sweep();
}
