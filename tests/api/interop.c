/* Kiln inside a program that has its own OpenCL context, queue and buffers. */
#include "tests/support/arrays.h"
#include "tests/support/driver_calls.h"

#include <kiln/opencl.h>

typedef struct own {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer;
} own;

enum { LENGTH = 8 };

static own make_own(void) {
    own self;
    cl_command_queue borrowed;
    kiln_context *finder = open_backend(OPENCL_SHARED);
    ASSERT_OK(kiln_get_queue(finder, 1, &borrowed));
    clGetCommandQueueInfo(borrowed, CL_QUEUE_DEVICE, sizeof(cl_device_id), &self.id, NULL);
    kiln_close(finder);
    self.context = clCreateContext(NULL, 1, &self.id, NULL, NULL, NULL);
    self.queue = clCreateCommandQueue(self.context, self.id, 0, NULL);
    self.buffer = clCreateBuffer(self.context, CL_MEM_COPY_HOST_PTR, sizeof(float[LENGTH]),
                                 (float[]){0, 1, 2, 3, 4, 5, 6, 7}, NULL);
    return self;
}

static void assert_holds_and_free(own *self, const float *expected) {
    float held[LENGTH];
    ck_assert_int_eq(clEnqueueReadBuffer(self->queue, self->buffer, CL_TRUE, 0, sizeof held, held,
                                         0, NULL, NULL),
                     CL_SUCCESS);
    for (int i = 0; i < LENGTH; i++) ck_assert_float_eq(held[i], expected[i]);
    ck_assert_int_eq(driver_references, 3);
    clReleaseMemObject(self->buffer);
    clReleaseCommandQueue(self->queue);
    clReleaseContext(self->context);
}

TEST(interop, a_buffer_is_doubled_in_place_and_its_neighbours_stay) {
    own mine = make_own();
    kiln_context *context;
    ASSERT_OK(kiln_open_on_queue(NULL, mine.queue, &context));
    kiln_scope *s = kiln_begin(context);
    kiln_buffer odd = {mine.buffer, sizeof(float), (int64_t[]){2 * sizeof(float)}};
    kiln_array x = kiln_borrow_buffer(s, &odd, KILN_F32, KILN_SHAPE(3));
    cl_event done;
    ASSERT_OK(kiln_read_to_buffer(s, kiln_add(s, x, x), &odd, &done));
    ck_assert_int_eq(clWaitForEvents(1, &done), CL_SUCCESS);
    clReleaseEvent(done);
    assert_values(s, x, KILN_F32, VALUES(1, 3, 5));
    ASSERT_OK(kiln_end(s));
    close_backend(context, OPENCL_SHARED);
    assert_holds_and_free(&mine, (float[]){0, 2, 2, 6, 4, 10, 6, 7});
}

TEST(interop, a_borrowed_buffer_is_never_written_and_is_copied_if_it_is_kept) {
    own mine = make_own();
    kiln_context *context;
    ASSERT_OK(kiln_open_on_queue(&(kiln_options){.test.discrete = true}, mine.queue, &context));
    kiln_scope *outer = kiln_begin(context), *s = kiln_nest(outer);
    kiln_array x = kiln_borrow_buffer(s, &(kiln_buffer){mine.buffer}, KILN_F32, KILN_SHAPE(LENGTH));
    kiln_replace(s, &x, kiln_neg(s, x));
    ASSERT_OK(kiln_eval(s, 1, &x));
    ck_assert_uint_eq(counters_of(context).uploaded_bytes + counters_of(context).downloaded_bytes,
                      0);
    kiln_array kept =
        kiln_keep(s, kiln_borrow_buffer(s, &(kiln_buffer){mine.buffer, 8, (int64_t[]){-4}},
                                        KILN_F32, KILN_SHAPE(3)));
    ASSERT_OK(kiln_end(s));
    clEnqueueWriteBuffer(mine.queue, mine.buffer, CL_TRUE, 0, sizeof(float), &(float){9}, 0, NULL,
                         NULL);
    assert_values(outer, kept, KILN_F32, VALUES(2, 1, 0));
    kiln_close(context);
    assert_holds_and_free(&mine, (float[]){9, 1, 2, 3, 4, 5, 6, 7});
}

