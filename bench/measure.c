#include "bench/measure.h"

#include "bench/limits.h"
#include "bench/loaded.h"
#include "src/cli/files.h"
#include <inttypes.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_SAMPLES = 7, FEWEST_QUICK_SAMPLES = 3 };
#define ROW_SECONDS 0.25
#define QUICK_ROW_SECONDS 0.02

static bool fail(measurement *result, kiln_status status) {
    bool declined = status == KILN_ERROR_UNSUPPORTED || status == KILN_ERROR_MEMORY;
    result->outcome = declined ? OUTCOME_SKIPPED : OUTCOME_FAILED;
    snprintf(result->reason, sizeof result->reason, "%s", kiln_last_error());
    return false;
}

static bool fail_for_memory(measurement *result) {
    result->outcome = OUTCOME_SKIPPED;
    snprintf(result->reason, sizeof result->reason, "out of host memory or disk space");
    return false;
}

static bool read_output(kiln_scope *scope, kiln_array array, sample_array *output,
                        measurement *result) {
    kiln_array_info info;
    kiln_status status = kiln_describe(scope, array, &info);
    if (status != KILN_OK) return fail(result, status);
    *output = (sample_array){info.dtype, info.rank, .data = allocate_large(info.bytes)};
    memcpy(output->shape, info.shape, sizeof output->shape);
    if (!output->data) return fail_for_memory(result);
    result->written_bytes += info.bytes;
    memset(output->data, 0xa5, info.bytes);
    double start = seconds_now();
    status = kiln_read(scope, array, output->data, info.bytes);
    result->transfer_out += seconds_now() - start;
    return status == KILN_OK || fail(result, status);
}

static bool check_outputs(kiln_scope *scope, const bench_state *state, const kiln_array *arrays,
                          measurement *result) {
    bool read = true;
    result->written_bytes = 0;
    result->transfer_out = 0;
    for (int i = 0; read && i < result->row->result_count; i++)
        read = read_output(scope, arrays[i], &result->outputs[i], result);
    int64_t wrong = read ? result->row->check(result->row, state->inputs, result->outputs) : -1;
    if (wrong >= 0) {
        result->outcome = OUTCOME_FAILED;
        snprintf(result->reason, sizeof result->reason, "wrong result at element %" PRId64, wrong);
    }
    for (int i = 0; i < result->row->result_count; i++) {
        free(result->outputs[i].data);
        result->outputs[i].data = NULL;
    }
    return read && wrong < 0;
}

/* Runs the row once and checks it. `seconds` is the time of the call. */
static bool run_checked(const bench_state *state, const loaded_row *loaded, measurement *result,
                        double *seconds) {
    kiln_scope *scope = kiln_begin(state->context);
    double start = seconds_now();
    kiln_array outputs[KILN_MAX_RESULTS];
    build_row(scope, loaded, outputs);
    /* An upload is checked through a copy that the device makes of it. */
    if (loaded->upload_device > 0) {
        kiln_device_info target;
        if (kiln_describe_device(state->context, loaded->upload_device, &target) == KILN_OK)
            kiln_pin(scope, target.selector);
        outputs[0] = kiln_copy(scope, outputs[0]);
    }
    kiln_warm_up(scope, loaded->row->result_count, outputs);
    *seconds = seconds_now() - start;
    kiln_placement placement;
    if (kiln_explain(scope, &placement) == KILN_OK)
        kiln_describe_device(state->context,
                             loaded->plan           ? kiln_plan_device(loaded->plan)
                             : placement.device < 0 ? 0
                                                    : placement.device,
                             &result->device);
    result->implementation = placement.implementation;
    snprintf(result->explanation, sizeof result->explanation, "%s", placement.explanation);
    bool right = check_outputs(scope, state, outputs, result);
    kiln_end(scope);
    return right;
}

