/* The test program defines these functions, so they come before the loader's. */
#include "tests/support/driver_calls.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

atomic_int driver_waits, driver_allocations, driver_builds, driver_launches, driver_references,
    driver_countdown, driver_build_delay;
const char *_Atomic driver_failed_call;
bool driver_spins;
const char *driver_sabotaged_text;

static bool fails_now(const char *name) {
    if (driver_countdown <= 0 || --driver_countdown != 0) return false;
    driver_failed_call = name;
    return true;
}

static void add(atomic_int *counter, int amount) { *counter += amount; }

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))
#define DEFINE __attribute__((visibility("default")))

/* `effect` follows a call that succeeded. */
#define CALL(name, effect, parameters, arguments)         \
    DEFINE cl_int name parameters {                       \
        if (fails_now(#name)) return CL_OUT_OF_RESOURCES; \
        cl_int outcome = REAL(name) arguments;            \
        if (outcome == CL_SUCCESS) (void)(effect);        \
        return outcome;                                   \
    }
#define MAKE(type, name, effect, parameters, arguments)         \
    DEFINE type name parameters {                               \
        if (fails_now(#name)) {                                 \
            if (code) *code = CL_MEM_OBJECT_ALLOCATION_FAILURE; \
            return NULL;                                        \
        }                                                       \
        type made = REAL(name) arguments;                       \
        if (made) (void)(effect);                               \
        return made;                                            \
    }
#define COUNTED(kind, type)                      \
    DEFINE cl_int clRetain##kind(type object) {  \
        driver_references++;                     \
        return REAL(clRetain##kind)(object);     \
    }                                            \
    DEFINE cl_int clRelease##kind(type object) { \
        driver_references--;                     \
        return REAL(clRelease##kind)(object);    \
    }
#define QUERY(name, type)                                                                \
    CALL(name, 0, (type object, cl_uint what, size_t bytes, void *answer, size_t *used), \
         (object, what, bytes, answer, used))
#define DEVICE_QUERY(name, type)                                                                 \
    CALL(name, 0,                                                                                \
         (type object, cl_device_id id, cl_uint what, size_t bytes, void *answer, size_t *used), \
         (object, id, what, bytes, answer, used))
#define EVENTS cl_uint count, const cl_event *events, cl_event *event
#define NEW_EVENT add(&driver_references, event != NULL)
#define NEW add(&driver_references, 1)

/* The work of a driver that fails still ends, so these wait before they say so. */
static cl_int after_waiting(const char *name, cl_int outcome) {
    driver_waits++;
    return fails_now(name) ? CL_OUT_OF_RESOURCES : outcome;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
DEFINE cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    return after_waiting("clWaitForEvents", REAL(clWaitForEvents)(count, events));
}

DEFINE cl_int clFinish(cl_command_queue queue) {
    cl_event marker;
    if (driver_spins && REAL(clEnqueueMarkerWithWaitList)(queue, 0, NULL, &marker) == CL_SUCCESS) {
        clFlush(queue);
        for (cl_int state = CL_QUEUED; state > CL_COMPLETE;) REAL(clGetEventInfo)
        (marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        REAL(clReleaseEvent)(marker);
    }
    return after_waiting("clFinish", REAL(clFinish)(queue));
}

/* Every work-item of a sabotaged program takes itself for the first. */
static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *code) {
    if (!driver_sabotaged_text || count != 1 || lengths || !strstr(texts[0], driver_sabotaged_text))
        return REAL(clCreateProgramWithSource)(context, count, texts, lengths, code);
    const char *changed[] = {
        "#define get_global_id(axis) ((size_t)0)\n#define get_group_id(axis) ((size_t)0)\n",
        texts[0]};
    return REAL(clCreateProgramWithSource)(context, 2, changed, NULL, code);
}

DEFINE cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                            const size_t *lengths, cl_int *code) {
    if (code) *code = CL_OUT_OF_HOST_MEMORY;
    cl_program made = fails_now("clCreateProgramWithSource")
                          ? NULL
                          : create_program(context, count, texts, lengths, code);
    driver_references += made != NULL;
    if (driver_build_delay) usleep(1000 * driver_build_delay);
    return made;
}

/* clang-format off */
COUNTED(Context, cl_context) COUNTED(CommandQueue, cl_command_queue) COUNTED(MemObject, cl_mem)
COUNTED(Program, cl_program) COUNTED(Kernel, cl_kernel) COUNTED(Event, cl_event)
QUERY(clGetDeviceInfo, cl_device_id) QUERY(clGetEventInfo, cl_event) QUERY(clGetMemObjectInfo, cl_mem)
QUERY(clGetProgramInfo, cl_program) QUERY(clGetCommandQueueInfo, cl_command_queue)
DEVICE_QUERY(clGetKernelWorkGroupInfo, cl_kernel) DEVICE_QUERY(clGetProgramBuildInfo, cl_program)

CALL(clGetPlatformIDs, 0, (cl_uint room, cl_platform_id *ids, cl_uint *found), (room, ids, found))
CALL(clGetDeviceIDs, 0,
     (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *found),
     (platform, type, room, ids, found))
MAKE(cl_context, clCreateContext, NEW,
     (const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
      void (*notify)(const char *, const void *, size_t, void *), void *user, cl_int *code),
     (properties, count, ids, notify, user, code))
MAKE(cl_command_queue, clCreateCommandQueue, NEW,
     (cl_context context, cl_device_id id, cl_command_queue_properties properties, cl_int *code),
     (context, id, properties, code))
MAKE(cl_mem, clCreateBuffer, (NEW, add(&driver_allocations, 1)),
     (cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *code),
     (context, flags, bytes, host, code))
MAKE(cl_program, clCreateProgramWithBinary, NEW,
     (cl_context context, cl_uint count, const cl_device_id *ids, const size_t *lengths,
      const unsigned char **binaries, cl_int *statuses, cl_int *code),
     (context, count, ids, lengths, binaries, statuses, code))
MAKE(cl_kernel, clCreateKernel, NEW, (cl_program program, const char *name, cl_int *code),
     (program, name, code))
MAKE(void *, clEnqueueMapBuffer, (NEW_EVENT, add(&driver_waits, blocks != CL_FALSE)),
     (cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
      size_t bytes, EVENTS, cl_int *code),
     (queue, buffer, blocks, flags, offset, bytes, count, events, event, code))
CALL(clBuildProgram, driver_builds++,
     (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
      void (*notify)(cl_program, void *), void *user),
     (program, count, devices, options, notify, user))
CALL(clSetKernelArg, 0, (cl_kernel kernel, cl_uint index, size_t bytes, const void *value),
     (kernel, index, bytes, value))
CALL(clEnqueueNDRangeKernel, (NEW_EVENT, add(&driver_launches, 1)),
     (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offsets,
      const size_t *global, const size_t *local, EVENTS),
     (queue, kernel, rank, offsets, global, local, count, events, event))
CALL(clEnqueueReadBuffer, (NEW_EVENT, add(&driver_waits, blocks != CL_FALSE)),
     (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
      void *data, EVENTS),
     (queue, buffer, blocks, offset, bytes, data, count, events, event))
CALL(clEnqueueWriteBuffer, (NEW_EVENT, add(&driver_waits, blocks != CL_FALSE)),
     (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
      const void *data, EVENTS),
     (queue, buffer, blocks, offset, bytes, data, count, events, event))
CALL(clEnqueueCopyBuffer, NEW_EVENT,
     (cl_command_queue queue, cl_mem source, cl_mem target, size_t from, size_t to, size_t bytes,
      EVENTS),
     (queue, source, target, from, to, bytes, count, events, event))
CALL(clEnqueueFillBuffer, NEW_EVENT,
     (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t unit, size_t offset,
      size_t bytes, EVENTS),
     (queue, buffer, pattern, unit, offset, bytes, count, events, event))
CALL(clEnqueueUnmapMemObject, NEW_EVENT, (cl_command_queue queue, cl_mem buffer, void *data, EVENTS),
     (queue, buffer, data, count, events, event))
CALL(clEnqueueMarkerWithWaitList, NEW_EVENT, (cl_command_queue queue, EVENTS),
     (queue, count, events, event))
CALL(clEnqueueBarrierWithWaitList, NEW_EVENT, (cl_command_queue queue, EVENTS),
     (queue, count, events, event))
    /* clang-format on */
    /* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
