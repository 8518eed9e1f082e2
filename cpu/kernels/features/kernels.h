/* The loops behind the detectors and matching. They neither allocate nor start threads. */
#ifndef CPU_KERNELS_FEATURES_KERNELS_H
#define CPU_KERNELS_FEATURES_KERNELS_H

#include "cl/common/orb.h"
#include "cpu/isa.h"

/* More than any kernel reads or writes past the end of a row of scratch. */
enum { ROW_SLACK = 128 };

/* One worker's search of a level. */
typedef struct corner_scan corner_scan;
struct corner_scan {
    const search_level *level;
    const void *pixels;
    int arc;
    bool suppress;
    f32 threshold;
    void *rows; /* scratch of scan_row_bytes */
    i64 *keys;  /* has room for a row's corners beyond `limit` */
    i64 count, limit;
    /* Called after a row that reaches the limit. It may raise the threshold. */
    void (*make_room)(corner_scan *self);
};

/* Three rows of scores, and a list of places in each. */
static inline i64 scan_row_bytes(i64 width) {
    return (width + ROW_SLACK) * 3 * 2 * (i64)sizeof(f32);
}

/* Each adds the keys of the corners in rows [top, bottom). */
typedef struct scan_kernels {
    void (*of_u8)(corner_scan *self, i32 top, i32 bottom);
    void (*of_f32)(corner_scan *self, i32 top, i32 bottom);
} scan_kernels;

ISA_DECLARE(scan_kernels, features_scan);

/* How to make SHRINK_RUN adjacent pixels of a level from windows of 16 in the row before. */
enum { SHRINK_RUN = 16, WINDOW_PIXELS = 8 };

typedef struct shrink_run {
    u8 picks[2 * SHRINK_RUN], weights[2 * SHRINK_RUN];
    i32 windows[SHRINK_RUN / WINDOW_PIXELS];
} shrink_run;

typedef struct shrinking {
    const search_level *from, *to;
    const u8 *source;
    u8 *target;
    shrink_run *runs; /* enough for the target's pitch */
} shrinking;

typedef struct orb_kernels {
    void (*plan_shrink)(const shrinking *job);
    /* `row` is scratch for a row of the source. */
    void (*shrink)(const shrinking *job, i32 top, i32 bottom, u8 *row);
    /* Gives each key the Harris response as its score. */
    void (*rank)(const search_level *level, const u8 *pixels, i64 *keys, i64 count);
    void (*describe)(const search_level *level, const u8 *pixels, i64 key,
                     const test_pattern *pattern, f32 *point, u8 *descriptor);
} orb_kernels;

ISA_DECLARE(orb_kernels, features_orb);

/* Some rows of descriptors. */
typedef struct descriptor_rows {
    const u8 *first;
    i64 pitch, count;
} descriptor_rows;

typedef struct match_kernels {
    /* Writes two keys for each query, from one piece of candidates, which may be empty. */
    void (*search)(u32 *keys, descriptor_rows queries, descriptor_rows candidates, i64 words);
} match_kernels;

ISA_DECLARE(match_kernels, features_match);

#endif
