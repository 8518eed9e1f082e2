#include "bench/loaded.h"

#include "src/cli/command.h"
#include "src/cli/files.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static kiln_array borrow(kiln_scope *scope, const sample_array *form, const void *data) {
    return kiln_borrow(scope, data, form->dtype, form->rank, form->shape, NULL);
}

static kiln_array upload(kiln_scope *scope, const loaded_row *self) {
    const sample_array *form = self->row->inputs;
    if (self->upload_device == 0)
        return kiln_from(scope, self->pinned, form->dtype, form->rank, form->shape);
    kiln_array array = borrow(scope, form, self->pinned);
    kiln_prefetch(scope, array, self->upload_device);
    return array;
}

void build_row(kiln_scope *scope, const loaded_row *self, kiln_array *results) {
    kiln_array borrowed[MOST_ROW_INPUTS];
    bool trips = self->state->trips;
    for (int i = 0; trips && i < self->row->input_count; i++)
        borrowed[i] = borrow(scope, &self->state->inputs[i], self->state->inputs[i].data);
    if (self->row->uploads)
        *results = upload(scope, self);
    else if (self->plan)
        kiln_replay_arrays(scope, self->plan, trips ? borrowed : self->inputs, results);
    else
        row_call(self->row, scope, trips ? borrowed : self->inputs, results);
}

static void record_row(kiln_scope *scope, loaded_row *self) {
    kiln_array inputs[MOST_ROW_INPUTS], results[KILN_MAX_RESULTS];
    self->plan = kiln_record(scope);
    for (int i = 0; i < self->row->input_count; i++)
        inputs[i] = kiln_plan_input(scope, self->plan, self->inputs[i]);
    row_call(self->row, scope, inputs, results);
    kiln_finish_recording(scope, self->plan, self->row->result_count, results);
}

void call_row(kiln_scope *scope, const void *state) {
    const loaded_row *self = state;
    kiln_array results[KILN_MAX_RESULTS] = {0};
    build_row(scope, self, results);
    if (self->target_count != 1) kiln_eval(scope, self->row->result_count, results);
    for (int i = 0; i < self->target_count; i++)
        kiln_read(scope, results[i], self->targets[i].data, sample_bytes(&self->targets[i]));
}

/* .npy has no 128-bit integers, so they are saved as pairs of words. */
static bool save_input(const bench_state *state, sample_array input, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.npy", state->input_folder, name);
    if (access(path, R_OK) == 0) return true;
    if (input.dtype == KILN_I128 || input.dtype == KILN_U128) {
        input.dtype = KILN_U64;
        input.shape[input.rank++] = 2;
    }
    kiln_scope *scope = kiln_begin(state->context);
    kiln_save_npy(scope, borrow(scope, &input, input.data), path);
    return succeeded(kiln_end(scope));
}

bool prepare_inputs(bench_state *state, const row *chosen) {
    for (int i = 0; i < chosen->input_count; i++) {
        sample_array *held = &state->inputs[i];
        sample_name name = sample_describe(&chosen->inputs[i], input_seed(i));
        if (held->data && !strcmp(sample_describe(held, input_seed(i)).text, name.text)) continue;
        free(held->data);
        *held = chosen->inputs[i];
        if (!sample_generate(held, input_seed(i))) return false;
        if (state->input_folder && !save_input(state, *held, name.text)) return false;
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

static void load_inputs(kiln_scope *scope, loaded_row *loaded, measurement *result) {
    for (int i = 0; i < loaded->row->input_count; i++) {
        const sample_array *source = &loaded->state->inputs[i];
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

static bool pin_input(loaded_row *self) {
    kiln_context *context = self->state->context;
    kiln_device_info info;
    for (int i = kiln_device_count(context) - 1; i > 0; i--)
        if (kiln_describe_device(context, i, &info) == KILN_OK && info.in_use)
            self->upload_device = i;
    size_t bytes = sample_bytes(self->state->inputs);
    if ((self->pinned = kiln_allocate_host(context, bytes)))
        memcpy(self->pinned, self->state->inputs->data, bytes);
    return self->pinned != NULL;
}

bool loaded_row_open(kiln_scope *scope, loaded_row *self, measurement *result) {
    load_inputs(scope, self, result);
    if (self->row->uploads) return pin_input(self);
    if (self->row->replays || self->state->replays) record_row(scope, self);
    return true;
}

bool allocate_targets(loaded_row *self, const measurement *result) {
    int count = self->row->uploads   ? 0
                : self->state->trips ? self->row->result_count
                                     : self->row->reads_into;
    for (; self->target_count < count; self->target_count++) {
        sample_array *target = &self->targets[self->target_count];
        *target = result->outputs[self->target_count];
        if (!(target->data = allocate_large(sample_bytes(target)))) return false;
    }
    return true;
}

void loaded_row_close(loaded_row *self) {
    kiln_free_plan(self->plan);
    kiln_free_host(self->state->context, self->pinned);
    for (int i = 0; i < self->target_count; i++) free(self->targets[i].data);
}
