/* The set of devices, and what each can take. */
#include "host/schedule/machine.h"

#include "src/core/trace.h"
#include <stdlib.h>

/* Starting a driver takes 30 to 200 ms of a core, so it waits until the host has worked about that
 * long. A shorter job does not write a model either. */
#define SUBSTANTIAL_WORK 0.2

void machine_init(machine *self) {
    fork_safe_lock_init(&self->lock);
    list_init(&self->memory.on_devices);
    list_init(&self->background.errands);
    self->pinned = AUTOMATIC;
    self->memory.now = 1;
    self->memory.clock = clock_seconds;
}

void machine_stop(machine *self) {
    machine_lock(self);
    self->background.closing = true;
    background_finish(self);
    if (self->unsaved_seconds >= SUBSTANTIAL_WORK) machine_save_experience(self);
    machine_unlock(self);
}

void machine_close(machine *self) {
    for (int i = self->memory.device_count - 1; i >= 0; i--) {
        device *closing = memory_device(&self->memory, i);
        device_detach_all(closing);
        pool_trim(&self->memory.pools[i], 0);
        closing->methods->close(closing);
        free(self->experiences[i]);
    }
    trace_close(self->trace);
    fork_safe_lock_destroy(&self->lock);
}

/* An OpenCL device on the host's own cores has nothing to add to the native path. */
bool machine_uses(const machine *self, int index) {
    if (self->pinned != AUTOMATIC) return index == self->pinned;
    return memory_device(&self->memory, index)->kind != KILN_DEVICE_OPENCL_CPU;
}

void machine_add_device(machine *self, device *added) {
    int index = self->memory.device_count;
    if (index == MAX_DEVICES) {
        added->methods->close(added);
        return;
    }
    added->trace = self->trace;
    if (self->memory_budget > 0 && self->memory_budget < added->memory_bytes)
        added->memory_bytes = self->memory_budget;
    self->memory.pools[self->memory.device_count++].owner = added;
    self->candidates_generation = process_generation();
    if (index != HOST && self->pinned == AUTOMATIC && machine_uses(self, index))
        self->candidates |= 1U << index;
}

void machine_discover(machine *self) {
    while (self->discovering == process_generation() + 1) machine_wait(self);
    if (!self->discover) return;
    self->discovering = process_generation() + 1;
    device *found[MAX_DEVICES - 1];
    machine_unlock(self);
    int count = self->discover(self, found, COUNT_OF(found));
    background_relock(self);
    for (int i = 0; i < count; i++) machine_add_device(self, found[i]);
    self->discover = NULL;
    self->discovering = 0;
}

static void discover_in_background(machine *owner, errand *self, bool cancelled) {
    (void)self;
    if (!cancelled) machine_discover(owner);
    owner->discovery_queued = false;
}

void machine_earn_discovery(machine *self, double host_seconds) {
    if (self->discovery_queued || (self->host_seconds += host_seconds) < SUBSTANTIAL_WORK) return;
    errand *discovery = malloc(sizeof *discovery);
    if (!discovery) return;
    discovery->perform = discover_in_background;
    self->discovery_queued = true;
    background_add(self, discovery);
}

experience *machine_experience(machine *self, int index) {
    if (!self->experiences[index])
        self->experiences[index] =
            experience_load(self->model_directory, memory_device(&self->memory, index));
    return self->experiences[index];
}

void machine_save_experience(machine *self) {
    self->unsaved_seconds = 0;
    for (int i = 0; i < self->memory.device_count; i++)
        if (self->experiences[i])
            experience_save(self->model_directory, memory_device(&self->memory, i),
                            self->experiences[i]);
}

void machine_set_model(machine *self, int index, const device_model *model,
                       const device_model *one_thread) {
    experience *known = machine_experience(self, index);
    device *owner = memory_device(&self->memory, index);
    owner->model = *model;
    if (owner->one_thread) *owner->one_thread = *one_thread;
    if (!known) return;
    memset(known, 0, sizeof *known);
    experience_save(self->model_directory, owner, known);
}

void machine_wait(machine *self) {
    machine_unlock(self);
    process_pause();
    machine_lock(self);
}

size_t job_largest_storage(const job *request) {
    size_t largest = 0;
    for (int i = 0; i < request->task.input_count; i++)
        if (request->inputs[i]->bytes > largest) largest = request->inputs[i]->bytes;
    for (int i = 0; i < request->task.output_count; i++)
        if (request->outputs[i]->bytes > largest) largest = request->outputs[i]->bytes;
    return largest;
}

const implementation *machine_ask(const machine *self, int index, const task *work_item,
                                  size_t largest, const char **refusal) {
    const device *candidate = memory_device(&self->memory, index);
    *refusal = "it has no double precision";
    if (work_item->work.fp64 && !candidate->has_fp64) return NULL;
    *refusal = "an array is larger than the most that it can allocate at once";
    if (index != HOST && largest > candidate->max_allocation_bytes) return NULL;
    *refusal = "the work is beyond its limits";
    return device_choose(candidate, work_item, self->forced_implementation);
}

kiln_status machine_choose(const machine *self, int *index, const task *work_item, size_t largest,
                           const implementation **method) {
    const char *refusal;
    if (work_item->on_host) *index = HOST;
    const device *candidate = memory_device(&self->memory, *index);
    *method = machine_ask(self, *index, work_item, largest, &refusal);
    if (!*method && work_item->kind->host_step && (!work_item->work.fp64 || candidate->has_fp64))
        *method = machine_ask(self, *index = HOST, work_item, largest, &refusal);
    if (*method) return KILN_OK;
    return FAIL(KILN_ERROR_UNSUPPORTED, "%s cannot run this %s: %s", candidate->selector,
                work_item->kind->name, refusal);
}
