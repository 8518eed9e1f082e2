/* Makes the estimates from which placement chooses, and asks for the builds that work has earned.
 */
#include "host/schedule/place.h"

#include "host/schedule/threads.h"
#include <math.h>

/* No device answers a launch sooner. */
#define SHORTEST_LAUNCH 10e-6
/* A background build costs only a core's time, so it is earned by losing this share of its length.
 */
#define BUILD_SHARE 0.05
/* A device is worth timing if it could win when this much faster than predicted. */
#define MODELLED_DOUBT 4
#define TIMED_DOUBT 1.3
/* A rehearsal that is only for its timing comes after this many times its cost has been spent. */
enum { REHEARSAL_SPACING = 20 };

double machine_predict(machine *self, int index, task_identity identity, const work *cost) {
    experience *known = machine_experience(self, index);
    const device *where = memory_device(&self->memory, index);
    bool timed;
    identity.one_thread = index == HOST && where->compute_units == 1;
    return experience_predict(known, where, identity, cost, &timed);
}

static int read_count(const job *request) {
    return request->task.input_count + (request->output_access == ACCESS_MODIFY);
}

/* The inputs, and then an output that is modified. NULL for a repeat of an earlier one. */
static const storage *read_storage(const job *request, int number) {
    const storage *array =
        number < request->task.input_count ? request->inputs[number] : request->outputs[0];
    for (int i = 0; i < number; i++)
        if (request->inputs[i] == array) return NULL;
    return array;
}

/* Arrays that have been used since the new ones last were will be wanted back. The new ones then
 * only pass through the device, so they owe their whole transfer each time. */
static void add_eviction(machine *self, int index, const job *request, estimate *result) {
    size_t needed = 0;
    uint64_t last_use = self->memory.now;
    for (int i = 0; i < read_count(request); i++) {
        const storage *array = read_storage(request, i);
        if (!array || storage_is_on(array, index)) continue;
        needed += array->bytes;
        if (array->past.last_use > 0 && array->past.last_use < last_use)
            last_use = array->past.last_use;
    }
    for (int i = 0; i < request->task.output_count && request->output_access == ACCESS_OVERWRITE;
         i++)
        if (request->donor == NO_DONOR || storage_is_on(request->inputs[request->donor], HOST))
            needed += request->outputs[i]->bytes;
    double seconds = memory_eviction_time(&self->memory, index, needed, last_use, &result->streams);
    result->able &= isfinite(seconds);
    double owed = result->transfer > 0 ? result->unpaid / result->transfer : 1;
    result->transfer += seconds;
    result->unpaid = result->streams ? result->transfer : result->unpaid + owed * seconds;
}

/* Data that has been used before is expected to be used once more, so that step's gain counts too.
 */
static void add_transfers(machine *self, int index, const job *request, double gain,
                          estimate *result) {
    double expected = 0;
    for (int i = 0; i < read_count(request); i++) {
        const storage *array = read_storage(request, i);
        double seconds = array ? storage_transfer_time(&self->memory, array, index) : 0;
        if (!array || seconds == 0) continue;
        double unpaid = seconds * unpaid_share(array, index);
        result->transfer += seconds;
        result->unpaid += unpaid;
        if (array->past.last_use > array->past.made_at) expected += fmin(unpaid, seconds - unpaid);
    }
    result->unpaid -= fmin(expected, fmax(gain, 0));
}

/* The host computes straight into a reader's memory, and otherwise copies. */
static double reading_cost(const machine *self, int index, const job *request, const habit *past) {
    double bytes = request->destination ? (double)request->outputs[0]->bytes
                                        : (past->read_bytes + past->latest_read_bytes) / 2;
    if (bytes < 1 || (index == HOST && request->destination)) return 0;
    bool copies = index == HOST || memory_device(&self->memory, index)->share_alignment;
    return memory_crossing_time(&self->memory, (size_t)bytes, index, HOST) +
           (copies ? 2 * bytes / memory_device(&self->memory, HOST)->model.bandwidth : 0);
}

static void add_later_costs(const machine *self, const job *request, const habit *past,
                            decision *choice) {
    double least = INFINITY;
    for (int i = 0; i < choice->estimate_count; i++) {
        estimate *each = &choice->estimates[i];
        each->reading = reading_cost(self, i, request, past);
        each->later = each->reading +
                      (request->later ? request->later[i] : (past->later[i] + past->latest[i]) / 2);
        if (each->able) least = fmin(least, each->later);
    }
    for (int i = 0; i < choice->estimate_count; i++) choice->estimates[i].later -= least;
}

static estimate estimate_on(machine *self, int index, const job *request, double host_time,
                            const implementation **method) {
    const char *refusal;
    *method = self->candidates >> index & 1U
                  ? machine_ask(self, index, &request->task, job_largest_storage(request), &refusal)
                  : NULL;
    kind_state(self, index, request->identity.kind)->declined = !*method;
    if (!*method) return (estimate){0};

    estimate result = {.able = true, .built = build_state_of(self, request, index, *method)->built};
    result.run =
        experience_predict(machine_experience(self, index), memory_device(&self->memory, index),
                           request->identity, &request->task.work, &result.timed);
    add_transfers(self, index, request, host_time - result.run, &result);
    add_eviction(self, index, request, &result);
    return result;
}

