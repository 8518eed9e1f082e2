/* A context on auto whose OpenCL device passes for a GPU so fast that it gets all but brief work.
 */
#ifndef TESTS_RUNTIME_EAGER_GPU_H
#define TESTS_RUNTIME_EAGER_GPU_H

#include "src/graph/context.h"
#include "tests/support/backend.h"

/* A clock that stands still teaches nothing, so the models decide. */
static inline double stopped_clock(void) { return 0; }

static inline kiln_context *open_eager_gpu(int threads) {
    kiln_options options = backend_options(OPENCL_DISCRETE);
    options.on = "auto";
    options.threads = threads;
    kiln_context *context = open_with(&options);
    ck_assert_int_gt(kiln_device_count(context), 1);
    context->machine.memory.clock = stopped_clock;
    context->machine.candidates = 1U << 1;
    memory_device(&context->machine.memory, 1)->model =
        (device_model){1e-7, 1e15, 1e15, 1e15, 1, 1e-7, 1e15, 1e-4};
    return context;
}

#endif
