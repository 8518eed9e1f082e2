/* A task is one piece of work for one device. No operand is empty, and no output overlaps an
 * input, except that a map may write an output exactly over an input. Data is aligned for its
 * type and no further.
 *
 * OP_map        Every operand has the same shape, of rank 1 or more, after task_simplify.
 * OP_fold       The same; the outputs are packed, with stride 0 on the reduced axes.
 * OP_resize     inputs[0] and outputs[0] are N x H x W x C of one type, never f16, with the last
 *               two axes packed. The output is packed whole.
 * OP_correlate  The same, and inputs[1] is a matrix of taps with any strides, of the image's
 *               dtype_working_float.
 * OP_bilateral  As resize, with equal shapes.
 * OP_sort       inputs[0] and outputs[0] are rows x length, with length >= 2. Input rows are
 *               contiguous and lie at any stride. The output is packed.
 * OP_matmul     inputs are batch... x m x k and batch... x k x n; the output is batch... x m x n,
 *               packed. Batch axes (there may be none) are equal, with any strides. In each input
 *               matrix one axis has stride 1, and the other a stride from that axis's size up to
 *               2^31 - 1. */
#ifndef SRC_CORE_TASK_H
#define SRC_CORE_TASK_H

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
} work;

/* A few microseconds on one core: too little to share out, to launch, or even to estimate. */
static inline bool work_is_brief(const work *cost) {
    return cost->bytes <= 128 * KIB && cost->operations <= 128 * KIB;
}

typedef struct task task;
struct task {
    op_id op;
    int input_count, output_count;
    work work;
    const op_parameters *parameters; /* of a structured op */
    const program *program;          /* of a map or a fold */
    kiln_status (*allocate_scratch)(const task *self, size_t bytes, void **memory);
    operand inputs[MAX_INPUTS];
    operand outputs[MAX_OUTPUTS];
};

enum { MAX_SCRATCH_BLOCKS = 64 };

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

/* Equal for tasks that are likely to use the same device program. */
uint64_t task_signature(const task *self);

#endif
