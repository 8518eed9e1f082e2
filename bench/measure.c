#include "bench/measure.h"

#include "bench/limits.h"
#include "src/cli/files.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_SAMPLES = 7, FEWEST_QUICK_SAMPLES = 3 };
#define ROW_SECONDS 0.25
#define QUICK_ROW_SECONDS 0.02

typedef struct loaded_row {
    const row *row;
    kiln_array inputs[MOST_ROW_INPUTS];
} loaded_row;

static kiln_array call_row(kiln_scope *scope, const void *state) {
    const loaded_row *self = state;
    return row_call(self->row, scope, self->inputs);
}

static bool prepare_inputs(bench_state *state, const row *chosen) {
    for (int i = 0; i < chosen->input_count; i++) {
        sample_array *held = &state->inputs[i];
        const sample_array *wanted = &chosen->inputs[i];
        if (held->data && held->dtype == wanted->dtype && held->fill == wanted->fill &&
            held->rank == wanted->rank && !memcmp(held->shape, wanted->shape, sizeof held->shape))
            continue;
        free(held->data);
        *held = *wanted;
        if (!sample_generate(held, i + 1)) return false;
    }
    return true;
}

/* Copying one element is the least work that brings a whole array to a pinned device. */
static kiln_array load_array(kiln_scope *scope, const sample_array *source) {
    kiln_array array = kiln_from(scope, source->data, source->dtype, source->rank, source->shape);
    kiln_array corner =
        kiln_copy(scope, kiln_slice(scope, kiln_reshape(scope, array, KILN_SHAPE(-1)), 0, 0, 1, 1));
    kiln_eval(scope, 1, &corner);
    return array;
}

static void load_inputs(kiln_scope *scope, const bench_state *state, loaded_row *loaded,
                        measurement *result) {
    for (int i = 0; i < loaded->row->input_count; i++) {
        const sample_array *source = &state->inputs[i];
        load_array(scope,
                   &(sample_array){
                       source->dtype, 1, {2}, source->fill, source->data}); /* builds the copy */
        double start = seconds_now();
        loaded->inputs[i] = load_array(scope, source);
        result->transfer_in += seconds_now() - start;
        result->read_bytes += sample_bytes(source);
    }
    if (loaded->row->read_share > 0)
        result->read_bytes = (size_t)((double)result->read_bytes * loaded->row->read_share);
}

static bool fail(measurement *result, kiln_status status) {
    bool declined = status == KILN_ERROR_UNSUPPORTED || status == KILN_ERROR_MEMORY;
    result->outcome = declined ? OUTCOME_SKIPPED : OUTCOME_FAILED;
    snprintf(result->reason, sizeof result->reason, "%s", kiln_last_error());
    return false;
}

static bool fail_for_memory(measurement *result) {
    result->outcome = OUTCOME_SKIPPED;
    snprintf(result->reason, sizeof result->reason, "out of host memory");
    return false;
}

static bool check_output(kiln_scope *scope, const bench_state *state, kiln_array array,
                         measurement *result) {
    kiln_array_info info;
    kiln_status status = kiln_describe(scope, array, &info);
    if (status != KILN_OK) return fail(result, status);
    sample_array output = {info.dtype,
                           info.rank,
                           {info.shape[0], info.shape[1], info.shape[2]},
                           FILL_UNIFORM,
                           allocate_large(info.bytes)};
    if (!output.data) return fail_for_memory(result);
    result->written_bytes = info.bytes;
    memset(output.data, 0xa5, info.bytes);
    double start = seconds_now();
    status = kiln_read(scope, array, output.data, info.bytes);
    result->transfer_out = seconds_now() - start;
    int64_t wrong =
        status == KILN_OK ? result->row->check(result->row, state->inputs, &output) : -1;
    if (wrong >= 0) {
        result->outcome = OUTCOME_FAILED;
        snprintf(result->reason, sizeof result->reason, "wrong result: element %" PRId64 " is %Lg",
                 wrong, sample_get(&output, wrong));
    }
    free(output.data);
    return status == KILN_OK ? wrong < 0 : fail(result, status);
}

/* Runs the row once and checks it. `seconds` is the time of the call. */
static bool run_checked(const bench_state *state, const loaded_row *loaded, measurement *result,
                        double *seconds) {
    kiln_scope *scope = kiln_begin(state->context);
    double start = seconds_now();
    kiln_array output = call_row(scope, loaded);
    kiln_eval(scope, 1, &output);
    *seconds = seconds_now() - start;
    kiln_placement placement;
    if (kiln_explain(scope, &placement) == KILN_OK)
        kiln_describe_device(state->context, placement.device, &result->device);
    result->implementation = placement.implementation;
    bool right = check_output(scope, state, output, result);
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
    result->memory_floor =
        find_limit(state, &result->device, result->read_bytes, result->written_bytes);
    if (chosen->flops == 0) return;
    double rate = find_limit(state, &result->device, 0,
                             kiln_dtype_size(chosen->inputs[chosen->input_count - 1].dtype));
    result->arithmetic_floor = rate > 0 ? chosen->flops / rate : 0;
}

static bool measure_loaded(bench_state *state, const loaded_row *loaded, measurement *result) {
    if (!run_checked(state, loaded, result, &result->first_call)) return false;
    kiln_counters before, after;
    kiln_get_counters(state->context, &before);
    kiln_status status = time_op(state->context, call_row, loaded,
                                 state->quick ? FEWEST_QUICK_SAMPLES : FEWEST_SAMPLES,
                                 state->quick ? QUICK_ROW_SECONDS : ROW_SECONDS, &result->times);
    if (status != KILN_OK) return fail(result, status);
    kiln_get_counters(state->context, &after);
    /* Automatic placement may have moved the work since the first check. */
    bool moved = result->device.kind == KILN_DEVICE_NATIVE
                     ? after.opencl_tasks > before.opencl_tasks
                     : after.cpu_tasks > before.cpu_tasks;
    double unused;
    return !moved || run_checked(state, loaded, result, &unused);
}

void measure_row(bench_state *state, const row *chosen, measurement *result) {
    *result = (measurement){.row = chosen};
    if (!prepare_inputs(state, chosen)) {
        fail_for_memory(result);
        return;
    }
    kiln_scope *scope = kiln_begin(state->context);
    loaded_row loaded = {.row = chosen};
    load_inputs(scope, state, &loaded, result);
    kiln_status status = kiln_scope_status(scope);
    bool timed = status == KILN_OK ? measure_loaded(state, &loaded, result) : fail(result, status);
    kiln_end(scope);
    if (timed) add_limits(state, result);
}

void bench_state_free(bench_state *state) {
    for (int i = 0; i < MOST_ROW_INPUTS; i++) free(state->inputs[i].data);
    kiln_close(state->context);
}

double limit_share(const measurement *result) {
    return fmax(result->memory_floor, result->arithmetic_floor) / result->times.median;
}
