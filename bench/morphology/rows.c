/* The erosions and medians of the 2017 profile, and the masks and windows that it leaves out. */
#include "bench/morphology/parts.h"

#include <kiln/kiln.h>

/* Every form has its centre, so that no window is empty. */
static void generate_mask(const sample_array *mask, uint64_t seed) {
    int64_t rows = mask->shape[0], columns = mask->shape[1];
    for (int64_t i = 0; i < rows * columns; i++) {
        int64_t y = 2 * (i / columns - rows / 2) * columns,
                x = 2 * (i % columns - columns / 2) * rows;
        const bool within[] = {[MASK_FULL] = true,
                               [MASK_DISC] = y * y + x * x <= rows * rows * columns * columns,
                               [MASK_CROSS] = y == 0 || x == 0,
                               [MASK_RANDOM] =
                                   (y == 0 && x == 0) || sample_unit(KILN_F32, seed, i) < 0.5};
        sample_set(mask, i, within[mask->parameter]);
    }
}

static const fill mask_fill = {"mask", generate_mask};

sample_array mask_sample(mask_form form, int64_t rows, int64_t columns) {
    return (sample_array){KILN_U8, 2, {rows, columns}, &mask_fill, form};
}

void set_window(row *self, int64_t rows, int64_t columns, const char *border) {
    set_number(self, "height", (double)rows);
    set_number(self, "width", (double)columns);
    set_text(self, "border", border);
}

static void erode_by_new_mask(const row *self, kiln_scope *s, const kiln_array *in,
                              kiln_array *out) {
    *out =
        kiln_erode(s, in[0], kiln_ones(s, KILN_BOOL, KILN_SHAPE(self->constant, self->constant)));
}

static void add_published_rows(void) {
    static const kiln_dtype types[] = {KILN_U8, KILN_I16, KILN_I32, KILN_F32, KILN_F64};
    static const int sides[] = {3, 5, 9, 11};
    begin_group("arrayfire", "erode");
    for (int i = 0; i < COUNT(types) * COUNT(sides); i++) {
        int side = sides[i % COUNT(sides)];
        kiln_dtype dtype = types[i / COUNT(sides)];
        row *added = add_row("erode", check_masked, 1, SAMPLE(dtype, uniform, SIDE, SIDE),
                             "Erode_%s_%dx%d", published_label(dtype), side, side);
        added->build = erode_by_new_mask;
        added->has_constant = true;
        added->constant = side;
    }
    for (int i = 1; i < COUNT(sides); i++)
        add_row("erode", check_masked, 2, SAMPLE(KILN_F32, picture, FRAME_HEIGHT, FRAME_WIDTH),
                "Image_Erode_%dx%d", sides[i], sides[i])
            ->inputs[1] = SAMPLE(KILN_F32, uniform, sides[i], sides[i]);
    begin_group("arrayfire", "median");
    for (int i = 0; i < 4; i++) {
        kiln_dtype dtype = i < 2 ? KILN_F32 : KILN_F64;
        set_window(add_row("median_filter", check_median_filter, 1,
                           SAMPLE(dtype, uniform, SIDE, SIDE), "MedianFilter_%s_5x5_PAD_%s",
                           published_label(dtype), i % 2 ? "SYM" : "ZERO"),
                   5, 5, i % 2 ? "mirror" : "zero");
    }
}

static void add_varied_rows(sample_array image, const char *label) {
    static const int sides[] = {3, 5, 7, 9, 15, 51};
    static const struct {
        const char *name;
        mask_form form;
        int side;
    } masks[] = {{"Cross", MASK_CROSS, 3}, {"Disc", MASK_DISC, 7},     {"Disc", MASK_DISC, 41},
                 {"Square", MASK_FULL, 3}, {"Square", MASK_FULL, 101}, {"Random", MASK_RANDOM, 9}};
    begin_group("varied", "erode");
    for (int i = 0; i < COUNT(masks); i++)
        add_row("dilate", check_masked, 2, image, "Dilate_%s_%s_%d", label, masks[i].name,
                masks[i].side)
            ->inputs[1] = mask_sample(masks[i].form, masks[i].side, masks[i].side);
    begin_group("varied", "median");
    for (int i = 0; i < COUNT(sides); i++)
        set_window(add_row("median_filter", check_median_filter, 1, image, "MedianWindow_%s_%dx%d",
                           label, sides[i], sides[i]),
                   sides[i], sides[i], "edge");
}

void add_morphology_rows(void) {
    add_published_rows();
    add_varied_rows(SAMPLE(KILN_U8, picture, 719, 1279, 3), "u8_Colour");
    add_varied_rows(SAMPLE(KILN_F32, picture, 601, 803), "f32");
    add_morphology_sweep();
}
