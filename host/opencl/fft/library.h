/* One adapter for the FFT libraries, with a cache of their plans. They do complex transforms of one
 * axis only: their real transforms pack two lines together, which would pass a NaN between them. */
#ifndef HOST_OPENCL_FFT_LIBRARY_H
#define HOST_OPENCL_FFT_LIBRARY_H

#include "host/opencl/device.h"

/* Of a packed outer x length x inner array, into another buffer. The inverse divides by the length.
 */
typedef struct fft_problem {
    kiln_dtype precision;
    bool inverse;
    int64_t outer, length, inner;
} fft_problem;

static inline int64_t problem_count(const fft_problem *self) {
    return self->outer * self->length * self->inner;
}
static inline int64_t problem_bytes(const fft_problem *self) {
    return 2 * problem_count(self) * dtype_size(self->precision);
}

typedef struct fft_buffers {
    cl_mem target, source, spare;
} fft_buffers;

typedef struct fft_library {
    const char *name;
    /* Whether it is known to try the problem without printing or aborting. */
    bool (*takes)(const opencl_device *owner, const fft_problem *problem);
    /* NULL if it fails. The thread's locale is "C" meanwhile. */
    void *(*plan)(opencl_device *owner, const fft_problem *problem, size_t *spare_bytes);
    /* The source is left as it was, even after a failure. */
    bool (*run)(opencl_device *owner, void *plan, const fft_problem *problem, fft_buffers buffers);
    void (*destroy)(void *plan);
} fft_library;

extern const fft_library vkfft_library, clfft_library;

typedef struct library_plan {
    const fft_library *library;
    fft_problem problem;
    void *plan;   /* NULL after a failure */
    int failures; /* in a row */
    bool proven;
    size_t spare_bytes;
} library_plan;

/* NULL if the library declines. Valid until the next call; both need the device's `launching`. */
library_plan *library_find(opencl_device *owner, const fft_library *library,
                           const fft_problem *problem);

/* Whether it declined only because the running task may not wait for a program to be built. */
static inline bool library_awaits_build(const opencl_device *owner) {
    return owner->unbuilt && *owner->unbuilt;
}

/* A plan that fails, or is wrong on its trial, is dropped. */
bool library_run(opencl_device *owner, library_plan *self, fft_buffers buffers);

#endif
