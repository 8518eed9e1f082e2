/* Steering where work runs. None of it is needed: by default Kiln places each task itself. */
#ifndef KILN_SCHEDULE_H
#define KILN_SCHEDULE_H

#include <kiln/context.h>

/* Runs what this scope computes from now on, and the scopes then nested in it, on "cpu", "opencl"
 * or "opencl:N", or again where Kiln chooses with "auto". Arrays move between devices as they are
 * needed. Errors: a device that does not exist. */
KILN_API kiln_status kiln_pin(kiln_scope *scope, const char *on);

/* As kiln_eval, and then waits until every device that `auto` may use has built and timed the
 * kernels for that work. Later work of the same types can then go to any of them at once. */
KILN_API kiln_status kiln_warm_up(kiln_scope *scope, int count, const kiln_array *arrays);

/* Computes the array and puts a copy on a device, whose index is as for kiln_describe_device.
 * Errors: no such device; no room there. */
KILN_API kiln_status kiln_prefetch(kiln_scope *scope, kiln_array array, int index);

/* Host memory that the context's GPU, if it has one, reads and writes directly. Borrowing it and
 * reading into it then save a copy. NULL when out of memory. Free it before closing the context. */
KILN_API void *kiln_allocate_host(kiln_context *context, size_t bytes);
KILN_API void kiln_free_host(kiln_context *context, void *memory);

/* A device's speeds, as placement sees them before it has timed a task. Times are in seconds and
 * rates per second. An operation is one vectorisable addition or its equivalent. */
typedef struct kiln_device_speeds {
    double launch_latency, bandwidth, operation_rate, fp64_operation_rate;
    double transfer_latency, transfer_bandwidth; /* 0 for the CPU path */
    uint64_t reserved[8];
} kiln_device_speeds;

KILN_API kiln_status kiln_get_speeds(kiln_context *context, int index, kiln_device_speeds *speeds);

/* Measures one device, in a few seconds, and saves its model in the cache directory in place of
 * what was learnt before. Errors: no such device; a context that is not on "auto"; a device that
 * fails. */
KILN_API kiln_status kiln_calibrate(kiln_context *context, int index);

#endif
