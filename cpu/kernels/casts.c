/* A loop for every conversion that program_cast uses. */
#include "cpu/kernels/map_loop.h"
#include "cpu/kernels/simd.h"

#define TEMPLATE "cl/common/convert.h"
#include "src/core/each_type.h"

#define DTYPE_f16 KILN_F16

/* clang-format off */
#define CASTS_TO(to) \
    CAST(i8, to) CAST(u8, to) CAST(i16, to) CAST(u16, to) CAST(i32, to) CAST(u32, to) \
    CAST(i64, to) CAST(u64, to) CAST(f32, to) CAST(f64, to)
#define ALL_CASTS \
    EACH_REAL_TYPE(CASTS_TO) \
    CAST(f16, f32) CAST(f32, f16) CAST(f64, f16) \
    CAST(f32, c64) CAST(f64, c128) CAST(c64, c128) CAST(c128, c64)
/* clang-format on */

#define CAST(from, to) MAP_LOOP(cast_##from##_##to, to, from, from, from_##from##_##to(a[i]))
ALL_CASTS
#undef CAST

enum { CLAMPED_ELEMENTS = 256 };

/* Where the compiler sees the limits or the conversion, it selects among the narrow results
 * instead, which takes four times as long. */
static void clamp_floats(int64_t count, f32 *out, const f32 *values, volatile const f32 *limits) {
    const f32 lowest = limits[0], highest = limits[1];
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        f32 x = values[i] > lowest ? values[i] : lowest;
        x = x < highest ? x : highest;
        out[i] = from_bits_f32(to_bits_f32(x) & -(u32)!isnan(values[i]));
    }
}

#define SATURATING(to)                                                                    \
    static void saturate_to_##to(int64_t count, void *out, const void *a, const void *b,  \
                                 const void *c) {                                         \
        f32 clamped[CLAMPED_ELEMENTS], limits[] = {LOWEST_##to, HIGHEST_##to};            \
        for (int64_t done = 0; done < count; done += CLAMPED_ELEMENTS) {                  \
            int64_t size = min64(count - done, CLAMPED_ELEMENTS);                         \
            clamp_floats(size, clamped, (const f32 *)a + done, limits);                   \
            _Pragma("omp simd") for (int64_t i = 0; i < size; i++)((to *)out)[done + i] = \
                (to)(i32)clamped[i];                                                      \
        }                                                                                 \
        (void)b, (void)c;                                                                 \
    }
#define NARROW_CASTS SATURATING(i8) SATURATING(u8) SATURATING(i16) SATURATING(u16)
NARROW_CASTS
#undef SATURATING
#define SATURATING(to) {OP_cast, KILN_F32, DTYPE_##to, saturate_to_##to},

#ifdef __F16C__
/* These differ from the portable loops only in the payload of a NaN. */
static void widen_halves(int64_t count, void *out, const void *a, const void *b, const void *c) {
    int64_t i = 0;
    for (; i + 8 <= count; i += 8)
        _mm256_storeu_ps((f32 *)out + i,
                         _mm256_cvtph_ps(_mm_loadu_si128((const __m128i_u *)((const f16 *)a + i))));
    for (; i < count; i++) ((f32 *)out)[i] = _cvtsh_ss(((const f16 *)a)[i]);
    (void)b, (void)c;
}

static void narrow_to_halves(int64_t count, void *out, const void *a, const void *b,
                             const void *c) {
    int64_t i = 0;
    for (; i + 8 <= count; i += 8)
        _mm_storeu_si128(
            (__m128i_u *)((f16 *)out + i),
            _mm256_cvtps_ph(_mm256_loadu_ps((const f32 *)a + i), _MM_FROUND_TO_NEAREST_INT));
    for (; i < count; i++)
        ((f16 *)out)[i] = _cvtss_sh(((const f32 *)a)[i], _MM_FROUND_TO_NEAREST_INT);
    (void)b, (void)c;
}

#define HALF_CASTS \
    {OP_cast, KILN_F16, KILN_F32, widen_halves}, {OP_cast, KILN_F32, KILN_F16, narrow_to_halves},
#else
#define HALF_CASTS
#endif

#define CAST(from, to) {OP_cast, DTYPE_##from, DTYPE_##to, cast_##from##_##to},
/* Later entries win. */
static const map_entry entries[] = {ALL_CASTS NARROW_CASTS HALF_CASTS{0}};

const map_list ISA_SYMBOL(portable_casts) = {entries};
