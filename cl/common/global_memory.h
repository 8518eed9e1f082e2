/* The qualifier of a pointer into an operand, for code that is both C11 and OpenCL C. */
#ifndef CL_COMMON_GLOBAL_MEMORY_H
#define CL_COMMON_GLOBAL_MEMORY_H

#ifdef __OPENCL_C_VERSION__
#define GLOBAL_MEMORY __global
#else
#define GLOBAL_MEMORY
#endif

#endif
