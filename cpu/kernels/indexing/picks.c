/* Gathers and scatters. Where the index changes along the fastest axis, elements move one at a
 * time: vector gathers are no faster on most processors, since each lane still takes a load. Where
 * it does not, each index moves a run. Sums are made in the order of the indices. */
#include "cpu/kernels/indexing/kernels.h"
#include "cpu/kernels/simd.h"

enum {
    FILTER_BLOCK = 512,
    ELEMENTS_AHEAD = 24, /* about as many misses as a core keeps in flight */
    RUNS_AHEAD = 6,
    PREFETCHED_RUN_BYTES = 512, /* past these, the hardware follows the run */
    SHORTEST_STREAMED_RUN = 256
};

typedef void (*element_move)(char *array, char *dense);

/* What a kernel does. Its fields are constants once the loops below are inlined. */
typedef struct action {
    element_move move;
    i64 size;
    enum { READS, WRITES, ADDS } kind;
} action;

INLINE i64 move_elements(const pick_patch *patch, action act, bool wide, bool simple) {
    const void *indices = patch->indices;
    u64 limit = patch->limit;
    i64 count = patch->columns.size, step = simple ? 1 : patch->step;
    pick_place stride = simple ? (pick_place){0, 1, 1} : patch->columns.stride, row = {0};
    for (i64 rows = patch->rows.size; rows > 0; rows--, pick_advance(&row, &patch->rows, 1)) {
        char *array = patch->array + row.array * act.size;
        char *dense = patch->dense + row.dense * act.size;
#pragma GCC unroll 4
        for (i64 i = 0; i < count; i++) {
            u64 index = index_at(indices, row.index + i, wide);
            if (!index_resolve(&index, limit)) return row.index + i;
            act.move(array + (i * stride.array + (i64)index * step) * act.size,
                     dense + i * stride.dense * act.size);
        }
    }
    return -1;
}

/* A branch on ownership could not be predicted, so the owned elements are listed first. */
INLINE i64 move_owned_elements(const pick_patch *given, action act, bool wide) {
    const pick_patch patch = *given;
    pick_place row = {0}, stride = patch.columns.stride;
    i64 targets[FILTER_BLOCK + ELEMENTS_AHEAD], sources[FILTER_BLOCK];
    for (i64 rows = patch.rows.size; rows > 0; rows--, pick_advance(&row, &patch.rows, 1)) {
        char *array = patch.array + row.array * act.size;
        char *dense = patch.dense + row.dense * act.size;
        for (i64 i = 0; i < patch.columns.size;) {
            i64 listed = 0;
            for (i64 end = min64(i + FILTER_BLOCK, patch.columns.size); i < end; i++) {
                u64 index = index_at(patch.indices, row.index + i, wide);
                if (!index_resolve(&index, patch.limit)) return row.index + i;
                targets[listed] = i * stride.array + (i64)index * patch.step;
                sources[listed] = i;
                listed += index - patch.first_owned < (u64)patch.owned;
            }
            memset(&targets[listed], 0, ELEMENTS_AHEAD * sizeof *targets);
            for (i64 j = 0; j < listed; j++) {
                __builtin_prefetch(array + targets[j + ELEMENTS_AHEAD] * act.size, 1);
                act.move(array + targets[j] * act.size,
                         dense + sources[j] * stride.dense * act.size);
            }
        }
    }
    return -1;
}

/* Two overlapping moves cover any length from one piece to two. */
INLINE bool copy_ends(char *target, const char *source, i64 bytes, i64 piece) {
    if (bytes < piece) return false;
    memcpy(target, source, piece);
    memcpy(target + bytes - piece, source + bytes - piece, piece);
    return true;
}

INLINE void copy_run(char *target, const char *source, i64 bytes, bool streams) {
    if (streams && bytes >= SHORTEST_STREAMED_RUN)
        stream_bytes(target, source, bytes);
    else if (bytes > 64)
        memcpy(target, source, bytes);
    else if (!copy_ends(target, source, bytes, 32) && !copy_ends(target, source, bytes, 16) &&
             !copy_ends(target, source, bytes, 8) && !copy_ends(target, source, bytes, 4) &&
             !copy_ends(target, source, bytes, 2))
        *target = *source;
}

