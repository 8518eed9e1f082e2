/* Integer div, rem and mod through floating point, since no vector unit divides integers. All are
 * exact.
 *
 * A rounded quotient of two integers cannot reach the next integer if the dividend fits the
 * float's mantissa, so f32 serves up to 16 bits and f64 for 32. 64 bits take two steps. */
#include "cpu/kernels/map_loop.h"

#ifdef __AVX2__

/* Adding it rounds a small number to an integer, and leaves that in the low bits of the sum. */
#define ROUNDER 0x1.8p52

INLINE f64 nearest_float(u64 x) {
#ifdef __AVX512DQ__
    return (f64)x;
#else
    f64 high = from_bits_f64(x >> 32 | to_bits_f64(0x1p84)) - (0x1p84 + 0x1p52);
    return high + from_bits_f64((x & UINT32_MAX) | to_bits_f64(0x1p52));
#endif
}

/* An integer in [x * factor - 1, x * factor]. The product is under 2^51. */
INLINE u64 integer_below(u64 x, f64 factor) {
    return to_bits_f64(fma(nearest_float(x), factor, -0.5) + ROUNDER) - to_bits_f64(ROUNDER);
}

/* The reciprocal is made too small by more than all the roundings together. So the estimates of the
 * quotient's high half and of the rest never overshoot, and their sum is at most 1 short. */
INLINE u64 long_quotient(u64 a, u64 b) {
    f64 reciprocal = (1 - 0x1p-50) / nearest_float(b);
    u64 high = integer_below(a, reciprocal * 0x1p-32), rest = a - (high * b << 32);
    u64 low = integer_below(rest, reciprocal);
    return (high << 32) + low + (rest - low * b >= b);
}

#define EACH_DIVIDED_TYPE EACH_INTEGER_TYPE

#else

/* Two lanes do not beat the scalar divider. */
#define EACH_DIVIDED_TYPE(X) X(i8) X(u8) X(i16) X(u16) X(i32) X(u32)

#endif

#define REAL_TYPES_ONLY
#define TEMPLATE "cpu/kernels/maths/quotient.h"
#include "src/core/each_type.h"

#define LOOPS(type)                                                           \
    MAP_LOOP(div_loop_##type, type, type, type, quotient_##type(a[i], b[i]))  \
    MAP_LOOP(rem_loop_##type, type, type, type, remainder_##type(a[i], b[i])) \
    MAP_LOOP(mod_loop_##type, type, type, type,                               \
             mod_from_rem_##type(remainder_##type(a[i], b[i]), b[i]))
EACH_DIVIDED_TYPE(LOOPS)

#define ENTRIES(type)                                                                       \
    {OP_div, DTYPE_##type, 0, div_loop_##type}, {OP_rem, DTYPE_##type, 0, rem_loop_##type}, \
        {OP_mod, DTYPE_##type, 0, mod_loop_##type},
static const map_entry entries[] = {EACH_DIVIDED_TYPE(ENTRIES){0}};

const map_list ISA_SYMBOL(vector_division) = {entries};
