/* A rehearsal runs a copy of a task on blank device buffers. That builds exactly the kernels that
 * the task needs, whatever library makes them, and measures the device without moving the caller's
 * data. A kernel that trusts its data, as a user's may, is only built. */
#include "host/schedule/place.h"

#include <stdlib.h>

/* Each round builds the one program that the task lacked; no implementation needs nearly so many.
 */
enum { MOST_ROUNDS = 64, MOST_OPERANDS = MAX_INPUTS + MAX_OUTPUTS };

enum { LINK_SAMPLE_BYTES = 1 << 24 };

typedef struct rehearsal {
    errand errand;
    int device;
    const implementation *method;
    size_t bytes[MOST_OPERANDS];
    block *blocks[MOST_OPERANDS];
    job job;
    program program;
    _Alignas(max_align_t) unsigned char parameters[MAX_PARAMETER_BYTES];
} rehearsal;

static bool would_evict(const machine *owner, int index, size_t bytes) {
    return memory_eviction_time(&owner->memory, index, bytes, 0, &(bool){false}) > 0;
}

static kiln_status take_buffers(machine *owner, rehearsal *self) {
    device *target = memory_device(&owner->memory, self->device);
    task *work_item = &self->job.task;
    for (int i = 0; i < task_operand_count(work_item); i++) {
        if (would_evict(owner, self->device, self->bytes[i]))
            return FAIL(KILN_ERROR_MEMORY, "it has no room");
        TRY(memory_take(&owner->memory, self->device, self->bytes[i], &self->blocks[i]));
        ((operand *)task_operand(work_item, i))->memory = self->blocks[i]->memory;
        TRY(target->methods->poison(target, self->blocks[i]->memory, self->bytes[i]));
    }
    return KILN_OK;
}

static kiln_status build(machine *owner, device *target) {
    machine_unlock(owner);
    kiln_status status = target->methods->build(target);
    return background_relock(owner) ? status : FAIL(KILN_ERROR_MEMORY, "it is closing");
}

static kiln_status run_once(machine *owner, rehearsal *self) {
    bool started;
    return machine_perform(owner, &self->job, self->device, self->method, &started);
}

/* The first upload may have to set up staging, so the second is timed. */
static kiln_status measure_link(machine *owner, int index) {
    device *target = memory_device(&owner->memory, index);
    block *sample;
    if (would_evict(owner, index, LINK_SAMPLE_BYTES) ||
        memory_take(&owner->memory, index, LINK_SAMPLE_BYTES, &sample) != KILN_OK)
        return KILN_OK;
    machine_unlock(owner);
    void *source = calloc(1, LINK_SAMPLE_BYTES);
    kiln_status status =
        source ? target->methods->upload(target, sample->memory, source, LINK_SAMPLE_BYTES)
               : OUT_OF_MEMORY();
    double start = owner->memory.clock();
    if (status == KILN_OK)
        status = target->methods->upload(target, sample->memory, source, LINK_SAMPLE_BYTES);
    double seconds = owner->memory.clock() - start;
    free(source);
    background_relock(owner);
    memory_give(&owner->memory, index, sample);
    if (status == KILN_OK && seconds > 0)
        target->model.transfer_bandwidth = LINK_SAMPLE_BYTES / seconds;
    return status;
}

static kiln_status rehearse(machine *owner, rehearsal *self) {
    device *target = memory_device(&owner->memory, self->device);
    TRY(build(owner, target));
    const experience *known = machine_experience(owner, self->device);
    if (known && known->observation_count == 0) TRY(measure_link(owner, self->device));
    TRY(take_buffers(owner, self));
    kiln_status status = run_once(owner, self);
    for (int round = 0; status != KILN_OK && self->job.unbuilt && round < MOST_ROUNDS; round++) {
        TRY(build(owner, target));
        status = run_once(owner, self);
    }
    TRY(status);
    if (!self->job.task.builds_only) {
        TRY(run_once(owner, self));
        experience_add(machine_experience(owner, self->device), target, self->job.identity,
                       &self->job.task.work, self->job.seconds);
    }
    machine_unlock(owner);
    target->methods->save(target);
    background_relock(owner);
    return KILN_OK;
}

static void perform(machine *owner, errand *base, bool cancelled) {
    rehearsal *self = (rehearsal *)base;
    kiln_status status = cancelled ? KILN_ERROR_MEMORY : rehearse(owner, self);
    for (int i = 0; i < MOST_OPERANDS && self->blocks[i]; i++)
        memory_give(&owner->memory, self->device, self->blocks[i]);
    build_state *state = build_state_of(owner, &self->job, self->device, self->method);
    state->queued = false;
    state->built |= status == KILN_OK;
    state->credit =
        status == KILN_OK ? 0 : -memory_device(&owner->memory, self->device)->model.build_time;
    if (status == KILN_OK || status == KILN_ERROR_MEMORY) return;
    log_message(&owner->log, "%s stays off %s, which failed: %s", self->job.task.kind->name,
                memory_device(&owner->memory, self->device)->selector, kiln_last_error());
    owner->memory.counters.fallbacks++;
    build_state_fail(state);
}

void rehearsal_add(machine *self, const job *request, int index, const implementation *method) {
    rehearsal *added = calloc(1, sizeof *added);
    if (!added) return;
    const task *source = &request->task;
    added->errand.perform = perform;
    added->device = index;
    added->method = method;
    added->job = (job){.caller = "a rehearsal",
                       .pinned = AUTOMATIC,
                       .identity = request->identity,
                       .is_timed = true,
                       .task = *source};
    for (int i = 0; i < task_operand_count(source); i++) {

        const storage *array = i < source->input_count ? request->inputs[i]
                                                       : request->outputs[i - source->input_count];
        added->bytes[i] = array->bytes;
        ((operand *)task_operand(&added->job.task, i))->memory = NULL;
    }
    /* The caller's memory may have any strides, where the result's own storage is packed. */
    if (request->destination) {
        layout *result = &added->job.task.outputs[0].layout;
        int64_t lowest, highest;
        layout_span(result, &lowest, &highest);
        result->offset -= lowest;
        added->bytes[source->input_count] =
            (highest - lowest + 1) * dtype_size(source->outputs[0].dtype);
    }
    if (source->program) {
        added->program = *source->program;
        added->job.task.program = &added->program;
    }
    added->job.task.parameters =
        memcpy(added->parameters, source->parameters, sizeof added->parameters);
    added->job.task.builds_only = !source->kind->takes_any_data;
    build_state_of(self, request, index, method)->queued = true;
    background_add(self, &added->errand);
}
