/* Correlation along one axis. With a long inner axis, the sums go down its rows. Otherwise a line
 * and its inner axis are one run of values, with the taps `inner` apart. */
#include "cpu/filter/methods.h"

#include "cpu/parallel.h"
#include <string.h>

enum {
    CHUNK_BYTES = 8 * KIB,    /* of the output in one step; a first-level cache holds its input */
    WINDOW_BYTES = 256 * KIB, /* of the rows under a chunk; within a second-level cache */
    LONG_INNER = 64,
    SHORT_LINE = 128 /* with its padding; lines this short are summed several at once */
};

typedef struct line_run {
    const tap_kernels *kernels;
    const char *input;
    char *output, *scratch;
    void *taps;
    int64_t size, outer, inner, length, results, tap_count, anchor;
    int64_t chunk, chunks; /* the elements of a step, and the steps across a row or a line */
    int64_t worker_bytes, second_part; /* of scratch, which starts as zeros */
    bool streams;
} line_run;

static void sum_down(void *context, int64_t begin, int64_t end, int worker) {
    const line_run *run = context;
    const char *zeros = run->scratch + worker * run->worker_bytes;
    const void **rows = (const void **)(zeros + run->second_part);
    const int64_t bands = divide_up(run->results, DOWN_ROWS), pitch = run->inner * run->size;
    for (int64_t item = begin; item < end; item++) {
        const int64_t top = item % bands * DOWN_ROWS, line = item / bands / run->chunks;
        const int64_t first = item / bands % run->chunks * run->chunk;
        const int64_t height = min64(DOWN_ROWS, run->results - top);
        const int64_t used = height + run->tap_count - 1;
        const char *corner = run->input + line * run->length * pitch + first * run->size;
        for (int64_t i = 0, y = top - run->anchor; i < used + DOWN_ROWS; i++, y++)
            rows[i] = y >= 0 && y < run->length ? corner + y * pitch : zeros;
        run->kernels->down(&(down_sums){
            rows, run->taps, run->tap_count, min64(run->chunk, run->inner - first), height,
            run->output + (line * run->results + top) * pitch + first * run->size, pitch,
            rows + used});
    }
}

const char *padded_values(char *spare, const char *line, int64_t line_bytes, int64_t first,
                          int64_t last, int64_t slack) {
    if (first >= 0 && last + slack <= line_bytes) return line + first;
    const int64_t low = max64(first, 0), high = min64(last, line_bytes);
    memset(spare, 0, low - first);
    memcpy(spare + low - first, line + low, high - low);
    memset(spare + high - first, 0, last - high);
    return spare;
}

static void sum_along(void *context, int64_t begin, int64_t end, int worker) {
    const line_run *run = context;
    const int64_t size = run->size, length = run->length * run->inner;
    const int64_t results = run->results * run->inner, halo = (run->tap_count - 1) * run->inner;
    char *padded = run->scratch + worker * run->worker_bytes;
    for (int64_t item = begin; item < end; item++) {
        const int64_t line = item / run->chunks, start = (item - line * run->chunks) * run->chunk;
        const int64_t count = min64(run->chunk, results - start);
        const int64_t first = start - run->anchor * run->inner, last = first + count + halo;
        const char *values = padded_values(padded, run->input + line * length * size, length * size,
                                           first * size, last * size, IMAGE_BLOCK_BYTES);
        run->kernels->across(&(across_sums){values, run->taps, run->tap_count, run->inner, count,
                                            run->output + (line * results + start) * size,
                                            run->streams});
    }
}

static int64_t padded_length(const line_run *run) {
    return (run->results + run->tap_count - 1) * run->inner;
}

/* Lays lines end to end with their padding, and sums them as one. */
static void sum_short_lines(void *context, int64_t begin, int64_t end, int worker) {
    const line_run *run = context;
    const int64_t step = run->inner * run->size, pitch = padded_length(run) * run->size;
    char *padded = run->scratch + worker * run->worker_bytes, *sums = padded + run->second_part;
    for (int64_t lines; begin < end; begin += lines) {
        lines = min64(run->chunk * run->size / pitch, end - begin);
        for (int64_t i = 0; i < lines; i++)
            memcpy(padded + i * pitch + run->anchor * step,
                   run->input + (begin + i) * run->length * step, run->length * step);
        run->kernels->across(&(across_sums){
            padded, run->taps, run->tap_count, run->inner,
            (lines - 1) * padded_length(run) + run->results * run->inner, sums, false});
        for (int64_t i = 0; i < lines; i++)
            memcpy(run->output + (begin + i) * run->results * step, sums + i * pitch,
                   run->results * step);
    }
}

/* Sets the chunks and the scratch, and returns the number of items. */
static int64_t plan_lines(line_run *run, range_function *body) {
    const int64_t widest = CHUNK_BYTES / run->size, block = IMAGE_BLOCK_BYTES / run->size;
    const int64_t rows = run->tap_count - 1 + 2 * DOWN_ROWS;
    int64_t items = run->outer, padded, more = 0;
    if (run->inner >= LONG_INNER) {
        *body = sum_down;
        run->chunk = padded =
            even_strip(run->inner, clamp64(WINDOW_BYTES / rows / run->size, block, widest), block);
        run->chunks = divide_up(run->inner, run->chunk);
        items *= run->chunks * divide_up(run->results, DOWN_ROWS);
        more = rows * (int64_t)sizeof(char *);
    } else if (padded_length(run) <= SHORT_LINE) {
        *body = sum_short_lines;
        run->chunk = padded = min64(widest, run->outer * padded_length(run));
        more = padded * run->size;
    } else {
        *body = sum_along;
        run->chunk = even_strip(run->results * run->inner, widest, block);
        run->chunks = divide_up(run->results * run->inner, run->chunk);
        items *= run->chunks;
        padded = run->chunk + (run->tap_count - 1) * run->inner;
    }
    run->second_part = round_up((padded + block) * run->size, CACHE_LINE);
    run->worker_bytes = round_up(run->second_part + more, CACHE_LINE);
    return items;
}

kiln_status cpu_run_correlate1d(device *self, const task *work_item) {
    const operand *input = work_item->inputs, *output = work_item->outputs;
    const axis_taps *taps = work_item->parameters;
    const int64_t *shape = input->layout.shape, size = dtype_size(input->dtype);
    line_run run = {.kernels = &ISA_PICK(as_cpu(self)->isa, filter_taps)->of[input->dtype],
                    .input = operand_address(input),
                    .output = operand_address(output),
                    .size = size,
                    .outer = shape[OUTER],
                    .inner = shape[INNER],
                    .length = shape[ALONG],
                    .results = output->layout.shape[ALONG],
                    .tap_count = taps->rule.count,
                    .anchor = taps->rule.anchor,
                    .streams = cpu_should_stream(layout_count(&output->layout) * size)};
    range_function body;
    const int64_t items = plan_lines(&run, &body);
    const int workers = (int)min64(parallel_workers(as_cpu(self), &work_item->work), items);
    if (workers > 1) run.worker_bytes += WORKER_GAP;
    TRY(task_scratch(work_item, workers * run.worker_bytes + run.tap_count * size,
                     (void **)&run.scratch));
    for (int i = 0; i < workers; i++)
        memset(run.scratch + i * run.worker_bytes, 0, run.second_part);
    run.taps = run.scratch + workers * run.worker_bytes;
    write_taps(run.taps, input->dtype, *taps, &work_item->inputs[1]);
    parallel_for(workers, items, body, &run);
    return KILN_OK;
}
