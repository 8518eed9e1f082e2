/* Element types: their properties, promotion and the conversion of constants. */
#ifndef SRC_CORE_DTYPE_H
#define SRC_CORE_DTYPE_H

#include "src/core/common.h"

enum { DTYPE_COUNT = KILN_U128 + 1, WIDEST_ELEMENT = 16 };

/* Sets of types, as bit masks. */
typedef enum type_set {
    TYPES_BOOL = 1,
    TYPES_SIGNED = 2,
    TYPES_UNSIGNED = 4,
    TYPES_FLOAT = 8,
    TYPES_COMPLEX = 16,
    TYPES_KEY = 32, /* the 128-bit integers */
    TYPES_INTEGER = TYPES_SIGNED | TYPES_UNSIGNED,
    TYPES_BITS = TYPES_BOOL | TYPES_INTEGER,
    TYPES_REAL = TYPES_INTEGER | TYPES_FLOAT,
    TYPES_ORDERED = TYPES_BOOL | TYPES_REAL,
    TYPES_NUMBER = TYPES_REAL | TYPES_COMPLEX,
    TYPES_ANY = TYPES_BOOL | TYPES_NUMBER
} type_set;

typedef struct dtype_info {
    const char *name;
    int size, alignment;
    type_set kind;
} dtype_info;

extern const dtype_info dtype_table[DTYPE_COUNT];

static inline bool dtype_is_valid(kiln_dtype dtype) { return (unsigned)dtype < DTYPE_COUNT; }
static inline int64_t dtype_size(kiln_dtype dtype) { return dtype_table[dtype].size; }
static inline const char *dtype_name(kiln_dtype dtype) { return dtype_table[dtype].name; }
static inline bool dtype_is(kiln_dtype dtype, unsigned set) {
    return dtype_table[dtype].kind & set;
}
static inline bool dtype_needs_fp64(kiln_dtype dtype) {
    return dtype == KILN_F64 || dtype == KILN_C128;
}

/* Kernels know bool as u8. */
static inline kiln_dtype dtype_in_kernels(kiln_dtype dtype) {
    return dtype == KILN_BOOL ? KILN_U8 : dtype;
}

/* The type of a complex number's parts; any other type is its own. */
static inline kiln_dtype dtype_component(kiln_dtype dtype) {
    return dtype == KILN_C64 ? KILN_F32 : dtype == KILN_C128 ? KILN_F64 : dtype;
}

static inline int dtype_parts(kiln_dtype dtype) { return dtype_is(dtype, TYPES_COMPLEX) ? 2 : 1; }

/* Of 1 to 16 bytes, for kernels that only move elements. */
static inline kiln_dtype dtype_unsigned(int64_t bytes) {
    static const kiln_dtype types[] = {KILN_U8, KILN_U16, KILN_U32, KILN_U64, KILN_U128};
    return types[__builtin_ctzll(bytes)];
}

/* f16 is computed as f32; any other type is its own. */
static inline kiln_dtype dtype_widen_half(kiln_dtype dtype) {
    return dtype == KILN_F16 ? KILN_F32 : dtype;
}

/* The float type in which values of a real type are worked on. */
static inline kiln_dtype dtype_working_float(kiln_dtype dtype) {
    return dtype == KILN_F32 || dtype_size(dtype) <= 2 ? KILN_F32 : KILN_F64;
}

/* Neither type may be a 128-bit integer. */
kiln_dtype dtype_promote(kiln_dtype a, kiln_dtype b);

/* Whether `value` is in the range of an integer type. */
bool dtype_holds(kiln_dtype dtype, int64_t value);

/* A number as the caller wrote it, before it has a type. */
typedef struct constant {
    bool is_integer;
    int64_t integer;
    double real;
} constant;

/* One element of any type. */
typedef struct element {
    _Alignas(WIDEST_ELEMENT) unsigned char bytes[WIDEST_ELEMENT];
} element;

element constant_convert(const constant *number, kiln_dtype dtype);

#endif
