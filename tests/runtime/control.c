/* Budgets, traces, routing, saved models and tuning files. */
#include "src/graph/context.h"
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/resource.h>

TEST(control, a_budget_is_never_exceeded) {
    enum { BUDGET = 32 << 20 };
    kiln_context *context = open_with(&(kiln_options){.on = "cpu", .memory_budget = BUDGET});
    generator source = {1};
    for (int i = 0; i < 300; i++) {
        kiln_scope *s = kiln_begin(context);
        ASSERT_OK(kiln_eval(
            s, 1,
            (kiln_array[]){kiln_full(
                s, 1, KILN_U8, KILN_SHAPE(1 + random_below(&source, BUDGET >> i % 8) * 7 / 8))}));
        ck_assert_uint_le(counters_of(context).live_bytes + counters_of(context).idle_bytes,
                          BUDGET);
        ASSERT_OK(kiln_end(s));
    }
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_full(s, 1, KILN_U8, KILN_SHAPE(25 << 20));
    ASSERT_OK(kiln_eval(s, 1, &x));
    kiln_array two = kiln_integer(s, 2);
    kiln_replace(s, &x, kiln_mul(s, x, two));
    ASSERT_OK(kiln_eval(s, 1, &x));
    ASSERT_FAILS(kiln_eval(s, 1, (kiln_array[]){kiln_mul(s, x, two)}), KILN_ERROR_MEMORY,
                 "no room");
    kiln_close(context);
}

static int64_t resident_pages(void) {
    char line[128] = "", *rest;
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    strtoll(line, &rest, 10);
    return strtoll(rest, NULL, 10);
}

TEST(control, a_million_ops_leave_memory_flat) {
    kiln_context *context = open_with(NULL);
    kiln_scope *outer = kiln_begin(context);
    kiln_array x = filled(outer, KILN_I32, 100, 0);
    int64_t early = 0;
    for (int i = 0; i < 1000000; i++) {
        kiln_scope *s = kiln_nest(outer);
        kiln_replace(s, &x, kiln_add(s, x, kiln_integer(s, 1)));
        kiln_end(s);
        if (i == 10000) early = resident_pages();
    }
    ck_assert_int_lt(resident_pages(), early + 256);
    assert_filled(outer, x, 1000000);
    kiln_close(context);
}

TEST(control, the_trace_has_tasks_transfers_and_builds) {
    enter_scratch_directory();
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.trace_file = "trace.json";
    kiln_context *context = open_with(&options);
    kiln_scope *s = kiln_begin(context);
    assert_filled(s, kiln_neg(s, filled(s, KILN_F32, 1000, 1)), -1);
    kiln_close(context);
    json_t *events = json_load_file("trace.json", 0, NULL), *event;
    char order[256] = "";
    size_t index;
    json_array_foreach (events, index, event) {
        const char *name, *category;
        json_int_t duration;
        if (json_unpack(event, "{ss ss sI}", "name", &name, "cat", &category, "dur", &duration) ==
                0 &&
            duration >= 0)
            snprintf(order + strlen(order), sizeof order - strlen(order), "%s %s, ", category,
                     name);
    }
    ck_assert_str_eq(order,
                     "transfer upload, build cl/fused/map.cl, task map, transfer download, ");
    json_decref(events);
    ASSERT_FAILS(kiln_open(&(kiln_options){.trace_file = "missing/trace.json"}, &context),
                 KILN_ERROR_FILE, "cannot write the trace");
}

TEST(control, named_ops_stay_on_the_cpu) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.cpu_ops = "Mean, abs";
    kiln_context *context = open_with(&options);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_F32, 1000, -2);
    assert_filled(s, kiln_mean(s, x, 0), -2);
    assert_filled(s, kiln_neg(s, kiln_abs(s, x)), -2);
    ck_assert_uint_eq(counters_of(context).opencl_tasks, 0);
    assert_filled(s, kiln_neg(s, x), 2);
    ck_assert_uint_eq(counters_of(context).opencl_tasks, 1);
    kiln_close(context);
}

static double saved_bandwidth(int threads) {
    kiln_context *context =
        open_with(&(kiln_options){.threads = threads, .cache_directory = "cache"});
    kiln_device_speeds speeds;
    ASSERT_OK(kiln_get_speeds(context, 0, &speeds));
    kiln_close(context);
    return speeds.bandwidth;
}

