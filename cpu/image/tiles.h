/* What the image ops share on the CPU: cutting the output into tiles for the threads, reading rows
 * with their borders, and writing rows. */
#ifndef CPU_IMAGE_TILES_H
#define CPU_IMAGE_TILES_H

#include "cpu/device.h"
#include "cpu/kernels/image/kernels.h"
#include "src/core/image.h"
#include <string.h>

typedef struct image_run {
    const cpu_device *cpu;
    const task *task;
    const row_kernels *rows, *output_rows; /* for the input's type, and the output's */
    kiln_dtype working;
    int64_t size, input_size, working_size; /* of an element */
    int64_t channels;
    kiln_border border;
    bool streams;
} image_run;

image_run image_run_of(const device *cpu, const task *work_item, kiln_border border);

/* Rows [top, bottom) of one output image, and `count` elements of each from `first`. */
typedef struct image_tile {
    int64_t image, top, bottom, first, count;
    char *scratch;     /* the worker's own */
    bool starts_strip; /* false if the worker's previous tile had the same elements */
} image_tile;

typedef struct tile_plan {
    int64_t strip;         /* elements in a row of a tile */
    int64_t band;          /* a tile's rows are a multiple of this, except at the bottom */
    int64_t scratch_bytes; /* for each worker */
    void (*body)(const image_run *run, const image_tile *tile);
} tile_plan;

/* The size of equal strips, of whole `unit`s and at most about `widest`, that cover `total`. */
static inline int64_t even_strip(int64_t total, int64_t widest, int64_t unit) {
    return round_up(divide_up(total, divide_up(total, widest)), unit);
}

/* Sets aside part of a worker's scratch, on a cache line, and returns its offset. */
static inline int64_t reserve_scratch(tile_plan *plan, int64_t bytes) {
    int64_t offset = plan->scratch_bytes;
    plan->scratch_bytes += round_up(bytes, CACHE_LINE);
    return offset;
}

kiln_status run_tiles(const image_run *run, const tile_plan *plan);

/* Any row of the input, under the border rule; NULL for a row of zeros. */
const char *input_row(const image_run *run, int64_t image, int64_t y);

/* Elements [first, first + count) of any row, as working values. They may lie outside it. */
void load_row(const image_run *run, char *working, int64_t image, int64_t y, int64_t first,
              int64_t count);

/* For a load_row to come: a strip's rows are too short for the hardware to prefetch. */
void prefetch_input(const image_run *run, int64_t image, int64_t y, int64_t first, int64_t count);

/* The tile's first element in a row of the output. */
char *output_row(const image_run *run, const image_tile *tile, int64_t y);

/* These fill the tile's part of an output row. `staging` has room for that many pixels. */
void store_pixels(const image_run *run, const image_tile *tile, int64_t y, const void *pixels);
void store_working(const image_run *run, const image_tile *tile, int64_t y, const void *working,
                   void *staging);

/* For a few values, where a call to memcpy would take longer. */
static inline void copy_words(char *target, const char *source, int64_t bytes) {
    int64_t at = 0;
    for (; at + (int64_t)sizeof(u32) <= bytes; at += sizeof(u32)) {
        u32 word;
        memcpy(&word, source + at, sizeof word);
        __asm__("" : "+r"(word)); /* or the compiler makes that call */
        memcpy(target + at, &word, sizeof word);
    }
    for (int i = 0; i < 3 && at < bytes; i++, at++) target[at] = source[at];
}

static inline void set_working(const image_run *run, void *values, int64_t index, double value) {
    if (run->working == KILN_F32)
        ((f32 *)values)[index] = (f32)value;
    else
        ((f64 *)values)[index] = value;
}

#endif
