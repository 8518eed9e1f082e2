/* The sweep's sorts, order statistics and segmented ops. */
#include "bench/layout/draws.h"
#include "bench/segmented/parts.h"

#include <kiln/kiln.h>

enum {
    /* The peers' stable sorts of more keys take too long, so large rows have an eighth. */
    MOST_KEYS = 1 << 21,
    LONGEST_MEAN_SEGMENT = 4096,
    MOST_KEPT = 256
};

static int64_t affordable(int64_t count) { return count > MOST_KEYS ? count / 8 : count; }

static row *add_keyed(const drawn_op *op, sample_array keys) {
    row *added = add_drawn_row(op->group, NULL, kiln_find_op(op->name)->array_count, keys);
    added->inputs[1].dtype = DRAW(KILN_I32, KILN_I64, KILN_F32);
    added->inputs[1].fill = &uniform_fill;
    return added;
}

static row *draw_sort(const drawn_op *op, int64_t count) {
    bool is_stable = op_name_has(op, "arg") || op_name_has(op, "key");
    row *added =
        add_keyed(op, draw_operand(op, draw_ordered_type(), is_stable ? affordable(count) : count));
    draw_axis(added);
    set_text(added, "descending", draw_integer(0, 3) ? "false" : "true");
    return added;
}

static row *draw_top(const drawn_op *op, int64_t count) {
    row *added = add_keyed(op, draw_operand(op, draw_ordered_type(), count / 2));
    int64_t most = (added->inputs->shape[draw_axis(added)] + 1) / 2;
    set_number(added, "k", (double)draw_scale(1, most < MOST_KEPT ? most : MOST_KEPT));
    return added;
}

static row *draw_quantile(const drawn_op *op, int64_t count) {
    bool skips = op_name_has(op, "nan");
    sample_array keys = skips ? draw_operand(op, DRAW(KILN_F32, KILN_F64), affordable(count))
                              : draw_operand(op, draw_ordered_type(), count / 2);
    if (skips) keys.fill = &gappy_fill;
    row *added = add_keyed(op, keys);
    draw_reduced_axes(added);
    if (op_name_has(op, "quantile")) set_number(added, "q", DRAW(5, 25, 75, 90, 99) / 100.0);
    return added;
}

static row *draw_unique(const drawn_op *op, int64_t count) {
    sample_array keys = draw_operand(op, draw_ordered_type(), affordable(count));
    keys.fill = &index_fill;
    keys.parameter = draw_scale(4, count);
    return add_keyed(op, keys);
}

static void generate_near_one(const sample_array *array, uint64_t seed) {
    for (int64_t i = 0, count = sample_count(array); i < count; i++)
        sample_set(array, i, 1 + (sample_unit(KILN_F64, seed, i) - 0.5) / 64);
}

static row *draw_segments(const drawn_op *op, int64_t count) {
    static const fill near_one_fill = {"near_one", generate_near_one};
    if (op_name_has(op, "sort")) count = affordable(count);
    sample_array keys = draw_array(draw_ordered_type(), 1, count, &uniform_fill);
    if (op_name_has(op, "prod") && keys.dtype >= KILN_F32) keys.fill = &near_one_fill;
    row *added = add_keyed(op, keys);
    int64_t mean =
        draw_scale(2, count / 4 < LONGEST_MEAN_SEGMENT ? count / 4 : LONGEST_MEAN_SEGMENT);
    added->inputs[added->input_count - 1] =
        with_parameter(SAMPLE(KILN_I32, power_offsets, count / mean + 1), count);
    return added;
}

void add_sort_sweep(void) {
    static const drawn_op ops[] = {
        {"sort", "sort", draw_sort, 1},
        {"argsort", "sort", draw_sort, 1},
        {"sort_by_key", "sort", draw_sort, 1},
        {"top_k", "sort", draw_top, 1},
        {"median", "sort", draw_quantile, 1},
        {"nanmedian", "sort", draw_quantile, 1},
        {"quantile", "sort", draw_quantile, 1},
        {"nanquantile", "sort", draw_quantile, 1},
        {"unique", "sort", draw_unique, 1},
        {"unique_values", "sort", draw_unique, 1},
        {"segmented_sort", "segmented", draw_segments},
        {"segmented_sort_by_key", "segmented", draw_segments},
        {"segmented_sum", "segmented", draw_segments},
        {"segmented_prod", "segmented", draw_segments},
        {"segmented_min", "segmented", draw_segments},
        {"segmented_max", "segmented", draw_segments},
    };
    add_drawn_ops(ops, COUNT(ops));
}
