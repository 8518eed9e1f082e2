/* Graphs of 20 ops, called plainly and replayed. */
#include "bench/rows.h"

#include "bench/points.h"
#include <float.h>
#include <kiln/kiln.h>
#include <math.h>

enum { ROUNDS = 5 }; /* of four ops each */

static void build_chain(const row *self, kiln_scope *s, const kiln_array *in, kiln_array *out) {
    (void)self;
    *out = in[0];
    for (int i = 0; i < ROUNDS; i++)
        *out = kiln_sub(s, kiln_abs(s, kiln_add(s, kiln_mul(s, *out, in[1]), in[0])), in[1]);
}

/* The same, with a reduction in each round, so that it cannot be one plain map. */
static void build_stages(const row *self, kiln_scope *s, const kiln_array *in, kiln_array *out) {
    (void)self;
    *out = in[0];
    for (int i = 0; i < ROUNDS; i++) {
        kiln_array mixed = kiln_add(s, kiln_mul(s, *out, in[1]), in[0]);
        *out = kiln_div(s, mixed, kiln_max(s, mixed, KILN_ALL_AXES));
    }
}

static long double after_rounds(const sample_array *inputs, int64_t index, const long double *peaks,
                                int rounds) {
    long double a = sample_get(inputs, index), b = sample_get(&inputs[1], index), x = a;
    for (int i = 0; i < rounds; i++) x = peaks ? (x * b + a) / peaks[i] : fabsl(x * b + a) - b;
    return x;
}

static int64_t check_rounds(const row *self, const sample_array *inputs,
                            const sample_array *outputs) {
    long double peaks[ROUNDS];
    bool staged = self->build == build_stages;
    for (int round = 0; staged && round < ROUNDS; round++) {
        long double peak = 0;
        peaks[round] = 1;
        for (int64_t i = 0; i < sample_count(inputs); i++)
            peak = fmaxl(peak, after_rounds(inputs, i, peaks, round + 1));
        peaks[round] = peak;
    }
    for (int64_t i = 0; i < sample_count(inputs); i++)
        if (!agrees(sample_get(outputs, i),
                    (verdict){after_rounds(inputs, i, staged ? peaks : NULL, ROUNDS),
                              32 * FLT_EPSILON}))
            return i;
    return -1;
}

void add_plans_rows(void) {
    static const int lengths[] = {1000, 1000003};
    for (int i = 0; i < 4 * COUNT(lengths); i++) {
        bool replays = i % 2, staged = i / 2 % 2;
        const char *op = staged ? "stages" : "chain", *way = replays ? "replayed" : "plain";
        begin_group("plans", way);
        row *added = add_row(op, check_rounds, 2, SAMPLE(KILN_F32, uniform, lengths[i / 4]),
                             "Graph_%s_%d_%s", op, lengths[i / 4], way);
        added->build = staged ? build_stages : build_chain;
        added->replays = replays;
    }
}
