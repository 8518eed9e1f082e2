/* The tasks of the user's own kernels. */
#ifndef SRC_CORE_CUSTOM_H
#define SRC_CORE_CUSTOM_H

#include "src/core/task.h"
#include <kiln/kernel.h>

/* Every operand is packed and starts its memory. Each kernel has a kind of its own in this family,
 * so that it is timed and built apart from the others. */
extern const task_kind custom_task;

struct kiln_kernel {
    task_kind kind;
    kiln_kernel_definition definition;
    const kiln_context *owner;
    kiln_kernel *next;
    char texts[];
};

typedef struct custom_parameters {
    _Alignas(max_align_t) unsigned char given[KILN_MAX_KERNEL_PARAMETER_BYTES];
    size_t bytes;
} custom_parameters;

static inline const kiln_kernel_definition *custom_of(const task *self) {
    return &CONTAINER_OF(self->kind, kiln_kernel, kind)->definition;
}

#endif
