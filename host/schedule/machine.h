/* A context's devices, and the running of tasks on them. Every function but machine_init and
 * machine_close needs the lock; those that compute let go of it meanwhile. */
#ifndef HOST_SCHEDULE_MACHINE_H
#define HOST_SCHEDULE_MACHINE_H

#include "host/memory/storage.h"
#include "host/schedule/placement.h"
#include "src/core/process.h"

enum { AUTOMATIC = -1, NO_DONOR = -1, HISTORY_SIZE = 256 };

/* What a device has made of tasks of one signature. */
typedef struct history {
    uint64_t signature;
    double build_credit; /* seconds */
    bool built, failed;
} history;

typedef struct machine machine;
struct machine {
    fork_safe_lock lock; /* of the whole context */
    int pinned;          /* a device, or AUTOMATIC */
    const char *forced_implementation;
    logger log;
    void (*discover)(machine *self); /* adds the other devices; NULL once it has run */
    double host_seconds;             /* of work that a device might have done, before discovery */
    memory_system memory;
    history histories[MAX_DEVICES][HISTORY_SIZE];
};

/* A task with the storage behind its operands. */
typedef struct job {
    storage *inputs[MAX_INPUTS], *outputs[MAX_OUTPUTS];
    int donor;         /* an input whose storage the one output takes over, or NO_DONOR */
    void *destination; /* caller memory to use for the one output, or NULL */
    access_mode output_access;
    const char *caller; /* what a fault is blamed on */
    uint32_t fault;     /* as the host sees it */
    machine *owner;
    bool unlocked; /* brief work on the host keeps the lock, which is cheaper */
    int device, scratch_count;
    block *scratch[MAX_SCRATCH_BLOCKS];
    task task;
} job;

/* `self` must be zeroed. */
void machine_init(machine *self);
void machine_close(machine *self);

/* Takes ownership. The first device is the host. */
void machine_add_device(machine *self, device *added);
void machine_discover(machine *self);

/* Whether work may ever be placed on a device. */
bool machine_uses(const machine *self, int index);

static inline void machine_lock(machine *self) { lock_take(&self->lock); }
static inline void machine_unlock(machine *self) { lock_release(&self->lock); }

/* Lets go of the lock for a moment, so that another thread's task can finish. */
void machine_wait(machine *self);

/* How a device would do a task whose largest array has this many bytes. A host step changes
 * `index`. */
kiln_status machine_choose(const machine *self, int *index, const task *work_item, size_t largest,
                           const implementation **method);

kiln_status machine_place(machine *self, job *request, decision *choice);

/* Notes what a decision cost, for the sake of later ones. */
void machine_learn(machine *self, job *request, const decision *choice, kiln_status outcome);

/* Runs a placed job and waits. Unless pinned, what a device fails is redone on the host. A job
 * with a destination must be placed on the host. After a failure the outputs hold nothing. */
kiln_status machine_run(machine *self, job *request, decision *choice);

/* The error, if any, that a task's fault word stands for. It needs no lock. */
kiln_status fault_status(const char *caller, const task_kind *kind, uint32_t fault);

/* Copies between host arrays of one shape. It is not counted as a task. */
kiln_status machine_copy(machine *self, const operand *source, const operand *target);

#endif
