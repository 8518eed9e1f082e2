/* Median filters by selection networks, with a pixel in each lane. */
#include "cl/common/selection.h"
#include "cpu/kernels/morphology/kernels.h"
#include "cpu/kernels/morphology/order.h"

#define VALUE TYPED(vector)
#define WORD TRAIT(UNSIGNED)
#define WORDS JOIN(vector_, WORD)
#define LESSER TYPED(lesser)
#define GREATER TYPED(greater)
#define SQUARE(name) JOIN(TYPED(name), JOIN(_, SIDE))

#define T u8
#include "cpu/kernels/morphology/networks_of_type.h"
#define T i16
#include "cpu/kernels/morphology/networks_of_type.h"
#define T i32
#include "cpu/kernels/morphology/networks_of_type.h"
#define T i64
#include "cpu/kernels/morphology/networks_of_type.h"
#define HAS_FASTER_F64 (VECTOR_BYTES < 64)
#if HAS_FASTER_F64
#define T f64
#include "cpu/kernels/morphology/networks_of_type.h"
#endif

#define ENTRY(type) \
    { encode_##type, {square_##type##_3, square_##type##_5, square_##type##_7}, listed_##type }
const network_table ISA_SYMBOL(median_networks) = {{ENTRY(u8), ENTRY(i16), ENTRY(i32), ENTRY(i64)},
#if HAS_FASTER_F64
                                                   ENTRY(f64)
#endif
};
