/* Vectors of T's parts: a complex number takes two neighbouring lanes. */
#include "cpu/kernels/linalg/partial.h"

#define PART TRAIT(COMPONENT)
#define OF_PART(name) JOIN(name##_, PART)
#define UNROLLED _Pragma("GCC unroll 16")

enum { PARTS = T_IS_COMPLEX ? 2 : 1 };

typedef OF_PART(vector) vector;

INLINE vector load(const char *source) { return OF_PART(load)(source); }
INLINE vector splat(PART value) { return OF_PART(splat)(value); }
INLINE vector load_splat(const char *source) { return splat(*(const PART *)source); }

INLINE vector load_some(const char *source, bool partial, prefix part) {
    return partial ? (vector)load_prefix(source, part) : load(source);
}

INLINE void store_some(char *target, vector values, bool partial, prefix part) {
    if (partial)
        store_prefix(target, (vector_f32)values, part);
    else
        OF_PART(store)(target, values);
}

#if T_IS_INTEGER
INLINE vector multiply_add(vector a, vector b, vector c) { return a * b + c; }
INLINE PART as_part(double number) { return (PART)(i64)number; }
#else
INLINE vector multiply_add(vector a, vector b, vector c) { return OF_PART(multiply_add)(a, b, c); }
INLINE PART as_part(double number) { return (PART)number; }
#endif

INLINE vector splat_pairs(PART even, PART odd) {
    vector result = {0};
    UNROLLED for (int lane = 0; lane < LANES(PART); lane++) result[lane] = lane % 2 ? odd : even;
    return result;
}

INLINE vector swap_pairs(vector values) {
#if VECTOR_BYTES * 8 / JOIN(BITS_, PART) == 2
    return __builtin_shufflevector(values, values, 1, 0);
#elif VECTOR_BYTES * 8 / JOIN(BITS_, PART) == 4
    return __builtin_shufflevector(values, values, 1, 0, 3, 2);
#elif VECTOR_BYTES * 8 / JOIN(BITS_, PART) == 8
    return __builtin_shufflevector(values, values, 1, 0, 3, 2, 5, 4, 7, 6);
#else
    return __builtin_shufflevector(values, values, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15,
                                   14);
#endif
}

INLINE PART sum_lanes(vector values) {
    typedef PART narrow __attribute__((vector_size(16)));
    union {
        vector whole;
        narrow parts[VECTOR_BYTES / 16];
    } split = {values};
    narrow sum = split.parts[0];
    UNROLLED for (int i = 1; i < VECTOR_BYTES / 16; i++) sum += split.parts[i];
    PART total = sum[0];
    UNROLLED for (int i = 1; i < 16 / (int)sizeof(PART); i++) total += sum[i];
    return total;
}
