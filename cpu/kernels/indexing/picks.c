/* Gathers and scatters. Where the index changes along the fastest axis, elements move one at a
 * time: vector gathers are no faster on most processors, since each lane still takes a load. Where
 * it does not, each index moves a run. Sums are made in the order of the indices. */
#include "cpu/kernels/indexing/kernels.h"
#include "cpu/kernels/simd.h"

enum {
    PACK = 4,                        /* gathered elements that are stored together */
    SPARE_SLOTS = 8,                 /* enough that a sum in one is finished before the next */
    WRITE_BATCH = ADDRESS_BATCH / 2, /* as many as the registers hold */
    ELEMENTS_AHEAD = 24,
    BATCH_BYTES = 8192, /* of runs */
    FEWEST_RUNS = 8,
    MOST_RUNS = 64,
    SHORTEST_CALLED_RUN = 32,   /* elements, to repay calling a move_kernel */
    PREFETCHED_RUN_BYTES = 512, /* past these, the hardware follows the run */
    LONGEST_SHORT_RUN = 256, /* far away, half as long if it is read, and none if it is written */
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
    for (i64 i = 0; i < bytes; i += CACHE_LINE) __builtin_prefetch(start + i);
}

/* Stores are what limits a gather from cache, so it makes fewer and wider ones. Returns how many
 * elements it has done, leaving the last few, and all from an index out of range. */
#define DEFINE_PACKED_READ(type)                                                                   \
    INLINE i64 read_packs_##type(char *dense, const char *array, const void *indices, i64 count,   \
                                 u64 limit, i64 step, bool wide) {                                 \
        i64 done = 0;                                                                              \
        for (; done + PACK <= count; done += PACK) {                                               \
            type elements[PACK];                                                                   \
            _Pragma("GCC unroll 4") for (int i = 0; i < PACK; i++) {                               \
                u64 index = index_at(indices, done + i, wide);                                     \
                if (!index_resolve(&index, limit)) return done;                                    \
                memcpy(&elements[i], array + (i64)index * step * (i64)sizeof(type), sizeof(type)); \
            }                                                                                      \
            type __attribute__((vector_size(sizeof elements)))                                     \
            pack = {elements[0], elements[1], elements[2], elements[3]};                           \
            memcpy(dense + done * sizeof(type), &pack, sizeof pack);                               \
        }                                                                                          \
        return done;                                                                               \
    }
DEFINE_PACKED_READ(u16)
DEFINE_PACKED_READ(u32)
DEFINE_PACKED_READ(u64)

