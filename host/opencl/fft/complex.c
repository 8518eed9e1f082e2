#include "host/opencl/fft/complex.h"

#include "src/core/fft.h"

enum {
    GROUP_ITEMS = 128,
    /* A library builds programs for each shape, and a job this small would never repay that. */
    FEWEST_LIBRARY_NUMBERS = 4 * KIB,
    /* An item of a stage makes `radix` products. Past the second, Bluestein's method takes fewer.
     */
    USUAL_RADIX = 8,
    LARGEST_RADIX = 127
};

void fft_run_init(fft_run *self, device *target, const task *work_item, kiln_dtype precision,
                  fft_engine engine) {
    self->device = as_opencl(target);
    self->task = work_item;
    self->precision = precision;
    self->engine = engine;
    for (int use = 0; use < SCRATCH_USES; use++) self->scratch[use].bytes = 0;
    definitions_init(&self->definitions);
    define_type(&self->definitions, "T", precision);
}

kiln_status fft_scratch(fft_run *self, scratch_use use, int64_t bytes, cl_mem *result) {
    if (bytes > self->scratch[use].bytes) {
        TRY(task_scratch(self->task, bytes, &self->scratch[use].memory));
        self->scratch[use].bytes = bytes;
    }
    *result = bytes > 0 ? self->scratch[use].memory : NULL;
    return KILN_OK;
}

launch fft_cover(const opencl_device *owner, int64_t items) {
    int64_t group = min64(GROUP_ITEMS, (int64_t)owner->group_limit);
    return (launch){.groups = {divide_up(items, group)}, .group_size = {group}};
}

kiln_status fft_launch(fft_run *self, const char *kernel, int64_t items, int count,
                       const kernel_argument *arguments) {
    launch request = fft_cover(self->device, items);
    request.path = "cl/fft/passes.cl";
    request.kernel = kernel;
    request.definitions = &self->definitions;
    return opencl_launch(self->device, &request, count, arguments);
}

static int next_radix(int64_t rest) {
    int radix = USUAL_RADIX;
    while (radix > 1 && rest % radix != 0) radix--;
    if (radix > 1 || rest == 1) return radix;
    for (radix = USUAL_RADIX + 1; rest % radix != 0;) radix++;
    return radix;
}

static kiln_status run_stages(fft_run *self, fft_problem problem, cl_mem target, cl_mem source,
                              double scale) {
    const int sign = problem.inverse ? 1 : -1;
    int stages = 0;
    for (int64_t rest = problem.length; rest > 1 || stages == 0; stages++) rest /= next_radix(rest);
    cl_mem roots, spare;
    TRY(fft_scratch(self, FOR_ROOTS, 2 * problem.length * dtype_size(self->precision), &roots));
    TRY(fft_scratch(self, FOR_SPARE, stages > 1 ? problem_bytes(&problem) : 0, &spare));
    TRY(FFT_LAUNCH(self, "list_roots", problem.length, ARGUMENT(roots), ARGUMENT(sign)));
    for (int64_t span = 1; stages > 0; stages--) {
        const int radix = next_radix(problem.length / span);
        cl_mem next = stages % 2 ? target : spare;
        TRY(FFT_LAUNCH(self, "stage", problem_count(&problem), ARGUMENT(next), ARGUMENT(source),
                       ARGUMENT(roots), ARGUMENT(problem.length), ARGUMENT(problem.inner),
                       ARGUMENT(span), ARGUMENT(radix),
                       PART_ARGUMENT(self, stages > 1 ? 1 : scale)));
        source = next;
        span *= radix;
    }
    return KILN_OK;
}

