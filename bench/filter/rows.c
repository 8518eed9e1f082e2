/* The rows of the separable and one-dimensional filters. */
#include "bench/filter/filter.h"

#include <inttypes.h>

static row *add_picture_row(const char *op, const char *title, int input_count, sample_array image,
                            const char *detail, int number) {
    row *added = add_row(op, NULL, input_count, image, "%s_%s_%" PRId64 "x%" PRId64 "%s_%s_%d",
                         title, published_label(image.dtype), image.shape[0], image.shape[1],
                         image.rank > 2 ? "x3" : "", detail, number);
    allow_rounding(added);
    return added;
}

static void add_picture_rows(sample_array image) {
    static const int sigmas[] = {1, 2, 8}, boxes[] = {5, 15, 101};
    for (int i = 0; i < COUNT(sigmas); i++)
        set_number(add_picture_row("gaussian_filter", "Gaussian", 1, image, "sigma", sigmas[i]),
                   "sigma", sigmas[i]);
    for (int i = 0; i < COUNT(boxes); i++) {
        row *box = add_picture_row("box_filter", "Box", 1, image, "side", boxes[i]);
        set_number(box, "height", boxes[i]);
        set_number(box, "width", boxes[i]);
    }
    add_picture_row("sobel", "Sobel", 1, image, "size", 3)->tolerance = 0;
    row *given = add_picture_row("convolve_separable", "Separable", 3, image, "taps", 5);
    given->inputs[1] = given->inputs[2] = SAMPLE(KILN_F32, taps, 5);
}

void add_filter_rows(void) {
    static const int tap_counts[] = {7, 63, 255, 511, 10001};
    begin_group("filter", "separable");
    add_picture_rows(SAMPLE(KILN_U8, picture, 1079, 1917, 3));
    add_picture_rows(SAMPLE(KILN_F32, picture, FRAME_HEIGHT, FRAME_WIDTH));
    begin_group("filter", "convolve1d");
    for (int i = 0; i < COUNT(tap_counts); i++)
        add_row("convolve1d", NULL, 2, SAMPLE(KILN_F32, signed, 3000017),
                "Signal_f32_3000017_taps_%d", tap_counts[i])
            ->inputs[1] = SAMPLE(KILN_F32, signed, tap_counts[i]);
    add_filter_sweep();
}
