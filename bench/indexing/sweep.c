/* The sweep's gathers, scatters, masks, searches and histograms. */
#include "bench/indexing/parts.h"
#include "bench/layout/draws.h"

#include <kiln/kiln.h>

enum {
    LONGEST_TABLE = 1 << 16,
    MOST_BINS = 4096,
    MOST_PER_BIN = 1 << 14, /* in the cached size, so that any order of an f32 sum agrees */
    MOST_SEARCHED = 1 << 22 /* more take the peers too long */
};

static int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }

static sample_array like(sample_array model, kiln_dtype dtype, const fill *rule, int64_t limit) {
    model.dtype = dtype;
    model.fill = rule;
    model.parameter = limit;
    model.view = VIEW_PACKED;
    return model;
}

static sample_array vector_of(kiln_dtype dtype, const fill *rule, int64_t limit, int64_t length) {
    return (sample_array){dtype, 1, {length}, rule, limit};
}

static kiln_dtype draw_index_type(void) { return DRAW(KILN_I64, KILN_I64, KILN_I32); }

static row *add_indexed(const drawn_op *op, int64_t count) {
    kiln_dtype dtype = op_name_has(op, "add") ? draw_ordered_type() : draw_any_type();
    return add_drawn_row(op->group, NULL, kiln_find_op(op->name)->array_count,
                         draw_operand(op, dtype, count));
}

/* From an eighth of the axis to all of it. */
static int64_t draw_share(int64_t size) { return draw_scale(size / 8 + 1, size); }

static row *draw_slices(const drawn_op *op, int64_t count) {
    row *added = add_indexed(op, count);
    sample_array x = *added->inputs, *values = &added->inputs[2];
    int axis = draw_axis(added);
    *values = like(x, x.dtype, &uniform_fill, 0);
    values->shape[axis] = draw_share(x.shape[axis]);
    added->inputs[1] = like(*values, draw_index_type(), &index_fill, x.shape[axis]);
    if (!op_name_has(op, "along"))
        added->inputs[1] =
            vector_of(draw_index_type(), &index_fill, x.shape[axis], values->shape[axis]);
    if (added->input_count == 2)
        added->read_share = (double)values->shape[axis] / (double)x.shape[axis];
    return added;
}

/* The first two axes are indexed, and are as long as each other. */
static row *draw_coordinates(const drawn_op *op, int64_t count) {
    int64_t width = DRAW(0, 1) ? 1 : draw_scale(2, lesser(count / 8, 256)), side = 2;
    while ((side + 1) * (side + 1) * width <= count) side++;
    kiln_dtype dtype = op_name_has(op, "add") ? draw_ordered_type() : draw_any_type();
    sample_array x = SAMPLE(dtype, uniform, side, side, width);
    x.rank -= width == 1;
    x.view = DRAW(VIEW_PACKED, VIEW_PACKED, VIEW_TRANSPOSED, VIEW_STEPPED);
    row *added = add_drawn_row(op->group, NULL, kiln_find_op(op->name)->array_count, x);
    int64_t points = draw_share(side * side);
    added->inputs[1] = with_parameter(SAMPLE(draw_index_type(), index, points, 2), side);
    added->inputs[2] = SAMPLE(dtype, uniform, points, width);
    added->inputs[2].rank = x.rank - 1;
    return added;
}

static row *draw_window(const drawn_op *op, int64_t count) {
    row *added = add_indexed(op, count);
    sample_array x = *added->inputs, window = like(x, x.dtype, &uniform_fill, 0);
    int64_t room = count;
    for (int axis = 0; axis < x.rank; axis++) {
        window.shape[axis] = draw_integer((x.shape[axis] + 1) / 2, x.shape[axis]);
        room = lesser(room, x.shape[axis] - window.shape[axis]);
    }
    added->inputs[1] = window;
    added->inputs[added->input_count - 1] = vector_of(KILN_I64, &index_fill, room + 1, x.rank);
    double share = (double)sample_count(&window) / (double)sample_count(&x);
    added->read_share = added->input_count == 2 ? share : 1 / (1 + share);
    if (added->input_count == 2) set_numbers(added, "shape", x.rank, window.shape);
    return added;
}

static int64_t draw_density(void) { return DRAW(10, 100, 500, 500, 900); }

static row *draw_masked(const drawn_op *op, int64_t count) {
    row *added = add_indexed(op, count);
    added->inputs[1] = like(*added->inputs, KILN_BOOL, &mask_fill, draw_density());
    added->inputs[1].rank = DRAW(0, 0, 1) ? 1 : added->inputs->rank;
    added->inputs[2] = SAMPLE(added->inputs->dtype, uniform, 1);
    return added;
}

static row *draw_counted(const drawn_op *op, int64_t count) {
    bool compresses = op_name_has(op, "compress");
    int64_t limit = draw_scale(3, 9);
    row *added = add_indexed(op, compresses ? count : 2 * count / limit);
    int64_t size = added->inputs->shape[draw_axis(added)];
    added->inputs[!compresses] = compresses ? vector_of(KILN_BOOL, &mask_fill, 500, size)
                                            : vector_of(KILN_I64, &index_fill, limit, size);
    return added;
}