static kiln_status run_padded(fft_run *self, fft_problem problem, cl_mem target, cl_mem source,
                              double scale) {
    if (problem.length > UINT32_MAX)
        return FAIL(KILN_ERROR_DEVICE, "a length with a large prime factor must be under 2^32");
    const int sign = problem.inverse ? 1 : -1;
    const int64_t length = fft_fast_length(2 * problem.length - 1);
    const fft_problem padded = {self->precision, false, problem.outer, length, problem.inner};
    const fft_problem filter = {self->precision, false, 1, length, 1};
    cl_mem a, b, spectrum;
    TRY(fft_scratch(self, FOR_PADDED, problem_bytes(&padded), &a));
    TRY(fft_scratch(self, FOR_PADDED_SPECTRUM, problem_bytes(&padded), &b));
    TRY(fft_scratch(self, FOR_CHIRP_SPECTRUM, problem_bytes(&filter), &spectrum));
    TRY(FFT_LAUNCH(self, "wrap_chirp", length, ARGUMENT(a), ARGUMENT(problem.length),
                   ARGUMENT(sign)));
    TRY(fft_complex(self, filter, spectrum, a, 1));
    TRY(FFT_LAUNCH(self, "apply_chirp", problem_count(&padded), ARGUMENT(a), ARGUMENT(source),
                   ARGUMENT(length), ARGUMENT(problem.length), ARGUMENT(problem.inner),
                   ARGUMENT(sign), PART_ARGUMENT(self, 1 / (double)length)));
    TRY(fft_complex(self, padded, b, a, 1));
    TRY(FFT_LAUNCH(self, "multiply", problem_count(&padded), ARGUMENT(b), ARGUMENT_AS(int64_t, 0),
                   ARGUMENT(spectrum), ARGUMENT(length), ARGUMENT(problem.inner)));
    TRY(fft_complex(self, padded, a, b, 1));
    return FFT_LAUNCH(self, "apply_chirp", problem_count(&problem), ARGUMENT(target), ARGUMENT(a),
                      ARGUMENT(problem.length), ARGUMENT(length), ARGUMENT(problem.inner),
                      ARGUMENT(sign), PART_ARGUMENT(self, scale));
}

/* Racing the libraries at run time would build both, and results would not repeat. NULL ends an
 * order. */
static const fft_library *library_to_try(const fft_run *self, const fft_problem *problem,
                                         int turn) {
    static const fft_library *const tuned[][3] = {
        {&vkfft_library, &clfft_library}, {&clfft_library, &vkfft_library}, {NULL}};
    static const fft_library *const forced[][2] = {
        [USE_VKFFT] = {&vkfft_library}, [USE_CLFFT] = {&clfft_library}, [USE_OWN_KERNELS] = {NULL}};
    if (self->engine != USE_FASTEST) return forced[self->engine][turn];
    if (problem_count(problem) < FEWEST_LIBRARY_NUMBERS) return NULL;
    return tuned[clamp64(self->device->tuned[TUNED_fft_order], 0, COUNT_OF(tuned) - 1)][turn];
}

kiln_status fft_complex(fft_run *self, fft_problem problem, cl_mem target, cl_mem source,
                        double scale) {
    const fft_library *library;
    for (int turn = 0; (library = library_to_try(self, &problem, turn)); turn++) {
        library_plan *plan = library_find(self->device, library, &problem);
        if (!plan && library_awaits_build(self->device))
            return FAIL(KILN_ERROR_DEVICE, "a kernel of %s is not built yet", library->name);
        if (!plan) continue;
        fft_buffers buffers = {target, source};
        TRY(fft_scratch(self, FOR_SPARE, (int64_t)plan->spare_bytes, &buffers.spare));
        if (!library_run(self->device, plan, buffers)) continue;
        return scale == 1 ? KILN_OK
                          : FFT_LAUNCH(self, "rescale", problem_count(&problem), ARGUMENT(target),
                                       PART_ARGUMENT(self, scale));
    }
    if (problem.inverse) scale /= (double)problem.length;
    return fft_rough_part(problem.length, LARGEST_RADIX) == 1
               ? run_stages(self, problem, target, source, scale)
               : run_padded(self, problem, target, source, scale);
}
