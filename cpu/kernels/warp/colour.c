/* Colour conversions. Pixels of u8 stay interleaved, one in each 32-bit lane, so that a matrix is
 * two dot products of i16 pairs for each result. A block is four vectors of pixels. */
#include "cpu/kernels/warp/bytes.h"

#define T u16
#include "cpu/kernels/warp/colour_of_type.h"
#define T f32
#include "cpu/kernels/warp/colour_of_type.h"
#define T f64
#include "cpu/kernels/warp/colour_of_type.h"

enum { BLOCK = 4 * WORDS, AHEAD_BYTES = 2 * KIB };

INLINE int source_bytes(int source) { return source == SOURCE_NV12 ? 1 : source; }

/* Gives each segment the `size` words that hold its pixels, from word `first` of a vector on. */
#define SPREAD_WORD(i, size, first) (((first) + (i) / 4 * (size) + (i) % 4 % (size)) % WORDS)
#define SPREAD(words, size, first) \
    __builtin_shufflevector(words, words, EACH_WORD(SPREAD_WORD, size, first))

/* Part 0 to 3 of a block, with each segment's pixels at its start. */
INLINE vector_u32 read_part(const u8 *block, int size, int part) {
    const int wanted = part * size * WORDS, last = (size - 1) * VECTOR_BYTES;
    const int start = size == 3 ? (int)min64(wanted, last) : wanted / VECTOR_BYTES * VECTOR_BYTES;
    if (size == 3 && part < 3 && SEGMENTS == 2)
        return load_segments((const char *)block + wanted, (int64_t[]){EACH_SEGMENT(TRIPLE, 0)});
    const int quarters = (wanted - start) / WORDS;
    vector_u32 words = load_u32(block + start);
#define SPREAD_FROM(size)                             \
    (quarters == 0   ? SPREAD(words, size, 0)         \
     : quarters == 1 ? SPREAD(words, size, WORDS / 4) \
     : quarters == 2 ? SPREAD(words, size, WORDS / 2) \
                     : SPREAD(words, size, 3 * WORDS / 4))
    return size == 4   ? words
           : size == 3 ? SPREAD_FROM(3)
           : size == 2 ? SPREAD_FROM(2)
                       : SPREAD_FROM(1);
}

#define SECOND_WORD(i, unused) ((i) % 4 == 1 ? WORDS + (i) : (i))
INLINE vector_u32 read_pixels(colour_form form, const u8 *source, const u8 *chroma, int part) {
    vector_u32 words = read_part(source, source_bytes(form.source), part);
    if (form.source != SOURCE_NV12) return words;
    return __builtin_shufflevector(words, read_part(chroma, 1, part), EACH_WORD(SECOND_WORD, 0));
}

INLINE vector_i32 weigh(const colour_job *job, int row, vector_u32 outer, vector_u32 middle) {
    return (dot_pairs(outer, splat_u32(job->outer_weights[row])) +
            dot_pairs(middle, splat_u32(job->middle_weights[row])) + job->offsets[row]) >>
           job->shift;
}

INLINE void convert_lane(int step, const f32 *rule, f32 *a, f32 *b, f32 *c) {
    f32 pixel[] = {*a, *b, *c};
    (step == COLOUR_TO_HSV ? to_hsv_f32 : from_hsv_f32)(pixel, rule);
    *a = pixel[0] + ROUNDER_f32;
    *b = pixel[1] + ROUNDER_f32;
    *c = pixel[2] + ROUNDER_f32;
}

typedef struct block_orders {
    vector_u8 read[3], write, opaque;
} block_orders;

INLINE void convert_hsv(const colour_job *job, colour_form form, const block_orders *orders,
                        u8 *target, const u8 *source) {
    f32 planes[3][BLOCK];
#pragma GCC unroll 12
    for (int i = 0; i < 12; i++) {
        vector_u32 channel =
            shuffle_bytes(read_part(source, form.source, i / 3), orders->read[i % 3]);
        store_f32(planes[i % 3] + i / 3 * WORDS,
                  __builtin_convertvector((vector_i32)channel, vector_f32));
    }
#pragma omp simd
    for (int i = 0; i < BLOCK; i++)
        convert_lane(form.step, job->rule.singles, planes[0] + i, planes[1] + i, planes[2] + i);
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK; i += WORDS) {
        vector_u32 bytes = (load_u32(planes[0] + i) & UINT8_MAX) | load_u32(planes[1] + i) << 8 |
                           load_u32(planes[2] + i) << 16;
        write_pixels(target + i * form.channels,
                     shuffle_bytes(form.channels == 4 ? bytes | 0xff000000 : bytes, orders->write),
                     form.channels, i == BLOCK - WORDS);
    }
}