/* A kernel that has been timed before is likely to be in the disk cache, so it costs next to
 * nothing. */
static bool has_earned_rehearsal(machine *self, habit *past, build_state *state,
                                 const decision *choice, int index) {
    const estimate *chosen = &choice->estimates[choice->device], *other = &choice->estimates[index];
    double hoped = estimate_total(other) -
                   other->run * (1 - 1 / (other->timed ? TIMED_DOUBT : MODELLED_DOUBT));
    if (state->built)
        return !(past->rehearsed >> index & 1U) && hoped < estimate_total(chosen) &&
               (past->spent += chosen->run) > REHEARSAL_SPACING * other->run;
    if (other->timed && state->credit >= 0 &&
        other->run + other->later < chosen->run + chosen->later)
        return true;
    state->credit += fmax(estimate_total(chosen) - hoped, 0);
    return state->credit >= BUILD_SHARE * memory_device(&self->memory, index)->model.build_time;
}

static void compare_devices(machine *self, habit *past, job *request, decision *choice) {
    const implementation *methods[MAX_DEVICES];
    int count = choice->estimate_count = self->memory.device_count;
    estimate *host = &choice->estimates[HOST];
    double fastest = INFINITY;
    for (int i = 1; i < count; i++) {
        choice->estimates[i] = estimate_on(self, i, request, host->run, &methods[i]);
        if (choice->estimates[i].able) fastest = fmin(fastest, choice->estimates[i].run);
    }
    add_transfers(self, HOST, request, fastest - host->run, host);
    add_later_costs(self, request, past, choice);
    placement_decide(choice);
    /* A device may only seem faster because the host has not yet had its best number of threads. */
    if (past->on_trial && choice->device != HOST &&
        estimate_total(host) <
            MODELLED_DOUBT * estimate_total(&choice->estimates[choice->device]) &&
        host->transfer < host->run) {
        choice->device = HOST;
        choice->reason = REASON_TRIAL;
    }
    if (choice->reason != REASON_TRIAL)
        past->device_time = choice->device == HOST ? 0 : choice->estimates[choice->device].run;
    for (int i = 1; i < count; i++) {
        if (i == choice->device || !choice->estimates[i].able) continue;
        build_state *state = build_state_of(self, request, i, methods[i]);
        if (state->queued || (state->built && !request->task.kind->takes_any_data) ||
            !((request->warms_up && !state->built) ||
              has_earned_rehearsal(self, past, state, choice, i)))
            continue;
        past->rehearsed |= 1U << i;
        past->spent = 0;
        rehearsal_add(self, request, i, methods[i]);
    }
}

static bool is_on_host(const job *request) {
    for (int i = 0; i < request->task.input_count; i++)
        if (!storage_is_on(request->inputs[i], HOST)) return false;
    return request->output_access != ACCESS_MODIFY || storage_is_on(request->outputs[0], HOST);
}

/* Tasks share a habit if their sizes have the same exponent and first binary digit after it. */
static uint64_t size_class_of(const work *cost) {
    double size = cost->bytes + cost->operations;
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return bits >> 51;
}

static void place_by_estimates(machine *self, job *request, decision *choice) {
    const task *work_item = &request->task;
    request->identity = (task_identity){task_signature(work_item), kind_signature(work_item->kind)};
    request->habit_key = mix_key(request->identity.signature, size_class_of(&work_item->work));
    habit *past = TABLE_TAKE(self->habits, request->habit_key, self->memory.now);
    threads_choose(self, past, request, choice);
    if (request->pinned != AUTOMATIC || work_item->on_host) return;
    choice->estimate_count = 1;
    double seconds = choice->estimates[HOST].run;
    if (seconds < SHORTEST_LAUNCH && !request->later && is_on_host(request)) return;
    choice->reason = self->discover ? REASON_NO_DRIVER_YET : REASON_ONLY_CHOICE;
    if (self->discover) machine_earn_discovery(self, seconds);
    /* Drivers do not survive a fork. */
    if (self->candidates && self->candidates_generation == process_generation())
        compare_devices(self, past, request, choice);
}

kiln_status machine_place(machine *self, job *request, decision *choice) {
    bool automatic = request->pinned == AUTOMATIC;
    task *work_item = &request->task;
    self->memory.now++;
    self->memory.counters.placements++;
    request->habit_key = 0;
    request->is_timed = work_item->builds_only = false;
    choice->device = choice->ideal = automatic ? HOST : request->pinned;
    choice->reason = automatic ? REASON_SMALL : REASON_PINNED;
    choice->estimate_count = choice->workers = 0;
    if (choice->device == HOST &&
        (!work_is_brief(&work_item->work) || (automatic && !is_on_host(request))))
        place_by_estimates(self, request, choice);
    int chosen = choice->device;
    work_item->work.workers = choice->workers;
    TRY(machine_choose(self, &choice->device, work_item,
                       chosen == HOST ? 0 : job_largest_storage(request), &choice->method));
    if (choice->device != chosen || work_item->on_host)
        choice->reason = work_item->on_host ? REASON_ROUTED : REASON_HOST_STEP;
    return KILN_OK;
}
