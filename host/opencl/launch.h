/* Launching a kernel from an implementation's run function. */
#ifndef HOST_OPENCL_LAUNCH_H
#define HOST_OPENCL_LAUNCH_H

#include "host/opencl/device.h"
#include "host/opencl/source.h"

typedef struct kernel_argument {
    const void *data;
    size_t bytes;
} kernel_argument;

/* A variable, or an operand's `memory`. */
#define ARGUMENT(variable) ((kernel_argument){&(variable), sizeof(__typeof__(variable))})
#define ARGUMENT_AS(type, number) ((kernel_argument){&(type){(type)(number)}, sizeof(type)})
/* A buffer, which may be NULL, and an offset into it. */
#define OPERAND_ARGUMENTS(array) ARGUMENT((array)->memory), ARGUMENT((array)->layout.offset)
/* Stands for the two arguments `count, arguments`. */
#define ARGUMENTS(...) \
    COUNT_OF(((kernel_argument[]){__VA_ARGS__})), ((kernel_argument[]){__VA_ARGS__})

typedef struct launch {
    const char *path, *kernel; /* string constants, such as "cl/fused/map.cl" and "map" */
    const definitions *definitions;
    size_t groups[3];     /* how many groups, in each dimension; 0 counts as 1 */
    size_t group_size[2]; /* within group_limit and max_group_rows; 0 counts as 1 */
    const char *source;   /* a user's text, in place of the file */
} launch;

/* Builds the program if need be and enqueues the kernel. Launches run in order. */
kiln_status opencl_launch(opencl_device *self, const launch *request, int count,
                          const kernel_argument *arguments);

#endif
