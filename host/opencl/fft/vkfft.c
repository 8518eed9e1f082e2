/* VkFFT is a header, so macros redirect what it must not do: it would set the whole process's
 * locale, print failed builds, ignore lowered limits, build its programs in every process, and leak
 * when a call fails. */
#include "host/opencl/fft/ledger.h"
#include "host/opencl/fft/library.h"
#include "host/opencl/program.h"
#include "src/core/fft.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* What it was written for. CPU drivers offer far more, and then take minutes to build. */
    SMALLEST_GROUP = 256,
    LARGEST_GROUP = 1024,
    SMALLEST_LOCAL_BYTES = 16 * KIB,
    LARGEST_LOCAL_BYTES = 64 * KIB,
    LONGEST_PADDED = 1 << 16, /* its tables for a large prime factor take about 100 bytes a point */
    LARGEST_COUNT = INT32_MAX / 4 /* it indexes with 32 bits, and may pad fourfold */
};

static cl_int describe_device(const opencl_device *owner, cl_device_info what, size_t bytes,
                              void *value) {
    cl_int code = clGetDeviceInfo(owner->id, what, bytes, value, NULL);
    if (code != CL_SUCCESS) return code;
    size_t *sizes = value, group = min64((int64_t)owner->max_group_size, LARGEST_GROUP);
    if (what == CL_DEVICE_LOCAL_MEM_SIZE)
        *(cl_ulong *)value = min64((int64_t)owner->local_memory_bytes, LARGEST_LOCAL_BYTES);
    if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE || what == CL_DEVICE_MAX_WORK_ITEM_SIZES)
        for (size_t i = 0; i < bytes / sizeof *sizes; i++)
            if (sizes[i] > group) sizes[i] = group;
    return code;
}

static cl_program built_program_of(opencl_device *owner, const char *source, cl_int *code) {
    cl_program handle = NULL;
    *code = program_from_source(owner, "a VkFFT kernel", source, &handle) == KILN_OK
                ? clRetainProgram(handle)
                : CL_BUILD_PROGRAM_FAILURE;
    return *code == CL_SUCCESS ? ledger_add(HELD_PROGRAM, handle) : NULL;
}

static char *no_locale(void) { return NULL; }

/* It names the device and the context through the pointers that it was given. */
#define clGetDeviceInfo(named, what, bytes, value, written) \
    describe_device(CONTAINER_OF(&(named), opencl_device, id), what, bytes, value)
#define clCreateProgramWithSource(named, count, sources, lengths, code) \
    ((void)(lengths),                                                   \
     built_program_of(CONTAINER_OF(&(named), opencl_device, context), *(sources), code))
#define clBuildProgram(...) CL_SUCCESS
#define malloc(bytes) ledger_add(HELD_MEMORY, malloc(bytes))
#define calloc(count, bytes) ledger_add(HELD_MEMORY, calloc(count, bytes))
#define clCreateBuffer(...) ledger_add(HELD_BUFFER, clCreateBuffer(__VA_ARGS__))
#define clCreateKernel(...) ledger_add(HELD_KERNEL, clCreateKernel(__VA_ARGS__))
#define clCreateCommandQueue(...) ledger_add(HELD_QUEUE, clCreateCommandQueue(__VA_ARGS__))
#define free(memory) ledger_release(HELD_MEMORY, memory)
#define clReleaseMemObject(buffer) ledger_release(HELD_BUFFER, buffer)
#define clReleaseProgram(program) ledger_release(HELD_PROGRAM, program)
#define clReleaseKernel(kernel) ledger_release(HELD_KERNEL, kernel)
#define clReleaseCommandQueue(queue) ledger_release(HELD_QUEUE, queue)
#define setlocale(...) no_locale()
#undef printf
#define printf(...) ((void)0)
#define VKFFT_BACKEND 3

/* Nearly all of it prints source text, once for each plan. Optimising that only slows the build. */
#ifndef __clang__
#pragma GCC optimize("O0")
#endif
#include <vkFFT.h>

/* The application keeps pointers to the rest. */
typedef struct vkfft_plan {
    VkFFTApplication application;
    fft_buffers buffers;
    uint64_t bytes, spare_bytes;
} vkfft_plan;

static bool takes(const opencl_device *owner, const fft_problem *problem) {
    return owner->max_group_size >= SMALLEST_GROUP && owner->max_group_rows >= SMALLEST_GROUP &&
           owner->local_memory_bytes >= SMALLEST_LOCAL_BYTES && problem->length > 1 &&
           problem_count(problem) <= LARGEST_COUNT &&
           (problem->length <= LONGEST_PADDED || fft_rough_part(problem->length, 13) == 1);
}

static VkFFTConfiguration configure(vkfft_plan *self, opencl_device *owner,
                                    const fft_problem *problem) {
    const bool strided = problem->inner > 1;
    self->bytes = self->spare_bytes = problem_bytes(problem);
    return (VkFFTConfiguration){
        .FFTdim = 1 + strided,
        .size = {strided ? problem->inner : problem->length, strided ? problem->length : 1, 1},
        .omitDimension = {strided},
        .numberBatches = problem->outer,
        .doublePrecision = problem->precision == KILN_F64,
        .useLUT = 1, /* or else it takes native_sin, which may be wrong in the fourth digit */
        .normalize = 1,
        .makeForwardPlanOnly = !problem->inverse,
        .makeInversePlanOnly = problem->inverse,
        .isInputFormatted = 1,
        .userTempBuffer = 1,
        .device = &owner->id,
        .context = &owner->context,
        .buffer = &self->buffers.target,
        .inputBuffer = &self->buffers.source,
        .tempBuffer = &self->buffers.spare,
        .bufferSize = &self->bytes,
        .inputBufferSize = &self->bytes,
        .tempBufferSize = &self->spare_bytes,
    };
}

static void *make_plan(opencl_device *owner, const fft_problem *problem, size_t *spare_bytes) {
    vkfft_plan *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    VkFFTApplication *application = &self->application;
    ledger taken;
    ledger_open(&taken);
    const bool planned =
        initializeVkFFT(application, configure(self, owner, problem)) == VKFFT_SUCCESS;
    ledger_close(&taken, planned);
    if (!planned) {
        free(self);
        return NULL;
    }
    /* Its own limit is 2^64 - 1, which overflows when it is rounded through a double. */
    for (int i = 0; i < 3; i++) application->configuration.maxComputeWorkGroupCount[i] = INT64_MAX;
    const VkFFTPlan *made =
        problem->inverse ? application->localFFTPlan_inverse : application->localFFTPlan;
    const int axis = problem->inner > 1;
    if (made->numAxisUploads[axis] > 1)
        *spare_bytes = self->bytes / problem->length * made->actualFFTSizePerAxis[axis][axis];
    return self;
}

static bool run(opencl_device *owner, void *plan, const fft_problem *problem, fft_buffers buffers) {
    vkfft_plan *self = plan;
    self->buffers = buffers;
    return VkFFTAppend(&self->application, problem->inverse ? 1 : -1,
                       &(VkFFTLaunchParams){.commandQueue = &owner->queue}) == VKFFT_SUCCESS;
}

static void destroy(void *plan) {
    deleteVkFFT(&((vkfft_plan *)plan)->application);
    free(plan);
}

const fft_library vkfft_library = {"VkFFT", takes, make_plan, run, destroy};
