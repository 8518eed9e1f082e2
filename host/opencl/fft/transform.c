/* Runs a task's passes. Each step reads one buffer and writes another, so a library that fails
 * part of the way leaves the next one its input. */
#include "host/opencl/fft/complex.h"

#include "src/core/fft.h"
#include <float.h>

typedef struct chain {
    fft_run run;
    cl_mem source;
    int steps_left;
    int64_t step_bytes; /* the most that a step writes to scratch */
} chain;

/* Sets the buffers of the next step. */
static kiln_status advance(chain *self, cl_mem *target, cl_mem *source) {
    *source = self->source;
    *target = self->run.task->outputs[0].memory;
    if (--self->steps_left > 0)
        TRY(fft_scratch(&self->run, self->steps_left % 2 ? FOR_ODD_STEPS : FOR_EVEN_STEPS,
                        self->step_bytes, target));
    self->source = *target;
    return KILN_OK;
}

static fft_problem problem_of(const chain *self, const fft_pass *pass) {
    return (fft_problem){self->run.precision, pass->inverse, pass->outer, fft_complex_length(pass),
                         pass->inner};
}

static bool is_odd_real(const fft_pass *pass) {
    return pass->kind != FFT_COMPLEX && pass->length % 2 == 1;
}

static kiln_status untangle(chain *self, const fft_pass *pass, double scale) {
    cl_mem target, source;
    TRY(advance(self, &target, &source));
    return FFT_LAUNCH(&self->run, "untangle", pass->outer * fft_target_values(pass) / 2,
                      ARGUMENT(target), ARGUMENT(source), ARGUMENT_AS(int64_t, pass->length / 2),
                      ARGUMENT_AS(int, pass->inverse ? 1 : -1), PART_ARGUMENT(&self->run, scale));
}

/* A real pass has a step of its own in which to scale. */
static kiln_status run_pass(chain *self, const fft_pass *pass, double scale) {
    const fft_problem problem = problem_of(self, pass);
    const int sign = pass->inverse ? 1 : -1;
    cl_mem target, source;
    if (is_odd_real(pass)) {
        TRY(advance(self, &target, &source));
        TRY(FFT_LAUNCH(&self->run, "widen", problem_count(&problem), ARGUMENT(target),
                       ARGUMENT(source), ARGUMENT(pass->length), ARGUMENT(sign),
                       PART_ARGUMENT(&self->run, scale)));
    } else if (pass->kind == FFT_TO_REAL) {
        TRY(untangle(self, pass, scale));
    }
    TRY(advance(self, &target, &source));
    TRY(fft_complex(&self->run, problem, target, source, pass->kind == FFT_COMPLEX ? scale : 1));
    if (!is_odd_real(pass))
        return pass->kind == FFT_FROM_REAL ? untangle(self, pass, scale / 2) : KILN_OK;
    TRY(advance(self, &target, &source));
    return FFT_LAUNCH(&self->run, "narrow", pass->outer * fft_target_values(pass), ARGUMENT(target),
                      ARGUMENT(source), ARGUMENT(pass->length), ARGUMENT(sign));
}

/* The libraries read from the start of a buffer. */
static kiln_status drop_offset(chain *self, const operand *input) {
    const int64_t size = dtype_size(input->dtype);
    cl_mem target, source;
    self->steps_left++;
    TRY(advance(self, &target, &source));
    return opencl_check(self->run.device,
                        clEnqueueCopyBuffer(self->run.device->queue, source, target,
                                            input->layout.offset * size, 0,
                                            layout_count(&input->layout) * size, 0, NULL, NULL),
                        "clEnqueueCopyBuffer");
}

static kiln_status run_with(device *target, const task *work_item, fft_engine engine) {
    const operand *input = work_item->inputs;
    const fft_parameters *parameters = work_item->parameters;
    chain self = {.source = input->memory};
    fft_run_init(&self.run, target, work_item, dtype_component(input->dtype), engine);
    fft_pass passes[KILN_MAX_RANK];
    const int count = fft_passes(work_item, passes);
    double scale = parameters->scale; /* what is left once each inverse has divided by its length */
    for (const fft_pass *pass = passes; pass < passes + count; pass++) {
        fft_problem problem = problem_of(&self, pass);
        if (pass->inverse) scale *= (double)problem.length;
        self.steps_left += 1 + (pass->kind != FFT_COMPLEX) + is_odd_real(pass);
        self.step_bytes = max64(self.step_bytes, problem_bytes(&problem));
    }
    self.step_bytes =
        max64(self.step_bytes, layout_count(&input->layout) * dtype_size(input->dtype));
    if (fabs(scale - 1) <= count * DBL_EPSILON) scale = 1;
    if (input->layout.offset != 0) TRY(drop_offset(&self, input));
    const int scaled = parameters->kind == FFT_TO_REAL ? count - 1 : 0;
    for (int i = 0; i < count; i++) TRY(run_pass(&self, &passes[i], i == scaled ? scale : 1));
    return KILN_OK;
}

static kiln_status run_fastest(device *target, const task *work_item) {
    return run_with(target, work_item, USE_FASTEST);
}
static kiln_status run_vkfft(device *target, const task *work_item) {
    return run_with(target, work_item, USE_VKFFT);
}
static kiln_status run_clfft(device *target, const task *work_item) {
    return run_with(target, work_item, USE_CLFFT);
}
static kiln_status run_stockham(device *target, const task *work_item) {
    return run_with(target, work_item, USE_OWN_KERNELS);
}

/* The first is used unless another is forced. Kiln's kernels do what a library declines. */
const implementation opencl_fft_implementations[] = {
    {&fft_task, "adapter", NULL, run_fastest},
    {&fft_task, "vkfft", NULL, run_vkfft},
    {&fft_task, "clfft", NULL, run_clfft},
    {&fft_task, "stockham", NULL, run_stockham},
    {0},
};
