/* Colour conversions, a strip of a row at a time. */
#include "cpu/warp/methods.h"

#include <string.h>

/* Of output. A strip repays a tile's set-up. One that is streamed is short, so that the writing
 * overlaps the arithmetic. */
enum { STRIP_BYTES = 32 * KIB, STREAMED_BYTES = 3 * KIB };

typedef struct colour_run {
    image_run base;
    colour_kernel *kernel;
    colour_job job;
    int64_t kernel_pixels; /* in each of the image's */
} colour_run;

static void colour_tile(const image_run *base, const image_tile *tile) {
    const colour_run *run = CONTAINER_OF(base, colour_run, base);
    const int64_t x = tile->first / base->channels,
                  count = tile->count / base->channels * run->kernel_pixels;
    const int64_t start = x * base->task->inputs[0].layout.shape[CHANNELS] * base->size;
    const int64_t height = base->task->outputs[0].layout.shape[HEIGHT];
    for (int64_t y = tile->top; y < tile->bottom; y++) {
        const char *row = input_row(base, tile->image, y) + start;
        const char *chroma = run->job.form.source == SOURCE_NV12
                                 ? input_row(base, tile->image, height + y / 2) + x
                                 : row;
        run->kernel(&run->job, base->streams ? tile->scratch : output_row(base, tile, y), row,
                    chroma, count);
        if (base->streams) store_pixels(base, tile, y, tile->scratch);
    }
}

static void set_fixed_point(colour_job *job, const colour_parameters *given) {
    job->shift = given->shift;
    const double unit = 1 << given->shift;
    for (int i = 0; i < 3; i++) {
        const double *row = given->rule + RULE_MATRIX + 4 * i;
        job->outer_weights[i] = (u16)(i32)(row[0] * unit) | (u32)(i32)(row[2] * unit) << 16;
        job->middle_weights[i] = (u16)(i32)(row[1] * unit);
        job->offsets[i] = (i32)floor((row[3] + 0.5) * unit);
    }
}

/* Where a channel of one of four pixels lies. */
static u8 channel_byte(int source, int pixel, int channel) {
    if (channel == 3 && source != 4) return NO_BYTE;
    if (source == 1) return pixel;
    if (source == SOURCE_NV12) return channel == 0 ? pixel : 3 + pixel / 2 * 2 + channel;
    if (source == SOURCE_YUYV) return channel == 0 ? 2 * pixel : pixel / 2 * 4 + 2 * channel - 1;
    return pixel * source + channel;
}

static void set_copy(colour_job *job, bool swaps, int size, element full_scale) {
    for (int at = 0, pixel = 0; pixel < 4 / size; pixel++) {
        for (int channel = 0; channel < job->form.channels; channel++) {
            u8 source = channel_byte(job->form.source, pixel,
                                     swaps && channel % 2 == 0 ? 2 - channel : channel);
            for (int byte = 0; byte < size; byte++, at++) {
                job->write_order[at] = source == NO_BYTE ? NO_BYTE : source * size + byte;
                job->opaque[at] = source == NO_BYTE ? full_scale.bytes[byte] : 0;
            }
        }
    }
}

static void set_orders(colour_job *job, bool swaps) {
    const colour_form form = job->form;
    memset(job->read_orders, NO_BYTE, sizeof job->read_orders);
    for (int i = 0; i < SEGMENT_BYTES; i++) {
        int pixel = i / 4, channel = i % 4,
            other = swaps && channel % 2 == 0 ? 2 - channel : channel;
        if (channel < 3 && form.step == COLOUR_MATRIX)
            job->read_orders[channel % 2][4 * pixel + channel / 2 * 2] =
                channel_byte(form.source, pixel, channel);
        else if (channel < 3)
            job->read_orders[channel][4 * pixel] =
                channel_byte(form.source, pixel, form.step == COLOUR_TO_HSV ? other : channel);
        if (channel < form.channels)
            job->write_order[pixel * form.channels + channel] =
                form.step == COLOUR_MATRIX
                    ? 4 * channel + pixel
                    : 4 * pixel + (form.step == COLOUR_FROM_HSV ? other : channel);
    }
}

kiln_status cpu_run_colour(device *self, const task *work_item) {
    const operand *output = work_item->outputs;
    const colour_parameters *given = colour_of(work_item);
    const colour_kernels *table = ISA_PICK(as_cpu(self)->isa, colour_table);
    colour_run run = {image_run_of(self, work_item, KILN_BORDER_EDGE),
                      table->of[output->dtype],
                      {{given->step, given->source, (int)output->layout.shape[CHANNELS]},
                       colour_rule_of(work_item)},
                      1};
    const bool swaps = given->rule[RULE_SWAPS] != 0;
    if (given->step == COLOUR_COPY && run.base.size <= 4) {
        run.kernel = table->of[KILN_U8];
        run.kernel_pixels = run.base.size;
        set_copy(&run.job, swaps, (int)run.base.size,
                 constant_convert(&(constant){!dtype_is(output->dtype, TYPES_FLOAT),
                                              (int64_t)given->rule[RULE_FULL_SCALE], 1},
                                  output->dtype));
    } else if (output->dtype == KILN_U8) {
        set_fixed_point(&run.job, given);
        set_orders(&run.job, swaps);
    }
    tile_plan plan = {even_strip(image_row_elements(output),
                                 (run.base.streams ? STREAMED_BYTES : STRIP_BYTES) / run.base.size,
                                 run.base.channels * CACHE_LINE),
                      .band = 1, .body = colour_tile};
    if (run.base.streams) reserve_scratch(&plan, plan.strip * run.base.size);
    return run_tiles(&run.base, &plan);
}
