/* Automatic placement, with a simulated GPU: a fast model, memory of its own, and the CPU's code.
 */
#include "tests/runtime/eager_gpu.h"
#include "tests/support/arrays.h"

#include <stdlib.h>

enum { COUNT = 1 << 20 };

typedef struct simulated_gpu {
    device base;
    device *host;
    implementation methods[3];

    bool fails_to_allocate, fails_to_start, fails_late, fails_to_build;
} simulated_gpu;

static simulated_gpu gpu;

static void gpu_close(device *self) { (void)self; }

static kiln_status gpu_allocate(device *self, size_t bytes, void **memory) {
    (void)self;
    return gpu.fails_to_allocate ? FAIL(KILN_ERROR_MEMORY, "simulated")
                                 : gpu.host->methods->allocate(gpu.host, bytes, memory);
}

static kiln_status gpu_start(device *self, const implementation *method, const task *work_item) {
    (void)self, (void)method;
    return gpu.fails_to_start ? FAIL(KILN_ERROR_DEVICE, "simulated")
                              : device_choose(gpu.host, work_item, NULL)->run(gpu.host, work_item);
}

static kiln_status gpu_wait(device *self) {
    (void)self;
    return gpu.fails_late ? FAIL(KILN_ERROR_DEVICE, "simulated") : KILN_OK;
}

static kiln_status gpu_upload(device *self, void *memory, const void *source, size_t bytes) {
    (void)self;
    memcpy(memory, source, bytes);
    return KILN_OK;
}

static kiln_status gpu_download(device *self, void *memory, size_t offset, void *target,
                                size_t bytes) {
    return gpu_upload(self, target, (char *)memory + offset, bytes);
}

static kiln_status gpu_poison(device *self, void *memory, size_t bytes) {
    (void)self;
    memset(memory, 0, bytes);
    return KILN_OK;
}

static kiln_status gpu_build(device *self) {
    (void)self;
    return gpu.fails_to_build ? FAIL(KILN_ERROR_DEVICE, "simulated") : KILN_OK;
}

static kiln_context *open_with_gpu(void) {
    static device_methods methods = {.close = gpu_close,
                                     .allocate = gpu_allocate,
                                     .start = gpu_start,
                                     .wait = gpu_wait,
                                     .build = gpu_build,
                                     .save = gpu_close,
                                     .poison = gpu_poison,
                                     .upload = gpu_upload,
                                     .download = gpu_download};
    kiln_context *context = open_with(&(kiln_options){.threads = 2, .instruction_set = "baseline"});
    device *host = memory_device(&context->machine.memory, HOST);
    methods.release = host->methods->release;
    gpu = (simulated_gpu){
        .base = {.methods = &methods,
                 .implementations = gpu.methods,
                 .model = {10e-6, 500e9, 10e12, 300e9, 50e3, 10e-6, 8e9, 0.3},
                 .selector = "opencl:0",
                 .kind = KILN_DEVICE_OPENCL_GPU,
                 .memory_bytes = 1 << 30,
                 .max_allocation_bytes = 1 << 24,
                 .has_fp64 = true},
        .host = host,
        .methods = {{.kind = &map_task, .name = "simulated"},
                    {.kind = &fold_task, .name = "simulated"}},

    };
    context->machine.discover = NULL;
    context->machine.background.manual = true;
    context->machine.memory.clock = stopped_clock;
    machine_add_device(&context->machine, &gpu.base);
    return context;
}

/* Evaluates, and checks where that ran and why. */
static void assert_placed(kiln_scope *scope, kiln_array array, int where, const char *why) {
    kiln_placement placement;
    ASSERT_OK(kiln_eval(scope, 1, &array));
    ASSERT_OK(kiln_explain(scope, &placement));
    ck_assert_msg(placement.device == where && strstr(placement.explanation, why), "%s",
                  placement.explanation);
}

static kiln_array heavy(kiln_scope *s, kiln_array x) { return kiln_tgamma(s, kiln_tgamma(s, x)); }

static kiln_context *open_warm(void) {
    kiln_context *context = open_with_gpu();
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_F32, COUNT, 1);
    ASSERT_OK(kiln_warm_up(s, 1, (kiln_array[]){heavy(s, x)}));
    ASSERT_OK(kiln_warm_up(s, 1, (kiln_array[]){kiln_neg(s, x)}));
    kiln_end(s);
    kiln_trim(context);
    return context;
}

TEST(schedule, a_small_job_starts_no_driver) {
    kiln_context *context = open_with(NULL);
    kiln_scope *s = kiln_begin(context);
    assert_placed(s, kiln_max(s, kiln_abs(s, filled(s, KILN_F32, 10000, -2)), 0), HOST,
                  "shorter than a device's launch");
    assert_placed(s, heavy(s, filled(s, KILN_F32, COUNT, 1)), HOST,
                  "would not repay starting a driver");
    ck_assert(context->machine.discover != NULL);
    kiln_close(context);
}

