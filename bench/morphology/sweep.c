/* The rank filters' rows of the sweep. Most windows are small odd squares, as users' are. */
#include "bench/sweep.h"
#include "bench/morphology/parts.h"

static int64_t draw_side(int64_t largest) {
    return draw_integer(0, 1) ? DRAW(3, 3, 5, 7) : draw_scale(2, largest);
}

static void add_masked(const char *op, check_function *check, sweep_size size) {
    int64_t count = begin_draws(op, size);
    kiln_dtype dtype = DRAW(KILN_U8, KILN_U8, KILN_U8, KILN_BOOL, KILN_U16, KILN_I16, KILN_F32,
                            KILN_F32, KILN_F64);
    sample_array image = draw_picture(dtype, count);
    if (dtype == KILN_BOOL) {
        image.fill = &index_fill;
        image.parameter = 2;
    }
    mask_form form = DRAW(MASK_FULL, MASK_FULL, MASK_DISC, MASK_DISC, MASK_CROSS, MASK_RANDOM);
    int64_t largest = form == MASK_FULL || form == MASK_CROSS ? 63 : 21, rows = draw_side(largest);
    add_drawn_row("morphology", check, 2, image)->inputs[1] =
        mask_sample(form, rows, draw_integer(0, 3) ? rows : draw_side(largest));
}

/* The peers take seconds over a large picture, except where OpenCV has a method. */
static void add_median(sweep_size size) {
    int64_t count = begin_draws("median_filter", size);
    kiln_dtype dtype =
        DRAW(KILN_U8, KILN_U8, KILN_U8, KILN_U16, KILN_I16, KILN_F32, KILN_F32, KILN_F64);
    int64_t rows = draw_side(21), columns = draw_integer(0, 3) ? rows : draw_side(21);
    if (size == SWEEP_LARGE) rows = columns = dtype == KILN_U8 ? rows | 1 : DRAW(3, 5);
    row *added = add_drawn_row("morphology", check_median_filter, 1, draw_picture(dtype, count));
    set_window(added, rows, columns, DRAW_TEXT("edge", "edge", "mirror", "zero"));
}

void add_morphology_sweep(void) {
    for (sweep_size size = 0; size < SWEEP_SIZES; size++) {
        add_masked("erode", check_masked, size);
        add_masked("dilate", check_masked, size);
        add_masked("opening", NULL, size);
        add_masked("closing", NULL, size);
        add_median(size);
    }
}
