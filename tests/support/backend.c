#include "tests/support/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *backend_name(backend which) {
    static const char *const names[] = {"baseline", "avx2", "avx512", "opencl", "discrete opencl"};
    return names[which];
}

kiln_options backend_options(backend which) {
    static const int threads[BACKEND_COUNT] = {1, 3, 2, 2, 2};
    kiln_options options = {
        .on = is_opencl(which) ? "opencl" : "cpu", .threads = threads[which], .test.poison = true};
    if (!is_opencl(which)) options.instruction_set = backend_name(which);
    if (which == OPENCL_DISCRETE) {
        options.test.discrete = true;
        const char *group_size = getenv("KILN_TEST_GROUP");
        options.test.max_group_size = group_size ? strtoul(group_size, NULL, 10) : 256;
        options.test.local_memory_bytes = 32768;
        options.test.max_allocation_bytes = 1 << 28;
    }
    return options;
}

kiln_context *open_with(const kiln_options *options) {
    kiln_context *context;
    ASSERT_OK(kiln_open(options, &context));
    kiln_device_info host;
    ASSERT_OK(kiln_describe_device(context, 0, &host));
    if (options && options->instruction_set && strcmp(options->instruction_set, host.driver) != 0)
        printf("note: this processor lacks %s, so %s ran in its place\n", options->instruction_set,
               host.driver);
    return context;
}

kiln_context *open_backend(backend which) {
    kiln_options options = backend_options(which);
    return open_with(&options);
}

kiln_counters counters_of(kiln_context *context) {
    kiln_counters counters;
    ASSERT_OK(kiln_get_counters(context, &counters));
    return counters;
}

void close_clean(kiln_context *context) {
    kiln_counters counters = counters_of(context);
    ck_assert_uint_eq(counters.live_arrays, 0);
    ck_assert_uint_eq(counters.live_bytes, 0);
    kiln_close(context);
}

void close_backend(kiln_context *context, backend which) {
    kiln_counters counters = counters_of(context);
    ck_assert_uint_eq(is_opencl(which) ? counters.cpu_tasks : counters.opencl_tasks, 0);
    if (is_opencl(which)) ck_assert_uint_gt(counters.opencl_tasks, 0);
    close_clean(context);
}
