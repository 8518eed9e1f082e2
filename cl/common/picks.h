/* Addressing by index. A gather or scatter pairs each element of a dense array with one of an
 * indexed array, which lies at its own strides plus the element's index times a step. */
#ifndef CL_COMMON_PICKS_H
#define CL_COMMON_PICKS_H

#include "cl/common/global_memory.h"
#include "cl/common/half.h"

#define PICK_RANK 8

/* Positions, or strides, in elements. */
typedef struct pick_place {
    i64 array, index, dense;
} pick_place;

typedef struct pick_axis {
    i64 size;
    pick_place stride;
} pick_axis;

/* The fastest axis comes first, and those past the rank have size 1. */
typedef struct pick_space {
    i64 rank, step, limit;
    pick_axis axes[PICK_RANK];
} pick_space;

INLINE void pick_advance(pick_place *at, const pick_axis *axis, i64 count) {
    at->array += count * axis->stride.array;
    at->index += count * axis->stride.index;
    at->dense += count * axis->stride.dense;
}

/* GPUs divide 32-bit numbers several times faster. */
INLINE u64 pick_divide(u64 a, u64 b) { return (a | b) >> 32 ? a / b : (u32)a / (u32)b; }

/* Moves to element `number` of the axes from `first` on. The loop has a constant length so that a
 * GPU can unroll it. */
INLINE void pick_locate(pick_place *at, const pick_space *space, int first, i64 number) {
    for (int axis = first; axis < PICK_RANK; axis++) {
        if (axis >= space->rank) continue;
        i64 size = space->axes[axis].size;
        i64 rest = axis + 1 < space->rank ? (i64)pick_divide(number, size) : 0;
        pick_advance(at, &space->axes[axis], number - rest * size);
        number = rest;
    }
}

INLINE u64 index_at(GLOBAL_MEMORY const void *indices, i64 position, bool wide) {
    return wide ? ((GLOBAL_MEMORY const i64 *)indices)[position]
                : ((GLOBAL_MEMORY const i32 *)indices)[position];
}

/* Counts a negative index from the end. False if it is out of range. */
INLINE bool index_resolve(u64 *index, u64 limit) {
    if (__builtin_expect(*index < limit, 1)) return true;
    *index += limit;
    return *index < limit;
}

typedef struct coordinate_axis {
    u64 size, limit; /* of the axis; and of the coordinate, which may have to leave room */
    i64 stride;
} coordinate_axis;

typedef struct coordinate_rule {
    coordinate_axis axes[PICK_RANK];
} coordinate_rule;

/* What a total starts from, so that negative strides leave none negative. */
INLINE i64 coordinate_start(const coordinate_rule *rule) {
    i64 start = 0;
    for (int i = 0; i < PICK_RANK; i++)
        if (rule->axes[i].stride < 0) start -= (i64)(rule->axes[i].size - 1) * rule->axes[i].stride;
    return start;
}

/* False if the coordinate is out of range. */
INLINE bool coordinate_add(i64 *total, const coordinate_axis *axis, u64 coordinate) {
    if (__builtin_expect(coordinate >= axis->limit, 0)) {
        coordinate += axis->size;
        if (coordinate >= axis->limit) return false;
    }
    *total += (i64)coordinate * axis->stride;
    return true;
}

INLINE void position_store(GLOBAL_MEMORY void *out, i64 row, i64 position, bool narrows) {
    if (narrows)
        ((GLOBAL_MEMORY i32 *)out)[row] = (i32)position;
    else
        ((GLOBAL_MEMORY i64 *)out)[row] = position;
}

/* The sums of a scatter. Signed integers use the unsigned ones. */
#define DEFINE_ACCUMULATE(type, sum) \
    STRUCT_INLINE type accumulate_##type(type a, type b) { return sum; }
DEFINE_ACCUMULATE(u8, a + b)
DEFINE_ACCUMULATE(u16, a + b)
DEFINE_ACCUMULATE(u32, a + b)
DEFINE_ACCUMULATE(u64, a + b)
DEFINE_ACCUMULATE(f16, from_f32_f16(from_f16_f32(a) + from_f16_f32(b)))
DEFINE_ACCUMULATE(f32, a + b)
DEFINE_ACCUMULATE(c64, ((c64){a.re + b.re, a.im + b.im}))
#if HAS_FP64
DEFINE_ACCUMULATE(f64, a + b)
DEFINE_ACCUMULATE(c128, ((c128){a.re + b.re, a.im + b.im}))
#endif
#undef DEFINE_ACCUMULATE

/* The shape in which an expansion gives its positions as coordinates. */
typedef struct position_shape {
    i64 rank, sizes[PICK_RANK];
} position_shape;

/* Masks and counts are totalled in blocks of this many. Totals stop at TOO_MANY, which is past the
 * limit on an array's elements, so they never overflow. */
#define TALLY_BLOCK 1024
#define TOO_MANY ((1L << 48) + 1)

#endif
