/* The prefix sums and the loops over slices of the 2017 profile. */
#include "bench/rows.h"
#include "bench/series/checks.h"
#include "bench/series/parts.h"
#include <kiln/kiln.h>

enum { SLICES = 100, SLICE_SIDE = 256 };

static void sum_nested(const row *self, kiln_scope *s, const kiln_array *in, kiln_array *out) {
    (void)self;
    *out = kiln_sum(s, kiln_sum(s, in[0], -1), -1);
}

static void sum_in_loop(const row *self, kiln_scope *s, const kiln_array *in, kiln_array *out) {
    kiln_array totals[SLICES];
    for (int i = 0; i < SLICES; i++) {
        kiln_array slice = kiln_select(s, in[0], 0, i);
        sum_nested(self, s, &slice, &totals[i]);
    }
    *out = kiln_stack(s, SLICES, totals, 0);
}

static void sum_batched(const row *self, kiln_scope *s, const kiln_array *in, kiln_array *out) {
    (void)self;
    *out = kiln_sum(s, in[0], KILN_AXES(1, 2));
}

static void add_slice_sums(const char *name, const char *op, build_function *build) {
    row *added = add_row(op, check_slice_sums, 1,
                         SAMPLE(KILN_F32, uniform, SLICES, SLICE_SIDE, SLICE_SIDE), "%s", name);
    added->build = build;
    added->published_oddity = "Its slices had one element each, so it timed only launches.";
}

void add_published_series_rows(void) {
    begin_group("arrayfire", "accumulate");
    for (int rank = 1; rank <= 2; rank++) {
        for (int i = 0; i < COUNT(six_types); i++) {
            kiln_dtype dtype = six_types[i];
            set_text(add_row("cumsum", check_cumulative, 1,
                             rank == 1 ? SAMPLE(dtype, uniform, VECTOR)
                                       : SAMPLE(dtype, uniform, SIDE, SIDE),
                             "Accumulate_%dD_%s", rank, published_label(dtype)),
                     "axis", "-1");
        }
    }
    begin_group("arrayfire", "gfor");
    add_slice_sums("GFOR_NO_LOOP_SUM", "sum_nested", sum_nested);
    add_slice_sums("GFOR_FOR_LOOP_SUM", "sum_in_loop", sum_in_loop);
    add_slice_sums("GFOR_SUM", "sum_batched", sum_batched);
}
