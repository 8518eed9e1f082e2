/* A context's devices, and the running of tasks on them. Every function but the first three
 * needs the lock; those that compute let go of it meanwhile. */
#ifndef HOST_SCHEDULE_MACHINE_H
#define HOST_SCHEDULE_MACHINE_H

#include "host/memory/storage.h"
#include "host/schedule/background.h"
#include "host/schedule/experience.h"
#include "host/schedule/placement.h"

enum { AUTOMATIC = -1, NO_DONOR = -1, MOST_HABITS = 1024, MOST_BUILD_STATES = 2048 };

/* What this process has seen of tasks of one signature and about one size. Times are in seconds. */
typedef struct habit {
    table_slot slot;
    /* The host's last choice of threads, which stands for `untimed_runs` more tasks. */
    int workers, untimed_runs, timed_runs;
    double one_thread_time, team_time;
    bool one_timed, team_timed, team_is_slow;
    bool on_trial, tried_alone;
    double device_time; /* of its last run, if that was on another device */
    double since_trial; /* spent since the other number of threads was tried */
    /* What each place for a result has cost the tasks that read it, and the bytes of it that the
     * caller read: on average, and so far for the last result. */
    float later[MAX_DEVICES], latest[MAX_DEVICES];
    float read_bytes, latest_read_bytes;
    double spent;       /* while a device that has not been rehearsed at this size looked close */
    uint32_t rehearsed; /* a bit for each device */
} habit;

/* Of one signature and implementation on one device. */
typedef struct build_state {
    table_slot slot;
    bool built, queued;
    bool declined; /* in the entry for a whole kind: its last task was */
    double credit; /* seconds lost for want of the build; a failure leaves a debt */
} build_state;

struct machine {
    fork_safe_lock lock; /* of the whole context */
    int pinned;          /* a device, or AUTOMATIC */
    const char *forced_implementation;
    const char *model_directory; /* or NULL */
    size_t memory_budget;        /* of each device, or 0 */
    logger log;
    FILE *trace;

    /* Finds the other devices, without the lock. NULL once they have been added. */
    int (*discover)(machine *self, device **found, int capacity);
    int discovering; /* the generation of the process that is, plus one; or 0 */
    bool discovery_queued;
    double host_seconds;       /* of work that a device might have done, before discovery */
    double unsaved_seconds;    /* of work since the experience was saved */
    uint32_t candidates;       /* a bit for each device, but the host, that `auto` may use */
    int candidates_generation; /* of the process that found them */
    memory_system memory;
    background background;
    experience *experiences[MAX_DEVICES];
    habit habits[MOST_HABITS];
    build_state build_states[MOST_BUILD_STATES];
};

/* A task with the storage behind its operands. */
typedef struct job {
    storage *inputs[MAX_INPUTS], *outputs[MAX_OUTPUTS];
    int donor;         /* an input whose storage the one output takes over, or NO_DONOR */
    void *destination; /* caller memory to use for the one output, or NULL */
    access_mode output_access;
    const char *caller; /* what a fault is blamed on */
    int pinned;         /* a device, or AUTOMATIC */
    bool warms_up;      /* every device that could take it builds its kernels */
    const float *later; /* for each device, from a survey of the graph; or NULL */

    /* The rest is the machine's. */
    task_identity identity;
    uint64_t habit_key; /* 0 unless it was placed by estimates */
    bool is_timed, unbuilt;
    double seconds;
    uint32_t fault; /* as the host sees it */
    machine *owner;
    bool unlocked; /* brief work on the host keeps the lock, which is cheaper */
    int device, scratch_count;
    block *scratch[MAX_SCRATCH_BLOCKS];
    task task;
} job;

/* `self` must be zeroed. */
void machine_init(machine *self);
/* Ends the background work, after which the lock is not needed, and then frees the devices. */
void machine_stop(machine *self);
void machine_close(machine *self);

/* Takes ownership. The first device is the host. */
void machine_add_device(machine *self, device *added);

/* Starts the drivers: at once, or in the background once the host has worked long enough. */
void machine_discover(machine *self);
void machine_earn_discovery(machine *self, double host_seconds);

/* Whether work may ever be placed on a device. */
bool machine_uses(const machine *self, int index);

/* What is known of a device, loaded on first use. NULL when out of memory. */
experience *machine_experience(machine *self, int index);
void machine_save_experience(machine *self);

/* Forgets the times that were taken against the old model, and saves the new one. */
void machine_set_model(machine *self, int index, const device_model *model,
                       const device_model *one_thread);

static inline void machine_lock(machine *self) { lock_take(&self->lock); }
static inline void machine_unlock(machine *self) { lock_release(&self->lock); }

/* Lets go of the lock for a moment, so that another thread's task can finish. */
void machine_wait(machine *self);

/* How a device would do a task whose largest array has this many bytes. A host step, or an op that
 * is routed to the CPU, changes `index`. */
kiln_status machine_choose(const machine *self, int *index, const task *work_item, size_t largest,
                           const implementation **method);

/* The same, with no host step: NULL, and the reason in `refusal`, if the device declines. */
const implementation *machine_ask(const machine *self, int index, const task *work_item,
                                  size_t largest, const char **refusal);

size_t job_largest_storage(const job *request);

/* Runs a placed job and waits. Unless pinned, what a device fails is redone on the host. A job
 * with a destination must be placed on the host. After a failure the outputs hold nothing. */
kiln_status machine_run(machine *self, job *request, decision *choice);

/* Runs a task whose operands have their memory, waits, and times it if the job says so. It sets
 * `started` once the device may have written to the outputs. */
kiln_status machine_perform(machine *self, job *request, int index, const implementation *method,
                            bool *started);

/* The error, if any, that a task's fault word stands for. It needs no lock. */
kiln_status fault_status(const char *caller, const task_kind *kind, uint32_t fault);

/* Copies between arrays of one shape on one device. It is not counted as a task. */
kiln_status machine_copy(machine *self, int index, const operand *source, const operand *target);

#endif
