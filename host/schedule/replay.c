/* Replaying a bound sequence. */
#include "host/schedule/sequence.h"

#include <stdio.h>
#include <string.h>

static device *device_at(const sequence *self, int index) {
    return memory_device(&self->machine->memory, index);
}

/* It grows to the steps' needs in the replay that binding makes. A device does its work in order,
 * so a block can go back to the pool while an earlier step is still using it. */
static kiln_status take_scratch(const task *work_item, size_t bytes, void **memory) {
    sequence_step *step = CONTAINER_OF(work_item, sequence_step, task);
    sequence *self = step->owner;
    if (step->scratch_count == MAX_SCRATCH_BLOCKS)
        return FAIL(KILN_ERROR_MEMORY, "too many scratch buffers");
    block **held = &self->scratch[step->device == self->device ? ON_DEVICE : ON_HOST]
                                 [step->scratch_count],
          *larger;
    if (!*held || (*held)->bytes < bytes) {
        machine_lock(self->machine);
        kiln_status status = memory_take(&self->machine->memory, step->device, bytes, &larger);
        if (status == KILN_OK && *held) memory_give(&self->machine->memory, step->device, *held);
        machine_unlock(self->machine);
        TRY(status);
        *held = larger;
    }
    step->scratch_count++;
    *memory = (*held)->memory;
    return KILN_OK;
}

/* Moves a host step's operands down before it, or its outputs up after it. */
static kiln_status stage(sequence *self, const sequence_step *step, bool down) {
    device *target = device_at(self, self->device);
    int inputs = step->task.input_count,
        end = down && !step->modifies ? inputs : task_operand_count(&step->task);
    for (int i = down ? 0 : inputs; i < end; i++) {
        const sequence_buffer *buffer = &self->buffers[step->buffers[i]];
        TRY(down ? target->methods->download(target, buffer->memory, 0, step->staged[i],
                                             buffer->bytes)
                 : target->methods->upload(target, buffer->memory, step->staged[i], buffer->bytes));
    }
    return KILN_OK;
}

static kiln_status start_step(sequence *self, sequence_step *step, int frame) {
    device *target = device_at(self, step->device);
    task *work_item = &step->task;
    bool staged = step->device != self->device,
         fetches_fault = work_item->kind->fault && step->device != HOST;
    for (int i = 0; i < task_operand_count(work_item); i++) {
        operand *array = i < work_item->input_count
                             ? &work_item->inputs[i]
                             : &work_item->outputs[i - work_item->input_count];
        array->memory = staged ? step->staged[i] : self->buffers[step->buffers[i]].memory;
    }
    step->scratch_count = 0;
    step->faults[frame] = NO_FAULT;
    work_item->allocate_scratch = take_scratch;
    work_item->fault =
        step->device == HOST && work_item->kind->fault ? &step->faults[frame] : step->fault_memory;
    if (staged) TRY(stage(self, step, true));
    if (fetches_fault)
        TRY(target->methods->poison(target, step->fault_memory, sizeof *step->faults));
    TRY(target->methods->start(target, step->method, work_item));
    if (fetches_fault)
        TRY(target->methods->fetch(target, step->fault_memory, &step->faults[frame],
                                   sizeof *step->faults));
    return staged ? stage(self, step, false) : KILN_OK;
}

static bool overlaps_an_input(const sequence *self, const void *output, size_t bytes) {
    for (int i = 0; i < self->input_count; i++) {
        const sequence_buffer *input = &self->buffers[self->inputs[i]];
        uintptr_t start = (uintptr_t)input->memory;
        if ((uintptr_t)output < start + input->bytes && start < (uintptr_t)output + bytes)
            return true;
    }
    return false;
}

static kiln_status take_operands(sequence *self, const void *const *inputs, void *const *outputs,
                                 bool resident, int frame) {
    device *target = device_at(self, self->device);
    for (int i = 0; i < self->input_count; i++) {
        sequence_buffer *buffer = &self->buffers[self->inputs[i]];
        const void *given = inputs && buffer->bytes > 0 ? inputs[i] : NULL;
        bool sends = given && !resident && self->device != HOST;
        buffer->memory = sends ? buffer->own[frame] : given ? (void *)given : buffer->fixed_memory;
        if (sends) TRY(target->methods->send(target, buffer->memory, given, buffer->bytes));
    }
    for (int i = 0; i < self->output_count; i++) {
        sequence_buffer *buffer = &self->buffers[self->outputs[i]];
        void *given = outputs ? outputs[i] : NULL;
        bool direct =
            given &&
            (resident || (self->device == HOST && !overlaps_an_input(self, given, buffer->bytes)));
        buffer->memory = direct ? given : buffer->own[0];
    }
    return KILN_OK;
}

static kiln_status start_frame(sequence *self, const void *const *inputs, void *const *outputs,
                               bool resident, int frame) {
    device *target = device_at(self, self->device);
    TRY(take_operands(self, inputs, outputs, resident, frame));
    for (int i = 0; i < self->step_count; i++) TRY(start_step(self, self->steps[i], frame));
    for (int i = 0; outputs && i < self->output_count; i++) {
        const sequence_buffer *buffer = &self->buffers[self->outputs[i]];
        if (!outputs[i] || outputs[i] == buffer->memory || buffer->bytes == 0) continue;
        if (self->device == HOST)
            memcpy(outputs[i], buffer->memory, buffer->bytes);
        else
            TRY(target->methods->fetch(target, buffer->memory, outputs[i], buffer->bytes));
    }
    return self->device == HOST ? KILN_OK : target->methods->mark(target, &self->markers[frame]);
}

static void count_tasks(sequence *self) {
    kiln_counters *counters = &self->machine->memory.counters;
    machine_lock(self->machine);
    for (int i = 0; i < self->step_count; i++)
        ++*(self->device == HOST             ? &counters->cpu_tasks
            : self->steps[i]->device == HOST ? &counters->host_steps
                                             : &counters->opencl_tasks);
    machine_unlock(self->machine);
}

kiln_status sequence_start(sequence *self, const void *const *inputs, void *const *outputs,
                           bool resident) {
    if (self->started >= FRAMES) sequence_await(self, self->started + 1 - FRAMES, true);
    kiln_status status =
        start_frame(self, inputs, outputs, resident, (int)(self->started % FRAMES));
    if (status == KILN_OK) {
        self->started++;
        count_tasks(self);
    } else if (self->device != HOST) {
        /* Nothing may go on using the caller's memory. */
        device *target = device_at(self, self->device);
        target->methods->wait(target);
    }
    return status;
}

void sequence_await(sequence *self, uint64_t number, bool blocks) {
    device *target = device_at(self, self->device);
    for (; self->finished < number && self->finished < self->started; self->finished++) {
        int frame = (int)(self->finished % FRAMES);
        kiln_status status = self->markers[frame]
                                 ? target->methods->await(target, &self->markers[frame], blocks)
                                 : KILN_OK;
        if (self->markers[frame]) return;
        for (int i = 0; i < self->step_count && status == KILN_OK; i++)
            status = fault_status(self->steps[i]->caller, self->steps[i]->task.kind,
                                  self->steps[i]->faults[frame]);
        if (status == KILN_OK || self->failed) continue;
        self->failed = self->finished + 1;
        self->failure = status;
        snprintf(self->message, sizeof self->message, "%s", kiln_last_error());
    }
}

kiln_status sequence_wait(sequence *self, uint64_t number) {
    sequence_await(self, number, true);
    if (!self->failed || self->failed > number) return KILN_OK;
    self->failed = 0;
    return FAIL(self->failure, "%s", self->message);
}
