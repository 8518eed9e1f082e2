/* Runs a task's passes. The inner axes of a large array are done a block at a time, so that each
 * block comes from memory once for all of them. */
#include "cpu/fft/pass.h"

enum {
    BLOCK_BYTES = 128 * KIB,       /* stays in a second-level cache, beside its result */
    LARGEST_BLOCK_BYTES = 2 * MIB, /* stays in a core's share of the third */
    BLOCKS_PER_WORKER = 4,
    /* Threads that share one transform swap their data halfway, which a smaller share does not
     * repay on Zen 3. */
    SHARE_BYTES = 512 * KIB
};

typedef struct transform_run {
    int pass_count, workers;
    planned_pass passes[KILN_MAX_RANK];
    const char *sources[KILN_MAX_RANK];
    char *targets[KILN_MAX_RANK];
    int64_t part_bytes;
    /* Passes [first, end) are done together, on `slabs` independent parts of the array. */
    int first, end;
    int64_t slabs, slabs_per_block;
    char *scratch;
    int64_t worker_bytes;
} transform_run;

static int64_t matrix_bytes(const transform_run *run, const fft_pass *pass, int64_t values) {
    return values * pass->inner * run->part_bytes;
}

static void choose_blocks(transform_run *run) {
    const bool backwards = run->passes[run->pass_count - 1].pass.kind == FFT_TO_REAL;
    for (int count = 2; count <= run->pass_count; count++) {
        const fft_pass *pass = &run->passes[backwards ? run->pass_count - count : count - 1].pass;
        int64_t bytes = matrix_bytes(run, pass, 2 * pass->length);
        int64_t slabs_per_block = divide_up(BLOCK_BYTES, bytes);
        if (bytes > LARGEST_BLOCK_BYTES ||
            pass->outer < slabs_per_block * BLOCKS_PER_WORKER * run->workers)
            return;
        run->first = backwards ? run->pass_count - count : 0;
        run->end = run->first + count;
        run->slabs = pass->outer;
        run->slabs_per_block = slabs_per_block;
    }
}

static int choose_workers(const transform_run *run, const fft_pass *passes, int most) {
    const int64_t bytes = passes->outer * matrix_bytes(run, passes, fft_target_values(passes));
    int64_t batch = passes->outer * (run->pass_count == 1 ? passes->inner : 1);
    for (int i = 1; i < run->pass_count; i++) batch = min64(batch, passes[i].outer);
    return (int)min64(max64(batch, bytes / SHARE_BYTES), most);
}

static void run_blocks(void *context, int64_t begin, int64_t end, int worker) {
    const transform_run *run = context;
    for (int64_t block = begin; block < end; block++) {
        int64_t slab = block * run->slabs_per_block;
        for (int i = run->first; i < run->end; i++) {
            const fft_pass *pass = &run->passes[i].pass;
            int64_t matrices = pass->outer / run->slabs, before = slab * matrices;
            pass_run(&run->passes[i], 1, run->scratch + worker * run->worker_bytes,
                     min64(run->slabs_per_block, run->slabs - slab) * matrices,
                     run->targets[i] + before * matrix_bytes(run, pass, fft_target_values(pass)),
                     run->sources[i] + before * matrix_bytes(run, pass, fft_source_values(pass)));
        }
    }
}

static kiln_status take_scratch(transform_run *run, const task *work_item) {
    int64_t bytes = 0;
    for (int i = 0; i < run->pass_count; i++) {
        const planned_pass *each = &run->passes[i];
        if (i >= run->first && i < run->end)
            run->worker_bytes = max64(run->worker_bytes, pass_scratch_bytes(each, 1));
        else
            bytes = max64(bytes, pass_scratch_bytes(each, pass_workers(each, run->workers)));
    }
    run->worker_bytes = worker_spacing(run->worker_bytes, run->workers);
    return task_scratch(work_item, max64(bytes, run->workers * run->worker_bytes),
                        (void **)&run->scratch);
}

static kiln_status run_passes(transform_run *run, device *cpu, const task *work_item) {
    const operand *input = work_item->inputs;
    const kiln_dtype precision = dtype_component(input->dtype);
    fft_pass passes[KILN_MAX_RANK];
    const int count = fft_passes(work_item, passes);
    char *output = operand_address(work_item->outputs), *middle = output;
    if (count > 1 && passes[count - 1].kind == FFT_TO_REAL)
        TRY(task_scratch(work_item, layout_count(&input->layout) * dtype_size(input->dtype),
                         (void **)&middle));
    for (int i = 0; i < count; run->pass_count = ++i) {
        run->sources[i] = i == 0 ? operand_address(input) : middle;
        run->targets[i] = i == count - 1 ? output : middle;
        TRY(pass_prepare(&run->passes[i], cpu, precision, passes[i],
                         run->sources[i] == run->targets[i]));
    }
    run->part_bytes = dtype_size(precision);
    run->workers = choose_workers(run, passes, parallel_workers(as_cpu(cpu), &work_item->work));
    if (count > 1) choose_blocks(run);
    TRY(take_scratch(run, work_item));
    for (int i = 0; i < count; i++) {
        if (i < run->first || i >= run->end)
            pass_run(&run->passes[i], pass_workers(&run->passes[i], run->workers), run->scratch,
                     passes[i].outer, run->targets[i], run->sources[i]);
        else if (i == run->first)
            parallel_for(run->workers, divide_up(run->slabs, run->slabs_per_block), run_blocks,
                         run);
    }
    return KILN_OK;
}

static kiln_status run_transform(device *cpu, const task *work_item) {
    transform_run run; /* too large to clear for a short transform */
    run.pass_count = run.first = run.end = 0;
    run.worker_bytes = 0;
    kiln_status status = run_passes(&run, cpu, work_item);
    for (int i = 0; i < run.pass_count; i++) plan_release(run.passes[i].plan);
    return status;
}

const implementation cpu_fft_implementations[] = {
    {&fft_task, "lanes", NULL, run_transform},
    {0},
};
