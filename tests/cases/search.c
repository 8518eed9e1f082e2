/* Searching, counting and histograms, against references that look at every element. */
#include "tests/support/case_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_reduced(const op_case *row, int axis, int rank) {
    if (case_has(row, "axis", "all")) return true;
    for (char *text = (char *)case_text(row, "axis"); *text; text += *text == ',')
        if ((strtol(text, &text, 10) + rank) % rank == axis) return true;
    return false;
}

/* Sets `lines` to x's shape with the reduced axes at 1, and `within` to the converse. */
static expectation reduction(const op_case *row, const tensor *x, tensor *lines, tensor *within) {
    *lines = *within = *x;
    int64_t shape[KILN_MAX_RANK];
    int rank = 0;
    for (int axis = 0; axis < x->rank; axis++) {
        bool reduced = is_reduced(row, axis, x->rank);
        (reduced ? lines : within)->shape[axis] = 1;
        if (!reduced || case_has(row, "keepdims", "true")) shape[rank++] = lines->shape[axis];
    }
    return expectation_create(KILN_I64, rank, shape);
}

static expectation extreme(const op_case *row, const tensor *x) {
    tensor lines, within;
    expectation result = reduction(row, x, &lines, &within);
    bool skips = strstr(row->op, "nan") != NULL, smallest = strstr(row->op, "min") != NULL;
    long double *best = calloc(result.form.count + 1, sizeof *best);
    for (int64_t i = 0; i < result.form.count; i++) result.values[i] = -1;
    for (int64_t i = 0, at[KILN_MAX_RANK]; i < x->count; i++) {
        tensor_unravel(x, i, at);
        int64_t line = tensor_locate(&lines, x->rank, at);
        long double value = smallest ? -tensor_real(x, i) : tensor_real(x, i);
        if (isnan(best[line]) || (skips && isnan(value))) continue;
        if (result.values[line] != -1 && value <= best[line]) continue;
        best[line] = value;
        result.values[line] = tensor_locate(&within, x->rank, at);
    }
    free(best);
    return result;
}

static expectation counted(const op_case *row, const tensor *x) {
    tensor lines, within;
    expectation result = reduction(row, x, &lines, &within);
    for (int64_t i = 0, at[KILN_MAX_RANK]; i < x->count; i++) {
        tensor_unravel(x, i, at);
        result.values[tensor_locate(&lines, x->rank, at)] += tensor_get(x, i) != 0;
    }
    return result;
}

static expectation places(const op_case *row, const tensor *x) {
    bool flat = !strcmp(row->op, "flatnonzero"), by_axis = !strcmp(row->op, "nonzero");
    int64_t count = 0, next = 0, at[KILN_MAX_RANK];
    for (int64_t i = 0; i < x->count; i++) count += tensor_get(x, i) != 0;
    expectation result = expectation_create(
        KILN_I64, flat ? 1 : 2, (int64_t[]){by_axis ? x->rank : count, by_axis ? count : x->rank});
    for (int64_t i = 0; i < x->count; i++) {
        if (tensor_get(x, i) == 0) continue;
        tensor_unravel(x, i, at);
        if (flat) result.values[next] = i;
        for (int axis = 0; axis < x->rank && !flat; axis++)
            result.values[by_axis ? axis * count + next : next * x->rank + axis] = at[axis];
        next++;
    }
    return result;
}

