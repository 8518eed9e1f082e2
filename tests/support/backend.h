/* The configurations that tests run on. All of them fill new memory with junk. */
#ifndef TESTS_SUPPORT_BACKEND_H
#define TESTS_SUPPORT_BACKEND_H

#include "tests/support/suite.h"
#include <kiln/kiln.h>

/* A processor that lacks an instruction set runs the best that it has, and the test says so. */
typedef enum backend {
    CPU_BASELINE,    /* on one thread */
    CPU_AVX2,        /* on three */
    CPU_AVX512,      /* on two */
    OPENCL_SHARED,   /* the device as it is */
    OPENCL_DISCRETE, /* as a GPU: own buffers, groups of 256 and 32 KiB of local memory */
    BACKEND_COUNT
} backend;

enum { CPU_BACKEND_COUNT = OPENCL_SHARED };

static inline bool is_opencl(backend which) { return which >= OPENCL_SHARED; }

const char *backend_name(backend which);
kiln_options backend_options(backend which);

/* These fail the test on any error, a missing OpenCL device included. */
kiln_context *open_with(const kiln_options *options);
kiln_context *open_backend(backend which);

kiln_counters counters_of(kiln_context *context);

/* Closes the context, after checking that nothing is live. */
void close_clean(kiln_context *context);

/* Also checks that all the work ran on OpenCL (and some did), or that none did. */
void close_backend(kiln_context *context, backend which);

#define ASSERT_OK(call) ck_assert_msg((call) == KILN_OK, "%s", kiln_last_error())

/* Asserts the status of a call, and that the message contains `text`. */
#define ASSERT_FAILS(call, status, text)                                                       \
    do {                                                                                       \
        kiln_status outcome = (call);                                                          \
        ck_assert_msg(outcome == (status) && strstr(kiln_last_error(), text), "status %d: %s", \
                      outcome, kiln_last_error());                                             \
    } while (0)

/* Runs the statements in a scope `s` of `context`, which must then end in that error. */
#define ASSERT_SCOPE_FAILS(context, status, text, ...) \
    do {                                               \
        kiln_scope *s = kiln_begin(context);           \
        __VA_ARGS__;                                   \
        ASSERT_FAILS(kiln_end(s), status, text);       \
    } while (0)

#endif
