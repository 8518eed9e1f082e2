/* The rows of the detectors and of matching. ORB's results are exact, so they must agree with the
 * baseline's. */
#include "bench/features/checks.h"
#include "bench/sweep.h"
#include <math.h>

/* The 2017 rows' settings. */
#define FAST_SHARE 0.05
enum { THRESHOLD = 20, ORB_POINTS = 500, ORB_LEVELS = 8 };

enum { SHORTEST_ORB_SIDE = 48 }; /* that leaves some room inside the margin */

static void set_fast(row *self, double threshold, int arc, bool suppress, double max_points) {
    set_number(self, "threshold", threshold);
    set_number(self, "arc", arc);
    set_text(self, "suppress", suppress ? "true" : "false");
    set_number(self, "max_points", max_points);
}

static void set_orb(row *self, double threshold, int max_points, double scale_step, int levels) {
    set_number(self, "threshold", threshold);
    set_number(self, "max_points", max_points);
    set_number(self, "scale_step", scale_step);
    set_number(self, "levels", levels);
}

static void add_frame_rows(const char *suite, sample_array frame, const char *prefix) {
    begin_group(suite, "fast");
    set_fast(add_row("fast", check_fast, 1, frame, "%s_FAST", prefix), THRESHOLD, 9, false,
             ceil(FAST_SHARE * (double)sample_count(&frame)));
    begin_group(suite, "orb");
    set_orb(add_row("orb", NULL, 1, frame, "%s_ORB", prefix), THRESHOLD, ORB_POINTS, 1.2,
            ORB_LEVELS);
}

static sample_array draw_grey(int64_t count, int64_t shortest_side) {
    kiln_dtype dtype = DRAW(KILN_U8, KILN_U8, KILN_U8, KILN_F32, KILN_F32, KILN_U16);
    sample_array image = draw_picture(dtype, count);
    int64_t *sides = image.shape + (image.rank == 4);
    if (image.rank > 2) {
        for (int i = 0; i < 2; i++) sides[i] = llround((double)sides[i] * sqrt((double)sides[2]));
        sides[2] = 1;
    }
    for (int i = 0; i < 2; i++) sides[i] = sides[i] < shortest_side ? shortest_side : sides[i];
    if (image.rank == 3) image.rank = 2;
    return image;
}

static void draw_fast(sweep_size size) {
    row *added = add_drawn_row("features", check_fast, 1, draw_grey(begin_draws("fast", size), 1));
    int threshold = (int)draw_integer(10, 40), arc = DRAW(9, 9, 9, 9, 9, 12);
    bool suppress = draw_integer(0, 3) > 0;
    set_fast(added, threshold, arc, suppress,
             (double)draw_scale(50, size == SWEEP_TINY ? 200 : 20000));
}

static void draw_orb(sweep_size size) {
    row *added =
        add_drawn_row("features", NULL, 1, draw_grey(begin_draws("orb", size), SHORTEST_ORB_SIDE));
    int threshold = (int)draw_integer(10, 30),
        points = (int)draw_scale(100, size == SWEEP_LARGE ? 5000 : 1000);
    bool steep = draw_integer(0, 3) == 0;
    set_orb(added, threshold, points, steep ? 1.5 : 1.2, steep ? 4 : ORB_LEVELS);
}

/* Its size is the number of pairs. */
static void draw_match(sweep_size size) {
    int64_t pairs = begin_draws("match_hamming", size), bytes = DRAW(32, 32, 32, 64, 61, 16);
    int64_t batch = draw_integer(0, 3) ? 1 : draw_integer(2, 4),
            side = llround(sqrt((double)pairs / (double)batch));
    int64_t rows = draw_scale(1 + side / 16, 2 * side), candidates = 2 + pairs / batch / rows;
    row *added = add_drawn_row("features", check_match, 2,
                               batch > 1 ? SAMPLE(KILN_U8, uniform, batch, rows, bytes)
                                         : SAMPLE(KILN_U8, uniform, rows, bytes));
    added->inputs[1].shape[batch > 1] = candidates;
}

void add_features_rows(void) {
    add_frame_rows("arrayfire", SAMPLE(KILN_F32, picture, FRAME_HEIGHT, FRAME_WIDTH), "Image");
    add_frame_rows("varied", SAMPLE(KILN_U8, picture, 479, 641), "Camera_u8");
    begin_group("varied", "match");
    add_row("match_hamming", check_match, 2, SAMPLE(KILN_U8, uniform, 2000, 32), "Match_2000x2000");
    for (sweep_size size = 0; size < SWEEP_SIZES; size++) {
        draw_fast(size);
        draw_orb(size);
        draw_match(size);
    }
}