static int compare(const void *left, const void *right) {
    long double a = *(const long double *)left, b = *(const long double *)right;
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

static long double *values_of(const tensor *self) {
    long double *values = calloc(self->count + 1, sizeof *values);
    for (int64_t i = 0; i < self->count; i++) values[i] = tensor_real(self, i);
    return values;
}

static expectation looked_up(const op_case *row, const tensor *inputs) {
    bool sorted = !strcmp(row->op, "searchsorted"), members = !strcmp(row->op, "isin");
    const tensor *x = &inputs[sorted], *table = &inputs[!sorted];
    bool equals =
        !members && (sorted ? case_has(row, "side", "right") : case_has(row, "right", "false"));
    expectation result = expectation_create(members ? KILN_BOOL : KILN_I64, x->rank, x->shape);
    long double *entries = values_of(table);
    bool descends = !sorted && table->count > 0 && entries[0] > entries[table->count - 1];
    for (int64_t i = 0; i < x->count; i++) {
        long double value = tensor_real(x, i);
        int64_t found = 0;
        for (int64_t j = 0; j < table->count; j++)
            found +=
                members ? entries[j] == value : (compare(&entries[j], &value) < equals) != descends;
        result.values[i] = members ? found > 0 : found;
    }
    free(entries);
    return result;
}

static bool is_weighted(const op_case *row) {
    int operands = 1;
    for (const char *text = row->shapes; *text; text++) operands += *text == ' ';
    return operands > (strcmp(row->op, "histogram_edges") ? 1 : 2);
}

static expectation binned(const tensor *x, const long double *edges, int64_t bins,
                          const tensor *weights) {
    bool real = weights && type_in(weights->dtype, FLOAT_TYPES);
    expectation result = expectation_create(real ? weights->dtype : KILN_I64, 1, &bins);
    for (int64_t i = 0; i < x->count; i++) {
        long double value = tensor_real(x, i);
        int64_t bin = edges ? 0 : (int64_t)value;
        while (edges && bin < bins - 1 && value >= edges[bin + 1]) bin++;
        if (edges && !(bins > 0 && value >= edges[0] && value <= edges[bins])) continue;
        result.values[bin] += weights ? tensor_real(weights, i) : 1;
        if (real) result.tolerances[bin] += type_ulp(weights->dtype, cabsl(result.values[bin]) + 1);
    }
    return result;
}

static expectation between_edges(const op_case *row, const tensor *inputs) {
    long double *edges = values_of(&inputs[1]);
    expectation result =
        binned(inputs, edges, inputs[1].count - 1, is_weighted(row) ? &inputs[2] : NULL);
    free(edges);
    return result;
}

/* The rows' limits and bins make every edge exact. */
static expectation equal_bins(const op_case *row, const tensor *inputs) {
    long double low = case_number(row, "low"), high = case_number(row, "high"), edges[65] = {0};
    long double least = inputs->count ? INFINITY : 0, most = inputs->count ? -INFINITY : 1;
    for (int64_t i = 0; i < inputs->count; i++)
        least = fminl(least, tensor_real(inputs, i)), most = fmaxl(most, tensor_real(inputs, i));
    low = isnan(low) ? least : low, high = isnan(high) ? most : high;
    if (low == high) low -= 0.5L, high += 0.5L;
    int64_t bins = (int64_t)case_number(row, "bins");
    for (int64_t i = 0; i <= bins; i++) edges[i] = low + (high - low) * i / bins;
    if (row->result == 0) return binned(inputs, edges, bins, is_weighted(row) ? &inputs[1] : NULL);
    bool narrow = type_in(inputs->dtype, TYPE(F16) | TYPE(F32));
    expectation result = expectation_create(narrow ? KILN_F32 : KILN_F64, KILN_SHAPE(bins + 1));
    for (int64_t i = 0; i <= bins; i++) result.values[i] = edges[i];
    return result;
}

static expectation occurrences(const op_case *row, const tensor *inputs) {
    long double bins = case_number(row, "minlength");
    for (int64_t i = 0; i < inputs->count; i++) bins = fmaxl(bins, tensor_real(inputs, i) + 1);
    return binned(inputs, NULL, (int64_t)bins, is_weighted(row) ? &inputs[1] : NULL);
}

static void sort_tensor(tensor *self, bool descending, bool keeps_nan) {
    long double *values = values_of(self);
    for (int64_t i = 0; i < self->count && !keeps_nan; i++)
        values[i] = isnan(values[i]) ? 2 : values[i];
    qsort(values, self->count, sizeof *values, compare);
    for (int64_t i = 0; i < self->count; i++)
        tensor_set(self, i, values[descending ? self->count - 1 - i : i]);
    free(values);
}

#define FILL(name, first, second)                                    \
    static void name(tensor *inputs, int count, generator *source) { \
        first(inputs, count, source);                                \
        second;                                                      \
    }

/* Small numbers with many ties. */
static void small(tensor *inputs, int count, generator *source) {
    for (tensor *next = inputs; next < inputs + count; next++)
        for (int64_t i = 0; i < next->count; i++)
            tensor_set(next, i, random_below(source, next->dtype == KILN_BOOL ? 2 : 23));
}

static void plain(tensor *inputs, int count, generator *source) {
    for (int i = 0; i < count; i++) fill_plain(&inputs[i], source);
}

static void float_weights(tensor *weights, generator *source) {
    tensor_free(weights);
    *weights = tensor_create(KILN_F32, weights[-1].rank, weights[-1].shape);
    fill_plain(weights, source);
}

#define awkward fill_all_awkward
FILL(sorted_first, awkward, sort_tensor(inputs, false, true))
FILL(evenly_sorted, plain, sort_tensor(inputs, false, true))
FILL(rising, awkward, sort_tensor(&inputs[1], false, false))
FILL(falling, awkward, sort_tensor(&inputs[1], true, false))
FILL(evenly_rising, plain, sort_tensor(&inputs[1], false, false))
FILL(small_rising, small, sort_tensor(&inputs[1], false, false))
FILL(small_weighted, small, float_weights(&inputs[1], source))
FILL(late_nan, plain, tensor_set(inputs, inputs->count - 3, NAN))

enum {
    F32 = TYPE(F32),
    I32 = TYPE(I32),
    BOOL = TYPE(BOOL),
    ORDERED = ORDERED_TYPES,
    ANY = NUMBER_TYPES | BOOL,
    TABLES = TYPE(I16) | TYPE(U64) | TYPE(F64)
};

static const op_case searches_on_every_backend[] = {
    {"argmax", F32, "5x41", "axis=1", extreme, awkward},
    {"argmin", F32, "41x5", "axis=-1 keepdims=true", extreme, awkward},
    {"nanargmax", F32, "9x70", "axis=0", extreme, awkward},
    {"nanargmin", F32, "200x2", "axis=1", extreme, awkward},
    {"argmin", F32, "3x4x5x6", "axis=2,1", extreme, small},
    {"argmin", F32, "9001", NULL, extreme, late_nan},
    {"argmin", F32, "2x1001x3", "axis=1", extreme, small},
    {"argmax", F32, "()", NULL, extreme},
    {"argmax", F32, "0x4", "axis=1", extreme},
    {"count_nonzero", BOOL, "3x1001", "keepdims=true", counted},
    {"flatnonzero", BOOL, "3x1001", NULL, places},
    {"nonzero", BOOL, "77", NULL, places},
    {"nonzero", BOOL, "3x0", NULL, places},
    {"argwhere", BOOL, "30", NULL, places},
    {"searchsorted", F32, "67 5x30", NULL, looked_up, sorted_first},
    {"searchsorted", F32, "64 2000", "side=right", looked_up, sorted_first},
    {"searchsorted", F32, "1 ()", NULL, looked_up},
    {"digitize", F32, "7x99 30", NULL, looked_up, rising},
    {"digitize", F32, "700 30", "right=true", looked_up, falling},
    {"digitize", F32, "3 300", NULL, looked_up, falling},
    {"digitize", F32, "50 9", "right=true", looked_up, rising},
    {"isin", F32, "99 1", NULL, looked_up, small},
    {"histogram_edges", F32, "9x99 20", NULL, between_edges, rising},
    {"histogram_edges", F32, "300 5000", NULL, between_edges, evenly_rising},
    {"histogram_edges", F32, "2500 4 2500", NULL, between_edges, evenly_rising, .only = NOT_SHARED},
    {"histogram_edges", F32, "5 1", NULL, between_edges},
    {"histogram", F32, "9x999", "bins=8 low=-3 high=5", equal_bins, awkward},
    {"bincount", TYPE(I64), "900", "minlength=30", occurrences, small, .only = NOT_SHARED},
};
CASE_TABLE(search, searches_on_every_backend)

static const op_case further_extremes[] = {
    {"argmax", ORDERED, "5x41", "axis=1", extreme, awkward},
    {"argmin", ORDERED, "41x5", "axis=1", extreme, awkward},
    {"nanargmax", ORDERED, "9x70", "axis=0", extreme, awkward},
    {"nanargmin", ORDERED, "2x301", "axis=1", extreme, awkward},
    {"argmax", ORDERED, "20x67", "axis=1", extreme},
    {"argmin", TYPE(I8) | TYPE(F16) | TYPE(U64), "15363", NULL, extreme},
    {"argmin", ORDERED, "3x4x50", NULL, extreme, small},
    {"argmax", F32, "3x4x5x6", "axis=0,2 keepdims=true", extreme, small},
    {"argmin", F32, "5x6", "axis=0", extreme, small, .all_forms = true},
    {"argmax", F32, "2x2x3x2x2x3", "axis=1,-1", extreme, small, .only = ONLY_CPU},
    {"argmin", F32, "4x1", "axis=1", extreme},
    {"argmax", F32, "200003", NULL, extreme},
    {"argmin", F32, "70001x3", "axis=0", extreme, small},
    {"nanargmin", ORDERED, "2x701x3", "axis=1", extreme, awkward, .only = ONLY_CPU},
    {"argmax", ORDERED, "701x9", "axis=1", extreme, .only = ONLY_CPU},
    {"nanargmax", F32, "2x70x1100", "axis=1", extreme, late_nan},
    {"argmax", F32, "1500x100", "axis=1", extreme},
};
FURTHER_CASES(search, further_extremes)

static const op_case further_searches[] = {
    {"count_nonzero", ANY, "5x41", "axis=0", counted, awkward, .only = ONLY_CPU},
    {"count_nonzero", ANY, "1100", NULL, counted, awkward, .only = ONLY_CPU},
    {"count_nonzero", F32, "3x4x5", "axis=0,2", counted, awkward},
    {"count_nonzero", BOOL, "0", NULL, counted, .only = ONLY_CPU},
    {"flatnonzero", ANY, "5x41", NULL, places, awkward, .only = ONLY_CPU},
    {"nonzero", BOOL, "37x41", NULL, places},
    {"argwhere", I32, "3x4x1x5", NULL, places, small, .only = ONLY_CPU},
    {"argwhere", I32, "()", NULL, places, .only = ONLY_CPU},
    {"searchsorted", ORDERED, "30 200", NULL, looked_up, sorted_first, .only = ONLY_CPU},
    {"searchsorted", TABLES, "90 900", "side=right", looked_up, evenly_sorted},
    {"searchsorted", F32, "0 4", NULL, looked_up, .only = ONLY_CPU},
    {"searchsorted", F32, "5 140001", "side=right", looked_up, evenly_sorted},
    {"digitize", TABLES, "200 30", "right=true", looked_up, falling},
    {"isin", ORDERED, "3x99 3x9", NULL, looked_up, awkward, .only = ONLY_CPU},
    {"isin", INTEGER_TYPES, "600 9", NULL, looked_up, small, .only = ONLY_CPU},
    {"isin", F32, "99 12", NULL, looked_up, awkward},
    {"isin", I32, "5 0", NULL, looked_up, .only = ONLY_CPU},
    {"histogram_edges", TABLES, "9x99 20", NULL, between_edges, rising},
    {"histogram_edges", F32, "140001 9 140001", NULL, between_edges, evenly_rising},
    {"histogram_edges", ORDERED, "9x30 7 9x30", NULL, between_edges, small_rising,
     .only = ONLY_CPU},
    {"histogram", ORDERED, "9x30", "bins=16", equal_bins, small, .only = ONLY_CPU},
    {"histogram", ORDERED, "30", "bins=4 low=-1", equal_bins, small, .only = ONLY_CPU, .result = 1},
    {"histogram", TYPE(U8) | TYPE(I8), "140001", "bins=16 low=-64 high=192", equal_bins},
    {"histogram", TYPE(F64) | TYPE(I16), "999", "bins=8 low=-3 high=5", equal_bins, awkward,
     .only = ONLY_CPU},
    {"histogram", F32, "500 500", "bins=4", equal_bins, small},
    {"histogram", F32, "1", "bins=2", equal_bins, small, .only = ONLY_CPU},
    {"histogram", F32, "0", "bins=2", equal_bins, .only = ONLY_CPU},
    {"bincount", INTEGER_TYPES | BOOL, "9x30", NULL, occurrences, small, .only = ONLY_CPU},
    {"bincount", I32, "900 900", NULL, occurrences, small_weighted},
    {"bincount", TYPE(U16) | TYPE(U8), "140001", NULL, occurrences, .only = ONLY_CPU},
    {"bincount", I32, "0", "minlength=3", occurrences, .only = ONLY_CPU},
};
FURTHER_CASES(search, further_searches)

TEST(search, groups_of_any_size) {
    static const op_case rows[] = {
        {"argmin", F32, "3x700x5", "axis=1", extreme, small},
        {"argmax", F32, "9001", NULL, extreme},
        {"flatnonzero", BOOL, "2500", NULL, places},
        {"histogram_edges", F32, "5000 40", NULL, between_edges, evenly_rising},
    };
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.test.max_group_size = 32;
    run_cases(rows, run_is_thorough() ? sizeof rows / sizeof *rows : 2, &options, OPENCL_DISCRETE);
    if (!run_is_thorough()) return;
    options.test.max_group_size = 1;
    options.test.no_fp64 = true;
    run_cases(rows, sizeof rows / sizeof *rows, &options, OPENCL_DISCRETE);
}
