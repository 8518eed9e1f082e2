/* Complex transforms of one axis, by a library or by Kiln's own kernels. */
#ifndef HOST_OPENCL_FFT_COMPLEX_H
#define HOST_OPENCL_FFT_COMPLEX_H

#include "host/opencl/fft/library.h"
#include "host/opencl/launch.h"

typedef enum fft_engine { USE_FASTEST, USE_VKFFT, USE_CLFFT, USE_OWN_KERNELS } fft_engine;

/* A task's passes share their scratch, by its use. */
typedef enum scratch_use {
    FOR_ODD_STEPS,
    FOR_EVEN_STEPS,
    FOR_SPARE,
    FOR_ROOTS,
    FOR_PADDED,
    FOR_PADDED_SPECTRUM,
    FOR_CHIRP_SPECTRUM,
    SCRATCH_USES
} scratch_use;

typedef struct fft_run {
    opencl_device *device;
    const task *task;
    kiln_dtype precision;
    fft_engine engine;
    struct {
        void *memory;
        int64_t bytes;
    } scratch[SCRATCH_USES];
    definitions definitions;
} fft_run;

void fft_run_init(fft_run *self, device *target, const task *work_item, kiln_dtype precision,
                  fft_engine engine);

kiln_status fft_scratch(fft_run *self, scratch_use use, int64_t bytes, cl_mem *result);

/* A kernel of cl/fft/passes.cl, with an item for each of `items`, which is its first argument. */
kiln_status fft_launch(fft_run *self, const char *kernel, int64_t items, int count,
                       const kernel_argument *arguments);
#define FFT_LAUNCH(self, kernel, items, ...) \
    fft_launch(self, kernel, items, ARGUMENTS(ARGUMENT_AS(int64_t, items), __VA_ARGS__))
#define PART_ARGUMENT(self, value) \
    ((self)->precision == KILN_F32 ? ARGUMENT_AS(float, value) : ARGUMENT_AS(double, value))

/* Groups for a kernel that has no local memory and an item for each of `items`. */
launch fft_cover(const opencl_device *owner, int64_t items);

/* The result is also multiplied by `scale`. It uses the scratch from FOR_SPARE on. */
kiln_status fft_complex(fft_run *self, fft_problem problem, cl_mem target, cl_mem source,
                        double scale);

#endif