TEST(interop, events_of_another_queue_are_waited_for) {
    own mine = make_own();
    kiln_context *context;
    ASSERT_OK(kiln_open_on_queue(NULL, mine.queue, &context));
    kiln_scope *s = kiln_begin(context);
    cl_command_queue other = clCreateCommandQueue(mine.context, mine.id, 0, NULL);
    cl_event gate = clCreateUserEvent(mine.context, NULL), written, passed;
    driver_references++;
    clEnqueueFillBuffer(other, mine.buffer, &(float){5}, sizeof(float), 0, sizeof(float[LENGTH]), 1,
                        &gate, &written);
    clFlush(other);
    kiln_array x = kiln_borrow_buffer(s, &(kiln_buffer){mine.buffer, 0, NULL, 1, &written},
                                      KILN_F32, KILN_SHAPE(LENGTH));
    cl_int state;
    clEnqueueMarkerWithWaitList(mine.queue, 0, NULL, &passed);
    clFlush(mine.queue);
    clGetEventInfo(passed, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    ck_assert_int_gt(state, CL_COMPLETE);
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_filled(s, x, 5);
    kiln_close(context);
    clReleaseEvent(gate);
    clReleaseEvent(written);
    clReleaseEvent(passed);
    clReleaseCommandQueue(other);
    assert_holds_and_free(&mine, (float[]){5, 5, 5, 5, 5, 5, 5, 5});
}

static kiln_status borrow_status(kiln_context *context, kiln_buffer buffer, int64_t length) {
    kiln_scope *s = kiln_begin(context);
    kiln_borrow_buffer(s, &buffer, KILN_F32, KILN_SHAPE(length));
    return kiln_end(s);
}

TEST(interop, mistakes_are_refused) {
    own mine = make_own();
    kiln_context *context = open_backend(OPENCL_SHARED);
    ASSERT_FAILS(borrow_status(context, (kiln_buffer){mine.buffer}, 1), KILN_ERROR_DEVICE,
                 "not Kiln's");
    kiln_close(context);
    cl_command_queue unordered =
        clCreateCommandQueue(mine.context, mine.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    ASSERT_FAILS(kiln_open_on_queue(NULL, unordered, &context), KILN_ERROR_ARGUMENT, "in order");
    clReleaseCommandQueue(unordered);
    ASSERT_OK(kiln_open_on_queue(NULL, mine.queue, &context));
    ASSERT_FAILS(borrow_status(context, (kiln_buffer){mine.buffer, 4}, LENGTH), KILN_ERROR_SIZE,
                 "outside");
    ASSERT_FAILS(borrow_status(context, (kiln_buffer){mine.buffer, SIZE_MAX - 3}, 1),
                 KILN_ERROR_SIZE, "outside");
    ASSERT_FAILS(borrow_status(context, (kiln_buffer){mine.buffer, 0, (int64_t[]){-4}}, 2),
                 KILN_ERROR_SIZE, "outside");
    ASSERT_FAILS(borrow_status(context, (kiln_buffer){mine.buffer, 2}, 1), KILN_ERROR_ARGUMENT,
                 "offset");
    ASSERT_FAILS(borrow_status(context, (kiln_buffer){0}, 1), KILN_ERROR_ARGUMENT,
                 "not an OpenCL buffer");
    kiln_close(context);
    assert_holds_and_free(&mine, (float[]){0, 1, 2, 3, 4, 5, 6, 7});
}

TEST(interop, pinned_memory_skips_the_staging_buffers) {
    enum { COUNT = 1 << 20 };
    kiln_context *context = open_backend(OPENCL_DISCRETE);
    float *data = kiln_allocate_host(context, sizeof(float[COUNT]));
    for (int i = 0; i < COUNT; i++) data[i] = 3;
    kiln_scope *s = kiln_begin(context);
    int before = driver_allocations;
    kiln_array x = kiln_borrow(s, data, KILN_F32, KILN_SHAPE(COUNT), NULL);
    ASSERT_OK(kiln_prefetch(s, x, 1));
    ck_assert_int_eq(driver_allocations, before + 1);
    assert_filled(s, kiln_neg(s, x), -3);
    ASSERT_OK(kiln_end(s));
    kiln_free_host(context, data);
    close_backend(context, OPENCL_DISCRETE);
    ck_assert_int_eq(driver_references, 0);
}