TEST(control, a_model_is_saved_for_its_device_and_ignored_when_damaged) {
    enter_scratch_directory();
    double guessed = saved_bandwidth(2), other = saved_bandwidth(3);
    ASSERT_SHELL("KILN_CACHE_DIR=cache $KILN calibrate --on cpu --threads 2", 0, "\ncpu ");
    ck_assert_double_ne(saved_bandwidth(2), guessed);
    ck_assert_double_eq(saved_bandwidth(3), other);
    ASSERT_SHELL("printf x | dd of=$(echo cache/*/*) bs=1 seek=20 conv=notrunc", 0, "");
    ck_assert_double_eq(saved_bandwidth(2), guessed);
}

static int64_t peak_resident_bytes(void) {
    struct rusage usage;
    ck_assert_int_eq(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss * KIB;
}

/* Without a budget, its probes take three arrays of 64 MiB. */
TEST(control, calibration_keeps_to_the_budget_and_leaves_the_trace_whole) {
    enter_scratch_directory();
    setenv("KILN_TRACE", "trace.json", 1);
    kiln_context *context = open_with(
        &(kiln_options){.threads = 1, .cache_directory = "cache", .memory_budget = 8 * MIB});
    int64_t before = peak_resident_bytes();
    ASSERT_OK(kiln_calibrate(context, HOST));
    ck_assert_int_lt(peak_resident_bytes() - before, 128 * MIB);
    kiln_close(context);
    json_t *events = json_load_file("trace.json", 0, NULL);
    ck_assert_uint_gt(json_array_size(events), 1);
    json_decref(events);
}

/* The checksum is right, so only the check of the contents stands between them and the scheduler.
 */
TEST(control, a_model_with_any_contents_is_safe) {
    enter_scratch_directory();
    generator source = {7};
    for (int round = 0; round < 100; round++) {
        kiln_options options = {.threads = 2, .cache_directory = "cache"};
        kiln_context *context = open_with(&options);
        kiln_scope *s = kiln_begin(context);
        assert_filled(s, kiln_sum(s, filled(s, KILN_F32, 100000, 1), 0), 100000);
        experience *known = context->machine.experiences[HOST];
        device *host = memory_device(&context->machine.memory, HOST);
        for (record *each = known->records; each < known->records + MOST_RECORDS; each++)
            if (each->count)
                ((uint8_t *)each)[random_below(&source, sizeof *each)] = random_bits(&source);
        ((uint8_t *)&host->model)[random_below(&source, sizeof host->model)] = random_bits(&source);
        experience_save("cache", host, known);
        kiln_close(context);
    }
}

static int tuned_value(const char *name, const int *saved) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.cache_directory = "cache";
    kiln_context *context = open_with(&options);
    kiln_tunable info = {.name = ""};
    for (int i = 0; strcmp(info.name, name) != 0; i++)
        ASSERT_OK(kiln_describe_tunable(context, 1, i, &info));
    if (saved) {
        ASSERT_FAILS(kiln_set_tunable(context, 1, name, 3), KILN_ERROR_ARGUMENT, "not a choice");
        ASSERT_OK(kiln_set_tunable(context, 1, name, *saved));
        ASSERT_OK(kiln_save_tuning(context, 1, NULL));
    }
    kiln_close(context);
    return info.value;
}

TEST(control, tuning_files_are_kept_and_may_be_edited) {
    enter_scratch_directory();
    ck_assert_int_eq(tuned_value("map_group", &(int){64}), 256);
    ASSERT_SHELL("cat cache/kiln-tuning/gpu-*.txt", 0, "kiln-tuning 1\nmap_group 64\n");
    ck_assert_int_eq(tuned_value("map_group", NULL), 64);
    ASSERT_SHELL("printf 'My notes\\r\\n\\r\\nMAP_GROUP = 128 # best\\r\\nfold_group 7\\ngone 1' "
                 ">$(echo cache/kiln-tuning/*)",
                 0, "");
    ck_assert_int_eq(tuned_value("map_group", NULL), 128);
    ck_assert_int_eq(tuned_value("fold_group", NULL), 256);
}
