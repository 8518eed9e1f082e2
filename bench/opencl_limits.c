#include "bench/limits.h"

#define CL_TARGET_OPENCL_VERSION 120
#include "src/cli/timing.h"
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_FOUND = 16,
    GROUP = 64,
    MOST_STEPS = 4,
    ROUNDS = 2048,
    CHAINS = 8,
    ITEMS_PER_UNIT = 4096
};

/* A GPU item takes 16 bytes at a time, and an item on a CPU a whole vector register. */
static const char source[] =
    "#define JOIN(a, b) a##b\n"
    "#define VECTOR(type, lanes) JOIN(type, lanes)\n"
    "typedef VECTOR(uint, LANES) bits;\n"
    "__kernel void move(__global bits *in, ulong loads, __global bits *out, ulong stores) {\n"
    "    size_t first = get_global_id(0), step = get_global_size(0);\n"
    "    bits seen = 1;\n"
    "    for (size_t i = first; i < loads; i += step) seen ^= in[i];\n"
    "    for (size_t i = first; i < stores; i += step) out[i] = seen;\n"
    "    if (first >= stores && all(seen == 7)) out[0] = seen;\n"
    "}\n"
    "#ifdef cl_khr_fp64\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#endif\n"
    "__kernel void multiply(__global REAL *out) {\n"
    "    VECTOR(REAL, REAL_LANES) sums[CHAINS], factor = (REAL)0.5f + get_global_id(0) * 1e-9f;\n"
    "    _Pragma(\"unroll\") for (int i = 0; i < CHAINS; i++) sums[i] = factor * i;\n"
    "    for (int round = 0; round < ROUNDS; round++)\n"
    "        _Pragma(\"unroll\") for (int i = 0; i < CHAINS; i++) sums[i] = sums[i] * factor + "
    "factor;\n"
    "    _Pragma(\"unroll\") for (int i = 1; i < CHAINS; i++) sums[0] += sums[i];\n"
    "    if (any(sums[0] < 0)) *out = 1;\n"
    "}\n";

typedef struct probe {
    int lanes; /* of 32 bits */
    int real_lanes;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    int buffer_count;
    cl_mem buffers[2];
} probe;

static cl_device_id find_device(const char *name) {
    cl_platform_id platforms[MOST_FOUND];
    cl_uint platform_count = 0;
    clGetPlatformIDs(MOST_FOUND, platforms, &platform_count);
    for (cl_uint p = 0; p < platform_count && p < MOST_FOUND; p++) {
        cl_device_id ids[MOST_FOUND];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_FOUND, ids, &count);
        char found[256];
        for (cl_uint i = 0; i < count && i < MOST_FOUND; i++)
            if (clGetDeviceInfo(ids[i], CL_DEVICE_NAME, sizeof found, found, NULL) == CL_SUCCESS &&
                !strcmp(found, name))
                return ids[i];
    }
    return NULL;
}

static bool probe_open(probe *self, const kiln_device_info *device, const char *kernel, bool fp64) {
    *self = (probe){.lanes = device->kind == KILN_DEVICE_OPENCL_CPU ? 16 : 4};
    cl_device_id id = find_device(device->name);
    /* Chains of wider vectors than the device's own would not fit its registers. */
    cl_uint floats = 0;
    if (id && device->kind == KILN_DEVICE_OPENCL_CPU)
        clGetDeviceInfo(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof floats, &floats, NULL);
    self->real_lanes = (floats < 4 ? 4 : (int)floats) >> fp64;
    char options[128];
    snprintf(options, sizeof options,
             "-w -DLANES=%d -DREAL=%s -DREAL_LANES=%d -DCHAINS=%d -DROUNDS=%d", self->lanes,
             fp64 ? "double" : "float", self->real_lanes, CHAINS, ROUNDS);
    return id && (self->context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL)) &&
           (self->queue = clCreateCommandQueue(self->context, id, 0, NULL)) &&
           (self->program = clCreateProgramWithSource(self->context, 1, (const char *[]){source},
                                                      NULL, NULL)) &&
           clBuildProgram(self->program, 1, &id, options, NULL, NULL) == CL_SUCCESS &&
           (self->kernel = clCreateKernel(self->program, kernel, NULL));
}

static bool probe_add_buffer(probe *self, int argument, size_t bytes) {
    cl_mem buffer = clCreateBuffer(self->context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    if (!buffer) return false;
    self->buffers[self->buffer_count++] = buffer;
    return clEnqueueFillBuffer(self->queue, buffer, &(cl_uint){1}, sizeof(cl_uint), 0, bytes, 0,
                               NULL, NULL) == CL_SUCCESS &&
           clSetKernelArg(self->kernel, argument, sizeof(cl_mem), &buffer) == CL_SUCCESS;
}

/* The best time of a few launches, or 0; and releases everything. */
static double probe_finish(probe *self, bool ready, size_t items) {
    size_t local = GROUP, global = (items + GROUP - 1) / GROUP * GROUP;
    double best = INFINITY;
    for (int trial = 0; ready && trial <= LIMIT_TRIALS; trial++) {
        double start = seconds_now();
        ready = clEnqueueNDRangeKernel(self->queue, self->kernel, 1, NULL, &global, &local, 0, NULL,
                                       NULL) == CL_SUCCESS &&
                clFinish(self->queue) == CL_SUCCESS;
        best = fmin(best, seconds_now() - start);
    }
    while (self->buffer_count > 0) clReleaseMemObject(self->buffers[--self->buffer_count]);
    if (self->kernel) clReleaseKernel(self->kernel);
    if (self->program) clReleaseProgram(self->program);
    if (self->queue) clReleaseCommandQueue(self->queue);
    if (self->context) clReleaseContext(self->context);
    return ready ? best : 0;
}

double opencl_memory_seconds(const kiln_device_info *device, size_t read, size_t written) {
    probe self;
    bool ready = probe_open(&self, device, "move", false);
    size_t unit = self.lanes * sizeof(cl_uint);
    cl_ulong loads = (read + unit - 1) / unit, stores = (written + unit - 1) / unit;
    ready = ready && probe_add_buffer(&self, 0, loads * unit) &&
            probe_add_buffer(&self, 2, stores * unit) &&
            clSetKernelArg(self.kernel, 1, sizeof loads, &loads) == CL_SUCCESS &&
            clSetKernelArg(self.kernel, 3, sizeof stores, &stores) == CL_SUCCESS;
    cl_ulong most = loads > stores ? loads : stores, least = loads + stores - most;
    return probe_finish(&self, ready, least > most / MOST_STEPS ? least : most / MOST_STEPS);
}

double opencl_flops(const kiln_device_info *device, bool fp64) {
    probe self;
    size_t items = (size_t)device->compute_units * ITEMS_PER_UNIT;
    bool ready =
        probe_open(&self, device, "multiply", fp64) && probe_add_buffer(&self, 0, sizeof(double));
    double seconds = probe_finish(&self, ready, items);
    return seconds > 0 ? 2.0 * CHAINS * ROUNDS * self.real_lanes * (double)items / seconds : 0;
}
