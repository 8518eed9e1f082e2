/* Shifts of 8- and 16-bit integers. Before AVX-512, x86 shifts lanes by their own counts only if
 * they have 32 bits or more, so the compiler would widen them. Here each bit of the count chooses
 * a shift by a constant. */
#include "cpu/kernels/fused.h"
#include "cpu/kernels/simd.h"

#if defined(__x86_64__) && VECTOR_BYTES < 64

#define SHIFT(op, type, shifted, beyond)                                                           \
    INLINE vector_##type op##_lanes_##type(vector_##type x, vector_##type counts) {                \
        _Pragma("GCC unroll 4") for (int step = 1; step < BITS_##type; step *= 2) {                \
            vector_##type stays = (vector_##type)((counts & (type)step) == 0);                     \
            x = (x & stays) | ((vector_##type)(shifted) & ~stays);                                 \
        }                                                                                          \
        vector_##type fits = (vector_##type)((counts & (type)-BITS_##type) == 0);                  \
        return (x & fits) | ((vector_##type)(beyond) & ~fits);                                     \
    }                                                                                              \
    static void op##_loop_##type(int64_t count, void *out, const void *a, const void *b,           \
                                 const void *c) {                                                  \
        const int64_t bytes = count * (int64_t)sizeof(type), whole = bytes - bytes % VECTOR_BYTES; \
        for (int64_t i = 0; i < whole; i += VECTOR_BYTES)                                          \
            store_##type((char *)out + i, op##_lanes_##type(load_##type((const char *)a + i),      \
                                                            load_##type((const char *)b + i)));    \
        for (int64_t i = whole / (int64_t)sizeof(type); i < count; i++)                            \
            ((type *)out)[i] = op##_##type(((const type *)a)[i], ((const type *)b)[i]);            \
        (void)c;                                                                                   \
    }

#define REAL_TYPES_ONLY
#define TEMPLATE "cl/common/scalar.h"
#include "src/core/each_type.h"

/* clang-format off */
#define BOTH_WAYS(type, bits) \
    SHIFT(bitwise_left_shift, type, (vector_##bits)x << step, splat_##type(0)) \
    SHIFT(bitwise_right_shift, type, x >> step, x < 0)
#define SHIFTS BOTH_WAYS(i8, u8) BOTH_WAYS(u8, u8) BOTH_WAYS(i16, u16) BOTH_WAYS(u16, u16)
/* clang-format on */

SHIFTS
#undef SHIFT
#define SHIFT(op, type, ...) {OP_##op, DTYPE_##type, 0, op##_loop_##type},
#else
#define SHIFTS
#endif

static const map_entry entries[] = {SHIFTS{0}};

const map_list ISA_SYMBOL(vector_shifts) = {entries};
