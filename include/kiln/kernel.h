/* Your own kernels, with Kiln's program cache, memory handling and placement. */
#ifndef KILN_KERNEL_H
#define KILN_KERNEL_H

#include <kiln/context.h>

#define KILN_MAX_KERNEL_INPUTS 4
#define KILN_MAX_KERNEL_PARAMETER_BYTES 128

/* Computes the result's elements from `begin` up to `end`. Several threads may call it at once,
 * with ranges that do not overlap. It must not call Kiln. */
typedef void (*kiln_cpu_function)(void *result, const void *const *inputs, const void *parameters,
                                  int64_t begin, int64_t end);

/* The source is OpenCL C 1.2, with a kernel of this form:
 *
 *     kernel void NAME(global RESULT *result, global const INPUT0 *a, ...,
 *                      long count, PARAMETERS p)
 *
 * Kiln defines RESULT and INPUT0 to INPUT3 as the arrays' types, such as float. Arrays are packed.
 * There is a work-item for each of the result's `count` elements, and some more, which must write
 * nothing. `p`, of any type, is there only if the launch has parameters. */
typedef struct kiln_kernel_definition {
    const char *name, *source;
    kiln_cpu_function cpu; /* may be NULL; the kernel then always runs on an OpenCL device */
    double operations;     /* for each element of the result, in additions; a sine is about 20 */
    size_t group_size;     /* of work-items, if the kernel needs one size; else 0 */
    uint64_t reserved[8];
} kiln_kernel_definition;

typedef struct kiln_kernel kiln_kernel;

/* Copies the definition. The kernel lasts as long as the context, and is built on first use.
 * Errors: no source; a name that is not a C identifier of at most 63 letters. */
KILN_API kiln_status kiln_register_kernel(kiln_context *context,
                                          const kiln_kernel_definition *definition,
                                          const kiln_kernel **kernel);

/* A pending result of this type and shape. The parameters, which may be NULL, are copied.
 * Errors: too many inputs or parameter bytes; an empty input; a 128-bit integer type. When it is
 * computed: KILN_ERROR_DEVICE with the compiler's log, if the source does not build. If `auto` can
 * use the CPU function instead, it does, and logs that. */
KILN_API kiln_array kiln_launch(kiln_scope *scope, const kiln_kernel *kernel, int input_count,
                                const kiln_array *inputs, const void *parameters,
                                size_t parameter_bytes, kiln_dtype dtype, int rank,
                                const int64_t *shape);

#endif
