/* Doubling: one vector loop joins the windows of one length in pairs, and the lengths that are the
 * bits of the wanted one are then joined. A sum is thus pairwise, and the same wherever its window
 * lies. */
#include "cpu/series/window.h"

#include "cpu/parallel.h"
#include "src/core/window.h"

/* Of the results in one piece. Its three buffers, input and output then fit the L1 cache. */
enum {
    PIECE_BYTES = 4096,
    BUFFER_BYTES = PIECE_BYTES + LONGEST_DIRECT_WINDOW * sizeof(double),
    BUFFERS = 3
};

typedef struct window_run {
    const task *task;
    map_kernel before, combine;
    int64_t size, window, pieces; /* in a row */
    char *spaces;
} window_run;

enum { SPACE_BYTES = BUFFERS * BUFFER_BYTES + WORKER_GAP };

static void fold_piece(const window_run *run, const char *values, int64_t count, char *out,
                       char *space) {
    char *spare[2] = {space, space + BUFFER_BYTES}, *partial = space + 2 * BUFFER_BYTES;
    int64_t left = count + run->window - 1, covered = 0; /* values, and of each window */
    if (run->before) {
        run->before(left, spare[1], values, NULL, NULL);
        values = spare[1];
    }
    const char *total = NULL;
    for (int64_t length = 1, turn = 0; covered < run->window; length *= 2, turn ^= 1) {
        bool last = 2 * length > run->window;
        if (run->window & length) {
            if (total)
                run->combine(count, last ? out : partial, total, values + covered * run->size,
                             NULL);
            total = total ? partial : values;
            covered += length;
        }
        if (last) break;
        /* The first part is kept where it lies, so the doubling moves on to other buffers. */
        if (total == spare[turn ^ 1]) {
            spare[turn ^ 1] = partial;
            partial = (char *)total;
        }
        left -= length;
        char *doubled = 2 * length == run->window ? out : spare[turn];
        run->combine(left, doubled, values, values + length * run->size, NULL);
        values = doubled;
    }
}

static void fold_pieces(void *context, int64_t begin, int64_t end, int worker) {
    const window_run *run = context;
    const operand *input = run->task->inputs, *output = run->task->outputs;
    int64_t most = PIECE_BYTES / run->size, length = output->layout.shape[1];
    char *space = run->spaces + worker * SPACE_BYTES;
    for (int64_t row = begin / run->pieces, first = begin % run->pieces * most; begin < end;
         begin++) {
        const char *values =
            (char *)operand_address(input) + (row * input->layout.strides[0] + first) * run->size;
        int64_t count = min64(most, length - first);
        fold_piece(run, values, count,
                   (char *)operand_address(output) + (row * length + first) * run->size, space);
        if ((first += most) >= length) first = 0, row++;
    }
}

kiln_status run_windows(device *self, const task *work_item) {
    const cpu_device *cpu = as_cpu(self);
    const window_parameters *asked = work_item->parameters;
    const operand *output = work_item->outputs;
    kiln_dtype dtype = dtype_in_kernels(output->dtype);
    window_run run = {work_item, asked->before == OP_cast ? NULL : cpu->maps[asked->before][dtype],
                      cpu->maps[asked->combine][dtype], dtype_size(dtype), asked->window};
    run.pieces = divide_up(output->layout.shape[1] * run.size, PIECE_BYTES);
    int workers = parallel_workers(cpu, &work_item->work);
    TRY(task_scratch(work_item, workers * SPACE_BYTES - WORKER_GAP, (void **)&run.spaces));
    parallel_for(workers, output->layout.shape[0] * run.pieces, fold_pieces, &run);
    return KILN_OK;
}