/* Seconds for a memory limit; operations a second for arithmetic, which has `read` 0. */
static double find_limit(bench_state *state, const kiln_device_info *device, size_t read,
                         size_t written) {
    /* Other programs share the host's memory and its speed drifts, so each row measures it anew. */
    bool native = device->kind == KILN_DEVICE_NATIVE;
    if (native && read > 0) return cpu_memory_seconds(device, read, written);
    for (int i = 0; i < state->limit_count && i < REMEMBERED_LIMITS; i++)
        if (state->limits[i].device == device->selector && state->limits[i].read == read &&
            state->limits[i].written == written)
            return state->limits[i].value;
    int slot = state->limit_count++ % REMEMBERED_LIMITS;
    state->limits[slot].device = device->selector;
    state->limits[slot].read = read;
    state->limits[slot].written = written;
    return state->limits[slot].value =
               read > 0 ? opencl_memory_seconds(device, read, written)
                        : (native ? cpu_flops : opencl_flops)(device, written == sizeof(double));
}

static void add_limits(bench_state *state, measurement *result) {
    const row *chosen = result->row;
    if (result->written_bytes == 0) return;
    result->memory_floor = find_limit(
        state, &result->device, result->read_bytes ? result->read_bytes : 1, result->written_bytes);
    if (chosen->flops == 0) return;
    kiln_dtype dtype = chosen->inputs[chosen->input_count - 1].dtype;
    double rate =
        find_limit(state, &result->device, 0,
                   dtype == KILN_F64 || dtype == KILN_C128 ? sizeof(double) : sizeof(float));
    result->arithmetic_floor = rate > 0 ? chosen->flops / rate : 0;
}

static bool measure_loaded(bench_state *state, loaded_row *loaded, measurement *result) {
    if (!run_checked(state, loaded, result, &result->first_call)) return false;
    if (state->checks_only) return true;
    if (!allocate_targets(loaded, result)) return fail_for_memory(result);
    kiln_counters before, after;
    kiln_get_counters(state->context, &before);
    kiln_status status = time_op(state->context, call_row, loaded,
                                 state->quick ? FEWEST_QUICK_SAMPLES : FEWEST_SAMPLES,
                                 state->quick ? QUICK_ROW_SECONDS : ROW_SECONDS, &result->times);
    if (status != KILN_OK) return fail(result, status);
    kiln_get_counters(state->context, &after);
    /* A view moves nothing. */
    if (after.cpu_tasks + after.opencl_tasks + after.host_steps ==
            before.cpu_tasks + before.opencl_tasks + before.host_steps &&
        loaded->target_count == 0 && !loaded->row->uploads)
        result->read_bytes = result->written_bytes = 0;
    if (loaded->upload_device > 0) result->written_bytes = 0;
    /* Automatic placement may have moved the work since the first check. */
    bool moved = result->device.kind == KILN_DEVICE_NATIVE
                     ? after.opencl_tasks > before.opencl_tasks
                     : after.cpu_tasks > before.cpu_tasks;
    double unused;
    return !moved || run_checked(state, loaded, result, &unused);
}

void measure_row(bench_state *state, const row *chosen, measurement *result) {
    *result = (measurement){.row = chosen, .placement = state->placement};
    if (!prepare_inputs(state, chosen)) {
        fail_for_memory(result);
        return;
    }
    kiln_scope *scope = kiln_begin(state->context);
    loaded_row loaded = {.row = chosen, .state = state};
    bool timed = loaded_row_open(scope, &loaded, result) || fail_for_memory(result);
    kiln_status status = kiln_scope_status(scope);
    timed = timed &&
            (status == KILN_OK ? measure_loaded(state, &loaded, result) : fail(result, status));
    kiln_end(scope);
    loaded_row_close(&loaded);
    if (timed && state->finds_limits) add_limits(state, result);
}

void bench_state_free(bench_state *state) {
    for (int i = 0; i < MOST_ROW_INPUTS; i++) free(state->inputs[i].data);
}

double limit_share(const measurement *result) {
    return fmax(result->memory_floor, result->arithmetic_floor) / result->times.median;
}
