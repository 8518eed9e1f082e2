/* Ranges and random numbers. Philox runs a block in each 64-bit lane and fills a buffer with words,
 * which loops that the compiler vectorises then turn into numbers. */
#include "cpu/kernels/creation/kernels.h"
#include "cpu/kernels/simd.h"

#define PHILOX_LANES vector_u64
#define PHILOX_CHAINS 2
#ifdef X86
typedef long long intrinsic_lanes __attribute__((vector_size(VECTOR_BYTES)));
#define PHILOX_PRODUCT(lanes, factor) \
    (vector_u64) X86(mul_epu32)((intrinsic_lanes)(lanes), (intrinsic_lanes)splat_u64(factor))
#endif
#include "cl/common/philox.h"

enum { BLOCK_BYTES = 16, BLOCKS = LANES(u64) };

#define EXACT_F32 0x1p24F /* it holds every integer up to this */

/* Stores value(i) for each i under `count`, in integers of `size` bytes. */
#define STORE_AS(type, value) \
    for (int i = 0; i < count; i++) ((type *)out)[i] = (type)(value)
#define STORE_INTEGERS(size, value)      \
    switch (size) {                      \
    case 1: STORE_AS(u8, value); break;  \
    case 2: STORE_AS(u16, value); break; \
    case 4: STORE_AS(u32, value); break; \
    default: STORE_AS(u64, value);       \
    }

static void range(const generation *rule, int64_t first, int count, void *restrict out) {
    const range_parameters line = *(const range_parameters *)rule->parameters;
    if (rule->dtype == KILN_F32) {
        f64 distance = (f64)(first - line.of_f32.anchor_index);
        f32 low = (f32)distance, high = (f32)(distance + count);
        if (low > line.of_f32.first_distance && high < line.of_f32.last_distance &&
            low > -EXACT_F32 && high < EXACT_F32)
            STORE_AS(f32, range_inner_f32(&line.of_f32, low + (f32)i));
        else
            STORE_AS(f32, range_value_f32(&line.of_f32, (f32)(distance + i)));
    } else if (rule->dtype == KILN_F64) {
        f64 distance = (f64)(first - line.of_f64.anchor_index);
        if (distance > line.of_f64.first_distance && distance + count < line.of_f64.last_distance)
            STORE_AS(f64, range_inner_f64(&line.of_f64, distance + i));
        else
            STORE_AS(f64, range_value_f64(&line.of_f64, distance + i));
    } else {
        STORE_INTEGERS(dtype_size(rule->dtype), integer_range_value(&line.integers, first + i))
    }
}

/* Even lanes hold the first half of the blocks and odd lanes the second, which x86 can put in order
 * without crossing the 16-byte parts of a vector. */
INLINE void store_blocks(char *out, const vector_u64 *pairs) {
#ifdef X86
    store_f64(out, X86(unpacklo_pd)((vector_f64)pairs[0], (vector_f64)pairs[1]));
    store_f64(out + VECTOR_BYTES, X86(unpackhi_pd)((vector_f64)pairs[0], (vector_f64)pairs[1]));
#else
    store_u64(out, (vector_u64){pairs[0][0], pairs[1][0]});
    store_u64(out + VECTOR_BYTES, (vector_u64){pairs[0][1], pairs[1][1]});
#endif
}

/* Words [first, first + count) of the stream, each of `size` bytes. */
static void draw_words(const random_draw *draw, int64_t first, int count, int size, void *words) {
    const u64 seed = draw->seed, stream = draw->stream;
    vector_u64 blocks = splat_u64(first * size / BLOCK_BYTES);
    for (int lane = 0; lane < BLOCKS; lane++) blocks[lane] += lane / 2 + lane % 2 * BLOCKS / 2;
    for (char *out = words, *end = out + (int64_t)count * size; out < end;) {
        vector_u64 counters[PHILOX_CHAINS], pairs[PHILOX_CHAINS][2];
        for (int i = 0; i < PHILOX_CHAINS; i++, blocks += BLOCKS) counters[i] = blocks;
        philox(seed, stream, counters, pairs);
        for (int i = 0; i < PHILOX_CHAINS; i++, out += sizeof *pairs) store_blocks(out, pairs[i]);
    }
}

