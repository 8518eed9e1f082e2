/* The sweep's rows of reductions, normalisations, scans and windows. */
#include "bench/sweep.h"
#include "bench/series/parts.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WINDOW = 1000, GAP_SPACING = 16, DOUBLINGS = 16 };

typedef enum type_class { FLOATS, REALS, NUMBERS, TRUTHS } type_class;

/* All from ONE_AXIS on keep the axis. */
typedef enum form { REDUCTION, ONE_AXIS, MASKED, WEIGHTED, BIASED, RECURRENCE, WINDOW } form;

static void generate_gaps(const sample_array *array, uint64_t seed) {
    uniform_fill.generate(array, seed);
    for (int64_t i = 0, count = sample_count(array) / GAP_SPACING; i < count; i++)
        sample_set(array, i * GAP_SPACING + (int64_t)(scramble(i) % GAP_SPACING), NAN);
}

/* 1 and -1, and a few factors of 2, so that a product is exact and in range in any order. */
static void generate_signs(const sample_array *array, uint64_t seed) {
    uint64_t count = sample_count(array);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = sample_word(seed, (int64_t)i);
        sample_set(array, (int64_t)i, (bits >> 63 ? 1 : -1) * (bits % count < DOUBLINGS ? 2 : 1));
    }
}

static const fill gaps_fill = {"gaps", generate_gaps}, signs_fill = {"signs", generate_signs};

static const struct {
    const char *op;
    form form;
    type_class types;
    const fill *fill;
} ops[] = {
    {"sum", REDUCTION, NUMBERS, &uniform_fill},
    {"prod", REDUCTION, REALS, &signs_fill},
    {"min", REDUCTION, REALS, &uniform_fill},
    {"max", REDUCTION, REALS, &uniform_fill},
    {"any", REDUCTION, TRUTHS, &uniform_fill},
    {"all", REDUCTION, TRUTHS, &uniform_fill},
    {"mean", REDUCTION, REALS, &uniform_fill},
    {"var", REDUCTION, REALS, &uniform_fill},
    {"std", REDUCTION, REALS, &uniform_fill},
    {"nansum", REDUCTION, FLOATS, &gaps_fill},
    {"nanprod", REDUCTION, FLOATS, &signs_fill},
    {"nanmin", REDUCTION, FLOATS, &gaps_fill},
    {"nanmax", REDUCTION, FLOATS, &gaps_fill},
    {"nanmean", REDUCTION, FLOATS, &gaps_fill},
    {"nanvar", REDUCTION, FLOATS, &gaps_fill},
    {"nanstd", REDUCTION, FLOATS, &gaps_fill},
    {"logsumexp", REDUCTION, FLOATS, &signed_fill},
    {"softmax", ONE_AXIS, FLOATS, &signed_fill},
    {"log_softmax", ONE_AXIS, FLOATS, &signed_fill},
    {"masked_softmax", MASKED, FLOATS, &signed_fill},
    {"masked_log_softmax", MASKED, FLOATS, &signed_fill},
    {"rms_norm", WEIGHTED, FLOATS, &signed_fill},
    {"layer_norm", BIASED, FLOATS, &signed_fill},
    {"cumsum", ONE_AXIS, NUMBERS, &uniform_fill},
    {"cumprod", ONE_AXIS, REALS, &signs_fill},
    {"nancumsum", ONE_AXIS, FLOATS, &gaps_fill},
    {"nancumprod", ONE_AXIS, FLOATS, &signs_fill},
    {"cummin", ONE_AXIS, REALS, &uniform_fill},
    {"cummax", ONE_AXIS, REALS, &uniform_fill},
    {"recurrence", RECURRENCE, FLOATS, &uniform_fill},
    {"rolling_sum", WINDOW, REALS, &uniform_fill},
    {"rolling_mean", WINDOW, FLOATS, &uniform_fill},
    {"rolling_min", WINDOW, REALS, &uniform_fill},
    {"rolling_max", WINDOW, REALS, &uniform_fill},
    {"rolling_var", WINDOW, FLOATS, &uniform_fill},
    {"rolling_std", WINDOW, FLOATS, &uniform_fill},
};

static kiln_dtype draw_type(type_class types) {
    if (types == TRUTHS) return DRAW(KILN_BOOL, KILN_BOOL, KILN_BOOL, KILN_F32);
    if (types == NUMBERS && draw_integer(0, 5) == 0) return DRAW(KILN_C64, KILN_C128);
    return types == FLOATS || draw_integer(0, 1) ? DRAW(KILN_F32, KILN_F32, KILN_F64)
                                                 : DRAW(KILN_U8, KILN_I16, KILN_I32, KILN_I64);
}

static void add_operands(row *self, form kind) {
    const sample_array *x = self->inputs;
    if (kind == RECURRENCE) self->inputs[self->input_count++] = *x;
    if (kind == MASKED) {
        sample_array *mask = &self->inputs[self->input_count++];
        *mask = *x;
        mask->dtype = KILN_BOOL;
        mask->fill = &uniform_fill;
    }
    for (int i = 0; i < (kind == BIASED ? 2 : kind == WEIGHTED); i++)
        self->inputs[self->input_count++] = SAMPLE(x->dtype, signed, x->shape[x->rank - 1]);
}

static const char *group_of(const char *op, form kind) {
    return kind == REDUCTION                             ? "reductions"
           : strstr(op, "softmax") || strstr(op, "norm") ? "normalisations"
                                                         : "scans and windows";
}

static void add_along_axis(int index, sweep_size size) {
    form kind = ops[index].form;
    int64_t count = begin_draws(ops[index].op, size);
    kiln_dtype dtype = draw_type(ops[index].types);
    sample_array input = draw_array(dtype, DRAW(1, 2, 2, 2, 3), count, ops[index].fill);
    row *added = add_drawn_row(group_of(ops[index].op, kind), NULL, 1, input);
    int axis = kind == WEIGHTED || kind == BIASED || draw_integer(0, 2) == 0
                   ? input.rank - 1
                   : (int)draw_integer(0, input.rank - 1);
    if (kind == REDUCTION && draw_integer(0, 4) == 0)
        set_text(added, "axis", "all");
    else
        set_number(added, "axis", axis);
    extend_name(added, "axis", row_argument(added, "axis"));
    add_operands(added, kind);
    if (kind != WINDOW) return;
    int64_t longest = input.shape[axis] / 2 + 1;
    set_number(added, "window",
               (double)draw_scale(longest < 2 ? 1 : 2,
                                  longest < LONGEST_WINDOW ? longest : LONGEST_WINDOW));
    extend_name(added, "window", row_argument(added, "window"));
}

void add_series_sweep(void) {
    for (int i = 0; i < COUNT(ops); i++)
        for (sweep_size size = 0; size < SWEEP_SIZES; size++) add_along_axis(i, size);
}
