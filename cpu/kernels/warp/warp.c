/* A run of a warp is made in passes over the first-level cache: the windows are located, copied
 * side by side, and blended. Only the last depends on the pixels' type. */
#include "cpu/kernels/warp/bytes.h"

/* All ones where adding `low` to the fractions carries. */
INLINE vector_u32 carries(const u32 *lows, u32 low) {
    return (vector_u32)((vector_i32)(load_u32(lows) ^ 0x80000000U) > (i32)(low ^ 0x7fffffffU));
}

static void locate(const pixel_run *given) {
    const pixel_run run = *given;
    const u32 pixel_bytes = (u32)run.table->pixel_bytes, pitch = (u32)run.table->pitch;
#define OFFSETS                                                     \
    (load_u32(run.table->offsets + i) +                             \
     (carries(run.table->lows[0] + i, run.lows[0]) & pixel_bytes) + \
     (carries(run.table->lows[1] + i, run.lows[1]) & pitch))
    if (run.count == RUN_PIXELS && run.columns == RUN_COLUMNS) {
        for (int i = 0; i < RUN_PIXELS; i += WORDS) store_u32(run.offsets + i, OFFSETS);
        return;
    }
    for (int64_t i = 0; i < run.count; i += WORDS)
        store_u32(run.offsets + i,
                  OFFSETS & (vector_u32)(load_i32(run.table->columns + i) < run.columns));
    store_u32(run.offsets + run.count, splat_u32(0));
}

/* Packs the `bytes` at each offset into the first plane, those `step` further on into the second,
 * and so on. */
typedef struct picking {
    char *target;
    const char *source;
    int64_t planes, step, bytes;
} picking;

/* Each copy moves `moved` bytes. Loads are faster in groups, with no store between them. */
INLINE void pick_by(const pixel_run *run, picking job, int planes, int64_t bytes, int moved) {
    enum { GROUP = 4 };
    const i32 *offsets = run->offsets;
    for (int64_t i = 0, count = run->count, apart = run->plane_bytes; i < count; i += GROUP) {
        const i32 at[GROUP] = {offsets[i], offsets[i + 1], offsets[i + 2], offsets[i + 3]};
        for (int plane = 0; plane < planes; plane++) {
            char *target = job.target + plane * apart + i * bytes;
            const char *source = job.source + plane * job.step;
#define MOVE_AS(type)                                                                         \
    if (moved == sizeof(type)) {                                                              \
        type values[GROUP];                                                                   \
        for (int j = 0; j < GROUP; j++) memcpy(&values[j], source + at[j], sizeof(type));     \
        for (int j = 0; j < GROUP; j++) memcpy(target + j * bytes, &values[j], sizeof(type)); \
    }
            MOVE_AS(u8)
            MOVE_AS(u16)
            MOVE_AS(u32)
            MOVE_AS(u64)
            for (int j = 0; moved > 8 && j < GROUP; j++)
                memcpy(target + j * bytes, source + at[j], moved);
        }
    }
}

#define PICK_WITHIN(size)                          \
    if (job.bytes <= (size)) {                     \
        if (job.planes == 4)                       \
            pick_by(run, job, 4, job.bytes, size); \
        else if (job.planes == 2)                  \
            pick_by(run, job, 2, job.bytes, size); \
        else if (job.bytes == (size))              \
            pick_by(run, job, 1, size, size);      \
        else                                       \
            pick_by(run, job, 1, job.bytes, size); \
        return;                                    \
    }

static void pick(const pixel_run *run, picking job) {
    PICK_WITHIN(1)
    PICK_WITHIN(2)
    PICK_WITHIN(4)
    PICK_WITHIN(8)
    PICK_WITHIN(16)
    PICK_WITHIN(WIDEST_MOVE)
    for (int64_t plane = 0; plane < job.planes; plane++) {
        for (int64_t i = 0; i < run->count; i++)
            memcpy(job.target + plane * run->plane_bytes + i * job.bytes,
                   job.source + plane * job.step + run->offsets[i], job.bytes);
    }
}

static void nearest(const pixel_run *run, void *pixels) {
    pick(run, (picking){pixels, run->source, 1, 0, run->table->pixel_bytes});
}

static void pick_windows(const pixel_run *run) {
    const int64_t side = run->table->side, bytes = run->table->pixel_bytes,
                  pitch = run->table->pitch;
    if (run->table->channels == 1)
        pick(run, (picking){run->planes, run->source, side, pitch, side * bytes});
    for (int64_t i = 0; run->table->channels > 1 && i < side; i++)
        pick(run, (picking){run->planes + i * side * run->plane_bytes, run->source + i * pitch,
                            side, bytes, bytes});
}

/* Rows of one to two pieces are moved without a call. */
#define COPY_ROWS_BY(piece)                                                                  \
    if (bytes >= (piece) && bytes < 2 * (piece)) {                                           \
        for (int64_t y = 0; y < rows; y++, target += target_pitch, source += source_pitch) { \
            memcpy(target, source, piece);                                                   \
            if (bytes > (piece))                                                             \
                memcpy(target + bytes - (piece), source + bytes - (piece), piece);           \
        }                                                                                    \
        return;                                                                              \
    }

static void copy_rows(char *target, int64_t target_pitch, const char *source, int64_t source_pitch,
                      int64_t rows, int64_t bytes) {
    COPY_ROWS_BY(8)
    COPY_ROWS_BY(16)
    COPY_ROWS_BY(32)
    COPY_ROWS_BY(64)
    COPY_ROWS_BY(128)
    for (int64_t y = 0; y < rows; y++)
        memcpy(target + y * target_pitch, source + y * source_pitch, bytes);
}

#include "cpu/kernels/warp/blend_in_place.h"
#include "cpu/kernels/warp/shuffle.h"

static void plan(run_table *table) {
    for (int i = 0; i < RUN_PIXELS; i += WORDS)
        store_u32(table->offsets + i, load_u32(table->wholes[0] + i) * (u32)table->pixel_bytes +
                                          load_u32(table->wholes[1] + i) * (u32)table->pitch);
    table->shuffles.piece_count = 0;
    if (SHUFFLES_BYTES && table->side == 1 && table->pixel_bytes <= 2)
        plan_shuffles(table, &table->shuffles);
}

#define TEMPLATE "cpu/kernels/warp/blend_of_type.h"
#define REAL_TYPES_ONLY
#include "src/core/each_type.h"

#define ENTRY(type) [DTYPE_##type] = blend_##type,
const warp_kernels ISA_SYMBOL(warp_table) = {
    plan, shuffle, locate, nearest, {EACH_REAL_TYPE(ENTRY)}, copy_rows};
