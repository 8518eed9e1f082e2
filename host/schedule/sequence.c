/* Recording a sequence, and binding it to a device and its memory. */
#include "host/schedule/sequence.h"

#include "host/schedule/place.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Less work than this, in seconds, gives no device a chance, so no driver is started for it. */
#define WORTH_A_DRIVER 200e-6

/* Makes room for one more item, in a list whose capacity is the next power of two. */
static kiln_status make_room(void *list, int count, size_t item_bytes) {
    if (count & (count - 1)) return KILN_OK;
    void *items;
    memcpy(&items, list, sizeof items);
    if (!(items = realloc(items, max64(2 * (int64_t)count, 1) * item_bytes)))
        return OUT_OF_MEMORY();
    memcpy(list, &items, sizeof items);
    return KILN_OK;
}

static kiln_status append_number(int **list, int *count, int number) {
    TRY(make_room(list, *count, sizeof number));
    (*list)[(*count)++] = number;
    return KILN_OK;
}

kiln_status sequence_add_buffer(sequence *self, buffer_role role, size_t bytes, storage *fixed,
                                int *number) {
    TRY(make_room(&self->buffers, self->buffer_count, sizeof *self->buffers));
    *number = self->buffer_count++;
    self->buffers[*number] = (sequence_buffer){role, bytes, fixed};
    return role == BUFFER_INPUT ? append_number(&self->inputs, &self->input_count, *number)
                                : KILN_OK;
}

kiln_status sequence_add_output(sequence *self, int buffer) {
    self->buffers[buffer].role = BUFFER_OUTPUT;
    return append_number(&self->outputs, &self->output_count, buffer);
}

kiln_status sequence_add_step(sequence *self, const task *work_item, size_t parameter_bytes,
                              const int *buffers, bool modifies, const char *caller) {
    TRY(make_room(&self->steps, self->step_count, sizeof(sequence_step *)));
    sequence_step *step = calloc(1, sizeof *step + parameter_bytes);
    if (!step) return OUT_OF_MEMORY();
    step->owner = self;
    step->modifies = modifies;
    step->caller = caller;
    step->task = *work_item;
    step->task.parameters = step->parameters;
    step->task.unbuilt = NULL;
    if (parameter_bytes > 0) memcpy(step->parameters, work_item->parameters, parameter_bytes);
    if (work_item->program) {
        step->program = *work_item->program;
        step->task.program = &step->program;
    }
    for (int i = 0; i < task_operand_count(work_item); i++)
        self->buffers[step->buffers[i] = buffers[i]].last_use = self->step_count;
    self->steps[self->step_count++] = step;
    return KILN_OK;
}

static kiln_status choose_methods(sequence *self, int index) {
    size_t largest = 0;
    for (int i = 0; i < self->buffer_count; i++)
        largest = max64((int64_t)largest, (int64_t)self->buffers[i].bytes);
    for (int i = 0; i < self->step_count; i++) {
        sequence_step *step = self->steps[i];
        step->device = index;
        TRY(machine_choose(self->machine, &step->device, &step->task, largest, &step->method));
    }
    return KILN_OK;
}

/* For one replay from the caller's memory and back. Builds are paid once, so they do not count. */
static double replay_time(sequence *self, int index) {
    const memory_system *system = &self->machine->memory;
    const device_model *model = &memory_device(system, index)->model;
    if (choose_methods(self, index) != KILN_OK) return INFINITY;
    double seconds = 0;
    for (int i = 0; i < self->buffer_count && index != HOST; i++)
        if (self->buffers[i].role >= BUFFER_INPUT)
            seconds += model->transfer_latency +
                       (double)self->buffers[i].bytes / model->transfer_bandwidth;
    for (int i = 0; i < self->step_count; i++) {
        const sequence_step *step = self->steps[i];
        seconds += machine_predict(
            self->machine, step->device,
            (task_identity){task_signature(&step->task), kind_signature(step->task.kind)},
            &step->task.work);
        if (step->device != index)
            seconds +=
                2 * model->transfer_latency + step->task.work.bytes / model->transfer_bandwidth;
    }
    return seconds;
}

static int fastest_device(sequence *self) {
    int best = HOST;
    double least = replay_time(self, HOST);
    if (least >= WORTH_A_DRIVER) machine_discover(self->machine);
    for (int i = 1; i < self->machine->memory.device_count; i++) {
        /* A kernel with no CPU function takes any OpenCL device, as it does outside a plan. */
        bool allowed = machine_uses(self->machine, i) || isinf(least);
        double seconds = allowed ? replay_time(self, i) : INFINITY;
        if (seconds >= least) continue;
        least = seconds;
        best = i;
    }
    return best;
}

static kiln_status take(sequence *self, int side, size_t bytes, void **memory) {
    block *taken;
    TRY(memory_take(&self->machine->memory, side == ON_HOST ? HOST : self->device, bytes, &taken));
    taken->next = self->blocks[side];
    self->blocks[side] = taken;
    *memory = taken->memory;
    return KILN_OK;
}

