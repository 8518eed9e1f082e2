/* Gathers and scatters. Where the index changes along the fastest axis, elements move one at a
 * time: vector gathers are no faster on most processors, since each lane still takes a load. Where
 * it does not, each index moves a run. Sums are made in the order of the indices. */
#include "cpu/kernels/indexing/kernels.h"
#include "cpu/kernels/simd.h"

enum {
    PACK = 4,        /* gathered elements that are stored together */
    SPARE_SLOTS = 8, /* enough that a sum in one is finished before the next */
    RUNS_AHEAD = 6,
    PREFETCHED_RUN_BYTES = 512, /* past these, the hardware follows the run */
    LONGEST_SHORT_RUN = 128,
    SHORTEST_STREAMED_RUN = 256
};

typedef void (*element_move)(char *array, char *dense);

/* What a kernel does. Its fields are constants once the loops below are inlined. */
typedef struct action {
    element_move move;
    i64 size;
    enum { READS, WRITES, ADDS } kind;
} action;

INLINE void prefetch_bytes(const char *start, i64 bytes) {
    for (i64 i = 0; i < bytes; i += CACHE_LINE_BYTES) __builtin_prefetch(start + i);
}

/* Stores are what limits a gather from cache, so it makes fewer and wider ones. Returns how many
 * elements it has done, leaving the last few, and all from an index out of range. */
#define DEFINE_PACKED_READ(type)                                                                 \
    INLINE i64 read_packs_##type(char *dense, const char *array, const void *indices, i64 count, \
                                 u64 limit, bool wide) {                                         \
        i64 done = 0;                                                                            \
        for (; done + PACK <= count; done += PACK) {                                             \
            type elements[PACK];                                                                 \
            _Pragma("GCC unroll 4") for (int i = 0; i < PACK; i++) {                             \
                u64 index = index_at(indices, done + i, wide);                                   \
                if (!index_resolve(&index, limit)) return done;                                  \
                memcpy(&elements[i], array + index * sizeof(type), sizeof(type));                \
            }                                                                                    \
            type __attribute__((vector_size(sizeof elements)))                                   \
            pack = {elements[0], elements[1], elements[2], elements[3]};                         \
            memcpy(dense + done * sizeof(type), &pack, sizeof pack);                             \
        }                                                                                        \
        return done;                                                                             \
    }
DEFINE_PACKED_READ(u16)
DEFINE_PACKED_READ(u32)
DEFINE_PACKED_READ(u64)

INLINE i64 read_packs(i64 size, char *dense, const char *array, const void *indices, i64 count,
                      u64 limit, bool wide) {
    return size == 2   ? read_packs_u16(dense, array, indices, count, limit, wide)
           : size == 4 ? read_packs_u32(dense, array, indices, count, limit, wide)
           : size == 8 ? read_packs_u64(dense, array, indices, count, limit, wide)
                       : 0;
}

/* a < b ? first : second. GCC would branch, and masks take a third longer than a conditional move.
 */
INLINE void *choose_below(u64 a, u64 b, void *first, void *second) {
#ifdef __x86_64__
    __asm__("cmp %2, %1; cmovae %3, %0" : "+r"(first) : "r"(a), "r"(b), "r"(second) : "cc");
    return first;
#else
    return a < b ? first : second;
#endif
}

/* `simple`: a row has one contiguous line to index, and is contiguous itself. `shared`: other
 * workers own some indices. A branch on that could not be predicted, so their values go to spare
 * slots. */
INLINE i64 move_elements(const pick_patch *given, action act, bool wide, bool simple, bool shared) {
    const pick_patch patch = *given;
    i64 count = patch.columns.size, step = simple ? 1 : patch.step;
    pick_place stride = simple ? (pick_place){0, 1, 1} : patch.columns.stride, row = {0};
    element spare[SPARE_SLOTS];
    if (shared) memset(spare, 0, sizeof spare);
    for (i64 rows = patch.rows.size; rows > 0; rows--, pick_advance(&row, &patch.rows, 1)) {
        char *array = patch.array + row.array * act.size;
        char *dense = patch.dense + row.dense * act.size;
        const char *indices = (const char *)patch.indices + row.index * (wide ? 8 : 4);
        i64 first = simple && act.kind == READS
                        ? read_packs(act.size, dense, array, indices, count, patch.limit, wide)
                        : 0;
#pragma GCC unroll 4
        for (i64 i = first; i < count; i++) {
            u64 index = index_at(indices, i, wide);
            if (!index_resolve(&index, patch.limit)) return row.index + i;
            char *target = array + (i * stride.array + (i64)index * step) * act.size;
            if (shared)
                target = choose_below(index - patch.first_owned, patch.owned, target,
                                      &spare[act.kind == ADDS ? i & (SPARE_SLOTS - 1) : 0]);
            act.move(target, dense + i * stride.dense * act.size);
        }
    }
    return -1;
}

