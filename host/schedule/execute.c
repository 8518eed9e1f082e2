/* Gives a placed job its memory, runs it, and falls back to the host if its device fails. */
#include "host/schedule/place.h"

#include "src/core/trace.h"
#include <string.h>

/* Below this, one memcpy beats setting up a threaded copy. */
#define SMALL_COPY_BYTES (256 * KIB)

kiln_status fault_status(const char *caller, const task_kind *kind, uint32_t fault) {
    if (fault == NO_FAULT) return KILN_OK;
    return FAIL(KILN_ERROR_VALUE, "%s: %s %u%s", caller, kind->fault, (unsigned)fault,
                fault == FURTHEST_FAULT ? " or later" : "");
}

static kiln_status allocate_scratch(const task *work_item, size_t bytes, void **memory) {
    job *running = CONTAINER_OF(work_item, job, task);
    if (running->scratch_count == MAX_SCRATCH_BLOCKS)
        return FAIL(KILN_ERROR_MEMORY, "too many scratch buffers");
    block **next = &running->scratch[running->scratch_count];
    if (running->unlocked) machine_lock(running->owner);
    kiln_status status = memory_take(&running->owner->memory, running->device, bytes, next);
    if (running->unlocked) machine_unlock(running->owner);
    TRY(status);
    running->scratch_count++;
    *memory = (*next)->memory;
    return KILN_OK;
}

static kiln_status start(device *target, job *request, const implementation *method) {
    task *work_item = &request->task;
    request->fault = NO_FAULT;
    request->unbuilt = false;
    work_item->unbuilt = request->pinned == AUTOMATIC ? &request->unbuilt : NULL;
    work_item->fault = work_item->kind->fault ? &request->fault : NULL;
    if (work_item->kind->fault && request->device != HOST) {
        TRY(allocate_scratch(work_item, sizeof request->fault, &work_item->fault));
        TRY(target->methods->poison(target, work_item->fault, sizeof request->fault));
    }
    return target->methods->start(target, method, work_item);
}

static kiln_status finish(device *target, job *request) {
    const task_kind *kind = request->task.kind;
    if (target->methods->wait) TRY(target->methods->wait(target));
    if (kind->fault && request->device != HOST)
        TRY(target->methods->download(target, request->task.fault, 0, &request->fault,
                                      sizeof request->fault));
    return fault_status(request->caller, kind, request->fault);
}

kiln_status machine_perform(machine *self, job *request, int index, const implementation *method,
                            bool *started) {
    device *target = memory_device(&self->memory, index);
    request->owner = self;
    request->device = index;
    request->scratch_count = 0;
    request->task.allocate_scratch = allocate_scratch;
    request->unlocked = index != HOST || !work_is_brief(&request->task.work);
    if (request->unlocked) machine_unlock(self);
    double began = request->is_timed ? self->memory.clock() : 0, traced = trace_start(target);
    kiln_status status = start(target, request, method);
    *started = status == KILN_OK;
    if (*started) status = finish(target, request);
    if (request->is_timed) request->seconds = self->memory.clock() - began;
    if (*started && target->trace)
        trace_span(target, "task", method->kind->name, traced, request->task.work.bytes);
    if (*started && !request->task.unbuilt && target->methods->save) target->methods->save(target);
    if (request->unlocked) background_relock(self);
    while (request->scratch_count > 0)
        memory_give(&self->memory, index, request->scratch[--request->scratch_count]);
    return status;
}

static void pin(job *request, int change) {
    for (int i = 0; i < request->task.input_count; i++) request->inputs[i]->pins += change;
    for (int i = 0; i < request->task.output_count; i++) request->outputs[i]->pins += change;
}

