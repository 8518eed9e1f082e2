#include "cpu/image/tiles.h"

#include "cpu/parallel.h"
#include <string.h>

image_run image_run_of(const device *cpu, const task *work_item, kiln_border border) {
    const operand *output = work_item->outputs;
    kiln_dtype working = dtype_working_float(output->dtype);
    return (image_run){
        .cpu = as_cpu(cpu),
        .task = work_item,
        .output_rows = &ISA_PICK(as_cpu(cpu)->isa, image_rows)->of[output->dtype],
        .rows = &ISA_PICK(as_cpu(cpu)->isa, image_rows)->of[work_item->inputs[0].dtype],
        .working = working,
        .size = dtype_size(output->dtype),
        .input_size = dtype_size(work_item->inputs[0].dtype),
        .working_size = dtype_size(working),
        .channels = output->layout.shape[CHANNELS],
        .border = border,
        .streams = cpu_should_stream(layout_count(&output->layout) * dtype_size(output->dtype)),
    };
}

/* Bands are numbered down each image, then through the batch, and then strip by strip. */
typedef struct tile_walk {
    const image_run *run;
    const tile_plan *plan;
    int64_t bands; /* in one image */
    char *scratch; /* each worker's part starts with a line that holds its latest strip */
    int64_t worker_bytes;
} tile_walk;

static void walk_bands(void *context, int64_t begin, int64_t end, int worker) {
    const tile_walk *walk = context;
    const tile_plan *plan = walk->plan;
    const operand *output = walk->run->task->outputs;
    const int64_t *shape = output->layout.shape;
    char *scratch = walk->scratch + worker * walk->worker_bytes;
    int64_t *latest_strip = (int64_t *)scratch;
    for (int64_t taken; begin < end; begin += taken) {
        int64_t band = begin % walk->bands, strip = begin / walk->bands / shape[BATCH];
        taken = min64(end - begin, walk->bands - band);
        image_tile tile = {
            .image = begin / walk->bands % shape[BATCH],
            .top = band * plan->band,
            .bottom = min64((band + taken) * plan->band, shape[HEIGHT]),
            .first = strip * plan->strip,
            .count = min64(plan->strip, image_row_elements(output) - strip * plan->strip),
            .scratch = scratch + CACHE_LINE,
            .starts_strip = strip != *latest_strip,
        };
        *latest_strip = strip;
        plan->body(walk->run, &tile);
    }
}

kiln_status run_tiles(const image_run *run, const tile_plan *plan) {
    const operand *output = run->task->outputs;
    tile_walk walk = {run, plan, divide_up(output->layout.shape[HEIGHT], plan->band),
                      .worker_bytes = CACHE_LINE + plan->scratch_bytes};
    int64_t count = divide_up(image_row_elements(output), plan->strip) *
                    output->layout.shape[BATCH] * walk.bands;
    int workers = (int)min64(parallel_workers(run->cpu, &run->task->work), count);
    if (workers > 1) walk.worker_bytes += WORKER_GAP;
    TRY(task_scratch(run->task, workers * walk.worker_bytes, (void **)&walk.scratch));
    for (int i = 0; i < workers; i++) *(int64_t *)(walk.scratch + i * walk.worker_bytes) = -1;
    parallel_for(workers, count, walk_bands, &walk);
    return KILN_OK;
}

const char *input_row(const image_run *run, int64_t image, int64_t y) {
    const operand *input = run->task->inputs;
    const layout *view = &input->layout;
    int64_t row = border_index((i32)y, (i32)view->shape[HEIGHT], run->border);
    if (row == READS_ZERO) return NULL;
    return (const char *)input->memory +
           (view->offset + image * view->strides[BATCH] + row * view->strides[HEIGHT]) *
               run->input_size;
}

/* Elements [first, end), a pixel at a time. Those of [low, high) are in `known` already. */
static void load_outside(const image_run *run, char *working, const char *row, int64_t first,
                         int64_t end, const char *known, int64_t low, int64_t high) {
    const int64_t size = run->working_size;
    i32 width = (i32)run->task->inputs[0].layout.shape[WIDTH];
    i32 x = pixel_of(first, (i32)run->channels);
    for (int64_t taken; first < end; first += taken, working += taken * size, x++) {
        int64_t channel = first - x * run->channels, pixel = border_index(x, width, run->border);
        int64_t source = pixel * run->channels + channel;
        taken = min64(run->channels - channel, end - first);
        if (pixel == READS_ZERO)
            memset(working, 0, taken * size);
        else if (source >= low && source + taken <= high)
            copy_words(working, known + (source - low) * size, taken * size);
        else
            run->rows->widen(taken, working, row + source * run->input_size);
    }
}

void load_row(const image_run *run, char *working, int64_t image, int64_t y, int64_t first,
              int64_t count) {
    const char *row = input_row(run, image, y);
    if (!row) {
        memset(working, 0, count * run->working_size);
        return;
    }
    int64_t end = first + count, low = clamp64(0, first, end),
            high = clamp64(image_row_elements(run->task->inputs), low, end);
    char *inside = working + (low - first) * run->working_size;
    if (low < high) run->rows->widen(high - low, inside, row + low * run->input_size);
    if (first < low) load_outside(run, working, row, first, low, inside, low, high);
    if (high < end)
        load_outside(run, working + (high - first) * run->working_size, row, high, end, inside, low,
                     high);
}

char *output_row(const image_run *run, const image_tile *tile, int64_t y) {
    const operand *output = run->task->outputs;
    int64_t row = tile->image * output->layout.shape[HEIGHT] + y;
    return (char *)output->memory +
           (output->layout.offset + row * image_row_elements(output) + tile->first) * run->size;
}

void store_pixels(const image_run *run, const image_tile *tile, int64_t y, const void *pixels) {
    if (run->streams)
        run->cpu->moves->stream(output_row(run, tile, y), pixels, tile->count * run->size);
    else
        memcpy(output_row(run, tile, y), pixels, tile->count * run->size);
}

void store_working(const image_run *run, const image_tile *tile, int64_t y, const void *working,
                   void *staging) {
    if (run->working == run->task->outputs[0].dtype) {
        store_pixels(run, tile, y, working);
        return;
    }
    run->output_rows->narrow(tile->count, run->streams ? staging : output_row(run, tile, y),
                             working);
    if (run->streams) store_pixels(run, tile, y, staging);
}

void prefetch_input(const image_run *run, int64_t image, int64_t y, int64_t first, int64_t count) {
    const char *row = input_row(run, image, y);
    const int64_t end = min64(first + count, image_row_elements(run->task->inputs));
    for (int64_t at = max64(first, 0) * run->input_size; row && at < end * run->input_size;
         at += CACHE_LINE)
        __builtin_prefetch(row + at, 0, 2);
}
