/* The rows of indexing, searching and histograms. Indices are uniformly random, with repeats. */
#include "bench/rows.h"
#include "bench/indexing/parts.h"

enum { MILLION = 1000003, LONG_LIST = 10000019 };

static void generate_start(const sample_array *array, uint64_t seed) {
    (void)seed;
    sample_set(array, 0, array->parameter);
}

static const fill start_fill = {"start", generate_start};

#define INDICES(dtype, limit, ...) with_parameter(SAMPLE(dtype, index, __VA_ARGS__), limit)
#define START(position) with_parameter(SAMPLE(KILN_I64, start, 1), position)
#define F32(...) SAMPLE(KILN_F32, uniform, __VA_ARGS__)
#define F64(...) SAMPLE(KILN_F64, uniform, __VA_ARGS__)
#define SPARSE(...) with_parameter(SAMPLE(KILN_BOOL, mask, __VA_ARGS__), 10)
#define SORTED(length) with_parameter(SAMPLE(KILN_F32, sorted, length), 1)
#define LEVELS(dtype) with_parameter(SAMPLE(dtype, scaled, SIDE, SIDE), 255)
#define MASK(...) SAMPLE(KILN_BOOL, uniform, __VA_ARGS__)

static row *add(const char *name, const char *op, check_function *check, const char *axis,
                int count, const sample_array *inputs) {
    row *added = add_row(op, check, count, *inputs, "%s", name);
    for (int i = 1; i < count; i++) added->inputs[i] = inputs[i];
    if (axis) set_text(added, "axis", axis);
    return added;
}

#define ADD(name, op, check, axis, ...)                                \
    add(name, op, check, axis, COUNT(((sample_array[]){__VA_ARGS__})), \
        (sample_array[]){__VA_ARGS__})

/* The published cases give only these sizes. The update is half of its array, as the slice is. */
static void add_tensor_rows(void) {
    enum { SHORT = 262144, LONG = 2097152 };
    begin_group("tensor", "indexing");
    ADD("gather_f64_262144", "take", check_take, "0", F64(SHORT), INDICES(KILN_I64, SHORT, SHORT));
    ADD("scatter_f64_262144", "scatter", check_scatter, "0", F64(SHORT),
        INDICES(KILN_I64, SHORT, SHORT), F64(SHORT));
    row *slice = ADD("dynamic_slice_f64_4194304", "dynamic_slice", check_window, NULL,
                     F64(2 * LONG), START(1001));
    set_number(slice, "shape", LONG);
    slice->read_share = 0.5;
    ADD("dynamic_update_slice_f64_2097152", "dynamic_update_slice", check_window, NULL, F64(LONG),
        F64(LONG / 2), START(1001));
    ADD("take_along_axis_f32_1024x64", "take_along_axis", check_take, "1", F32(1024, 64),
        INDICES(KILN_I64, 64, 1024, 64));
    ADD("take_along_axis_f32_4096x256", "take_along_axis", check_take, "1", F32(4096, 256),
        INDICES(KILN_I64, 256, 4096, 256));
}

static void add_movement_rows(void) {
    begin_group("varied", "indexing");
    ADD("take_rows_f32_50021x192", "take", check_take, "0", F32(50021, 192),
        INDICES(KILN_I32, 50021, 40009));
    ADD("take_points_f32_100003x3", "take", check_take, "0", F32(100003, 3),
        INDICES(KILN_I64, 100003, MILLION));
    ADD("scatter_add_f32_1001", "scatter_add", check_scatter, "0", F32(1001),
        INDICES(KILN_I64, 1001, MILLION), F32(MILLION));
    ADD("scatter_add_rows_f32_10007x96", "scatter_add", check_scatter, "0", F32(10007, 96),
        INDICES(KILN_I64, 10007, 50021), F32(50021, 96));
    ADD("put_along_axis_f32_3001x500", "put_along_axis", check_scatter, "1", F32(3001, 500),
        INDICES(KILN_I64, 500, 3001, 100), F32(3001, 100));
    ADD("gather_nd_f32_1001x1001", "gather_nd", check_take, NULL, F32(1001, 1001),
        INDICES(KILN_I64, 1001, MILLION, 2));
    ADD("scatter_nd_f32_1001x1001", "scatter_nd", check_scatter, NULL, F32(1001, 1001),
        INDICES(KILN_I64, 1001, MILLION, 2), F32(MILLION));
    ADD("scatter_add_nd_f32_1001x1001", "scatter_add_nd", check_scatter, NULL, F32(1001, 1001),
        INDICES(KILN_I64, 1001, MILLION, 2), F32(MILLION));
    ADD("masked_select_f32", "masked_select", check_repeats, NULL, F32(LONG_LIST), MASK(LONG_LIST));
    ADD("masked_assign_f32", "masked_assign", check_masked_assign, NULL, F32(LONG_LIST),
        MASK(LONG_LIST), F32(1));
    ADD("compress_f64_200003x10", "compress", check_repeats, "0", MASK(200003), F64(200003, 10));
    ADD("repeat_each_f32", "repeat_each", check_repeats, "0", F32(MILLION),
        INDICES(KILN_I64, 6, MILLION));
}

