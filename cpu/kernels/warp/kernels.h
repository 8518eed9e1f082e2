/* The loops behind warps and colour conversions. */
#ifndef CPU_KERNELS_WARP_KERNELS_H
#define CPU_KERNELS_WARP_KERNELS_H

#include "cpu/isa.h"
#include "src/core/warp.h"

/* A warp is made in runs of pixels, which are listed row by row. A narrow run reads few lines of
 * the source at any angle, so they stay in the cache even if they all share a set. The kernels work
 * in whole vectors: what they write, and each table that they read, has RUN_SLACK elements to
 * spare. */
enum { RUN_COLUMNS = 8, RUN_ROWS = 16, RUN_PIXELS = RUN_COLUMNS * RUN_ROWS, RUN_SLACK = 64 };

/* A kernel may read this far from the start of any pixel in a window. */
enum { WIDEST_MOVE = 32 };

/* The orders of shuffles; see bytes.h. */
enum { SEGMENT_BYTES = 16, NO_BYTE = 0x80 };

/* Pixels of one or two bytes lie so close together that a vector of them can be shuffled out of a
 * few pieces of the source, each a segment long. */
enum { MOST_PIECES = 16, SHUFFLED_BYTES = 2 * RUN_PIXELS };

typedef struct run_shuffles {
    u8 orders[SHUFFLED_BYTES];                   /* into each vector's pieces, if nothing carries */
    i32 origins[SHUFFLED_BYTES / SEGMENT_BYTES]; /* of each vector's first piece */
    i32 pieces[MOST_PIECES];                     /* from that origin */
    i32 piece_count;                             /* 0 if it cannot be done */
    i32 span;                                    /* of the pieces in one row, in bytes */
} run_shuffles;

/* How each pixel of any run lies from the first. */
typedef struct run_table {
    _Alignas(64) i32 offsets[RUN_PIXELS]; /* of the whole steps, in bytes */
    u32 lows[2][RUN_PIXELS];              /* the fractions of x and y */
    i32 wholes[2][RUN_PIXELS], columns[RUN_PIXELS];
    run_shuffles shuffles;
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

/* The address may lie outside any object. */
static inline void prefetch_at(const char *base, int64_t offset) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)base + offset), 0, 2);
}

typedef struct warp_kernels {
    /* Sets a table's offsets and shuffles, from the rest. They wrap for pixels that are too far. */
    void (*plan)(run_table *table);
    /* Makes a whole run by its shuffles, which may read one pixel further on every side. It
     * prefetches what lies `ahead` of that, unless that is 0. */
    void (*shuffle)(const pixel_run *run, char *target, int64_t target_pitch, int64_t ahead);
    /* Sets `offsets` to each window's distance from `source`. Those of junk are 0. */
    void (*locate)(const pixel_run *run);
    void (*nearest)(const pixel_run *run, void *pixels);
    void (*blend[DTYPE_COUNT])(const pixel_run *run, void *pixels);
    void (*copy_rows)(char *target, int64_t target_pitch, const char *source, int64_t source_pitch,
                      int64_t rows, int64_t bytes);
} warp_kernels;

ISA_DECLARE(warp_kernels, warp_table);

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
    u8 opaque[SEGMENT_BYTES]; /* the alpha that a copy adds */
} colour_job;

/* Touches nothing beyond `count` pixels. `chroma` is for NV12. The kernel for u8 also copies
 * u16 and f32, as 2 and 4 times as many pixels. */
typedef void colour_kernel(const colour_job *job, void *target, const void *source,
                           const void *chroma, int64_t count);

typedef struct colour_kernels {
    colour_kernel *of[DTYPE_COUNT];
} colour_kernels;

ISA_DECLARE(colour_kernels, colour_table);

#endif
