/* Finds the OpenCL devices and what each can do. */
#include "host/opencl/backend.h"

#include "host/opencl/device.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_PLATFORMS = 16, PAGE = 4096 };
enum { PCI_NVIDIA = 0x10de, PCI_AMD = 0x1002, PCI_INTEL = 0x8086 };

/* Any integer or flag property; 0 if the driver does not answer. */
static uint64_t query(cl_device_id id, cl_device_info name) {
    union {
        cl_uint narrow;
        cl_ulong wide;
    } answer = {.wide = 0};
    size_t bytes = 0;
    if (clGetDeviceInfo(id, name, sizeof answer, &answer, &bytes) != CL_SUCCESS) return 0;
    return bytes == sizeof answer.narrow ? answer.narrow : answer.wide;
}

static void query_text(cl_device_id id, cl_device_info name, char *text, size_t bytes) {
    if (clGetDeviceInfo(id, name, bytes, text, NULL) != CL_SUCCESS)
        snprintf(text, bytes, "unknown");
}

static bool is_usable(cl_device_id id) {
    char version[256];
    query_text(id, CL_DEVICE_OPENCL_C_VERSION, version, sizeof version);
    return query(id, CL_DEVICE_AVAILABLE) && query(id, CL_DEVICE_COMPILER_AVAILABLE) &&
           query(id, CL_DEVICE_ENDIAN_LITTLE) && strstr(version, "OpenCL C ") == version &&
           strncmp(version, "OpenCL C 1.2", strlen("OpenCL C 1.2")) >= 0;
}