static void add_search_rows(void) {
    begin_group("varied", "search");
    ADD("argmax_f32", "argmax", check_extreme, NULL, F32(LONG_LIST));
    ADD("argmax_rows_f32_4001x1000", "argmax", check_extreme, "1", F32(4001, 1000));
    ADD("argmax_rows_f32_300007x10", "argmax", check_extreme, "1", F32(300007, 10));
    ADD("argmin_columns_f64_3001x1500", "argmin", check_extreme, "0", F64(3001, 1500));
    ADD("nanargmin_f64", "nanargmin", check_extreme, NULL, F64(MILLION));
    ADD("nanargmax_rows_f32_20011x100", "nanargmax", check_extreme, "1", F32(20011, 100));
    ADD("count_nonzero_bool", "count_nonzero", check_count, NULL, MASK(LONG_LIST));
    ADD("count_nonzero_f32", "count_nonzero", check_count, NULL, F32(LONG_LIST));
    ADD("flatnonzero_sparse", "flatnonzero", check_nonzero, NULL, SPARSE(LONG_LIST));
    ADD("nonzero_2001x1500", "nonzero", check_nonzero, NULL, MASK(2001, 1500));
    ADD("argwhere_sparse_2001x1500", "argwhere", check_nonzero, NULL, SPARSE(2001, 1500));
    ADD("searchsorted_f32_100003", "searchsorted", check_lookup, NULL, SORTED(100003),
        F32(MILLION));
    ADD("digitize_f32_50", "digitize", check_lookup, NULL, F32(MILLION), SORTED(50));
    ADD("isin_i32_1000", "isin", check_isin, NULL, INDICES(KILN_I32, 5000, MILLION),
        INDICES(KILN_I32, 5000, 1000));
    set_number(ADD("histogram_f32_100", "histogram", check_histogram, NULL, F32(3 * MILLION)),
               "bins", 100);
    row *image = ADD("histogram_u8_2160x3840", "histogram", check_histogram, NULL,
                     SAMPLE(KILN_U8, picture, 2160, 3840));
    set_number(image, "bins", 256);
    set_number(image, "low", 0);
    set_number(image, "high", 256);
    ADD("histogram_edges_weighted_f32_200", "histogram_edges", check_histogram, NULL, F32(MILLION),
        SORTED(200), F32(MILLION));
    ADD("bincount_i64_1000", "bincount", check_histogram, NULL,
        INDICES(KILN_I64, 1000, 3 * MILLION));
    ADD("bincount_weighted_f64_1000", "bincount", check_histogram, NULL,
        INDICES(KILN_I32, 1000, MILLION), F64(MILLION));
}

static row *add_levels(const char *name, sample_array input) {
    row *added = ADD(name, "histogram", check_histogram, NULL, input);
    set_number(added, "bins", 256);
    set_number(added, "low", 0);
    set_number(added, "high", 255);
    return added;
}

static void add_published_rows(void) {
    const char *oddity = "The published row rescaled its input until one bin held nearly all.";
    begin_group("arrayfire", "histogram");
    add_levels("Histogram_f32", LEVELS(KILN_F32))->published_oddity = oddity;
    add_levels("Histogram_f64", LEVELS(KILN_F64))->published_oddity = oddity;
    add_levels("Image_Histogram", SAMPLE(KILN_F32, picture, FRAME_HEIGHT, FRAME_WIDTH));
}

void add_indexing_rows(void) {
    add_published_rows();
    add_tensor_rows();
    add_movement_rows();
    add_search_rows();
    add_indexing_sweep();
}