/* Two overlapping moves cover any length from one piece to two. */
INLINE i64 copy_in_pieces(const pick_patch *given, i64 size, bool reads, i64 piece) {
    const pick_patch patch = *given;
    i64 last = patch.columns.size * size - piece, step = patch.step * size;
    pick_axis rows = {
        0,
        {patch.rows.stride.array * size, patch.rows.stride.index, patch.rows.stride.dense * size}};
    pick_place at = {0};
    for (i64 left = patch.rows.size; left > 0; left--, pick_advance(&at, &rows, 1)) {
        u64 index = index_at(patch.indices, at.index, patch.wide_indices);
        if (!index_resolve(&index, patch.limit)) return at.index;
        char *array = patch.array + at.array + (i64)index * step, *dense = patch.dense + at.dense;
        if (!reads && index - patch.first_owned >= (u64)patch.owned) continue;
        memcpy(reads ? dense : array, reads ? array : dense, piece);
        memcpy((reads ? dense : array) + last, (reads ? array : dense) + last, piece);
    }
    return -1;
}

#define DEFINE_SHORT_COPY(name, reads)                               \
    static i64 name(const pick_patch *patch, i64 size) {             \
        i64 bytes = patch->columns.size * size;                      \
        return bytes > 64   ? copy_in_pieces(patch, size, reads, 64) \
               : bytes > 32 ? copy_in_pieces(patch, size, reads, 32) \
               : bytes > 16 ? copy_in_pieces(patch, size, reads, 16) \
               : bytes > 8  ? copy_in_pieces(patch, size, reads, 8)  \
               : bytes > 4  ? copy_in_pieces(patch, size, reads, 4)  \
               : bytes > 2  ? copy_in_pieces(patch, size, reads, 2)  \
                            : copy_in_pieces(patch, size, reads, 1);  \
    }
DEFINE_SHORT_COPY(read_short_runs, true)
DEFINE_SHORT_COPY(write_short_runs, false)

INLINE void copy_run(char *target, const char *source, i64 bytes, bool streams) {
    if (streams && bytes >= SHORTEST_STREAMED_RUN)
        stream_bytes(target, source, bytes);
    else
        memcpy(target, source, bytes);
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
    i64 bytes = patch.columns.size * act.size, pitch = patch.rows.stride.dense * act.size;
    bool contiguous = patch.columns.stride.array == 1 && patch.columns.stride.dense == 1;
    if (contiguous && act.kind != ADDS && bytes <= LONGEST_SHORT_RUN)
        return (act.kind == READS ? read_short_runs : write_short_runs)(given, act.size);
    i64 prefetched = contiguous ? min64(bytes, PREFETCHED_RUN_BYTES) : 1;
    for (i64 row = 0; row < patch.rows.size; row++) {
        bool in_range;
        i64 ahead = min64(row + RUNS_AHEAD, patch.rows.size - 1);
        char *run = find_run(&patch, act.size, ahead, &in_range);
        if (run) prefetch_bytes(run, prefetched);
        if (run && act.kind != READS) prefetch_bytes(patch.dense + ahead * pitch, prefetched);
        run = find_run(&patch, act.size, row, &in_range);
        if (!in_range) return row * patch.rows.stride.index;
        if (run) move_run(&patch, act, run, patch.dense + row * pitch);
    }
    return -1;
}

INLINE i64 move_with_width(const pick_patch *patch, action act, bool wide) {
    pick_place stride = patch->columns.stride;
    bool simple = patch->step == 1 && stride.array == 0 && stride.dense == 1;
    if (act.kind != READS && patch->owned < patch->limit)
        return simple ? move_elements(patch, act, wide, true, true)
                      : move_elements(patch, act, wide, false, true);
    return simple ? move_elements(patch, act, wide, true, false)
                  : move_elements(patch, act, wide, false, false);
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