static void read_identity(opencl_device *self) {
    device *base = &self->base;
    char version[127], driver[127];
    query_text(self->id, CL_DEVICE_NAME, base->name, sizeof base->name);
    query_text(self->id, CL_DEVICE_VERSION, version, sizeof version);
    query_text(self->id, CL_DRIVER_VERSION, driver, sizeof driver);
    snprintf(base->driver, sizeof base->driver, "%s, %s", driver, version);
    uint64_t pci = query(self->id, CL_DEVICE_VENDOR_ID);
    self->vendor = pci == PCI_NVIDIA  ? VENDOR_NVIDIA
                   : pci == PCI_AMD   ? VENDOR_AMD
                   : pci == PCI_INTEL ? VENDOR_INTEL
                                      : VENDOR_OTHER;
    base->kind = query(self->id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU ||
                         !(query(self->id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)
                     ? KILN_DEVICE_OPENCL_GPU
                     : KILN_DEVICE_OPENCL_CPU;
}

static size_t capped(uint64_t limit, size_t cap) { return cap > 0 && cap < limit ? cap : limit; }

/* The published limits of each vendor's recent GPUs; Intel's Arc has no fp64. */
static kiln_test_options pretend(opencl_device *self, kiln_test_options test) {
    static const struct {
        const char *name;
        vendor maker;
        size_t group_size, local_bytes;
    } vendors[] = {{"nvidia", VENDOR_NVIDIA, 1024, 48 * KIB},
                   {"amd", VENDOR_AMD, 256, 64 * KIB},
                   {"intel", VENDOR_INTEL, 1024, 64 * KIB}};
    if (test.discrete) self->vendor = VENDOR_OTHER;
    for (int i = 0; test.vendor && i < COUNT_OF(vendors); i++) {
        if (strcasecmp(test.vendor, vendors[i].name) != 0) continue;
        self->vendor = vendors[i].maker;
        test.discrete = true;
        test.no_fp64 |= self->vendor == VENDOR_INTEL;
        test.max_group_size = capped(vendors[i].group_size, test.max_group_size);
        test.local_memory_bytes = capped(vendors[i].local_bytes, test.local_memory_bytes);
    }
    return test;
}

static void read_limits(opencl_device *self, const kiln_test_options *test, const char *flags) {
    device *base = &self->base;
    size_t item_limits[KILN_MAX_RANK] = {1, 1};
    clGetDeviceInfo(self->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof item_limits, item_limits, NULL);
    self->max_group_size =
        capped(capped(query(self->id, CL_DEVICE_MAX_WORK_GROUP_SIZE), item_limits[0]),
               test->max_group_size);
    self->max_group_rows = item_limits[1];
    self->local_memory_bytes =
        capped(query(self->id, CL_DEVICE_LOCAL_MEM_SIZE), test->local_memory_bytes);
    self->max_argument_bytes = query(self->id, CL_DEVICE_MAX_PARAMETER_SIZE);
    base->compute_units = (int)max64((int64_t)query(self->id, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    base->memory_bytes =
        capped(query(self->id, CL_DEVICE_GLOBAL_MEM_SIZE), test->device_memory_bytes);
    base->max_allocation_bytes =
        capped(query(self->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE), test->max_allocation_bytes);
    base->has_fp64 = query(self->id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0 && !test->no_fp64;
    if (test->discrete) base->kind = KILN_DEVICE_OPENCL_GPU;
    /* Integrated GPUs use host memory in place only in whole pages. */
    else if (query(self->id, CL_DEVICE_HOST_UNIFIED_MEMORY))
        base->share_alignment = max64((int64_t)query(self->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8,
                                      opencl_is_cpu(self) ? 128 : PAGE);
    bool rounds_exactly =
        query(self->id, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    snprintf(self->build_options, sizeof self->build_options, "-cl-std=CL1.2 -w -DHAS_FP64=%d%s %s",
             base->has_fp64, rounds_exactly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
             flags);
}

/* OpenCL reports no speeds, so they are guessed from the published shape of each vendor's chips:
 * lanes in a compute unit, about one byte of bandwidth for 24 operations, the fp64 rate of consumer
 * parts, and PCIe 3 with 16 lanes. */
static void guess_model(opencl_device *self) {
    static const int lanes[] = {
        [VENDOR_OTHER] = 16, [VENDOR_NVIDIA] = 128, [VENDOR_AMD] = 64, [VENDOR_INTEL] = 8};
    double width =
        (double)self->base.compute_units * (opencl_is_cpu(self) ? 4 : lanes[self->vendor]);
    double rate =
        width * 1e6 * (double)max64((int64_t)query(self->id, CL_DEVICE_MAX_CLOCK_FREQUENCY), 500);
    double bandwidth = rate / 24, host_bandwidth = 40e9;
    self->base.model = (device_model){
        .launch_latency = 25e-6,
        .bandwidth =
            self->base.share_alignment && bandwidth > host_bandwidth ? host_bandwidth : bandwidth,
        .operation_rate = rate / 2,
        .fp64_operation_rate = rate / 32,
        .saturating_parallelism = 8 * width,
        .transfer_latency = 20e-6,
        .transfer_bandwidth = 8e9,
        .build_time = 0.3,
    };
}

static void load_tuning(opencl_device *self) {
    static const device_class classes[] = {[VENDOR_OTHER] = CLASS_OTHER,
                                           [VENDOR_NVIDIA] = CLASS_NVIDIA,
                                           [VENDOR_AMD] = CLASS_AMD,
                                           [VENDOR_INTEL] = CLASS_INTEL};
    device_class own = opencl_is_cpu(self) ? CLASS_CPU : classes[self->vendor];
    self->base.tuning = (tuning){TUNABLE_COUNT, tunables, self->tuned, own};
    tuning_load(&self->base.tuning, self->cache_directory, self->base.name, &self->log);
}

static device *create_device(cl_device_id id, int number, const kiln_options *options) {
    static const implementation implementations[] = {
        INCLUDE(opencl_layout_implementations),
        INCLUDE(opencl_fused_implementations),
        INCLUDE(opencl_creation_implementations),
        INCLUDE(opencl_resize_implementations),
        INCLUDE(opencl_correlate_implementations),
        INCLUDE(opencl_bilateral_implementations),
        INCLUDE(opencl_sort_implementations),
        INCLUDE(opencl_matmul_implementations),
        INCLUDE(opencl_indexing_implementations),
        INCLUDE(opencl_series_implementations),
        INCLUDE(opencl_small_matrix_implementations),
        INCLUDE(opencl_factor_implementations),
        INCLUDE(opencl_fft_implementations),
        INCLUDE(opencl_custom_implementations),
        INCLUDE(opencl_features_implementations),
        INCLUDE(opencl_morphology_implementations),
        INCLUDE(opencl_filter_implementations),
        INCLUDE(opencl_warp_implementations),
        {0},
    };
    opencl_device *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (opencl_device){
        .base = {.methods = &opencl_methods, .implementations = implementations},
        .id = id,
        .cache_directory = options->cache_directory,
        .source_directory = options->test.source_directory,
        .log = {options->log, options->log_user},
        .opening = PTHREAD_MUTEX_INITIALIZER,
        .transferring = PTHREAD_MUTEX_INITIALIZER,
        .launching = PTHREAD_MUTEX_INITIALIZER,
    };
    snprintf(self->base.selector, sizeof self->base.selector, "opencl:%d", number);
    read_identity(self);
    kiln_test_options test = pretend(self, options->test);
    read_limits(self, &test, options->build_options ? options->build_options : "");
    guess_model(self);
    load_tuning(self);
    /* A driver that does not state its limits cannot be kept within them. */
    if (self->max_group_size && self->max_argument_bytes && self->local_memory_bytes &&
        self->base.memory_bytes && self->base.max_allocation_bytes)
        return &self->base;
    free(self);
    return NULL;
}

kiln_status opencl_check_queue(void *queue) {
    cl_command_queue_properties properties;
    if (!opencl_driver_is_usable() ||
        clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) !=
            CL_SUCCESS)
        return FAIL(KILN_ERROR_DEVICE, "the queue cannot be used");
    return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
               ? FAIL(KILN_ERROR_ARGUMENT, "the queue must run its commands in order")
               : KILN_OK;
}

static int adopt_queue(const kiln_options *options, device **found) {
    cl_command_queue queue = options->queue;
    cl_device_id id;
    cl_context context;
    if (clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL) !=
            CL_SUCCESS ||
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL) !=
            CL_SUCCESS ||
        !is_usable(id) || !(*found = create_device(id, 0, options)))
        return 0;
    clRetainContext(as_opencl(*found)->context = context);
    clRetainCommandQueue(as_opencl(*found)->queue = queue);
    return 1;
}

static int find_devices(const kiln_options *options, device **found, int capacity) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) return 0;
    int count = 0;
    for (int p = 0; p < min64(platform_count, MAX_PLATFORMS); p++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint id_count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &id_count) !=
            CL_SUCCESS)
            continue;
        for (int i = 0; i < min64(id_count, MAX_DEVICES) && count < capacity; i++)
            if (is_usable(ids[i]) && (found[count] = create_device(ids[i], count, options)))
                count++;
    }
    return count;
}

int opencl_discover(const kiln_options *options, device **found, int capacity) {
    /* Some drivers fail when two threads start them at once. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    if (!opencl_driver_is_usable()) return 0;
    opencl_note_driver_started();
    pthread_mutex_lock(&starting);
    int count =
        options->queue ? adopt_queue(options, found) : find_devices(options, found, capacity);
    pthread_mutex_unlock(&starting);
    return count;
}
