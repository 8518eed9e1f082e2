#include "host/opencl/program.h"

#include "src/core/disk_cache.h"
#include "src/core/trace.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Past MOST_PROGRAMS, far more than one application uses, the memory cache starts afresh. */
enum { MOST_KERNELS = 16, MOST_PROGRAMS = 2048 };

struct built_program {
    XXH128_hash_t key, disk_key;
    cl_program handle;
    char *source; /* until a wanted program is built */
    const char *path;
    bool is_new; /* it was built from source */
    built_program *next, *next_unsaved;
    int kernel_count;
    built_kernel kernels[MOST_KERNELS];
};

static cl_program load_binary(opencl_device *self, XXH128_hash_t disk_key) {
    size_t bytes;
    unsigned char *binary = disk_cache_load(self->cache_directory, disk_key, &bytes);
    if (!binary) return NULL;
    cl_program handle = clCreateProgramWithBinary(self->context, 1, &self->id, &bytes,
                                                  (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    if (!handle ||
        clBuildProgram(handle, 1, &self->id, self->build_options, NULL, NULL) == CL_SUCCESS)
        return handle;
    clReleaseProgram(handle);
    return NULL;
}

static kiln_status report_build_failure(opencl_device *self, cl_program handle, const char *path,
                                        cl_int code) {
    size_t bytes = 0;
    clGetProgramBuildInfo(handle, self->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (!log) return OUT_OF_MEMORY();
    clGetProgramBuildInfo(handle, self->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    log_message(&self->log, "%s did not build on %s: %s", path, self->base.selector, log);
    set_last_error("%s did not build on %s (OpenCL error %d): %s", path, self->base.selector, code,
                   log);
    free(log);
    return KILN_ERROR_DEVICE;
}

static kiln_status compile(opencl_device *self, const char *path, const char *source,
                           cl_program *result) {
    cl_int code;
    cl_program handle = clCreateProgramWithSource(self->context, 1, &source, NULL, &code);
    TRY(opencl_check(self, code, "clCreateProgramWithSource"));
    code = clBuildProgram(handle, 1, &self->id, self->build_options, NULL, NULL);
    kiln_status status =
        code == CL_SUCCESS ? KILN_OK : report_build_failure(self, handle, path, code);
    if (status == KILN_OK)
        *result = handle;
    else
        clReleaseProgram(handle);
    return status;
}

static void save_source(const opencl_device *self, const char *path, const char *source,
                        XXH128_hash_t key) {
    char *name;
    if (asprintf(&name, "%s/%08x.cl", self->source_directory, (unsigned)key.low64) < 0) return;
    FILE *file = fopen(name, "we");
    free(name);
    if (!file) return;
    fprintf(file, "// %s\n// %s\n%s", path, self->build_options, source);
    fclose(file);
}

static kiln_status obtain(opencl_device *self, const char *path, const char *source,
                          built_program *entry) {
    entry->disk_key = disk_cache_key(
        (const char *[]){source, self->build_options, self->base.name, self->base.driver, NULL});
    if (self->source_directory) save_source(self, path, source, entry->disk_key);
    double start = trace_start(&self->base);
    if ((entry->handle = load_binary(self, entry->disk_key))) {
        trace_span(&self->base, "load", path, start, 0);
        self->base.programs_loaded++;
        log_message(&self->log, "%s loaded from the cache for %s", path, self->base.selector);
        return KILN_OK;
    }
    TRY(compile(self, path, source, &entry->handle));
    self->base.programs_built++;
    log_message(&self->log, "%s built for %s", path, self->base.selector);
    trace_span(&self->base, "build", path, start, 0);
    entry->is_new = true;
    return KILN_OK;
}

static built_program *look_up(opencl_device *self, XXH128_hash_t key) {
    built_program *entry = self->programs[key.low64 % PROGRAM_BUCKETS];
    while (entry && !XXH128_isEqual(entry->key, key)) entry = entry->next;
    return entry;
}

static void forget_programs(opencl_device *self) {
    bool usable = opencl_driver_is_usable();
    for (int i = 0; i < PROGRAM_BUCKETS; i++) {
        for (built_program *entry; (entry = self->programs[i]); free(entry)) {
            self->programs[i] = entry->next;
            while (usable && entry->kernel_count > 0)
                clReleaseKernel(entry->kernels[--entry->kernel_count].handle);
            if (usable) clReleaseProgram(entry->handle);
        }
    }
    self->program_count = 0;
    self->unsaved = NULL;
}

static void insert(opencl_device *self, built_program *entry) {
    if (self->program_count == MOST_PROGRAMS) forget_programs(self);
    built_program **bucket = &self->programs[entry->key.low64 % PROGRAM_BUCKETS];
    entry->next = *bucket;
    *bucket = entry;
    self->program_count++;
    entry->next_unsaved = self->unsaved;
    if (entry->is_new && self->cache_directory) self->unsaved = entry;
}

/* Leaves the program for programs_build_wanted. */
static void put_off(opencl_device *self, built_program *entry, const char *path,
                    const char *source) {
    const built_program *waiting = self->wanted;
    while (waiting && !XXH128_isEqual(waiting->key, entry->key)) waiting = waiting->next;
    if (!waiting && (entry->source = strdup(source))) {
        entry->path = path;
        entry->next = self->wanted;
        self->wanted = entry;
    } else {
        free(entry);
    }
    *self->unbuilt = true;
}

static kiln_status add_program(opencl_device *self, XXH128_hash_t key, const char *path,
                               const char *source, built_program **result) {
    built_program *entry = calloc(1, sizeof *entry);
    if (!entry) return OUT_OF_MEMORY();
    entry->key = key;
    if (self->unbuilt) {
        put_off(self, entry, path, source);
        return FAIL(KILN_ERROR_DEVICE, "%s is not built yet", path);
    }
    kiln_status status = obtain(self, path, source, entry);
    if (status != KILN_OK) {
        free(entry);
        return status;
    }
    insert(self, *result = entry);
    return KILN_OK;
}

kiln_status programs_build_wanted(device *base) {
    opencl_device *self = as_opencl(base);
    TRY(opencl_prepare(self));
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&self->launching);
    for (built_program *entry; status == KILN_OK && (entry = self->wanted);) {
        self->wanted = entry->next;
        bool needed = !look_up(self, entry->key);
        pthread_mutex_unlock(&self->launching);
        if (needed) status = obtain(self, entry->path, entry->source, entry);
        free(entry->source);
        pthread_mutex_lock(&self->launching);
        if (needed && status == KILN_OK)
            insert(self, entry);
        else
            free(entry);
    }
    pthread_mutex_unlock(&self->launching);
    return status;
}

static kiln_status find_program(opencl_device *self, const launch *request,
                                built_program **result) {
    const char *path = request->path, *identity = request->source ? request->source : path;
    const definitions *before = request->definitions;
    if (before->length >= sizeof before->text)
        return FAIL(KILN_ERROR_SIZE, "the definitions for %s are too long", path);
    XXH128_hash_t key = XXH3_128bits_withSeed(before->text, before->length,
                                              XXH3_64bits(identity, strlen(identity)));
    if ((*result = look_up(self, key))) return KILN_OK;
    char *source;
    if (!request->source)
        TRY(source_assemble(before, path, &source));
    else if (asprintf(&source, "%s%s", before->text, request->source) < 0)
        return OUT_OF_MEMORY();
    kiln_status status = add_program(self, key, path, source, result);
    free(source);
    return status;
}

kiln_status program_from_source(opencl_device *self, const char *name, const char *source,
                                cl_program *result) {
    XXH128_hash_t key = XXH3_128bits(source, strlen(source));
    built_program *entry = look_up(self, key);
    if (!entry) TRY(add_program(self, key, name, source, &entry));
    *result = entry->handle;
    return KILN_OK;
}

static kiln_status add_kernel(opencl_device *self, built_program *entry, const char *name) {
    if (entry->kernel_count == MOST_KERNELS)
        return FAIL(KILN_ERROR_SIZE, "too many kernels in one program");
    built_kernel *kernel = &entry->kernels[entry->kernel_count];
    cl_int code;
    *kernel = (built_kernel){.name = name, .handle = clCreateKernel(entry->handle, name, &code)};
    TRY(opencl_check(self, code, "clCreateKernel"));
    code = clGetKernelWorkGroupInfo(kernel->handle, self->id, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof kernel->max_group_size, &kernel->max_group_size, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(kernel->handle, self->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                        sizeof kernel->local_bytes, &kernel->local_bytes, NULL);
    if (code == CL_SUCCESS)
        entry->kernel_count++;
    else
        clReleaseKernel(kernel->handle);
    return opencl_check(self, code, "clGetKernelWorkGroupInfo");
}

kiln_status program_find_kernel(opencl_device *self, const launch *request,
                                const built_kernel **result) {
    const char *name = request->kernel;
    built_program *entry;
    TRY(find_program(self, request, &entry));
    int index = 0;
    while (index < entry->kernel_count && strcmp(entry->kernels[index].name, name) != 0) index++;
    *result = &entry->kernels[index];
    return index < entry->kernel_count ? KILN_OK : add_kernel(self, entry, name);
}

/* Fetching a binary can take as long as building it, so it is done without the mutex. */
void programs_save(device *base) {
    opencl_device *self = as_opencl(base);
    for (;;) {
        pthread_mutex_lock(&self->launching);
        const built_program *entry = self->unsaved;
        if (entry) self->unsaved = entry->next_unsaved;
        cl_program handle =
            entry && clRetainProgram(entry->handle) == CL_SUCCESS ? entry->handle : NULL;
        XXH128_hash_t key = entry ? entry->disk_key : (XXH128_hash_t){0};
        pthread_mutex_unlock(&self->launching);
        if (!handle) return;
        size_t bytes = 0;
        /* In a context of several devices this fails, for want of room for their sizes. */
        clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
        unsigned char *binary = bytes > 0 ? malloc(bytes) : NULL;
        if (binary && clGetProgramInfo(handle, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) ==
                          CL_SUCCESS)
            disk_cache_store(self->cache_directory, key, binary, bytes);
        free(binary);
        clReleaseProgram(handle);
    }
}

void programs_release(opencl_device *self) {
    forget_programs(self);
    for (built_program *entry; (entry = self->wanted); free(entry)) {
        self->wanted = entry->next;
        free(entry->source);
    }
}
