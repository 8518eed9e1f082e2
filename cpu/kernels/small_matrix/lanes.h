/* What the templates of cl/small_matrix/ need to run on vectors, for type T. */
#include "cpu/kernels/simd.h"

#define PART TRAIT(COMPONENT)
#define PART_BITS JOIN(BITS_, PART)

typedef JOIN(vector_, PART) real;
typedef JOIN(vector_i, PART_BITS) mask;
typedef JOIN(vector_u, PART_BITS) lane_bits;
typedef i64 stride;

#undef LANES
#define LANES (8 * VECTOR_BYTES / PART_BITS)
#define LEAF INLINE
#define UNROLL_FULLY "GCC unroll 16"
#define SHARED
#define TEAM 1
#define MEMBER 0
#define PITCH(columns) (columns)
#define synchronise()

#if PART_BITS == 32
#define OF_PARTS(name) X86(name##_ps)
#else
#define OF_PARTS(name) X86(name##_pd)
#endif

#define fused JOIN(multiply_add_, PART)
INLINE real every(PART x) { return JOIN(splat_, PART)(x); }
INLINE real ordinal(int i) {
    static const PART ordinals[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    return every(ordinals[i]);
}
INLINE lane_bits bits_of(real x) { return (lane_bits)x; }
INLINE real real_of(lane_bits x) { return (real)x; }
INLINE mask invert(mask which) { return ~which; }
INLINE real absolute(real x) { return real_of(bits_of(x) & ~bits_of(every(-0.0))); }
INLINE real only_where(mask which, real x) { return (real)(which & (mask)x); }

#if VECTOR_BYTES == 32
INLINE real choose(mask which, real yes, real no) { return OF_PARTS(blendv)(no, yes, (real)which); }
INLINE bool any_lane(mask which) { return OF_PARTS(movemask)((real)which); }
#else
INLINE real choose(mask which, real yes, real no) {
    return (real)((which & (mask)yes) | (~which & (mask)no));
}
INLINE bool any_lane(mask which) {
    u64 found = 0;
    for (int i = 0; i < VECTOR_BYTES / 8; i++) found |= ((vector_u64)which)[i];
    return found;
}
#endif

INLINE real logarithm(real x) {
    for (int lane = 0; lane < LANES; lane++) x[lane] = JOIN(MATHS_, PART)(log)(x[lane]);
    return x;
}

/* `greater` and `lesser` give their second argument if either is NaN. */
#ifdef X86
INLINE real greater(real a, real b) { return OF_PARTS(max)(a, b); }
INLINE real lesser(real a, real b) { return OF_PARTS(min)(a, b); }
INLINE real square_root(real x) { return OF_PARTS(sqrt)(x); }
#else
INLINE real greater(real a, real b) { return choose(a > b, a, b); }
INLINE real lesser(real a, real b) { return choose(a < b, a, b); }
INLINE real square_root(real x) {
    for (int lane = 0; lane < LANES; lane++) x[lane] = JOIN(MATHS_, PART)(sqrt)(x[lane]);
    return x;
}
#endif