#define DEFINE_FLOATS(type, word)                                                            \
    static void draw_uniform_##type(const generation *rule, int64_t first, int count,        \
                                    type *restrict out) {                                    \
        _Alignas(VECTOR_BYTES) word words[LONGEST_STRETCH];                                  \
        draw_words(rule->parameters, first, count, sizeof(word), words);                     \
        for (int i = 0; i < count; i++) out[i] = uniform_##type(words[i]);                   \
    }                                                                                        \
    static void draw_normal_##type(const generation *rule, int64_t first, int count,         \
                                   type *restrict out) {                                     \
        _Alignas(VECTOR_BYTES) word words[LONGEST_STRETCH];                                  \
        _Alignas(VECTOR_BYTES) type logs[LONGEST_STRETCH / 2], cosines[LONGEST_STRETCH / 2], \
            sines[LONGEST_STRETCH / 2];                                                      \
        int64_t pairs = count / 2;                                                           \
        draw_words(rule->parameters, first, count, sizeof(word), words);                     \
        for (int64_t i = 0; i < pairs; i++) {                                                \
            logs[i] = normal_unit_##type(words[2 * i]);                                      \
            sines[i] = normal_angle_##type(words[2 * i + 1]);                                \
        }                                                                                    \
        rule->log(pairs, logs, logs, NULL, NULL);                                            \
        rule->cos(pairs, cosines, sines, NULL, NULL);                                        \
        rule->sin(pairs, sines, sines, NULL, NULL);                                          \
        for (int64_t i = 0; i < pairs; i++) {                                                \
            type radius = MATHS_##type(sqrt)(-2 * logs[i]);                                  \
            out[2 * i] = radius * cosines[i];                                                \
            out[2 * i + 1] = radius * sines[i];                                              \
        }                                                                                    \
    }
DEFINE_FLOATS(f32, u32)
DEFINE_FLOATS(f64, u64)

static void uniform(const generation *rule, int64_t first, int count, void *out) {
    if (rule->dtype == KILN_F32)
        draw_uniform_f32(rule, first, count, out);
    else
        draw_uniform_f64(rule, first, count, out);
}

static void normal(const generation *rule, int64_t first, int count, void *out) {
    if (rule->dtype == KILN_F32)
        draw_normal_f32(rule, first, count, out);
    else
        draw_normal_f64(rule, first, count, out);
}

static u64 draw_again(const random_draw *draw, int64_t index, u64 attempt) {
    vector_u64 counters[PHILOX_CHAINS] = {{retry_block(index, attempt)}}, pairs[PHILOX_CHAINS][2];
    philox(draw->seed, draw->stream, counters, pairs);
    return pairs[0][0][0];
}

#define DEFINE_INTEGERS(word)                                                                  \
    static void draw_integers_##word(random_draw draw, int64_t size, int64_t first, int count, \
                                     void *restrict out) {                                     \
        _Alignas(VECTOR_BYTES) word words[LONGEST_STRETCH];                                    \
        draw_words(&draw, first, count, sizeof(word), words);                                  \
        int refused = 0;                                                                       \
        for (int i = 0; i < count; i++) refused += is_refused_##word(&draw, words[i]);         \
        for (int i = 0; i < count && refused; i++)                                             \
            for (u64 attempt = 1; is_refused_##word(&draw, words[i]); attempt++)               \
                words[i] = (word)draw_again(&draw, first + i, attempt);                        \
        STORE_INTEGERS(size, integer_from_##word(&draw, words[i]))                             \
    }
DEFINE_INTEGERS(u32)
DEFINE_INTEGERS(u64)

static void integers(const generation *rule, int64_t first, int count, void *out) {
    const random_draw *draw = rule->parameters;
    (draw->span <= NARROW_SPAN ? draw_integers_u32 : draw_integers_u64)(
        *draw, dtype_size(rule->dtype), first, count, out);
}

const creation_kernels ISA_SYMBOL(creation_table) = {range, uniform, normal, integers};