static row *draw_extreme(const drawn_op *op, int64_t count) {
    bool skips = op_name_has(op, "nan");
    sample_array x =
        draw_operand(op, skips ? (kiln_dtype)DRAW(KILN_F32, KILN_F64) : draw_ordered_type(), count);
    if (skips) x.fill = &gappy_fill;
    row *added = add_drawn_row(op->group, NULL, 1, x);
    draw_reduced_axes(added);
    return added;
}

static row *draw_nonzero(const drawn_op *op, int64_t count) {
    sample_array x = draw_operand(op, DRAW(0, 1) ? KILN_BOOL : draw_ordered_type(), count);
    x.fill = &mask_fill;
    x.parameter = draw_density();
    row *added = add_drawn_row(op->group, NULL, 1, x);
    if (op_name_has(op, "count")) draw_reduced_axes(added);
    return added;
}

/* Values up to `limit`, which their type holds. */
static sample_array draw_samples(const drawn_op *op, kiln_dtype dtype, int64_t count) {
    sample_array samples = draw_operand(op, dtype, count);
    samples.fill = &scaled_fill;
    samples.parameter =
        dtype == KILN_U8 ? 256 : draw_scale(256, dtype == KILN_I16 ? 1 << 15 : 1 << 24);
    return samples;
}

static row *draw_lookup(const drawn_op *op, int64_t count) {
    sample_array samples =
        draw_samples(op, draw_ordered_type(), count > MOST_SEARCHED ? count / 4 : count);
    row *added = add_drawn_row(op->group, NULL, 2, samples);
    bool searches = op_name_has(op, "sorted");
    added->inputs[!searches] = vector_of(
        samples.dtype, op_name_has(op, "isin") ? &scaled_fill : &sorted_fill, samples.parameter,
        draw_scale(4, lesser(count, searches ? LONGEST_TABLE : MOST_BINS)));
    return added;
}

static row *draw_histogram(const drawn_op *op, int64_t count) {
    bool numbered = op_name_has(op, "bincount"), has_edges = op_name_has(op, "edges");
    bool weighted = !draw_integer(0, 2);
    int64_t bins = draw_scale(lesser(count / MOST_PER_BIN + 4, 64), lesser(count, MOST_BINS));
    sample_array samples = draw_samples(
        op, numbered ? (kiln_dtype)DRAW(KILN_U8, KILN_I32, KILN_I64) : draw_ordered_type(), count);
    if (numbered && samples.dtype != KILN_U8) samples.parameter = bins;
    row *added = add_drawn_row(op->group, NULL, 1 + has_edges + weighted, samples);
    added->inputs[1] = vector_of(samples.dtype, &sorted_fill, samples.parameter, bins + 1);
    added->inputs[1 + has_edges] = like(samples, DRAW(KILN_F32, KILN_F64), &uniform_fill, 0);
    if (numbered || has_edges) return added;
    set_number(added, "bins", (double)bins);
    if (DRAW(0, 1)) return added;
    set_number(added, "low", 0);
    set_number(added, "high", (double)samples.parameter);
    return added;
}

void add_indexing_sweep(void) {
    static const drawn_op ops[] = {
        {"take", "indexing", draw_slices, 1},
        {"scatter", "indexing", draw_slices, 1},
        {"scatter_add", "indexing", draw_slices, 1},
        {"take_along_axis", "indexing", draw_slices, 2},
        {"put_along_axis", "indexing", draw_slices, 2},
        {"gather_nd", "indexing", draw_coordinates},
        {"scatter_nd", "indexing", draw_coordinates},
        {"scatter_add_nd", "indexing", draw_coordinates},
        {"dynamic_slice", "indexing", draw_window, 1},
        {"dynamic_update_slice", "indexing", draw_window, 1},
        {"masked_select", "indexing", draw_masked, 1},
        {"masked_assign", "indexing", draw_masked, 1},
        {"compress", "indexing", draw_counted, 1},
        {"repeat_each", "indexing", draw_counted, 1},
        {"argmin", "search", draw_extreme, 1},
        {"argmax", "search", draw_extreme, 1},
        {"nanargmin", "search", draw_extreme, 1},
        {"nanargmax", "search", draw_extreme, 1},
        {"count_nonzero", "search", draw_nonzero, 1},
        {"nonzero", "search", draw_nonzero, 1},
        {"argwhere", "search", draw_nonzero, 1},
        {"flatnonzero", "search", draw_nonzero, 1},
        {"searchsorted", "search", draw_lookup, 1},
        {"digitize", "search", draw_lookup, 1},
        {"isin", "search", draw_lookup, 1},
        {"histogram", "search", draw_histogram, 1},
        {"histogram_edges", "search", draw_histogram, 1},
        {"bincount", "search", draw_histogram, 1},
    };
    add_drawn_ops(ops, COUNT(ops));
}
