/* Correlation along lines by transforms: see cl/filter/frames.h. A pair of frames stays in cache
 * from the input to the output. */
#include "cpu/fft/pass.h"
#include "cpu/filter/methods.h"

typedef struct frame_run {
    const task *task;
    const frame_kernels *kernels;
    line_frames frames;
    planned_pass there, back;
    int64_t size, frame_bytes, worker_bytes;
    int helpers; /* the threads that share each transform */
    char *spectrum, *scratch;
} frame_run;

/* A worker's scratch has room for two frames of numbers, and then for the transforms. */
static char *transform_room(const frame_run *run, char *scratch) {
    return scratch + 2 * run->frame_bytes;
}

static void filter_pair(const frame_run *run, int64_t line, int64_t start, char *scratch) {
    const operand *input = run->task->inputs, *output = run->task->outputs;
    const int64_t size = run->size, kept = run->frames.kept, length = input->layout.shape[ALONG];
    const int64_t first = start - run->frames.anchor, last = first + kept + run->frames.length;
    char *numbers = scratch, *spare = scratch + run->frame_bytes;
    const char *values = padded_values(spare, (char *)operand_address(input) + line * length * size,
                                       length * size, first * size, last * size, 0);
    run->kernels->join(run->frames.length, numbers, values, values + kept * size);
    pass_run(&run->there, run->helpers, transform_room(run, scratch), 1, spare, numbers);
    team_multiply(&(fft_team){run->there.plan->kernels, run->helpers}, run->frames.length, spare,
                  spare, run->spectrum, (fft_ends){true, true, 1});
    pass_run(&run->back, run->helpers, transform_room(run, scratch), 1, numbers, spare);
    const int64_t results = output->layout.shape[ALONG], count = min64(2 * kept, results - start);
    char *out = (char *)operand_address(output) + (line * results + start) * size;
    const bool streams = cpu_should_stream(layout_count(&output->layout) * size);
    char *target = count == 2 * kept && !streams ? out : spare;
    run->kernels->split(kept, target, target + kept * size, numbers);
    if (streams)
        run->there.cpu->moves->stream(out, spare, count * size);
    else if (target != out)
        memcpy(out, spare, count * size);
}

static void filter_pairs(void *context, int64_t begin, int64_t end, int worker) {
    const frame_run *run = context;
    for (int64_t pair = begin; pair < end; pair++)
        filter_pair(run, pair / run->frames.pairs, pair % run->frames.pairs * 2 * run->frames.kept,
                    run->scratch + worker * run->worker_bytes);
}

static void transform_taps(const frame_run *run) {
    const operand *taps = &run->task->inputs[1];
    memset(run->scratch, 0, run->frame_bytes);
    run->there.cpu->moves->by_size[__builtin_ctzll(run->size)](
        run->scratch, 0, 2 * run->size, operand_address(taps), 0,
        taps->layout.strides[0] * run->size, 1, taps->layout.shape[0]);
    pass_run(&run->there, run->helpers, transform_room(run, run->scratch), 1, run->spectrum,
             run->scratch);
}

static kiln_status run_planned(frame_run *run) {
    const int64_t pairs = run->task->inputs[0].layout.shape[OUTER] * run->frames.pairs;
    const int threads = parallel_workers(run->there.cpu, &run->task->work);
    const int workers = (int)min64(threads, pairs);
    run->helpers = pairs == 1 ? pass_workers(&run->there, threads) : 1;
    run->frame_bytes = round_up(2 * run->frames.length * run->size, 2 * CACHE_LINE);
    run->worker_bytes = worker_spacing(
        2 * run->frame_bytes + pass_scratch_bytes(&run->there, run->helpers), workers);
    TRY(task_scratch(run->task, run->frame_bytes + workers * run->worker_bytes,
                     (void **)&run->spectrum));
    run->scratch = run->spectrum + run->frame_bytes;
    transform_taps(run);
    parallel_for(workers, pairs, filter_pairs, run);
    return KILN_OK;
}

kiln_status cpu_run_frames(device *self, const task *work_item) {
    const kiln_dtype real = work_item->inputs[0].dtype;
    frame_run run = {work_item, &ISA_PICK(as_cpu(self)->isa, filter_frames)->of[real],
                     *(const line_frames *)work_item->parameters, .size = dtype_size(real)};
    TRY(pass_prepare(&run.there, self, real,
                     (fft_pass){FFT_COMPLEX, false, 1, run.frames.length, 1, 1}, false));
    run.back = run.there;
    run.back.pass.inverse = true;
    run.back.pass.scale = 1 / (double)run.frames.length;
    kiln_status status = run_planned(&run);
    plan_release(run.there.plan);
    return status;
}
