/* Values to signed keys, and back. */
#include "cpu/kernels/sort/kernels.h"

#define DEFINE_CODING(type, key_type, widen)                                                  \
    static void encode_##type(void *keys, const void *values, int64_t count, key_rule rule) { \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)((key_type *)keys)[i] =        \
            widen to_key_##type(((const type *)values)[i], rule);                             \
    }                                                                                         \
    static void decode_##type(void *values, const void *keys, int64_t count, key_rule rule) { \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++)((type *)values)[i] =          \
            from_key_##type(((const key_type *)keys)[i], rule);                               \
    }
DEFINE_CODING(u8, i16, (i8))
DEFINE_CODING(u16, u16, )
DEFINE_CODING(u32, u32, )
DEFINE_CODING(u64, u64, )

/* The same both ways. */
static void code_u128(void *target, const void *source, int64_t count, key_rule rule) {
    for (int64_t i = 0; i < count; i++)
        ((u128 *)target)[i] = to_key_u128(((const u128 *)source)[i], rule);
}

const coding_list ISA_SYMBOL(sort_coding) = {{{encode_u8, decode_u8},
                                              {encode_u16, decode_u16},
                                              {encode_u32, decode_u32},
                                              {encode_u64, decode_u64},
                                              {code_u128, code_u128}}};
