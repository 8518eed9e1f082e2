#include "src/core/dtype.h"

#include <string.h>

#define TEMPLATE "cl/common/convert.h"
#include "src/core/each_type.h"

const dtype_info dtype_table[DTYPE_COUNT] = {
    [KILN_BOOL] = {"bool", 1, 1, TYPES_BOOL},   [KILN_I8] = {"i8", 1, 1, TYPES_SIGNED},
    [KILN_U8] = {"u8", 1, 1, TYPES_UNSIGNED},   [KILN_I16] = {"i16", 2, 2, TYPES_SIGNED},
    [KILN_U16] = {"u16", 2, 2, TYPES_UNSIGNED}, [KILN_I32] = {"i32", 4, 4, TYPES_SIGNED},
    [KILN_U32] = {"u32", 4, 4, TYPES_UNSIGNED}, [KILN_I64] = {"i64", 8, 8, TYPES_SIGNED},
    [KILN_U64] = {"u64", 8, 8, TYPES_UNSIGNED}, [KILN_F16] = {"f16", 2, 2, TYPES_FLOAT},
    [KILN_F32] = {"f32", 4, 4, TYPES_FLOAT},    [KILN_F64] = {"f64", 8, 8, TYPES_FLOAT},
    [KILN_C64] = {"c64", 8, 4, TYPES_COMPLEX},  [KILN_C128] = {"c128", 16, 8, TYPES_COMPLEX},
    [KILN_I128] = {"i128", 16, 8, TYPES_KEY},   [KILN_U128] = {"u128", 16, 8, TYPES_KEY},
};

const char *kiln_dtype_name(kiln_dtype dtype) {
    return dtype_is_valid(dtype) ? dtype_name(dtype) : NULL;
}

size_t kiln_dtype_size(kiln_dtype dtype) { return dtype_is_valid(dtype) ? dtype_size(dtype) : 0; }

static kiln_dtype wider(kiln_dtype a, kiln_dtype b) {
    return dtype_size(a) >= dtype_size(b) ? a : b;
}

static kiln_dtype promote_mixed_signs(kiln_dtype with_sign, kiln_dtype without) {
    switch (without) {
    case KILN_U8: return wider(with_sign, KILN_I16);
    case KILN_U16: return wider(with_sign, KILN_I32);
    case KILN_U32: return KILN_I64;
    default: return KILN_F64; /* as NumPy: no integer holds both */
    }
}

kiln_dtype dtype_promote(kiln_dtype a, kiln_dtype b) {
    if (dtype_table[a].kind == dtype_table[b].kind) return wider(a, b);
    kiln_dtype low = dtype_table[a].kind < dtype_table[b].kind ? a : b, high = low == a ? b : a;
    if (dtype_is(low, TYPES_SIGNED) && dtype_is(high, TYPES_UNSIGNED))
        return promote_mixed_signs(low, high);
    return low == KILN_F64 ? KILN_C128 : high;
}

bool dtype_holds(kiln_dtype dtype, int64_t value) {
    int bits = 8 * dtype_table[dtype].size;
    if (dtype_is(dtype, TYPES_UNSIGNED)) return value >= 0 && (bits == 64 || value >> bits == 0);
    return value >> (bits - 1) == 0 || value >> (bits - 1) == -1;
}

#define CONVERT(type)                                                                              \
    case DTYPE_##type: {                                                                           \
        type value =                                                                               \
            number->is_integer ? from_i64_##type(number->integer) : from_f64_##type(number->real); \
        memcpy(result.bytes, &value, sizeof value);                                                \
        break;                                                                                     \
    }

element constant_convert(const constant *number, kiln_dtype dtype) {
    element result = {0};
    switch (dtype_component(dtype)) {
        EACH_REAL_TYPE(CONVERT)
    case KILN_F16: {
        f16 value = from_f64_f16(number->real);
        memcpy(result.bytes, &value, sizeof value);
        break;
    }
    default: result.bytes[0] = number->real != 0; /* bool */
    }
    return result;
}
