/* Template: conversions to T. from_f32_i8 casts an f32 to i8; nearest_f32_i8 rounds it first. */
#include "cl/common/half.h"

#if T_IS_COMPLEX

#define FROM_COMPONENT(type) \
    STRUCT_INLINE T TYPED(from_##type)(type x) { return (T){x, 0}; }
#define FROM_COMPLEX(type)                                          \
    STRUCT_INLINE T TYPED(from_##type)(type x) {                    \
        return (T){(TRAIT(COMPONENT))x.re, (TRAIT(COMPONENT))x.im}; \
    }
#if TRAIT(BITS) == 128
FROM_COMPONENT(f64)
FROM_COMPLEX(c64)
#else
FROM_COMPONENT(f32)
#if HAS_FP64
FROM_COMPLEX(c128)
#endif
#endif
#undef FROM_COMPONENT
#undef FROM_COMPLEX

#else

#define FROM_INTEGER(type) \
    INLINE T TYPED(from_##type)(type x) { return (T)x; }

#if T_IS_FLOAT
#define FROM_FLOAT(type) \
    FROM_INTEGER(type)   \
    INLINE T TYPED(nearest_##type)(type x) { return (T)x; }
#else
/* Mesa crashes on converting a float straight to 8 bits. */
#if TRAIT(BITS) < 32
#define WHOLE i32
#else
#define WHOLE T
#endif
/* A highest value that the float cannot hold rounds up to a power of two, which is out of range. */
#define FROM_FLOAT(type)                                                   \
    INLINE T TYPED(from_##type)(type x) {                                  \
        type raised = x < (type)TRAIT(LOWEST) ? (type)TRAIT(LOWEST) : x;   \
        T inside = (T)(WHOLE)(raised < (type)TRAIT(HIGHEST) ? raised : 0); \
        return x >= (type)TRAIT(HIGHEST) ? (T)TRAIT(HIGHEST) : inside;     \
    }                                                                      \
    INLINE T TYPED(nearest_##type)(type x) { return TYPED(from_##type)(MATHS_##type(rint)(x)); }
#endif

EACH_INTEGER_TYPE(FROM_INTEGER)
FROM_FLOAT(f32)
#if HAS_FP64
FROM_FLOAT(f64)
#endif
#undef FROM_INTEGER
#undef FROM_FLOAT
#undef WHOLE

#endif
