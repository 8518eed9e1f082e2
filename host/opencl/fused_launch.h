/* What the launchers of fused programs share. */
#ifndef HOST_OPENCL_FUSED_LAUNCH_H
#define HOST_OPENCL_FUSED_LAUNCH_H

#include "host/opencl/launch.h"

enum {
    MOST_NUMBERS = (MAX_INPUTS + MAX_OUTPUTS + 2) * (KILN_MAX_RANK + 2),
    MOST_ARGUMENTS = 2 * (MAX_INPUTS + MAX_OUTPUTS) + MAX_SCALARS + 3
};

/* A launch being put together. Positions are 32-bit where they fit, which GPUs much prefer. */
typedef struct fused_launch {
    const task *task;
    int rank, axes[KILN_MAX_RANK]; /* the task's axes, in the kernel's order */
    int64_t width;
    bool ragged;
    size_t position_bytes;
    int argument_count;
    size_t number_bytes;
    kernel_argument arguments[MOST_ARGUMENTS];
    char numbers[MOST_NUMBERS * sizeof(int64_t)];
    definitions definitions;
} fused_launch;

/* Declines a task whose arguments the device cannot take. */
fitness offer_fused(const device *self, const task *work_item);

/* The tuned size, or the largest power of two that the device allows. */
int64_t fused_group_size(const opencl_device *self, int tunable_index);

/* Whether packs of `width` along the last axis are contiguous and aligned. */
bool layout_suits_packs(const layout *view, int64_t width);

/* Adds the first argument, the shape. Puts a fold's reduced axes last, and returns the number of
 * the others. */
int fused_begin(fused_launch *self, const task *work_item, int64_t width);

/* Adds an argument that is a struct of positions. */
void fused_add_numbers(fused_launch *self, int count, const int64_t *numbers);

/* Adds the operands and the scalars, and launches. */
kiln_status fused_finish(fused_launch *self, opencl_device *target, const operand *outputs,
                         launch request);

#endif
