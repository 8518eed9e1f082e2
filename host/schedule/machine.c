/* The set of devices, and the estimates from which placement chooses among them. */
#include "host/schedule/machine.h"

/* No device answers a launch sooner. */
#define SHORTEST_LAUNCH 20e-6
/* Starting a driver takes 30 to 200 ms, so it waits until the host has worked about that long. */
#define WORK_BEFORE_DISCOVERY 0.2

void machine_init(machine *self) {
    fork_safe_lock_init(&self->lock);
    list_init(&self->memory.on_devices);
    self->pinned = AUTOMATIC;
}

void machine_close(machine *self) {
    for (int i = self->memory.device_count - 1; i >= 0; i--) {
        device *closing = memory_device(&self->memory, i);
        device_detach_all(closing);
        pool_trim(&self->memory.pools[i], 0);
        closing->methods->close(closing);
    }
    fork_safe_lock_destroy(&self->lock);
}

void machine_add_device(machine *self, device *added) {
    if (self->memory.device_count == MAX_DEVICES)
        added->methods->close(added);
    else
        self->memory.pools[self->memory.device_count++].owner = added;
}

void machine_discover(machine *self) {
    void (*discover)(machine *) = self->discover;
    self->discover = NULL;
    if (discover) discover(self);
}

/* An OpenCL device on the host's own cores has nothing to add to the native path. */
bool machine_uses(const machine *self, int index) {
    if (self->pinned != AUTOMATIC) return index == self->pinned;
    return memory_device(&self->memory, index)->kind != KILN_DEVICE_OPENCL_CPU;
}

void machine_wait(machine *self) {
    machine_unlock(self);
    process_pause();
    machine_lock(self);
}

static history *history_of(machine *self, int index, const task *work_item) {
    uint64_t signature = task_signature(work_item);
    history *entry = &self->histories[index][signature % HISTORY_SIZE];
    if (entry->signature != signature) *entry = (history){.signature = signature};
    return entry;
}

static size_t largest_storage(const job *request) {
    size_t largest = 0;
    for (int i = 0; i < request->task.input_count; i++)
        if (request->inputs[i]->bytes > largest) largest = request->inputs[i]->bytes;
    for (int i = 0; i < request->task.output_count; i++)
        if (request->outputs[i]->bytes > largest) largest = request->outputs[i]->bytes;
    return largest;
}

/* The implementation that a device would use, or NULL with the reason in `refusal`. */
static const implementation *ask(const machine *self, int index, const task *work_item,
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
    const device *candidate = memory_device(&self->memory, *index);
    *method = ask(self, *index, work_item, largest, &refusal);
    if (!*method && work_item->kind->host_step && (!work_item->work.fp64 || candidate->has_fp64))
        *method = ask(self, *index = HOST, work_item, largest, &refusal);
    if (*method) return KILN_OK;
    return FAIL(KILN_ERROR_UNSUPPORTED, "%s cannot run this %s: %s", candidate->selector,
                work_item->kind->name, refusal);
}

static estimate estimate_on(machine *self, int index, const job *request) {
    const device *candidate = memory_device(&self->memory, index);
    estimate result = {.able = true,
                       .run = device_run_time(&candidate->model, &request->task.work)};
    for (int i = 0; i < request->task.input_count; i++) {
        if (storage_is_on(request->inputs[i], index)) continue;
        double seconds = storage_transfer_time(&self->memory, request->inputs[i], index);
        result.transfer += seconds;
        if (request->inputs[i]->credit < 1) result.unpaid_transfer += seconds;
    }
    if (request->output_access == ACCESS_MODIFY) {
        double seconds = storage_transfer_time(&self->memory, request->outputs[0], index);
        result.transfer += seconds;
        result.unpaid_transfer += seconds;
    }
    if (index == HOST) return result;
    if (request->destination)
        result.run += (double)request->outputs[0]->bytes / candidate->model.transfer_bandwidth;
    const history *past = history_of(self, index, &request->task);
    result.able = !past->failed;
    result.build = past->built ? 0 : candidate->model.build_time;
    result.unpaid_build = past->build_credit < result.build ? result.build : 0;
    return result;
}

static void choose_automatically(machine *self, const job *request, decision *choice) {
    const estimate *host = &choice->estimates[HOST];
    choice->estimates[choice->estimate_count++] = estimate_on(self, HOST, request);
    if (host->run + host->transfer < SHORTEST_LAUNCH) return;
    choice->reason = REASON_NO_DRIVER_YET;
    if (self->discover && (self->host_seconds += host->run) < WORK_BEFORE_DISCOVERY) return;
    machine_discover(self);
    const char *refusal;
    for (int i = 1; i < self->memory.device_count; i++) {
        bool able = machine_uses(self, i) &&
                    ask(self, i, &request->task, largest_storage(request), &refusal);
        choice->estimates[choice->estimate_count++] =
            able ? estimate_on(self, i, request) : (estimate){0};
    }
    placement_decide(choice);
}

static bool is_brief_on_host(const job *request) {
    for (int i = 0; i < request->task.input_count; i++)
        if (!storage_is_on(request->inputs[i], HOST)) return false;
    return work_is_brief(&request->task.work) &&
           (request->output_access != ACCESS_MODIFY || storage_is_on(request->outputs[0], HOST));
}

kiln_status machine_place(machine *self, job *request, decision *choice) {
    bool automatic = self->pinned == AUTOMATIC;
    choice->device = automatic ? HOST : self->pinned;
    choice->reason = automatic ? REASON_SMALL : REASON_PINNED;
    choice->missed = -1;
    choice->estimate_count = 0;
    if (automatic && !is_brief_on_host(request)) choose_automatically(self, request, choice);
    self->memory.counters.placements++;
    int chosen = choice->device;
    TRY(machine_choose(self, &choice->device, &request->task,
                       chosen == HOST ? 0 : largest_storage(request), &choice->method));
    if (choice->device != chosen) choice->reason = REASON_HOST_STEP;
    return KILN_OK;
}

/* Inputs share the loss in proportion to their transfers. Outputs inherit their credit, weighted
 * by size, so that x = f(x) earns its move as a reused input does. */
static void credit_data(machine *self, job *request, const decision *choice) {
    double owed = choice->estimates[choice->missed].transfer, credit = 0, bytes = 0;
    for (int i = 0; i < request->task.input_count && owed > 0; i++) {
        storage *input = request->inputs[i];
        if (storage_transfer_time(&self->memory, input, choice->missed) == 0) continue;
        input->credit += choice->lost_to_transfers / owed;
        credit += input->credit * (double)input->bytes;
        bytes += (double)input->bytes;
    }
    for (int i = 0; i < request->task.output_count && bytes > 0; i++)
        request->outputs[i]->credit = credit / bytes;
}

void machine_learn(machine *self, job *request, const decision *choice, kiln_status outcome) {
    if (choice->device != HOST) {
        history *past = history_of(self, choice->device, &request->task);
        past->built |= outcome == KILN_OK;
        past->failed = outcome == KILN_ERROR_DEVICE;
    }
    if (choice->missed < 0 || outcome != KILN_OK) return;
    credit_data(self, request, choice);
    if (choice->missed != HOST)
        history_of(self, choice->missed, &request->task)->build_credit += choice->lost_to_build;
}
