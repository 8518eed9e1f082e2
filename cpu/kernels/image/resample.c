#include "cpu/kernels/image/resample.h"

#include "cpu/kernels/warp/bytes.h"

/* The ways to weigh taps along a row. */
typedef enum weighing { BY_LINE, BY_LINE_WITH_CARE, BY_PAIRS, BY_CUBIC, BY_AREA } weighing;

enum { SEGMENTS = VECTOR_BYTES / SEGMENT_BYTES };

INLINE vector_u32 load_segments(const char *row, const int64_t *sources) {
#define SEGMENT(i) _mm_loadu_si128((const void *)(row + sources[i]))
#define SEGMENT_PAIR(i) _mm256_set_m128i(SEGMENT((i) + 1), SEGMENT(i))
#if VECTOR_BYTES == 64
    return (vector_u32)_mm512_inserti64x4(_mm512_castsi256_si512(SEGMENT_PAIR(0)), SEGMENT_PAIR(2),
                                          1);
#elif VECTOR_BYTES == 32
    return (vector_u32)SEGMENT_PAIR(0);
#else
    return load_u32(row + sources[0]);
#endif
}

/* `targets` count in `size` bytes. */
INLINE void store_segments(vector_u32 values, void *row, const i32 *targets, int64_t size) {
    typedef u32 segment __attribute__((vector_size(SEGMENT_BYTES)));
#define PART(i, unused) \
    __builtin_shufflevector(values, values, 4 * (i), 4 * (i) + 1, 4 * (i) + 2, 4 * (i) + 3)
    const segment parts[] = {EACH_SEGMENT(PART, 0)};
    for (int i = 0; i < SEGMENTS; i++)
        memcpy((char *)row + targets[i] * size, &parts[i], SEGMENT_BYTES);
}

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
