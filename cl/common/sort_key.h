/* Sort keys. A rule maps the bits of a value, one to one, to an unsigned integer of the same width
 * whose order is the one wanted. So kernels know widths alone, never types or directions; they use
 * no float arithmetic; and every bit of every value survives. -0 comes just below +0, and NaNs of
 * both signs come above infinity. A tie key is the same, except that both zeros have one key and so
 * do all NaNs: stable sorts compare those. */
#ifndef CL_COMMON_SORT_KEY_H
#define CL_COMMON_SORT_KEY_H

#include "cl/common/types.h"

/* key = (bits ^ (top bit set ? negative_flip : 0) ^ flip) + rotation */
typedef struct key_rule {
    u64 negative_flip, flip, rotation;
    u64 low_flip;                /* of a 128-bit value's low word; `flip` is for its high word */
    u64 infinity, negative_zero; /* their bits; 0 for integers */
} key_rule;

#define DEFINE_KEY_CODING(type)                                                                 \
    INLINE type flip_negative_##type(type bits, key_rule rule) {                                \
        return bits ^ ((type)(0 - (bits >> (BITS_##type - 1))) & (type)rule.negative_flip);     \
    }                                                                                           \
    INLINE type to_key_##type(type bits, key_rule rule) {                                       \
        return (flip_negative_##type(bits, rule) ^ (type)rule.flip) + (type)rule.rotation;      \
    }                                                                                           \
    INLINE type to_tie_key_##type(type bits, key_rule rule) {                                   \
        bool is_nan = (type)(bits & (type)rule.negative_flip) > (type)rule.infinity;            \
        type number = bits == (type)rule.negative_zero ? 0 : bits;                              \
        return to_key_##type(is_nan ? (type)rule.negative_flip : number, rule);                 \
    }                                                                                           \
    INLINE type from_key_##type(type key, key_rule rule) {                                      \
        return flip_negative_##type((type)(key - (type)rule.rotation) ^ (type)rule.flip, rule); \
    }
DEFINE_KEY_CODING(u8)
DEFINE_KEY_CODING(u16)
DEFINE_KEY_CODING(u32)
DEFINE_KEY_CODING(u64)
#undef DEFINE_KEY_CODING

STRUCT_INLINE u128 to_key_u128(u128 bits, key_rule rule) {
    u128 key = {bits.low ^ rule.low_flip, bits.high ^ rule.flip};
    return key;
}
STRUCT_INLINE u128 to_tie_key_u128(u128 bits, key_rule rule) { return to_key_u128(bits, rule); }
STRUCT_INLINE u128 from_key_u128(u128 key, key_rule rule) { return to_key_u128(key, rule); }

#ifndef __OPENCL_C_VERSION__
#include <kiln/types.h>

INLINE u64 key_top_bit(int64_t bytes) { return (u64)1 << (bytes < 8 ? 8 * bytes - 1 : 63); }

INLINE key_rule key_rule_create(kiln_dtype dtype, int64_t bytes, bool descending) {
    int fraction_bits = dtype == KILN_F16   ? 10
                        : dtype == KILN_F32 ? 23
                        : dtype == KILN_F64 ? 52
                                            : 0;
    bool has_sign = fraction_bits || dtype == KILN_I8 || dtype == KILN_I16 || dtype == KILN_I32 ||
                    dtype == KILN_I64 || dtype == KILN_I128;
    /* The flips leave the negative NaNs below -infinity, and the rotation wraps them to the top. */
    u64 negative_nans = ((u64)1 << fraction_bits) - 1, reverse = descending ? HIGHEST_u64 : 0;
    u64 magnitude = fraction_bits ? key_top_bit(bytes) - 1 : 0;
    return (key_rule){.negative_flip = magnitude,
                      .flip = (has_sign ? key_top_bit(bytes) : 0) ^ reverse,
                      .rotation = descending ? negative_nans : -negative_nans,
                      .low_flip = reverse,
                      .infinity = magnitude & ~negative_nans,
                      .negative_zero = fraction_bits ? key_top_bit(bytes) : 0};
}

/* The same order, for keys that are compared as signed integers. */
INLINE key_rule key_rule_signed(key_rule rule, int64_t bytes) {
    rule.flip ^= key_top_bit(bytes);
    return rule;
}
#endif

#endif