TEST(schedule, size_work_and_residency_each_decide) {
    kiln_context *context = open_warm();
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_F32, COUNT, 1);
    assert_placed(s, heavy(s, filled(s, KILN_F32, 100, 1)), HOST, "shorter");
    assert_placed(s, kiln_neg(s, x), HOST, "would first need the data");
    assert_placed(s, heavy(s, x), 1, "fastest; cpu");
    assert_placed(s, kiln_neg(s, x), 1, "fastest");
    assert_placed(s, heavy(s, filled(s, KILN_F32, 5 * (int64_t)COUNT, 1)), HOST, "no other device");
    gpu.base.has_fp64 = false;
    assert_placed(s, heavy(s, filled(s, KILN_F64, COUNT, 1)), HOST, "no other device");
    kiln_close(context);
}

TEST(schedule, a_loop_earns_its_transfer_and_then_stays) {
    kiln_context *context = open_warm();
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_F32, COUNT, 1);
    for (int i = 0; i < 100; i++) {
        kiln_replace(s, &x, kiln_neg(s, x));
        ASSERT_OK(kiln_eval(s, 1, &x));
    }
    kiln_counters counters = counters_of(context);
    ck_assert(counters.opencl_tasks > 90 && counters.opencl_tasks < 100);
    ck_assert_uint_eq(counters.uploaded_bytes, sizeof(float[COUNT]));
    ck_assert_uint_eq(counters.downloaded_bytes, 0);
    assert_filled(s, x, 1);
    kiln_close(context);
}

TEST(schedule, data_that_is_used_once_never_earns_a_transfer) {
    kiln_context *context = open_warm();
    kiln_scope *outer = kiln_begin(context);
    kiln_array reused = filled(outer, KILN_F32, 1, 2);
    static float frame[COUNT];
    for (int i = 0; i < 50; i++) {
        kiln_scope *s = kiln_nest(outer);
        assert_placed(s,
                      kiln_mul(s, kiln_borrow(s, frame, KILN_F32, KILN_SHAPE(COUNT), NULL), reused),
                      HOST, "need the data");
        ASSERT_OK(kiln_end(s));
    }
    kiln_close(context);
}

TEST_EACH(schedule, the_cpu_finishes_what_a_device_fails, 6) {
    kiln_context *context = open_warm();
    bool *faults[] = {&gpu.fails_to_allocate, &gpu.fails_to_start, &gpu.fails_late};
    *faults[_i % 3] = true;
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_F32, COUNT, 3);
    kiln_scope *step = kiln_nest(s);
    kiln_array y = kiln_keep(step, heavy(step, x));
    ASSERT_OK(kiln_end(step));
    if (_i >= 3) kiln_drop(s, x); /* so the task may write over it */
    assert_placed(s, y, HOST, "failed");
    ck_assert_uint_eq(counters_of(context).fallbacks, 1);
    tensor result = tensor_read(s, y);
    ck_assert_ldouble_eq_tol(tensor_real(&result, COUNT - 1), 1, 1e-5);
    tensor_free(&result);
    kiln_close(context);
}

TEST_EACH(schedule, the_cpu_works_until_a_build_is_done_and_on_if_it_fails, 2) {
    kiln_context *context = open_with_gpu();
    gpu.fails_to_build = _i;
    kiln_scope *s = kiln_begin(context);
    kiln_array x = filled(s, KILN_F32, COUNT, 1);
    for (int i = 0; i < 5; i++) assert_placed(s, heavy(s, x), HOST, "has not built");
    ASSERT_OK(kiln_warm_up(s, 0, NULL));
    assert_placed(s, heavy(s, x), _i ? HOST : 1, _i ? "has not built" : "later");
    ck_assert_uint_eq(counters_of(context).fallbacks, _i);
    kiln_close(context);
}

TEST(schedule, scopes_choose_their_own_devices) {
    kiln_context *context = open_with_gpu();
    kiln_scope *s = kiln_begin(context);
    ASSERT_OK(kiln_pin(s, "opencl:0"));
    kiln_scope *inner = kiln_nest(s);
    kiln_array x = kiln_neg(inner, filled(inner, KILN_F32, 10, 1));
    assert_placed(inner, x, 1, "pinned");
    ASSERT_OK(kiln_pin(inner, "cpu"));
    assert_placed(inner, x = kiln_neg(inner, x), HOST, "pinned");
    assert_filled(inner, x, 1);
    ASSERT_FAILS(kiln_pin(inner, "opencl:1"), KILN_ERROR_DEVICE, "no device");
    kiln_close(context);
}
