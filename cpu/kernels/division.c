/* Integer div, rem, mod and floor_divide through floating point, since vector units do not divide
 * integers, and integer pow. All are exact.
 *
 * A rounded quotient of two integers cannot reach the next integer if the dividend fits the
 * float's mantissa, so f32 serves up to 16 bits and f64 for 32. 64 bits take two steps with
 * AVX-512. One divisor for all becomes a multiplication. */
#include "cpu/kernels/map_loop.h"
#include "cpu/kernels/simd.h"
#include "src/core/common.h"
#include <string.h>

enum { STAGE_ELEMENTS = 256 };

#ifdef __AVX2__

/* Adding it rounds a small number to an integer, and leaves that in the low bits of the sum. */
#define ROUNDER 0x1.8p52

INLINE f64 nearest_float(u64 x) { return (f64)x; }

/* An integer in [x * factor - 1, x * factor]. The product is under 2^51. */
INLINE u64 integer_below(u64 x, f64 factor) {
    return to_bits_f64(fma(nearest_float(x), factor, -0.5) + ROUNDER) - to_bits_f64(ROUNDER);
}

/* Too small by more than all the roundings together. So the estimates of the quotient's high half
 * and of the rest never overshoot, and their sum is at most 1 short. */
INLINE f64 low_reciprocal(u64 b) { return (1 - 0x1p-50) / nearest_float(b); }

INLINE u64 estimate_high_half(u64 a, f64 reciprocal) {
    return integer_below(a, reciprocal * 0x1p-32) << 32;
}

typedef struct divided {
    u64 quotient, remainder;
} divided;

INLINE divided finish_division(u64 a, u64 b, f64 reciprocal, u64 high) {
    u64 rest = a - ((high >> 32) * (b & UINT32_MAX) << 32), low = integer_below(rest, reciprocal);
    rest -= low * b;
    return (divided){high + low + (rest >= b), rest >= b ? rest - b : rest};
}

/* The upper halves of the lanes' products with one factor. */
typedef long long intrinsic_lanes __attribute__((vector_size(VECTOR_BYTES)));
INLINE vector_u8 high_products_u8(vector_u8 x, u8 factor) {
    vector_u16 pairs = (vector_u16)x;
    return (vector_u8)((pairs & 0xff) * factor >> 8 | ((pairs >> 8) * factor & 0xff00));
}
INLINE vector_u16 high_products_u16(vector_u16 x, u16 factor) {
    return (vector_u16)X86(mulhi_epu16)((intrinsic_lanes)x, (intrinsic_lanes)splat_u16(factor));
}
INLINE vector_u32 high_products_u32(vector_u32 x, u32 factor) {
    intrinsic_lanes factors = (intrinsic_lanes)splat_u32(factor);
    vector_u64 even = (vector_u64)X86(mul_epu32)((intrinsic_lanes)x, factors),
               odd = (vector_u64)X86(mul_epu32)((intrinsic_lanes)((vector_u64)x >> 32), factors);
    return (vector_u32)(even >> 32 | odd >> 32 << 32);
}
INLINE vector_u64 high_products_u64(vector_u64 x, u64 factor) {
    for (int i = 0; i < LANES(u64); i++) x[i] = (u64)((unsigned __int128)factor * x[i] >> 64);
    return x;
}

#define EACH_DIVIDED_TYPE EACH_INTEGER_TYPE

#else

/* Two lanes do not beat the scalar divider. */
#define EACH_DIVIDED_TYPE(X) X(i8) X(u8) X(i16) X(u16) X(i32) X(u32)

#endif

#define REAL_TYPES_ONLY
#define TEMPLATE "cl/common/scalar.h"
#include "src/core/each_type.h"

#define REAL_TYPES_ONLY
#define TEMPLATE "cpu/kernels/maths/quotient.h"
#include "src/core/each_type.h"

#define REAL_TYPES_ONLY
#define TEMPLATE "cpu/kernels/maths/integer_power.h"
#include "src/core/each_type.h"

#define ENTRY(name, type) {OP_##name, DTYPE_##type, 0, name##_loop_##type},
#define DIVISIONS(type) ENTRY(div, type) ENTRY(rem, type) ENTRY(mod, type) ENTRY(floor_divide, type)
#define POWER(type) ENTRY(pow, type)
static const map_entry entries[] = {EACH_DIVIDED_TYPE(DIVISIONS) EACH_INTEGER_TYPE(POWER){0}};

const map_list ISA_SYMBOL(vector_division) = {entries};
