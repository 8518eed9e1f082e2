/* The test program defines these functions, so they come before the loader's. */
#include "tests/support/driver_calls.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

atomic_int driver_waits, driver_allocations, driver_builds, driver_launches;

#define COUNTED(result, name, count, parameters, arguments)             \
    __attribute__((visibility("default"))) result name parameters {     \
        count;                                                          \
        return ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))arguments; \
    }
#define EVENTS cl_uint count, const cl_event *events, cl_event *event

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
COUNTED(cl_int, clFinish, driver_waits++, (cl_command_queue queue), (queue))
COUNTED(cl_int, clWaitForEvents, driver_waits++, (cl_uint count, const cl_event *events),
        (count, events))
COUNTED(cl_int, clEnqueueReadBuffer, driver_waits += blocks,
        (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
         void *data, EVENTS),
        (queue, buffer, blocks, offset, bytes, data, count, events, event))
COUNTED(cl_int, clEnqueueWriteBuffer, driver_waits += blocks,
        (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
         const void *data, EVENTS),
        (queue, buffer, blocks, offset, bytes, data, count, events, event))
COUNTED(void *, clEnqueueMapBuffer, driver_waits += blocks,
        (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
         size_t bytes, EVENTS, cl_int *code),
        (queue, buffer, blocks, flags, offset, bytes, count, events, event, code))
COUNTED(cl_mem, clCreateBuffer, driver_allocations++,
        (cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *code),
        (context, flags, bytes, host, code))
COUNTED(cl_int, clBuildProgram, driver_builds++,
        (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
         void (*notify)(cl_program, void *), void *user),
        (program, count, devices, options, notify, user))
COUNTED(cl_int, clEnqueueNDRangeKernel, driver_launches++,
        (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offsets,
         const size_t *global, const size_t *local, EVENTS),
        (queue, kernel, rank, offsets, global, local, count, events, event))
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
