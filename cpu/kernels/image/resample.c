#include "cpu/kernels/image/resample.h"

#include "cpu/kernels/warp/bytes.h"

/* The ways to weigh taps along a row. */
typedef enum weighing { BY_LINE, BY_LINE_WITH_CARE, BY_PAIRS, BY_CUBIC, BY_AREA } weighing;

#define T f32
#include "cpu/kernels/image/blend_vectors.h"
#define T f64
#include "cpu/kernels/image/blend_vectors.h"

#define TEMPLATE "cpu/kernels/image/resample_of_type.h"
#define REAL_TYPES_ONLY
#include "src/core/each_type.h"

#define ENTRY(type) \
    [DTYPE_##type] = {along_##type, between_##type, accumulate_##type, average_##type},
const resample_table ISA_SYMBOL(image_resample) = {{EACH_REAL_TYPE(ENTRY)}, SHUFFLES_BYTES};
