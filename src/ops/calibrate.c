/* Measures a device through the public ops, so that its model describes what those really get. */
#include "src/core/op.h"
#include "src/graph/context.h"
#include <kiln/kiln.h>
#include <math.h>
#include <stdlib.h>

enum {
    LARGE = 1 << 24, /* elements: beyond any cache, and long enough to hide a launch */
    CHAIN = 8,       /* sines, in the probe of arithmetic */
    FEWEST_RUNS = 3,
    MOST_RUNS = 200
};
#define PROBE_SECONDS 0.1

typedef enum probe { PROBE_MAP, PROBE_ARITHMETIC, PROBE_UPLOAD } probe;

typedef struct calibration {
    kiln_context *context;
    kiln_scope *scope;
    int index;
    int64_t large;
    const void *source;
} calibration;

static void run_probe(const calibration *self, kiln_scope *scope, probe which, kiln_array input,
                      int64_t count) {
    if (which == PROBE_UPLOAD) {
        kiln_prefetch(scope, kiln_borrow(scope, self->source, KILN_F32, KILN_SHAPE(count), NULL),
                      self->index);
        return;
    }
    kiln_array result = kiln_neg(scope, input);
    for (int i = 0; which == PROBE_ARITHMETIC && i < CHAIN; i++) result = kiln_sin(scope, result);
    kiln_eval(scope, 1, &result);
}

/* The shortest of several runs, the first of which builds. The scope keeps any error. */
static double time_probe(const calibration *self, probe which, kiln_dtype dtype, int64_t count) {
    double (*clock)(void) = self->context->machine.memory.clock, least = INFINITY, end = INFINITY;
    kiln_array input = kiln_full(self->scope, 1, dtype, KILN_SHAPE(count));
    kiln_eval(self->scope, 1, &input);
    for (int run = 0; run < MOST_RUNS && (run < FEWEST_RUNS || clock() < end); run++) {
        double start = clock();
        kiln_scope *scope = kiln_nest(self->scope);
        run_probe(self, scope, which, input, count);
        if (kiln_scope_status(scope) != KILN_OK) kiln_keep(scope, input);
        kiln_end(scope);
        least = fmin(least, clock() - start);
        if (run == 0) end = clock() + PROBE_SECONDS;
    }
    kiln_drop(self->scope, input);
    return least;
}

/* A rate, once a fixed delay is taken off. */
static double rate_of(double amount, double seconds, double delay) {
    return amount / fmax(seconds - delay, seconds / 2);
}

static void measure(const calibration *self, const device *target, device_model *model) {
    bool host = self->index == HOST;
    double count = (double)self->large,
           operations = count / 4 * (CHAIN * op_table[OP_sin].cost + 1);
    double latency = model->launch_latency = host ? 0 : time_probe(self, PROBE_MAP, KILN_F32, 1);
    model->bandwidth = rate_of(2 * count * sizeof(float),
                               time_probe(self, PROBE_MAP, KILN_F32, self->large), latency);
    model->operation_rate =
        rate_of(operations, time_probe(self, PROBE_ARITHMETIC, KILN_F32, self->large / 4), latency);
    if (target->has_fp64)
        model->fp64_operation_rate = rate_of(
            operations, time_probe(self, PROBE_ARITHMETIC, KILN_F64, self->large / 4), latency);
    if (host) return;
    model->transfer_latency = time_probe(self, PROBE_UPLOAD, KILN_F32, 1);
    model->transfer_bandwidth =
        rate_of(count * sizeof(float), time_probe(self, PROBE_UPLOAD, KILN_F32, self->large),
                model->transfer_latency);
}

static kiln_status calibrate_on(kiln_context *context, int index, device_model *model) {
    const device *target = memory_device(&context->machine.memory, index);
    int64_t room = min64((int64_t)target->max_allocation_bytes, (int64_t)target->memory_bytes / 4);
    calibration self = {context, kiln_begin(context), index,
                        clamp64(room / (int64_t)sizeof(float), 4, LARGE)};
    float *source = malloc(self.large * sizeof(float));
    if ((self.source = source)) {
        memset(source, 1, self.large * sizeof(float));
        kiln_pin(self.scope, target->selector);
        measure(&self, target, model);
    }
    kiln_status status = kiln_end(self.scope);
    free(source);
    return self.source ? status : OUT_OF_MEMORY();
}

/* Left to KILN_TRACE, this second context would write over the trace of the first. */
static kiln_status calibrate_one_thread(const kiln_context *context, device_model *model) {
    kiln_context *alone;
    TRY(kiln_open(&(kiln_options){.on = "cpu",
                                  .threads = 1,
                                  .instruction_set = context->options.instruction_set,
                                  .trace_file = context->options.trace_file ? "/dev/null" : NULL,
                                  .memory_budget = context->options.memory_budget},
                  &alone));
    kiln_status status = calibrate_on(alone, HOST, model);
    kiln_close(alone);
    return status;
}

/* The model as it stands once any saved one has been loaded. */
static kiln_status current_model(kiln_context *context, int index, device_model *model) {
    TRY(kiln_describe_device(context, index, &(kiln_device_info){0}));
    machine_lock(&context->machine);
    machine_experience(&context->machine, index);
    *model = memory_device(&context->machine.memory, index)->model;
    machine_unlock(&context->machine);
    return KILN_OK;
}

kiln_status kiln_calibrate(kiln_context *context, int index) {
    device_model model, one_thread = {0};
    TRY(current_model(context, index, &model));
    machine *devices = &context->machine;
    if (devices->pinned != AUTOMATIC)
        return FAIL(KILN_ERROR_ARGUMENT, "calibrate: only a context on auto has models");
    TRY(calibrate_on(context, index, &model));
    if (index == HOST) TRY(calibrate_one_thread(context, &one_thread));
    machine_lock(devices);
    machine_set_model(devices, index, &model, &one_thread);
    machine_unlock(devices);
    return KILN_OK;
}

kiln_status kiln_get_speeds(kiln_context *context, int index, kiln_device_speeds *speeds) {
    device_model model;
    if (!speeds) return FAIL(KILN_ERROR_ARGUMENT, "get_speeds: the result pointer is NULL");
    TRY(current_model(context, index, &model));
    *speeds = (kiln_device_speeds){model.launch_latency,   model.bandwidth,
                                   model.operation_rate,   model.fp64_operation_rate,
                                   model.transfer_latency, model.transfer_bandwidth};
    return KILN_OK;
}
