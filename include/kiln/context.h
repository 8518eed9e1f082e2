/* Contexts, devices and scopes. A context is thread-safe; a scope has one user at a time. */
#ifndef KILN_CONTEXT_H
#define KILN_CONTEXT_H

#include <kiln/types.h>

/* Receives one line for each placement, build and fallback. It may be called on any thread, and
 * must not call Kiln. */
typedef void (*kiln_log_function)(void *user, const char *message);

/* Makes one machine behave as another, to test code and drivers. Zero changes nothing. */
typedef struct kiln_test_options {
    const char *implementation; /* prefer the implementation of this name where it is able */
    bool discrete;              /* give OpenCL devices their own buffers and GPU-shaped kernels */
    bool poison;                /* fill new and stale memory with junk (all bits set) */
    bool no_fp64;               /* hide double precision on OpenCL devices */
    size_t max_group_size;      /* lower the OpenCL devices' limits to these */
    size_t local_memory_bytes;
    size_t max_allocation_bytes;
    size_t device_memory_bytes;
    const char *vendor; /* KILN_TEST_VENDOR: as a discrete "nvidia", "amd" or "intel" GPU */
    const char *source_directory; /* KILN_TEST_SOURCES: gets the text of each program */
    uint64_t reserved[6];
} kiln_test_options;

/* A zero field takes its environment variable, or else its default. */
typedef struct kiln_options {
    const char *on;              /* KILN_ON: "auto" (default), "cpu", "opencl" or "opencl:N" */
    int threads;                 /* KILN_THREADS: 1 to 1024; by default every available core */
    const char *cache_directory; /* KILN_CACHE_DIR: built kernels; "" keeps none on disk */
    const char *instruction_set; /* KILN_ISA: at most "baseline", "avx2" or "avx512" */
    kiln_log_function log;       /* KILN_LOG=1 logs to standard error */
    void *log_user;
    kiln_test_options test;
    const char *cpu_ops;    /* KILN_CPU_OPS: names, as in "sort,tgamma", kept off OpenCL devices */
    const char *trace_file; /* KILN_TRACE: gets a timeline in the Chrome trace format */
    uint64_t memory_budget; /* KILN_MEMORY_MIB: the most bytes that Kiln holds on any one device */
    const char
        *build_options; /* KILN_BUILD_OPTIONS: more flags for OpenCL compilers, to 512 bytes */
    void *queue;        /* set by kiln_open_on_queue */
    uint64_t reserved[11];
} kiln_options;

/* Opens a context; `options` may be NULL. No OpenCL driver starts until one is needed or pinned.
 * Errors: a bad option or environment variable; a pinned device that does not exist. */
KILN_API kiln_status kiln_open(const kiln_options *options, kiln_context **context);

/* Frees the context with all its scopes and arrays. No other thread may be using it. */
KILN_API void kiln_close(kiln_context *context);

/* Starts a scope, which owns the arrays made in it and keeps the first error. Once it has an
 * error, its ops do nothing. Returns NULL when out of memory; every call takes that as a scope
 * that has failed. */
KILN_API kiln_scope *kiln_begin(kiln_context *context);

/* Starts a scope inside `parent`. It starts with the parent's error, if there is one. Its own
 * error reaches the parent only through kiln_keep or kiln_replace. */
KILN_API kiln_scope *kiln_nest(kiln_scope *parent);

/* Frees the scope, its arrays and any scopes still open inside it. Returns its first error. */
KILN_API kiln_status kiln_end(kiln_scope *scope);

/* The scope's first error so far. */
KILN_API kiln_status kiln_scope_status(const kiln_scope *scope);

/* Where the scope's latest piece of work ran, and why. */
typedef struct kiln_placement {
    int device;                 /* index for kiln_describe_device; -1 if nothing has run */
    const char *op;             /* "map" and "fold" stand for fused programs */
    const char *implementation; /* the backend's name for the method that it used */
    char explanation[512];      /* the reason, with each device's estimate */
    uint64_t reserved[8];
} kiln_placement;

KILN_API kiln_status kiln_explain(kiln_scope *scope, kiln_placement *placement);

typedef enum kiln_device_kind {
    KILN_DEVICE_NATIVE, /* Kiln's own CPU path */
    KILN_DEVICE_OPENCL_CPU,
    KILN_DEVICE_OPENCL_GPU /* and other accelerators */
} kiln_device_kind;

/* The strings last as long as the context. */
typedef struct kiln_device_info {
    const char *selector; /* "cpu" or "opencl:N", as kiln_options.on takes it */
    const char *name;
    const char *driver; /* for the native path, the instruction set in use */
    kiln_device_kind kind;
    int compute_units; /* for the native path, threads */
    uint64_t memory_bytes;
    bool shares_host_memory;
    bool has_fp64;
    bool in_use; /* whether this context would ever place work there */
    uint64_t reserved[8];
} kiln_device_info;

/* Starts the OpenCL drivers and counts the devices. Device 0 is the native CPU path. */
KILN_API int kiln_device_count(kiln_context *context);

/* Errors: an index outside [0, kiln_device_count). */
KILN_API kiln_status kiln_describe_device(kiln_context *context, int index, kiln_device_info *info);

/* Totals since kiln_open, then the current state. */
typedef struct kiln_counters {
    uint64_t cpu_tasks, opencl_tasks;
    uint64_t fallbacks;       /* tasks and builds that a device failed, left to the CPU */
    uint64_t programs_built;  /* from source */
    uint64_t programs_loaded; /* from the disk cache */
    uint64_t uploaded_bytes, downloaded_bytes;
    uint64_t array_bytes; /* handed out for array data, on any device */
    uint64_t live_arrays; /* handles */
    uint64_t live_bytes;  /* in use for arrays and scratch, on any device */
    uint64_t peak_bytes;  /* the most that live_bytes has been */
    uint64_t idle_bytes;  /* held in pools for reuse */
    uint64_t host_steps;  /* host steps and cpu_ops; not in cpu_tasks */
    uint64_t placements;  /* times that a task was planned and given a device */
    uint64_t allocations; /* blocks taken from the pools */
    uint64_t reserved[13];
} kiln_counters;

KILN_API kiln_status kiln_get_counters(kiln_context *context, kiln_counters *counters);

/* Returns the pools' idle memory to the system and the drivers. */
KILN_API void kiln_trim(kiln_context *context);

#endif
