/* The segmented suites. The sorts have the key types, length distributions and entropies of CUB's
 * benchmark of its segmented sort. docs/sorting.md defines them. */
#include "bench/rows.h"
#include "bench/segmented/parts.h"

#include <kiln/kiln.h>
#include <math.h>
#include <string.h>

enum { SMALL = 22, LARGE = 26, LARGEST = 30 }; /* logs of the number of keys */

static const kiln_dtype key_types[] = {KILN_I8,   KILN_I16, KILN_I32, KILN_I64,
                                       KILN_I128, KILN_F32, KILN_F64};

/* `size` is the log of the number of segments for a power law, and else of the longest one. */
typedef struct lengths {
    const char *name;
    int size;
    bool is_sparse; /* whether the keys have low entropy */
} lengths;

static bool is_power_law(lengths rule) { return rule.name[0] == 'p'; }

static sample_array random_keys(kiln_dtype dtype, int size) {
    bool is_float = dtype == KILN_F32 || dtype == KILN_F64;
    return (sample_array){dtype, 1, {INT64_C(1) << size}, is_float ? &signed_fill : &uniform_fill};
}

static sample_array offsets_for(int size, const fill *rule, int64_t segments) {
    return (sample_array){KILN_I32, 1, {segments + 1}, rule, INT64_C(1) << size};
}

static sample_array offsets_of(lengths rule, int size) {
    if (is_power_law(rule)) return offsets_for(size, &power_offsets_fill, 1 << rule.size);
    double segments = ldexp(4.0 / 3, size - rule.size);
    return offsets_for(size, &even_offsets_fill, (int64_t)(segments + sqrt(segments)));
}

static row *add_segmented(const char *op, const char *title, kiln_dtype dtype, int size,
                          lengths rule, const char *suffix) {
    int count = kiln_find_op(op)->array_count;
    row *added = add_row(op, strstr(op, "sort") ? check_segmented_sort : check_segmented_fold,
                         count, random_keys(dtype, size), "%s_%s_2^%d_%s_2^%d%s", title,
                         kiln_dtype_name(dtype), size, rule.name, rule.size, suffix);
    if (rule.is_sparse) added->inputs[0].fill = &sparse_fill;
    added->inputs[count - 1] = offsets_of(rule, size);
    return added;
}

static row *add_sort(kiln_dtype dtype, int size, lengths rule, const char *suffix) {
    return add_segmented("segmented_sort", "SegSort", dtype, size, rule,
                         rule.is_sparse ? "_sparse" : suffix);
}

static void add_table(const char *suite, int size) {
    static const lengths rules[] = {
        {"power", 12},       {"power", 16}, {"power", 20}, {"power", 12, true}, {"power", 16, true},
        {"power", 20, true}, {"small", 1},  {"small", 2},  {"small", 4},        {"small", 6},
        {"small", 8},        {"large", 10}, {"large", 14}, {"large", 18}};
    for (int type = 0; type < COUNT(key_types); type++)
        for (int i = 0; i < COUNT(rules); i++) {
            begin_group(suite, rules[i].name);
            add_sort(key_types[type], size, rules[i], "");
        }
}

/* The whole table would take the peers half an hour, so each type has one of its rows. */
static void add_large_rows(void) {
    static const lengths rules[] = {{"small", 3},       {"power", 12, true}, {"power", 16},
                                    {"large", 16},      {"small", 2},        {"large", 12},
                                    {"power", 20, true}};
    begin_group("segmented", "2^26 keys");
    for (int i = 0; i < COUNT(key_types); i++) add_sort(key_types[i], LARGE, rules[i], "");
}

/* To be compared with the power-law row whose name each one's starts with. */
static void add_variations(kiln_dtype dtype) {
    static const struct {
        const char *suffix;
        const fill *keys;
        int values;
    } patterns[] = {{"_sorted", &rising_fill},
                    {"_reversed", &falling_fill},
                    {"_constant", &few_fill, 1},
                    {"_few", &few_fill, 8}};
    begin_group("segmented", "patterns");
    for (int i = 0; i < COUNT(patterns); i++) {
        row *added = add_sort(dtype, SMALL, (lengths){"power", 12}, patterns[i].suffix);
        added->inputs[0].fill = patterns[i].keys;
        added->inputs[0].parameter = patterns[i].values;
    }
    begin_group("segmented", "equal lengths");
    /* The key-weighted mean of log-normal lengths is exp(sigma^2) times their plain mean. */
    for (int size = 12; size <= 20; size += 4)
        add_sort(dtype, SMALL, (lengths){"power", size}, "_equal")->inputs[1] = offsets_for(
            SMALL, &equal_offsets_fill, llround(ldexp(exp(-LENGTH_SIGMA * LENGTH_SIGMA), size)));
}

static row *add_rows_op(const char *op, const char *title, check_function *check, kiln_dtype dtype,
                        int rows, int length) {
    sample_array keys = random_keys(dtype, 0);
    keys.rank = 2;
    keys.shape[0] = rows;
    keys.shape[1] = length;
    row *added =
        add_row(op, check, 1, keys, "%s_%s_%dx%d", title, kiln_dtype_name(dtype), rows, length);
    set_number(added, "axis", -1);
    return added;
}

static void add_other_ops(void) {
    const lengths tiny = {"power", 20}, middling = {"power", 12};
    begin_group("segmented", "other ops");
    add_rows_op("argsort", "Argsort", check_argsort, KILN_F32, 1, 1 << SMALL);
    add_rows_op("argsort", "Argsort", check_argsort, KILN_F64, 3001, 701);
    add_rows_op("argsort", "Argsort", check_argsort, KILN_I16, 1, 1000003);
    set_number(add_rows_op("top_k", "TopK", check_top_k, KILN_F32, 1, 1 << SMALL), "k", 100);
    set_number(add_rows_op("top_k", "TopK", check_top_k, KILN_F32, 4001, 1000), "k", 5);
    add_rows_op("median", "Median", check_median, KILN_F32, 1, 1 << SMALL);
    add_rows_op("median", "Median", check_median, KILN_F64, 3001, 701);
    add_rows_op("median", "Median", check_median, KILN_F32, 200003, 9);
    sample_array labels = {KILN_I32, 1, {1 << SMALL}, &few_fill, 10007};
    add_row("unique", check_unique, 1, labels, "Unique_i32_2^22");
    add_row("unique_values", check_unique, 1, labels, "UniqueValues_i32_2^22");
    add_segmented("segmented_sort_by_key", "SegSortByKey", KILN_F32, SMALL, middling, "");
    add_segmented("segmented_sum", "SegSum", KILN_F32, SMALL, middling, "");
    add_segmented("segmented_sum", "SegSum", KILN_I32, SMALL, tiny, "");
    add_segmented("segmented_max", "SegMax", KILN_F64, SMALL, (lengths){"power", 16}, "");
}

void add_segmented_rows(void) {
    add_table("segmented", SMALL);
    add_large_rows();
    add_variations(KILN_I8);
    add_variations(KILN_F32);
    add_variations(KILN_I128);
    add_other_ops();
    add_table("segmented-huge", LARGEST);
    add_sort_sweep();
}