INLINE void move_run(const pick_patch *patch, action act, char *array, char *dense) {
    i64 count = patch->columns.size;
    pick_place stride = patch->columns.stride;
    if (stride.array != 1 || stride.dense != 1) {
        for (i64 i = 0; i < count; i++)
            act.move(array + i * stride.array * act.size, dense + i * stride.dense * act.size);
    } else if (act.kind == ADDS) {
#pragma omp simd
        for (i64 i = 0; i < count; i++) act.move(array + i * act.size, dense + i * act.size);
    } else {
        copy_run(act.kind == READS ? dense : array, act.kind == READS ? array : dense,
                 count * act.size, patch->streams);
    }
}

/* The start of a run, or NULL if its index is out of range or not owned. */
INLINE char *find_run(const pick_patch *patch, i64 size, i64 row, bool *in_range) {
    u64 index = index_at(patch->indices, row * patch->rows.stride.index, patch->wide_indices);
    *in_range = index_resolve(&index, patch->limit);
    if (index - patch->first_owned >= (u64)patch->owned) return NULL;
    return patch->array + (row * patch->rows.stride.array + (i64)index * patch->step) * size;
}

INLINE i64 move_runs(const pick_patch *given, action act) {
    const pick_patch patch = *given;
    i64 prefetched = min64(patch.columns.size * act.size, PREFETCHED_RUN_BYTES);
    for (i64 row = 0; row < patch.rows.size; row++) {
        bool in_range;
        char *run =
            find_run(&patch, act.size, min64(row + RUNS_AHEAD, patch.rows.size - 1), &in_range);
        for (i64 i = 0; run && i < prefetched; i += CACHE_LINE_BYTES) __builtin_prefetch(run + i);
        run = find_run(&patch, act.size, row, &in_range);
        if (!in_range) return row * patch.rows.stride.index;
        if (run) move_run(&patch, act, run, patch.dense + row * patch.rows.stride.dense * act.size);
    }
    return -1;
}

INLINE i64 move_with_width(const pick_patch *patch, action act, bool wide) {
    if (act.kind != READS && patch->owned < patch->limit)
        return move_owned_elements(patch, act, wide);
    if (patch->step == 1 && patch->columns.stride.array == 0 && patch->columns.stride.dense == 1)
        return move_elements(patch, act, wide, true);
    return move_elements(patch, act, wide, false);
}

#define KERNEL(name, type, kind, statement)                                 \
    INLINE void name##_one(char *array, char *dense) { statement; }         \
    static i64 name(const pick_patch *patch) {                              \
        action act = {name##_one, sizeof(type), kind};                      \
        if (patch->columns.stride.index == 0) return move_runs(patch, act); \
        return patch->wide_indices ? move_with_width(patch, act, true)      \
                                   : move_with_width(patch, act, false);    \
    }
#define MOVES(type)                                                      \
    KERNEL(read_##type, type, READS, memcpy(dense, array, sizeof(type))) \
    KERNEL(write_##type, type, WRITES, memcpy(array, dense, sizeof(type)))
#define SUM(type)                  \
    KERNEL(add_##type, type, ADDS, \
           *(type *)array = accumulate_##type(*(type *)array, *(type *)dense))

/* clang-format off */
MOVES(u8) MOVES(u16) MOVES(u32) MOVES(u64) MOVES(u128)
SUM(u8) SUM(u16) SUM(u32) SUM(u64) SUM(f16) SUM(f32) SUM(f64) SUM(c64) SUM(c128)

const pick_kernels ISA_SYMBOL(pick_table) = {
    {read_u8, read_u16, read_u32, read_u64, read_u128},
    {write_u8, write_u16, write_u32, write_u64, write_u128},
    {[KILN_U8] = add_u8, [KILN_U16] = add_u16, [KILN_U32] = add_u32, [KILN_U64] = add_u64,
     [KILN_F16] = add_f16, [KILN_F32] = add_f32, [KILN_F64] = add_f64, [KILN_C64] = add_c64,
     [KILN_C128] = add_c128}};
/* clang-format on */
