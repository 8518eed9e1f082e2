/* Kiln inside a program that uses OpenCL itself. Kiln retains what it is given for as long as it
 * uses it, and never releases the caller's own reference. kiln.h does not include this header. */
#ifndef KILN_OPENCL_H
#define KILN_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <kiln/context.h>

/* As kiln_open, with the queue's device as the one OpenCL device, in the queue's context. Kiln's
 * commands go to that queue, after the caller's. Unless the options or KILN_ON say otherwise, all
 * work runs there. Errors: a queue that is invalid or runs out of order; a device before OpenCL
 * C 1.2. */
KILN_API kiln_status kiln_open_on_queue(const kiln_options *options, cl_command_queue queue,
                                        kiln_context **context);

/* The queue that Kiln uses for a device, numbered as for kiln_describe_device. It lasts as long as
 * the context. Errors: not an OpenCL device. */
KILN_API kiln_status kiln_get_queue(kiln_context *context, int index, cl_command_queue *queue);

/* Where an array lies in a buffer. Offsets and strides are in bytes, and multiples of the element
 * size. NULL strides mean packed. Kiln uses the buffer only after the events, which may be from any
 * queue of its context. */
typedef struct kiln_buffer {
    cl_mem memory;
    size_t offset;
    const int64_t *byte_strides;
    cl_uint wait_count;
    const cl_event *wait_list;
} kiln_buffer;

/* As kiln_borrow, for a buffer: nothing is copied, and it must stay unchanged until the scope ends.
 * Errors: a buffer of a context that is not one of Kiln's; an array that reaches outside it. */
KILN_API kiln_array kiln_borrow_buffer(kiln_scope *scope, const kiln_buffer *buffer,
                                       kiln_dtype dtype, int rank, const int64_t *shape);

/* As kiln_read_strided, into a buffer, whose other bytes are left alone. It may overlap an input.
 * `done`, if not NULL, gets an event that other queues can wait for; the caller releases it.
 * Errors: those of kiln_borrow_buffer; strides that make elements overlap. */
KILN_API kiln_status kiln_read_to_buffer(kiln_scope *scope, kiln_array array,
                                         const kiln_buffer *buffer, cl_event *done);

#endif
