/* A library can be wrong and report success: Intel's CPU compiler mistranslates some of VkFFT's
 * kernels, and clFFT ignores a failed upload. So each plan first transforms an impulse, in the
 * first line and in the last, and a few terms of each are compared with the roots of unity. */
#include "host/opencl/fft/proof.h"

#include <complex.h>
#include <math.h>

enum { SAMPLED_TERMS = 8 };
#define TOLERANCE 1e-3

typedef union term {
    float complex narrow;
    double complex wide;
} term;

static size_t term_bytes(const fft_problem *problem) { return 2 * dtype_size(problem->precision); }

static size_t term_offset(const fft_problem *problem, bool last_line, int64_t index) {
    int64_t start =
        last_line ? problem_count(problem) - 1 - (problem->length - 1) * problem->inner : 0;
    return (start + index * problem->inner) * term_bytes(problem);
}

static int64_t impulse_index(const fft_problem *problem) { return problem->length / 3 + 1; }

static bool write_impulses(opencl_device *owner, const fft_problem *problem, cl_mem source) {
    const term one = problem->precision == KILN_F32 ? (term){.narrow = 1} : (term){.wide = 1};
    bool written = clEnqueueFillBuffer(owner->queue, source, &(cl_ulong){0}, sizeof(cl_ulong), 0,
                                       problem_bytes(problem), 0, NULL, NULL) == CL_SUCCESS;
    for (int line = 0; line < 2 && written; line++)
        written = clEnqueueWriteBuffer(owner->queue, source, CL_TRUE,
                                       term_offset(problem, line, impulse_index(problem)),
                                       term_bytes(problem), &one, 0, NULL, NULL) == CL_SUCCESS;
    return written;
}

static bool term_is_right(opencl_device *owner, const fft_problem *problem, cl_mem target,
                          bool last_line, int64_t index) {
    term found;
    if (clEnqueueReadBuffer(owner->queue, target, CL_TRUE, term_offset(problem, last_line, index),
                            term_bytes(problem), &found, 0, NULL, NULL) != CL_SUCCESS)
        return false;
    const double length = (double)problem->length;
    const double angle =
        2 * M_PI * (double)(index * impulse_index(problem) % problem->length) / length;
    double complex value = problem->precision == KILN_F32 ? found.narrow : found.wide;
    return cabs((problem->inverse ? conj(value) * length : value) - cexp(-I * angle)) < TOLERANCE;
}

bool plan_proves_right(opencl_device *owner, const library_plan *self, fft_buffers buffers) {
    const fft_problem *problem = &self->problem;
    buffers.source =
        clCreateBuffer(owner->context, CL_MEM_READ_WRITE, problem_bytes(problem), NULL, NULL);
    if (!buffers.source) return false;
    bool right = write_impulses(owner, problem, buffers.source) &&
                 self->library->run(owner, self->plan, problem, buffers);
    for (int i = 0; i < SAMPLED_TERMS && right; i++)
        right = term_is_right(owner, problem, buffers.target, i % 2,
                              (problem->length - 1) * (i + 1) / SAMPLED_TERMS);
    clReleaseMemObject(buffers.source);
    return right;
}
