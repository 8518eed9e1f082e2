/* A recorded list of tasks over numbered buffers, bound to one device and replayed there. */
#ifndef HOST_SCHEDULE_SEQUENCE_H
#define HOST_SCHEDULE_SEQUENCE_H

#include "host/schedule/machine.h"

/* Replays in flight. Each has its own input buffers, and its own copy of each fault word. */
enum { FRAMES = 2 };

typedef enum buffer_role {
    BUFFER_TEMPORARY,
    BUFFER_CONSTANT,
    BUFFER_INPUT,
    BUFFER_OUTPUT
} buffer_role;

typedef struct sequence_buffer {
    buffer_role role;
    size_t bytes;
    storage *fixed; /* a constant's values, or an input's example; it must outlive the binding */
    int last_use;   /* a step */
    void *fixed_memory, *own[FRAMES];
    void *memory; /* in this replay */
} sequence_buffer;

typedef struct sequence sequence;

typedef struct sequence_step {
    sequence *owner;
    int buffers[MAX_INPUTS + MAX_OUTPUTS]; /* as task_operand */
    bool modifies;
    const char *caller;
    int device; /* the sequence's, or the host for a host step */
    const implementation *method;
    void *staged[MAX_INPUTS + MAX_OUTPUTS]; /* a host step's copies of its operands */
    void *fault_memory;
    uint32_t faults[FRAMES];
    int scratch_count;
    task task;
    program program;
    max_align_t parameters[];
} sequence_step;

/* Memory is on the sequence's device, or for its host steps on the host. */
enum { ON_DEVICE, ON_HOST, SIDES };

struct sequence {
    machine *machine;
    int pinned; /* a device, or AUTOMATIC; set it before binding */
    int step_count, buffer_count, input_count, output_count;
    sequence_step **steps;
    sequence_buffer *buffers;
    int *inputs, *outputs; /* buffers */

    bool bound;
    int device;
    block *blocks[SIDES];
    block *scratch[SIDES][MAX_SCRATCH_BLOCKS]; /* the steps take turns with it */

    uint64_t started, finished; /* replays */
    void *markers[FRAMES];
    uint64_t failed; /* the first replay whose error has not been returned, or 0 */
    kiln_status failure;
    char message[MESSAGE_BYTES];
};

/* These need the lock. A sequence starts zeroed but for its machine. */

kiln_status sequence_add_buffer(sequence *self, buffer_role role, size_t bytes, storage *fixed,
                                int *number);

/* Makes a temporary buffer the next output. */
kiln_status sequence_add_output(sequence *self, int buffer);

/* Copies the task, its program and its parameters. */
kiln_status sequence_add_step(sequence *self, const task *work_item, size_t parameter_bytes,
                              const int *buffers, bool modifies, const char *caller);

/* Chooses the device, takes memory and replays once on the examples, without the lock meanwhile. */
kiln_status sequence_bind(sequence *self);

/* Nothing may be in flight. */
void sequence_free(sequence *self);

/* The rest are called without the lock. */

/* The pointers are as for kiln_replay, or with `resident` they are memory of the sequence's device.
 * Either list may be NULL. The replay's number is then `started`. */
kiln_status sequence_start(sequence *self, const void *const *inputs, void *const *outputs,
                           bool resident);

/* Moves `finished` up to `number`, or without `blocks` as far towards it as is done. */
void sequence_await(sequence *self, uint64_t number, bool blocks);

/* Awaits, and returns the first unreturned error of the replays up to `number`. */
kiln_status sequence_wait(sequence *self, uint64_t number);

#endif
