/* The taps go through as one more pair of frames, and both transforms are forward ones. So a
 * library makes just one plan. */
#include "host/opencl/filter/frames.h"

#include "host/opencl/fft/complex.h"
#include "src/core/filter.h"

#define FRAME_ARGUMENTS(lines)                                                       \
    ARGUMENT(numbers), ARGUMENT(count), ARGUMENT(frames), ARGUMENT((lines)->memory), \
        ARGUMENT((lines)->layout.offset), ARGUMENT((lines)->layout.shape[ALONG])

kiln_status opencl_run_frames(device *target, const task *work_item) {
    const operand *input = work_item->inputs, *taps = &work_item->inputs[1];
    const line_frames frames = *(const line_frames *)work_item->parameters;
    const fft_problem problem = {input->dtype, false, 1 + input->layout.shape[OUTER] * frames.pairs,
                                 frames.length, 1};
    const int64_t count = problem.outer * frames.length;
    fft_run run;
    cl_mem numbers, spectra;
    fft_run_init(&run, target, work_item, input->dtype, USE_FASTEST);
    TRY(fft_scratch(&run, FOR_ODD_STEPS, 2 * count * dtype_size(input->dtype), &numbers));
    TRY(fft_scratch(&run, FOR_EVEN_STEPS, 2 * count * dtype_size(input->dtype), &spectra));
    launch request = fft_cover(run.device, count);
    request.path = "cl/filter/frames.cl";
    request.kernel = "gather";
    request.definitions = &run.definitions;
    TRY(opencl_launch(run.device, &request,
                      ARGUMENTS(FRAME_ARGUMENTS(input), ARGUMENT(taps->memory),
                                ARGUMENT(taps->layout.offset), ARGUMENT(taps->layout.strides[0]))));
    TRY(fft_complex(&run, problem, spectra, numbers, 1));
    TRY(FFT_LAUNCH(&run, "multiply", count - frames.length, ARGUMENT(spectra),
                   ARGUMENT(frames.length), ARGUMENT(spectra), ARGUMENT(frames.length),
                   ARGUMENT_AS(int64_t, 1)));
    TRY(fft_complex(&run, problem, numbers, spectra, 1));
    request.kernel = "scatter";
    return opencl_launch(run.device, &request, ARGUMENTS(FRAME_ARGUMENTS(work_item->outputs)));
}
