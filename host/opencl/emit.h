/* Prints a fused program as the definitions that the skeletons in cl/fused/ expect. */
#ifndef HOST_OPENCL_EMIT_H
#define HOST_OPENCL_EMIT_H

#include "host/opencl/source.h"
#include "src/core/program.h"

/* `aligned` has a bit for each input that can be loaded a whole pack at a time. */
void emit_program(definitions *out, const program *code, bool is_fold, unsigned aligned);

#endif
