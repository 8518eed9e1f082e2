/* The loops behind warps and colour conversions. */
#ifndef CPU_KERNELS_WARP_KERNELS_H
#define CPU_KERNELS_WARP_KERNELS_H

#include "cpu/isa.h"
#include "src/core/warp.h"

/* A warp is made in runs of pixels, which are listed row by row. A narrow run reads few lines of the
 * source at any angle, so they stay in the cache even if they all share a set. The kernels work in
 * whole vectors: what they write, and each table that they read, has RUN_SLACK elements to spare. */
enum { RUN_COLUMNS = 8, RUN_ROWS = 16, RUN_PIXELS = RUN_COLUMNS * RUN_ROWS, RUN_SLACK = 64 };

/* A kernel may read this far from the start of any pixel in a window. */
enum { WIDEST_MOVE = 32 };

/* How each pixel of any run lies from the first. */
typedef struct run_table {
    _Alignas(64) i32 offsets[RUN_PIXELS]; /* of the whole steps, in bytes */
    u32 lows[2][RUN_PIXELS];              /* the fractions of x and y */
    i32 columns[RUN_PIXELS];
    const u32 *element_lows[2]; /* `lows`, repeated for each channel */
    int64_t pitch, pixel_bytes; /* of the source */
    int64_t channels, side;
} run_table;

typedef struct pixel_run {
    const run_table *table;
    const char *source; /* the first pixel's window */
    u32 lows[2];        /* and its fractions */
    int64_t count;
    i32 columns; /* pixels in later columns are junk */
    i32 *offsets;
    /* Scratch for the windows. With one channel, each plane has a row of every window. With more,
     * it has one pixel of each. */
    char *planes;
    int64_t plane_bytes;
} pixel_run;

typedef struct warp_kernels {
    /* Sets `offsets` to each window's distance from `source`. Those of junk are 0. */
    void (*locate)(const pixel_run *run);
    void (*nearest)(const pixel_run *run, void *pixels);
    void (*blend[DTYPE_COUNT])(const pixel_run *run, void *pixels);
    void (*copy_rows)(char *target, int64_t target_pitch, const char *source, int64_t source_pitch,
                      int64_t rows, int64_t bytes);
} warp_kernels;

ISA_DECLARE(warp_kernels, warp_table);

/* The orders of shuffles; see bytes.h. */
enum { SEGMENT_BYTES = 16, NO_BYTE = 0x80 };

typedef struct colour_form {
    int step, source, channels; /* the last is of the result */
} colour_form;

/* Each form that occurs. */
/* clang-format off */
#define EACH_PLAIN_COLOUR_FORM(X) \
    X(COPY, 1, 3) X(COPY, 1, 4) X(COPY, 3, 3) X(COPY, 3, 4) X(COPY, 4, 3) X(COPY, 4, 4) \
    X(MATRIX, 3, 1) X(MATRIX, 3, 3) X(MATRIX, 3, 4) X(MATRIX, 4, 1) X(MATRIX, 4, 3) \
    X(TO_HSV, 3, 3) X(TO_HSV, 4, 3) X(FROM_HSV, 3, 3) X(FROM_HSV, 3, 4)
#define EACH_CAMERA_FORM(X) \
    X(MATRIX, SOURCE_NV12, 1) X(MATRIX, SOURCE_NV12, 3) X(MATRIX, SOURCE_NV12, 4) \
    X(MATRIX, SOURCE_YUYV, 1) X(MATRIX, SOURCE_YUYV, 3) X(MATRIX, SOURCE_YUYV, 4)
/* clang-format on */
#define COLOUR_FORM(step, source, channels) ((step)*64 + (source)*8 + (channels))

typedef struct colour_job {
    colour_form form;
    colour_rule rule;
    /* For u8. The rule's rows in fixed point: two pairs of i16 weights, and an offset. */
    u32 outer_weights[3], middle_weights[3];
    i32 offsets[3], shift;
    /* These shuffle four pixels into the matrix's pairs or into three channels, and back. NV12 is
     * read as four bytes of luma and then four of chroma. */
    u8 read_orders[3][SEGMENT_BYTES], write_order[SEGMENT_BYTES];
} colour_job;

/* Touches nothing beyond `count` pixels. `chroma` is for NV12. */
typedef void colour_kernel(const colour_job *job, void *target, const void *source,
                           const void *chroma, int64_t count);

typedef struct colour_kernels {
    colour_kernel *of[DTYPE_COUNT];
} colour_kernels;

ISA_DECLARE(colour_kernels, colour_table);

#endif
