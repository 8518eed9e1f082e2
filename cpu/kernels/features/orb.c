/* ORB's pyramid, ranking and descriptors. A level is at least half as wide as the one before, so
 * WINDOW_PIXELS of it come from 16 adjacent bytes, which one shuffle pairs for one multiply-add. */
#include "cpu/kernels/features/kernels.h"
#include "cpu/kernels/simd.h"

static void plan_shrink(const shrinking *job) {
    u64 step = shrink_step(job->from->width, job->to->width);
    for (i32 x = 0; x < job->to->pitch; x++) {
        shrink_run *run = &job->runs[x / SHRINK_RUN];
        u64 position = shrink_position(step, x < job->to->width ? x : job->to->width - 1);
        i64 lane = x % SHRINK_RUN;
        if (lane % WINDOW_PIXELS == 0) run->windows[lane / WINDOW_PIXELS] = shrink_first(position);
        run->picks[2 * lane] = (u8)(shrink_first(position) - run->windows[lane / WINDOW_PIXELS]);
        run->picks[2 * lane + 1] = run->picks[2 * lane] + 1;
        run->weights[2 * lane] = (1 << BLEND_BITS) - shrink_weight(position);
        run->weights[2 * lane + 1] = shrink_weight(position);
    }
}

#ifdef __AVX2__
INLINE __m256i load_32(const u8 *bytes) { return _mm256_loadu_si256((const void *)bytes); }

/* shrink_blend of each pair of bytes. */
INLINE __m256i blend_pairs(__m256i pairs, __m256i weights) {
    return _mm256_mulhrs_epi16(_mm256_maddubs_epi16(pairs, weights),
                               _mm256_set1_epi16(1 << (15 - BLEND_BITS)));
}

/* Levels are over 32 pixels wide. */
INLINE void blend_rows(u8 *out, const u8 *upper, const u8 *lower, i32 width, u8 weight) {
    __m256i weights = _mm256_set1_epi16((i16)(weight << 8 | ((1 << BLEND_BITS) - weight)));
    for (i64 next = 0; next < width; next += 32) {
        i64 x = next < width - 32 ? next : width - 32;
        __m256i a = load_32(upper + x), b = load_32(lower + x);
        _mm256_storeu_si256((void *)(out + x),
                            _mm256_packus_epi16(blend_pairs(_mm256_unpacklo_epi8(a, b), weights),
                                                blend_pairs(_mm256_unpackhi_epi8(a, b), weights)));
    }
}

INLINE __m256i blend_run(const u8 *row, const shrink_run *run) {
    __m256i windows = _mm256_loadu2_m128i((const void *)(row + run->windows[1]),
                                          (const void *)(row + run->windows[0]));
    return blend_pairs(_mm256_shuffle_epi8(windows, load_32(run->picks)), load_32(run->weights));
}

INLINE void blend_columns(u8 *out, const u8 *row, const shrink_run *runs, i32 width) {
    for (i64 x = 0; x < width; x += 32, runs += 2) {
        __m256i packed = _mm256_packus_epi16(blend_run(row, runs), blend_run(row, runs + 1));
        _mm256_storeu_si256((void *)(out + x),
                            _mm256_permute4x64_epi64(packed, _MM_SHUFFLE(3, 1, 2, 0)));
    }
}
#else
INLINE void blend_rows(u8 *restrict out, const u8 *upper, const u8 *lower, i32 width, u8 weight) {
    for (i32 x = 0; x < width; x++) out[x] = shrink_blend(upper[x], lower[x], weight);
}

INLINE void blend_columns(u8 *restrict out, const u8 *row, const shrink_run *runs, i32 width) {
    for (i64 x = 0; x < width; x += SHRINK_RUN, runs++) {
        u8 pairs[2 * SHRINK_RUN];
        UNROLL_FULLY
        for (i64 i = 0; i < SHRINK_RUN; i++)
            memcpy(pairs + 2 * i, row + runs->windows[i / WINDOW_PIXELS] + runs->picks[2 * i], 2);
        for (i64 i = 0; i < SHRINK_RUN; i++)
            out[x + i] = shrink_blend(pairs[2 * i], pairs[2 * i + 1], runs->weights[2 * i + 1]);
    }
}
#endif

static void shrink(const shrinking *job, i32 top, i32 bottom, u8 *row) {
    const search_level *from = job->from, *to = job->to;
    u64 step = shrink_step(from->height, to->height);
    for (i32 y = top; y < bottom; y++) {
        u64 position = shrink_position(step, y);
        blend_rows(row, job->source + shrink_first(position) * from->pitch,
                   job->source + shrink_second(position) * from->pitch, from->width,
                   shrink_weight(position));
        blend_columns(job->target + y * to->pitch, row, job->runs, to->width);
    }
}

static void rank(const search_level *level, const u8 *pixels, i64 *keys, i64 count) {
    for (i64 i = 0; i < count; i++) keys[i] = ranked_key(level, pixels, keys[i]);
}

static void describe(const search_level *level, const u8 *pixels, i64 key,
                     const test_pattern *pattern, f32 *point, u8 *descriptor) {
    _Alignas(VECTOR_BYTES) patch_sums sums;
    describe_point(&sums, level, pixels, key, pattern, point, descriptor, 0, 1);
}

const orb_kernels ISA_SYMBOL(features_orb) = {plan_shrink, shrink, rank, describe};