/* A temporary's memory goes to a later one, which it fits best, after its last use. */
static kiln_status place_temporary(sequence *self, sequence_buffer *buffer, int now,
                                   sequence_buffer *holders, int *holder_count) {
    sequence_buffer *best = NULL;
    for (sequence_buffer *held = holders; held < holders + *holder_count; held++)
        if (held->last_use < now && held->bytes >= buffer->bytes &&
            (!best || held->bytes < best->bytes))
            best = held;
    if (!best) {
        best = &holders[(*holder_count)++];
        best->bytes = buffer->bytes;
        TRY(take(self, ON_DEVICE, buffer->bytes, &best->memory));
    }
    best->last_use = buffer->last_use;
    buffer->memory = best->memory;
    return KILN_OK;
}

static kiln_status place_steps(sequence *self, sequence_buffer *holders) {
    for (int now = 0, holder_count = 0; now < self->step_count; now++) {
        sequence_step *step = self->steps[now];
        if (step->task.kind->fault && step->device != HOST)
            TRY(take(self, ON_DEVICE, sizeof *step->faults, &step->fault_memory));
        for (int i = 0; i < task_operand_count(&step->task); i++) {
            sequence_buffer *buffer = &self->buffers[step->buffers[i]];
            if (buffer->role == BUFFER_TEMPORARY && !buffer->memory)
                TRY(place_temporary(self, buffer, now, holders, &holder_count));
            if (step->device != self->device)
                TRY(take(self, ON_HOST, buffer->bytes, &step->staged[i]));
        }
    }
    return KILN_OK;
}

/* The host reads inputs where they lie, so it needs no buffers for them. */
static kiln_status place_buffer(sequence *self, sequence_buffer *buffer) {
    if (buffer->bytes == 0) return KILN_OK;
    if (buffer->fixed)
        TRY(storage_acquire(&self->machine->memory, buffer->fixed, self->device, ACCESS_READ,
                            &buffer->fixed_memory));
    buffer->memory = buffer->fixed_memory;
    int own_count = buffer->role == BUFFER_OUTPUT                          ? 1
                    : buffer->role == BUFFER_INPUT && self->device != HOST ? FRAMES
                                                                           : 0;
    for (int i = 0; i < own_count; i++) TRY(take(self, ON_DEVICE, buffer->bytes, &buffer->own[i]));
    return KILN_OK;
}

static void unbind(sequence *self) {
    memory_system *system = &self->machine->memory;
    for (int side = 0; side < SIDES; side++) {
        int index = side == ON_HOST ? HOST : self->device;
        for (block *unused; (unused = self->blocks[side]);) {
            self->blocks[side] = unused->next;
            memory_give(system, index, unused);
        }
        for (block **unused = self->scratch[side];
             unused < self->scratch[side] + MAX_SCRATCH_BLOCKS && *unused; *unused++ = NULL)
            memory_give(system, index, *unused);
    }
    for (int i = 0; i < self->buffer_count && self->bound; i++)
        if (self->buffers[i].fixed) self->buffers[i].fixed->pins--;
    self->bound = false;
}

static kiln_status rehearse(sequence *self) {
    device *target = memory_device(&self->machine->memory, self->device);
    machine_unlock(self->machine);
    kiln_status status = sequence_start(self, NULL, NULL, false);
    if (status == KILN_OK) status = sequence_wait(self, self->started);
    if (status == KILN_OK && target->methods->wait) status = target->methods->wait(target);
    if (status == KILN_OK && target->methods->save) target->methods->save(target);
    machine_lock(self->machine);
    return status;
}

static kiln_status bind_to(sequence *self, int index) {
    unbind(self);
    self->device = index;
    TRY(choose_methods(self, index));
    for (int i = 0; i < self->buffer_count; i++)
        if (self->buffers[i].fixed) self->buffers[i].fixed->pins++;
    self->bound = true;
    for (int i = 0; i < self->buffer_count; i++) TRY(place_buffer(self, &self->buffers[i]));
    sequence_buffer *holders = calloc(self->buffer_count + 1, sizeof *holders);
    kiln_status status = holders ? place_steps(self, holders) : OUT_OF_MEMORY();
    free(holders);
    return status == KILN_OK ? rehearse(self) : status;
}

kiln_status sequence_bind(sequence *self) {
    machine *devices = self->machine;
    bool automatic = self->pinned == AUTOMATIC;
    kiln_status status = bind_to(self, automatic ? fastest_device(self) : self->pinned);
    if (status != KILN_OK && automatic && self->device != HOST) {
        log_message(&devices->log, "a plan failed on %s: %s",
                    memory_device(&devices->memory, self->device)->selector, kiln_last_error());
        devices->memory.counters.fallbacks++;
        status = bind_to(self, HOST);
    }
    if (status != KILN_OK) unbind(self);
    TRY(status);
    log_message(&devices->log, "a plan of %d tasks is on %s", self->step_count,
                memory_device(&devices->memory, self->device)->selector);
    return KILN_OK;
}

void sequence_free(sequence *self) {
    unbind(self);
    for (int i = 0; i < self->step_count; i++) free(self->steps[i]);
    free(self->steps);
    free(self->buffers);
    free(self->inputs);
    free(self->outputs);
}
