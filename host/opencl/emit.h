/* Prints a fused program as the definitions that the skeletons in cl/fused/ expect. */
#ifndef HOST_OPENCL_EMIT_H
#define HOST_OPENCL_EMIT_H

#include "host/opencl/source.h"
#include "src/core/task.h"

/* `aligned` has a bit for each input whose packs can be loaded whole. */
void emit_program(definitions *out, const task *work_item, unsigned aligned);

#endif
