/* A task is one piece of work for one device. No operand is empty, and no output overlaps an
 * input, except that a map may write an output exactly over an input. Data is aligned for its
 * type and no further. Each kind says what its operands are where it is declared. */
#ifndef SRC_CORE_TASK_H
#define SRC_CORE_TASK_H

#include "cl/common/fault.h"
#include "src/core/layout.h"
#include "src/core/program.h"

typedef struct operand {
    void *memory; /* a host address or a device buffer; not yet set when a task is offered */
    kiln_dtype dtype;
    layout layout;
} operand;

/* What a task costs, on no device in particular. */
typedef struct work {
    double bytes;       /* of memory traffic */
    double operations;  /* vectorisable additions or their equivalent */
    double parallelism; /* independent items */
    int launches;
    bool fp64;
    int workers; /* host threads, where the scheduler has chosen them by their times; else 0 */
} work;

/* A few microseconds on one core: too little to share out, to launch, or even to estimate. */
static inline bool work_is_brief(const work *cost) {
    return cost->bytes <= 128 * KIB && cost->operations <= 128 * KIB;
}

typedef struct task_kind {
    const char *name;
    /* If the data can be at fault: the error's message, which the lowest reported position ends. */
    const char *fault;
    /* Where a pinned device declines it for any reason but its type, the host does it. */
    bool host_step;
    /* Any bits in its inputs are safe and take the usual time, so it can be timed on blank buffers.
     */
    bool takes_any_data;
    bool device_only;               /* the host cannot do it */
    const struct task_kind *family; /* whose implementations it uses, or NULL */
} task_kind;

/* Every operand has the same shape, of rank 1 or more, after task_simplify. */
extern const task_kind map_task;
/* As a map; the outputs are packed, with stride 0 on the reduced axes. If one axis is reduced, any
 * operand but the first output may be shorter along it, and such an output reads only such inputs.
 */
extern const task_kind fold_task;
/* As a map and a fold, with a program that works along the last axis, which is the one that is
 * reduced. The rank is 2 or more, operands have equal shapes, and narrow inputs have stride 0
 * there. */
extern const task_kind lines_task, line_fold_task;

typedef struct task task;
struct task {
    const task_kind *kind;
    int input_count, output_count;
    work work;
    const void *parameters; /* the kind's own struct */
    const program *program; /* of a map or a fold */
    kiln_status (*allocate_scratch)(const task *self, size_t bytes, void **memory);
    /* If the kind has a fault: a word in the device's memory, for fault_report. */
    void *fault;
    /* Unless NULL, the device must not wait for a build: it sets this and fails to start. */
    bool *unbuilt;
    bool builds_only; /* its kernels are built, and not launched */
    bool on_host;     /* the user has sent its op to the CPU */
    operand inputs[MAX_INPUTS];
    operand outputs[MAX_OUTPUTS];
};

enum { MAX_SCRATCH_BLOCKS = 64, MAX_PARAMETER_BYTES = 192 };

/* Uninitialised memory on the task's device, aligned to 128 bytes, that lasts until the task has
 * finished. Call it from the thread that runs the task, before writing any output. */
static inline kiln_status task_scratch(const task *self, size_t bytes, void **memory) {
    return self->allocate_scratch(self, bytes, memory);
}

/* The inputs, then the outputs. */
static inline int task_operand_count(const task *self) {
    return self->input_count + self->output_count;
}
static inline const operand *task_operand(const task *self, int index) {
    return index < self->input_count ? &self->inputs[index]
                                     : &self->outputs[index - self->input_count];
}

/* The first element of an operand in host memory. */
static inline void *operand_address(const operand *array) {
    return (char *)array->memory + array->layout.offset * dtype_size(array->dtype);
}

/* For a map or a fold: drops axes of size 1, puts the rest in memory order and merges neighbours
 * that every operand steps through evenly. Also estimates the work. */
void task_simplify(task *self);

/* A simplified map that copies. It points to `code`, which is set here. */
task task_copy(program *code, const operand *source, const operand *target);

/* As task_simplify, for a task of lines, whose axis goes last. */
void task_simplify_lines(task *self, int axis);

/* Whether all that one part of a line needs from the earlier parts is the total of one scan. */
bool task_can_split_lines(const task *self);

/* For a fold with operands of several lengths, the reduced axis; else -1. */
int task_ragged_axis(const task *self);

/* Of a kind's name, so the same in every process. */
uint64_t kind_signature(const task_kind *kind);

/* Equal for tasks that are likely to use the same device program. */
uint64_t task_signature(const task *self);

#endif