INLINE void convert_block(const colour_job *job, colour_form form, const block_orders *orders,
                          u8 *target, const u8 *source, const u8 *chroma) {
    if (form.step >= COLOUR_TO_HSV) {
        convert_hsv(job, form, orders, target, source);
        return;
    }
    vector_i32 greys[4];
#pragma GCC unroll 4
    for (int part = 0; part < 4; part++) {
        vector_u32 bytes = read_pixels(form, source, chroma, part);
        if (form.step == COLOUR_MATRIX) {
            vector_u32 outer = shuffle_bytes(bytes, orders->read[0]),
                       middle = shuffle_bytes(bytes, orders->read[1]);
            greys[part] = weigh(job, 0, outer, middle);
            if (form.channels == 1) continue;
            bytes = saturate_bytes(greys[part], weigh(job, 1, outer, middle),
                                   weigh(job, 2, outer, middle), splat_i32(UINT8_MAX));
        }
        bytes = shuffle_bytes(bytes, orders->write);
        if (form.step == COLOUR_COPY && form.source < 4 && form.channels == 4)
            bytes |= (vector_u32)orders->opaque;
        write_pixels(target + part * WORDS * form.channels, bytes, form.channels, part == 3);
    }
    if (form.channels == 1) store_u32(target, saturate_in_order(greys));
}

/* The last block overlaps the one before. Fewer pixels than a block go through copies. */
INLINE void convert_blocks(const colour_job *given, colour_form form, u8 *target, const u8 *source,
                           const u8 *chroma, int64_t count) {
    const colour_job job = *given;
    const block_orders orders = {{repeat_segment(job.read_orders[0]),
                                  repeat_segment(job.read_orders[1]),
                                  repeat_segment(job.read_orders[2])},
                                 repeat_segment(job.write_order),
                                 repeat_segment(job.opaque)};
    for (int64_t next = 0; next < count; next += BLOCK) {
        int64_t i = min64(next, count - BLOCK);
        for (int line = 0; line < BLOCK * source_bytes(form.source); line += CACHE_LINE)
            prefetch_at((const char *)source, i * source_bytes(form.source) + line + AHEAD_BYTES);
        convert_block(&job, form, &orders, target + i * form.channels,
                      source + i * source_bytes(form.source), chroma + i);
    }
}

#define BYTE_FORM(step, kind, channels)                                                           \
    case COLOUR_FORM(COLOUR_##step, kind, channels):                                              \
        convert_blocks(job, (colour_form){COLOUR_##step, kind, channels}, target, source, chroma, \
                       count);                                                                    \
        break;

static void convert_u8(const colour_job *job, void *target, const void *source, const void *chroma,
                       int64_t count) {
    if (count < BLOCK) {
        u8 pixels[4 * BLOCK] = {0}, pairs[BLOCK] = {0}, results[4 * BLOCK];
        memcpy(pixels, source, count * source_bytes(job->form.source));
        memcpy(pairs, chroma, count);
        convert_u8(job, results, pixels, pairs, BLOCK);
        memcpy(target, results, count * job->form.channels);
        return;
    }
    switch (COLOUR_FORM(job->form.step, job->form.source, job->form.channels)) {
        EACH_PLAIN_COLOUR_FORM(BYTE_FORM)
        EACH_CAMERA_FORM(BYTE_FORM)
    default: __builtin_unreachable();
    }
}

const colour_kernels ISA_SYMBOL(colour_table) = {{[KILN_U8] = convert_u8,
                                                  [KILN_U16] = convert_row_u16,
                                                  [KILN_F32] = convert_row_f32,
                                                  [KILN_F64] = convert_row_f64}};
