/* The loops behind warps and colour conversions. */
#ifndef CPU_KERNELS_WARP_KERNELS_H
#define CPU_KERNELS_WARP_KERNELS_H

#include "cpu/isa.h"
#include "src/core/warp.h"

/* The most pixels in a row of a warp's tile. A warp's kernels work in whole vectors, so what they
 * write, and each table that they read, has WARP_SLACK elements to spare. */
enum { WARP_COLUMNS = 128, WARP_SLACK = 64 };

/* How each of a tile's columns lies from its first. */
typedef struct warp_columns {
    _Alignas(64) i32 offsets[WARP_COLUMNS]; /* of the whole steps, in bytes */
    u32 lows[2][WARP_COLUMNS];              /* the fractions of x and y */
    const u32 *element_lows[2];             /* the same, repeated for each channel */
    int64_t pitch;                          /* of the source */
} warp_columns;

/* One row of a tile. */
typedef struct warp_row {
    const warp_columns *columns;
    const char *source; /* the first column's window */
    u32 lows[2];        /* and its fractions */
    i32 pixel_bytes;
    int64_t count; /* of pixels */
} warp_row;

/* The windows of a row's pixels. With one channel, each plane has a row of each window. With more,
 * it has one pixel of each. */
typedef struct warp_taps {
    char *planes;
    int64_t plane_bytes, channels;
} warp_taps;

typedef struct warp_kernels {
    /* Each window's distance from `source`, in bytes. */
    void (*locate)(const warp_row *row, i32 *offsets);
    /* Packs the `bytes` at each offset into the first plane, the next `bytes` into the second, and
     * so on for 1, 2 or 4 planes. Each copy moves `moved` bytes, which may be more. */
    void (*pick)(warp_taps target, int64_t planes, const char *source, const i32 *offsets,
                 int64_t count, int64_t bytes, int64_t moved);
    void (*blend[DTYPE_COUNT])(const warp_row *row, warp_taps taps, int side, void *pixels);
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