INLINE i64 read_packs(i64 size, char *dense, const char *array, const void *indices, i64 count,
                      u64 limit, i64 step, bool wide) {
    return size == 2   ? read_packs_u16(dense, array, indices, count, limit, step, wide)
           : size == 4 ? read_packs_u32(dense, array, indices, count, limit, step, wide)
           : size == 8 ? read_packs_u64(dense, array, indices, count, limit, step, wide)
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

/* One row of a patch. `shared`: other workers own some indices. A branch on that could not be
 * predicted, so their values go to spare slots. */
typedef struct pick_row {
    char *array;
    const char *indices;
    i64 step, stride;
    bool wide, shared;
    element *spare;
} pick_row;

INLINE char *element_of(const pick_patch *patch, action act, const pick_row *row, i64 i,
                        u64 index) {
    char *target = row->array + (i * row->stride + (i64)index * row->step) * act.size;
    if (!row->shared) return target;
    return choose_below(index - patch->first_owned, patch->owned, target,
                        &row->spare[act.kind == ADDS ? i & (SPARE_SLOTS - 1) : 0]);
}

/* Returns how many elements it has done, as read_packs does. */
INLINE i64 write_batches(const pick_patch *patch, action act, const pick_row *row, char *dense,
                         i64 dense_step) {
    i64 done = 0, count = patch->columns.size;
    for (; done + WRITE_BATCH <= count; done += WRITE_BATCH) {
        char *targets[WRITE_BATCH];
        bool looks = row->shared && done + ELEMENTS_AHEAD + WRITE_BATCH <= count;
#pragma GCC unroll 4
        for (i64 i = 0; i < WRITE_BATCH; i++) {
            u64 index = index_at(row->indices, done + i, row->wide);
            if (!index_resolve(&index, patch->limit)) return done;
            targets[i] = element_of(patch, act, row, done + i, index);
            if (!looks) continue;
            i64 later = done + i + ELEMENTS_AHEAD;
            index = index_at(row->indices, later, row->wide);
            __builtin_prefetch(
                element_of(patch, act, row, later, index < (u64)patch->limit ? index : 0), 1);
        }
#pragma GCC unroll 4
        for (i64 i = 0; i < WRITE_BATCH; i++) act.move(targets[i], dense + (done + i) * dense_step);
    }
    return done;
}

/* `simple`: a row has one contiguous line to index, and is contiguous itself. */
INLINE i64 move_elements(const pick_patch *given, action act, bool wide, bool simple, bool shared) {
    const pick_patch patch = *given;
    i64 count = patch.columns.size, step = simple ? 1 : patch.step;
    pick_place stride = simple ? (pick_place){0, 1, 1} : patch.columns.stride, at = {0};
    element spare[SPARE_SLOTS];
    if (shared) memset(spare, 0, sizeof spare);
    for (i64 rows = patch.rows.size; rows > 0; rows--, pick_advance(&at, &patch.rows, 1)) {
        char *dense = patch.dense + at.dense * act.size;
        const pick_row row = {patch.array + at.array * act.size,
                              (const char *)patch.indices + at.index * (wide ? 8 : 4),
                              step,
                              stride.array,
                              wide,
                              shared,
                              spare};
        i64 first = act.kind != READS
                        ? write_batches(&patch, act, &row, dense, stride.dense * act.size)
                    : stride.array == 0 && stride.dense == 1
                        ? read_packs(act.size, dense, row.array, row.indices, count, patch.limit,
                                     step, wide)
                        : 0;
        for (i64 i = first; i < count; i++) {
            u64 index = index_at(row.indices, i, wide);
            if (!index_resolve(&index, patch.limit)) return at.index + i;
            act.move(element_of(&patch, act, &row, i, index), dense + i * stride.dense * act.size);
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

#define DEFINE_SHORT_COPY(name, reads)                                \
    static i64 name(const pick_patch *patch, i64 size) {              \
        i64 bytes = patch->columns.size * size;                       \
        return bytes > 128  ? copy_in_pieces(patch, size, reads, 128) \
               : bytes > 64 ? copy_in_pieces(patch, size, reads, 64)  \
               : bytes > 32 ? copy_in_pieces(patch, size, reads, 32)  \
               : bytes > 16 ? copy_in_pieces(patch, size, reads, 16)  \
               : bytes > 8  ? copy_in_pieces(patch, size, reads, 8)   \
               : bytes > 4  ? copy_in_pieces(patch, size, reads, 4)   \
               : bytes > 2  ? copy_in_pieces(patch, size, reads, 2)   \
                            : copy_in_pieces(patch, size, reads, 1);   \
    }
DEFINE_SHORT_COPY(read_short_runs, true)
DEFINE_SHORT_COPY(write_short_runs, false)

INLINE void move_run(const pick_patch *patch, action act, char *array, char *dense) {
    i64 count = patch->columns.size, bytes = count * act.size;
    i64 in_array = patch->columns.stride.array * act.size,
        in_dense = patch->columns.stride.dense * act.size;
    bool contiguous = in_array == act.size && in_dense == act.size, reads = act.kind == READS;
    char *target = reads ? dense : array, *source = reads ? array : dense;
    if (act.kind == ADDS && contiguous && count > PACK) {
#pragma omp simd
        for (i64 i = 0; i < count; i++) act.move(array + i * act.size, dense + i * act.size);
    } else if (act.kind == ADDS || count < (contiguous ? PACK + 1 : SHORTEST_CALLED_RUN)) {
#pragma GCC unroll 2
        for (i64 i = 0; i < count; i++) act.move(array + i * in_array, dense + i * in_dense);
    } else if (contiguous && patch->streams && bytes >= SHORTEST_STREAMED_RUN) {
        stream_bytes(target, source, bytes);
    } else if (contiguous && bytes <= PREFETCHED_RUN_BYTES) {
        memcpy(target, source, bytes);
    } else {
        patch->move(target, 0, reads ? in_dense : in_array, source, 0, reads ? in_array : in_dense,
                    1, count);
    }
}

/* Runs are found and prefetched a batch at a time, with no branch on who owns them. */
INLINE i64 move_runs(const pick_patch *given, action act) {
    const pick_patch patch = *given;
    i64 bytes = patch.columns.size * act.size, span = bytes * patch.columns.stride.array;
    bool contiguous = span == bytes && patch.columns.stride.dense == 1;
    bool is_short = bytes <= (!patch.is_far       ? LONGEST_SHORT_RUN
                              : act.kind == READS ? LONGEST_SHORT_RUN / 2
                                                  : 0);
    if (contiguous && act.kind != ADDS && is_short)
        return (act.kind == READS ? read_short_runs : write_short_runs)(given, act.size);
    i64 prefetched = !patch.is_far                   ? 0
                     : span > 0 && span <= 2 * bytes ? min64(span, PREFETCHED_RUN_BYTES)
                                                     : 1;
    i64 batch = clamp64(BATCH_BYTES / bytes, FEWEST_RUNS, MOST_RUNS);
    for (i64 row = 0; row < patch.rows.size;) {
        struct {
            char *array, *dense;
        } runs[MOST_RUNS];
        i64 count = 0;
        for (; count < batch && row < patch.rows.size; row++) {
            u64 index = index_at(patch.indices, row * patch.rows.stride.index, patch.wide_indices);
            if (!index_resolve(&index, patch.limit)) return row * patch.rows.stride.index;
            runs[count].array =
                patch.array + (row * patch.rows.stride.array + (i64)index * patch.step) * act.size;
            runs[count].dense = patch.dense + row * patch.rows.stride.dense * act.size;
            count += index - patch.first_owned < (u64)patch.owned;
        }
        for (i64 i = 0; i < count && prefetched; i++) {
            prefetch_bytes(runs[i].array, prefetched);
            if (act.kind != READS) prefetch_bytes(runs[i].dense, prefetched);
        }
        for (i64 i = 0; i < count; i++) move_run(&patch, act, runs[i].array, runs[i].dense);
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
