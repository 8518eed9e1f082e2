/* What one task teaches the placement of later ones: its time, what staying put has cost its data,
 * and where the results of the tasks before it were wanted. */
#include "host/schedule/place.h"

#include <math.h>

/* Seconds that must be lost before a device that has failed gets such work again. */
#define FAILURE_DEBT 30.0
/* A program that never closes its context still saves what it has learnt, after this much work. */
#define SAVING_PERIOD 60.0

void build_state_fail(build_state *state) {
    state->built = false;
    state->credit = -FAILURE_DEBT;
}

static habit *maker_of(machine *self, const storage *array) {
    return array->past.maker ? TABLE_PEEK(self->habits, array->past.maker) : NULL;
}

/* Charges the task that made an array with what each place for it would cost one reader. However
 * many readers there are, a place costs at most a transfer to the best one. */
static void charge_maker(machine *self, const storage *array, const double *costs) {
    habit *maker = maker_of(self, array);
    if (!maker) return;
    int best = HOST, count = self->memory.device_count;
    for (int i = 0; i < count; i++) {
        maker->latest[i] += (float)costs[i];
        if (maker->latest[i] < maker->latest[best]) best = i;
    }
    float least = maker->latest[best];
    for (int i = 0; i < count; i++)
        maker->latest[i] = fminf(maker->latest[i] - least,
                                 (float)memory_crossing_time(&self->memory, array->bytes, i, best));
}

void machine_note_read(machine *self, const storage *array, size_t bytes) {
    habit *maker = maker_of(self, array);
    if (maker)
        maker->latest_read_bytes =
            fminf(maker->latest_read_bytes + (float)bytes, (float)array->bytes);
}

static void charge_makers(machine *self, const job *request, const decision *choice) {
    for (int input = 0; input < request->task.input_count; input++) {
        const storage *array = request->inputs[input];
        if (!array->past.maker) continue;
        double costs[MAX_DEVICES] = {0};
        for (int from = 0; from < self->memory.device_count; from++) {
            costs[from] = INFINITY;
            for (int to = 0; to < choice->estimate_count; to++)
                if (choice->estimates[to].able)
                    costs[from] =
                        fmin(costs[from],
                             choice->estimates[to].run + choice->estimates[to].reading +
                                 memory_crossing_time(&self->memory, array->bytes, from, to));
        }
        charge_maker(self, array, costs);
    }
}

/* The inputs share the time that was lost, or won, by not running where they might have been. */
static void credit_input(storage *array, const job *request, const decision *choice) {
    if (array->past.credited_device >= choice->estimate_count) return;
    if (array->past.credit <= 0 || choice->estimates[array->past.credited_device].streams)
        array->past.credited_device = choice->ideal;
    const estimate *chosen = &choice->estimates[choice->device],
                   *other = &choice->estimates[array->past.credited_device];
    if (!other->able || other->transfer <= 0 || storage_is_on(array, array->past.credited_device))
        return;
    double run = request->is_timed && request->seconds > 0 ? fmin(chosen->run, request->seconds)
                                                           : chosen->run;
    double lost = run + chosen->reading + (chosen->streams ? chosen->transfer : 0) - other->run -
                  other->reading;
    array->past.credit = fmin(fmax(array->past.credit + lost / other->transfer, 0), 1);
}

/* A result inherits the credit of the inputs that it is the first to read, weighted by size, so
 * that x = f(x) earns its move as a reused input does. */
static void credit_data(machine *self, job *request, const decision *choice) {
    double inherited = 0, bytes = 0, largest = 0;
    int credited = HOST;
    for (int i = 0; i < request->task.input_count; i++) {
        storage *array = request->inputs[i];
        if (array->past.last_use == self->memory.now) continue;
        bool first_use = array->past.last_use == array->past.made_at;
        array->past.last_use = self->memory.now;
        credit_input(array, request, choice);
        if (storage_is_on(array, array->past.credited_device) &&
            array->past.credited_device != choice->device)
            continue;
        double share = first_use ? array->past.credit * (double)array->bytes : 0;
        if (share > largest) credited = array->past.credited_device;
        largest = fmax(largest, share);
        inherited += share;
        bytes += (double)array->bytes;
    }
    for (int i = 0; i < request->task.output_count; i++) {
        request->outputs[i]->past.credit =
            bytes > 0 && credited != choice->device ? inherited / bytes : 0;
        request->outputs[i]->past.credited_device = credited;
    }
}

static void note_results(machine *self, job *request) {
    habit *past = TABLE_TAKE(self->habits, request->habit_key, self->memory.now);
    for (int i = 0; i < self->memory.device_count; i++) {
        past->later[i] = (past->later[i] + past->latest[i]) / 2;
        past->latest[i] = 0;
    }
    past->read_bytes = (past->read_bytes + past->latest_read_bytes) / 2;
    past->latest_read_bytes = 0;
}

static void note_failure(machine *self, const job *request, const decision *choice,
                         kiln_status outcome) {
    build_state *state = build_state_of(self, request, choice->device, choice->method);
    if (request->unbuilt) {
        state->built = false;
        if (!state->queued) rehearsal_add(self, request, choice->device, choice->method);
    } else if (outcome != KILN_ERROR_VALUE) {
        build_state_fail(state);
    }
}

void machine_learn(machine *self, job *request, const decision *choice, kiln_status outcome) {
    if (outcome != KILN_OK) {
        if (choice->device != HOST) note_failure(self, request, choice, outcome);
        return;
    }
    if (request->is_timed) {
        task_identity identity = request->identity;
        identity.one_thread = choice->device == HOST && choice->workers == 1;
        experience_add(machine_experience(self, choice->device),
                       memory_device(&self->memory, choice->device), identity, &request->task.work,
                       request->seconds);
        if ((self->unsaved_seconds += request->seconds) > SAVING_PERIOD)
            machine_save_experience(self);
    }
    if (!self->candidates || choice->estimate_count == 0) return;
    for (int i = 0; choice->estimates[choice->device].streams && i < request->task.input_count; i++)
        storage_demote(&self->memory, request->inputs[i]);
    note_results(self, request);
    charge_makers(self, request, choice);
    credit_data(self, request, choice);
    for (int i = 0; i < request->task.output_count; i++) {
        request->outputs[i]->past.maker = request->habit_key;
        request->outputs[i]->past.last_use = request->outputs[i]->past.made_at = self->memory.now;
    }
}
