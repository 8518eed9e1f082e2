/* Statuses, element types, handles and shapes. */
#ifndef KILN_TYPES_H
#define KILN_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION "0.1.0"

#ifdef __cplusplus
#define KILN_API extern "C" __attribute__((visibility("default")))
#else
#define KILN_API __attribute__((visibility("default")))
#endif

#define KILN_MAX_RANK 8
/* The most elements in one array, views included. */
#define KILN_MAX_ELEMENTS (INT64_C(1) << 48)
/* As the axis of a reduction: reduce the whole array to one value. */
#define KILN_ALL_AXES INT32_MIN

typedef enum kiln_status {
    KILN_OK = 0,
    KILN_ERROR_ARGUMENT,    /* a null pointer, or a parameter outside its range */
    KILN_ERROR_SHAPE,       /* shapes or axes that do not fit the op */
    KILN_ERROR_TYPE,        /* an element type that the op does not take */
    KILN_ERROR_HANDLE,      /* an array or scope that has been freed, or never existed */
    KILN_ERROR_SIZE,        /* past a stated limit, or a buffer of the wrong length */
    KILN_ERROR_MEMORY,      /* out of host or device memory */
    KILN_ERROR_DEVICE,      /* no such device, or its driver failed */
    KILN_ERROR_UNSUPPORTED, /* the pinned device cannot do this work */
    KILN_ERROR_VALUE,       /* found when computing: an index out of range, a singular matrix */
    KILN_ERROR_FILE         /* a file that cannot be read or written, or is malformed */
} kiln_status;

typedef enum kiln_dtype {
    KILN_BOOL, /* one byte, 0 or 1 */
    KILN_I8,
    KILN_U8,
    KILN_I16,
    KILN_U16,
    KILN_I32,
    KILN_U32,
    KILN_I64,
    KILN_U64,
    KILN_F16, /* stored as half, computed as f32 */
    KILN_F32,
    KILN_F64,
    KILN_C64,  /* two f32: real, imaginary */
    KILN_C128, /* two f64 */
    KILN_I128, /* 128-bit integers, low word first, can be viewed, copied and sorted */
    KILN_U128
} kiln_dtype;

typedef struct kiln_context kiln_context;
typedef struct kiln_scope kiln_scope;

/* A handle to an immutable array, passed by value. A failed op returns the all-zero handle. */
typedef struct kiln_array {
    uint32_t slot;
    uint32_t generation;
} kiln_array;

/* For an optional operand that is left out. */
#ifdef __cplusplus
#define KILN_NO_ARRAY (kiln_array{0, 0})
#else
#define KILN_NO_ARRAY ((kiln_array){0, 0})
#endif

/* KILN_SHAPE(2, 3) stands for the two arguments `rank, shape`. */
#ifdef __cplusplus
struct kiln_shape_literal {
    int rank;
    int64_t sizes[KILN_MAX_RANK];
    template <typename... Sizes>
    explicit kiln_shape_literal(Sizes... list)
        : rank(sizeof...(list)), sizes{static_cast<int64_t>(list)...} {}
    const int64_t *data() const { return sizes; }
};
template <typename... Sizes> char (&kiln_shape_rank(Sizes...))[sizeof...(Sizes)];
#define KILN_SHAPE(...) \
    static_cast<int>(sizeof(kiln_shape_rank(__VA_ARGS__))), kiln_shape_literal(__VA_ARGS__).data()
#else
#define KILN_SHAPE(...) \
    (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), ((const int64_t[]){__VA_ARGS__})
#endif

/* A set of axes, to pass as the `axis` of an op that takes several: NumPy's axis=(0, 2) is
 * KILN_AXES(0, 2). The op reports a bad or repeated axis. */
KILN_API int kiln_axes(int count, const int64_t *axes);
#define KILN_AXES(...) kiln_axes(KILN_SHAPE(__VA_ARGS__))

/* The same axis, set or KILN_ALL_AXES, and the reduced axes stay in the result with size 1. */
KILN_API int kiln_keepdims(int axis);

/* The message of the last status other than KILN_OK that a call returned on this thread. */
KILN_API const char *kiln_last_error(void);

/* "bool", "u8", "f32" and so on; NULL for a value that is not a type. */
KILN_API const char *kiln_dtype_name(kiln_dtype dtype);

/* Bytes per element; 0 for a value that is not a type. */
KILN_API size_t kiln_dtype_size(kiln_dtype dtype);

#endif