static kiln_status acquire(machine *self, job *request, int index) {
    task *work_item = &request->task;
    for (int i = 0; i < work_item->input_count; i++) {
        access_mode mode = i == request->donor ? ACCESS_MODIFY : ACCESS_READ;
        TRY(storage_acquire(&self->memory, request->inputs[i], index, mode,
                            &work_item->inputs[i].memory));
    }
    if (request->destination)
        work_item->outputs[0].memory = request->destination;
    else if (request->donor != NO_DONOR)
        work_item->outputs[0].memory = work_item->inputs[request->donor].memory;
    else
        for (int i = 0; i < work_item->output_count; i++)
            TRY(storage_acquire(&self->memory, request->outputs[i], index, request->output_access,
                                &work_item->outputs[i].memory));
    return KILN_OK;
}

static void log_decision(const machine *self, const decision *choice) {
    char text[MESSAGE_BYTES];
    placement_explain(choice, text, sizeof text);
    log_message(&self->log, "%s", text);
}

static kiln_status attempt(machine *self, job *request, const decision *choice) {
    if (self->log.function) log_decision(self, choice);
    bool started = false;
    request->unbuilt = false;
    request->is_timed |= request->habit_key && choice->device != HOST;
    pin(request, 1);
    kiln_status status = acquire(self, request, choice->device);
    if (status == KILN_OK)
        status = machine_perform(self, request, choice->device, choice->method, &started);
    pin(request, -1);
    if (request->habit_key) machine_learn(self, request, choice, status);
    if (status != KILN_OK) {
        /* Half-modified data is kept after a fault, which would only be found again. */
        bool spoiled =
            request->output_access == ACCESS_OVERWRITE || (started && status != KILN_ERROR_VALUE);
        for (int i = 0; spoiled && i < request->task.output_count; i++)
            storage_clear(&self->memory, request->outputs[i]);
        if (started && request->donor != NO_DONOR)
            storage_clear(&self->memory, request->inputs[request->donor]);
        return status;
    }
    if (request->donor != NO_DONOR) {
        provenance made = request->outputs[0]->past;
        storage_move(request->outputs[0], request->inputs[request->donor]);
        request->outputs[0]->past = made;
    }
    if (choice->reason == REASON_HOST_STEP || choice->reason == REASON_ROUTED)
        self->memory.counters.host_steps++;
    else if (choice->device == HOST)
        self->memory.counters.cpu_tasks++;
    else
        self->memory.counters.opencl_tasks++;
    return KILN_OK;
}

kiln_status machine_run(machine *self, job *request, decision *choice) {
    /* A fallback needs the inputs, so their host copies are not given up to a device. */
    if (choice->device != HOST && request->pinned == AUTOMATIC && request->donor != NO_DONOR &&
        storage_is_on(request->inputs[request->donor], HOST))
        request->donor = NO_DONOR;
    kiln_status status = attempt(self, request, choice);
    if (status == KILN_OK || status == KILN_ERROR_VALUE || choice->device == HOST ||
        request->pinned != AUTOMATIC)
        return status;
    if (!request->unbuilt) {
        log_message(&self->log, "%s failed: %s",
                    memory_device(&self->memory, choice->device)->selector, kiln_last_error());
        self->memory.counters.fallbacks++;
    }
    choice->device = HOST;
    choice->reason = request->unbuilt ? REASON_NOT_BUILT : REASON_FALLBACK;
    choice->method = device_choose(memory_device(&self->memory, HOST), &request->task,
                                   self->forced_implementation);
    return attempt(self, request, choice);
}

kiln_status machine_copy(machine *self, int index, const operand *source, const operand *target) {
    int64_t bytes = layout_count(&source->layout) * dtype_size(source->dtype);
    if (index == HOST && bytes < SMALL_COPY_BYTES && layout_is_packed(&source->layout) &&
        layout_is_packed(&target->layout)) {
        memcpy(operand_address(target), operand_address(source), bytes);
        return KILN_OK;
    }
    program code;
    job copy = {.pinned = index, .task = task_copy(&code, source, target)};
    bool started;
    const implementation *method =
        device_choose(memory_device(&self->memory, index), &copy.task, NULL);
    if (!method) return FAIL(KILN_ERROR_UNSUPPORTED, "the device cannot copy this array");
    return machine_perform(self, &copy, index, method, &started);
}
