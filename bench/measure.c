#include "bench/measure.h"

#include "bench/limits.h"
#include "src/cli/array_file.h"
#include "src/cli/files.h"
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FEWEST_SAMPLES = 7, FEWEST_QUICK_SAMPLES = 3 };
#define ROW_SECONDS 0.25
#define QUICK_ROW_SECONDS 0.02

typedef struct loaded_row {
    const row *row;
    kiln_array inputs[MOST_ROW_INPUTS];
    void *target; /* of a row that reads into the caller's memory */
    size_t target_bytes;
    kiln_plan *plan;

} loaded_row;

static void build_row(kiln_scope *scope, const loaded_row *self, kiln_array *results) {
    if (self->plan)
        kiln_replay_arrays(scope, self->plan, self->inputs, results);
    else
        row_call(self->row, scope, self->inputs, results);
}

static void record_row(kiln_scope *scope, loaded_row *self) {
    kiln_array inputs[MOST_ROW_INPUTS], results[KILN_MAX_RESULTS];
    self->plan = kiln_record(scope);
    for (int i = 0; i < self->row->input_count; i++)
        inputs[i] = kiln_plan_input(scope, self->plan, self->inputs[i]);
    row_call(self->row, scope, inputs, results);
    kiln_finish_recording(scope, self->plan, self->row->result_count, results);
}

static void call_row(kiln_scope *scope, const void *state) {
    const loaded_row *self = state;
    kiln_array results[KILN_MAX_RESULTS];
    build_row(scope, self, results);
    if (self->target)
        kiln_read(scope, results[0], self->target, self->target_bytes);
    else
        kiln_eval(scope, self->row->result_count, results);
}

static bool save_input(const char *folder, const sample_array *input, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.npy", folder, name);
    host_array file = {.dtype = input->dtype,
                       .rank = input->rank,
                       .data = input->data,
                       .bytes = sample_bytes(input)};
    memcpy(file.shape, input->shape, sizeof file.shape);
    if (input->dtype == KILN_I128 || input->dtype == KILN_U128) {
        file.dtype = KILN_U64;
        file.shape[file.rank++] = 2;
    }
    return access(path, R_OK) == 0 || array_save(path, &file);
}

static bool prepare_inputs(bench_state *state, const row *chosen) {
    for (int i = 0; i < chosen->input_count; i++) {
        sample_array *held = &state->inputs[i];
        sample_name name = sample_describe(&chosen->inputs[i], input_seed(i));
        if (held->data && !strcmp(sample_describe(held, input_seed(i)).text, name.text)) continue;
        free(held->data);
        *held = chosen->inputs[i];
        if (!sample_generate(held, input_seed(i))) return false;
        if (state->input_folder && !save_input(state->input_folder, held, name.text)) return false;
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

static kiln_array lay_out(kiln_scope *scope, kiln_array packed, sample_view view) {
    if (view == VIEW_PACKED) return packed;
    kiln_array stored =
        kiln_copy(scope, view == VIEW_STEPPED ? kiln_repeat(scope, packed, 2, -1)
                                              : kiln_swapaxes(scope, packed, -1, -2));
    kiln_eval(scope, 1, &stored);
    kiln_drop(scope, packed);
    return view == VIEW_STEPPED ? kiln_slice(scope, stored, -1, 0, INT64_MAX, 2)
                                : kiln_swapaxes(scope, stored, -1, -2);
}

static void load_inputs(kiln_scope *scope, const bench_state *state, loaded_row *loaded,
                        measurement *result) {
    for (int i = 0; i < loaded->row->input_count; i++) {
        const sample_array *source = &state->inputs[i];
        load_array(scope, &(sample_array){source->dtype,
                                          1,
                                          {sample_count(source) > 1 ? 2 : 1},
                                          .data = source->data}); /* builds the copy */
        double start = seconds_now();
        loaded->inputs[i] = load_array(scope, source);
        result->transfer_in += seconds_now() - start;
        sample_view view = loaded->row->inputs[i].view;
        loaded->inputs[i] = lay_out(scope, loaded->inputs[i], view);
        result->read_bytes += sample_bytes(source) * (view == VIEW_STEPPED ? 2 : 1);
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
    kiln_eval(scope, loaded->row->result_count, outputs);
    *seconds = seconds_now() - start;
    kiln_placement placement;
    if (kiln_explain(scope, &placement) == KILN_OK)
        kiln_describe_device(state->context,
                             loaded->plan           ? kiln_plan_device(loaded->plan)
                             : placement.device < 0 ? 0
                                                    : placement.device,
                             &result->device);
    result->implementation = placement.implementation;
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
    if (loaded->row->reads_into) {
        loaded->target_bytes = sample_bytes(result->outputs);
        if (!(loaded->target = allocate_large(loaded->target_bytes)))
            return fail_for_memory(result);
    }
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
        !loaded->target)
        result->read_bytes = result->written_bytes = 0;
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
    if (chosen->replays || state->replays) record_row(scope, &loaded);
    kiln_status status = kiln_scope_status(scope);
    bool timed = status == KILN_OK ? measure_loaded(state, &loaded, result) : fail(result, status);
    kiln_end(scope);
    kiln_free_plan(loaded.plan);
    free(loaded.target);
    if (timed) add_limits(state, result);
}

void bench_state_free(bench_state *state) {
    for (int i = 0; i < MOST_ROW_INPUTS; i++) free(state->inputs[i].data);
    kiln_close(state->context);
}

double limit_share(const measurement *result) {
    return fmax(result->memory_floor, result->arithmetic_floor) / result->times.median;
}
