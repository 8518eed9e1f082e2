/* Placing jobs, and learning from how they went. Everything here needs the machine's lock. */
#ifndef HOST_SCHEDULE_PLACE_H
#define HOST_SCHEDULE_PLACE_H

#include "host/schedule/machine.h"

kiln_status machine_place(machine *self, job *request, decision *choice);

/* Notes what a decision cost, for the sake of later ones. */
void machine_learn(machine *self, job *request, const decision *choice, kiln_status outcome);

/* Notes that the caller reads this much of an array. */
void machine_note_read(machine *self, const storage *array, size_t bytes);

/* Seconds for some work on a device, with the best number of threads. */
double machine_predict(machine *self, int index, task_identity identity, const work *cost);

/* The share of an array's transfer to a device that staying away has not yet paid for. */
static inline double unpaid_share(const storage *array, int index) {
    return array->past.credited_device == index ? 1 - array->past.credit : 1;
}

static inline build_state *kind_state(machine *self, int index, uint64_t kind) {
    return TABLE_TAKE(self->build_states, mix_key(kind, index), self->memory.now);
}
static inline build_state *build_state_of(machine *self, const job *request, int index,
                                          const implementation *method) {
    uint64_t key = mix_key(mix_key(request->identity.signature, index), (uintptr_t)method);
    return TABLE_TAKE(self->build_states, key, self->memory.now);
}

/* Builds a job's kernels for a device and times them on blank buffers, in the background. */
void rehearsal_add(machine *self, const job *request, int index, const implementation *method);

/* Keeps a device from such work until much time has been lost by that. */
void build_state_fail(build_state *state);

#endif
