/* Part of warp.c: blends that read their windows in place, for pixels of up to 32 bits. With u8,
 * and with one channel, each lane is a pixel, and a row of its window is one to four words.
 * Otherwise each segment is a pixel. */
#include "cl/common/rounder.h"

#define T f32
#include "cpu/kernels/image/blend_vectors.h"

INLINE u64 bytes_at(const char *source, i32 offset, int bytes) {
    u64 value = 0;
    memcpy(&value, source + offset, bytes);
    return value;
}

/* Each half of a segment's pixels is loaded apart, so that no shuffle leaves the segment. */
#define WORD_AT(i, unused) (u32) bytes_at(source, offsets[i], sizeof(u32))
#define PAIRS_AT(i, half)                                     \
    bytes_at(source, offsets[4 * (i) + (half)], sizeof(u64)), \
        bytes_at(source, offsets[4 * (i) + (half) + 1], sizeof(u64))
#define WORD_OF_PAIR(i, word) ((i) / 4 * 4 + (i) % 2 * 2 + (i) % 4 / 2 * WORDS + (word))

#define OFFSET_OF(i, step) offsets[(step) * (i)]
#define HALF_OF_PAIRS(i, half) ((i) / 4 * 4 + (i) % 2 + (i) % 4 / 2 * WORDS + 2 * (half))

INLINE vector_u32 gather_segments(const char *source, const i32 *offsets, int step) {
    return load_segments(source, (int64_t[]){EACH_SEGMENT(OFFSET_OF, step)});
}

/* Word `index` of each window's row; `words` is how many are wanted in all. */
INLINE vector_u32 gather_word(const char *source, const i32 *offsets, int words, int index) {
    if (words == 1) return (vector_u32){EACH_WORD(WORD_AT, 0)};
    vector_u32 pairs[2];
    for (int half = 0; half < 2 && words > 2; half++) {
        vector_u32 a = gather_segments(source, offsets + 2 * half, 4),
                   b = gather_segments(source, offsets + 2 * half + 1, 4);
        pairs[half] = index < 2 ? __builtin_shufflevector(a, b, EACH_WORD(HALF_OF_PAIRS, 0))
                                : __builtin_shufflevector(a, b, EACH_WORD(HALF_OF_PAIRS, 1));
    }
    for (int half = 0; half < 2 && words == 2; half++)
        pairs[half] = (vector_u32)(vector_u64){EACH_SEGMENT(PAIRS_AT, 2 * half)};
    return index % 2 ? __builtin_shufflevector(pairs[0], pairs[1], EACH_WORD(WORD_OF_PAIR, 1))
                     : __builtin_shufflevector(pairs[0], pairs[1], EACH_WORD(WORD_OF_PAIR, 0));
}

INLINE int size_of(kiln_dtype dtype) { return dtype == KILN_U8 ? 1 : dtype == KILN_F32 ? 4 : 2; }

/* The element that is `index` from the start of each lane. */
#define ONE_BYTE(i, byte) (((i) % 4 * 4 + (byte)) | 0x80808000U)
INLINE vector_f32 element_of(vector_u32 words, kiln_dtype dtype, u32 index) {
    if (dtype == KILN_F32) return (vector_f32)words;
    if (dtype == KILN_I16)
        words = (vector_u32)((vector_i32)(index ? words : words << 16) >> 16);
    else if (dtype == KILN_U16)
        words = index ? words >> 16 : words & UINT16_MAX;
    else
        words = SHUFFLES_BYTES
                    ? shuffle_bytes(words, (vector_u8)(vector_u32){EACH_WORD(ONE_BYTE, index)})
                    : words >> index * 8 & UINT8_MAX;
    return __builtin_convertvector((vector_i32)words, vector_f32);
}

/* As warp_fraction_f32. */
INLINE void weigh_lanes(vector_f32 *weights, vector_u32 lows, int side) {
    weights[0] = __builtin_convertvector((vector_i32)(lows >> 8), vector_f32) * 0x1p-24F;
    if (side == 4) lanes_cubic_weights_f32(weights, weights[0]);
}

INLINE vector_f32 blend_lanes(const vector_f32 *weights, const vector_f32 *values, int side) {
    return side == 4 ? lanes_cubic_f32(weights, values[0], values[1], values[2], values[3])
                     : lanes_finite_f32(values[0], values[1], weights[0]);
}

#define UNROLLED _Pragma("GCC unroll 4")

/* Each channel of the pixels from the `first` on. */
INLINE void blend_by_lanes(vector_f32 *results, const pixel_run *run, int64_t first, int64_t pitch,
                           kiln_dtype dtype, int side, int channels) {
    const int each = 4 / size_of(dtype), words = (side * channels + each - 1) / each;
    vector_f32 across[4], down[4], lines[4][4], taps[4];
    weigh_lanes(across, load_u32(run->table->lows[0] + first) + run->lows[0], side);
    UNROLLED for (int row = 0; row < side; row++) {
        vector_u32 gathered[4];
        UNROLLED for (int i = 0; i < words; i++) gathered[i] =
            gather_word(run->source + row * pitch, run->offsets + first, words, i);
        UNROLLED for (int channel = 0; channel < channels; channel++) {
            UNROLLED for (int j = 0; j < side; j++) taps[j] = element_of(
                gathered[(j * channels + channel) / each], dtype, (j * channels + channel) % each);
            lines[channel][row] = blend_lanes(across, taps, side);
        }
    }
    weigh_lanes(down, load_u32(run->table->lows[1] + first) + run->lows[1], side);
    UNROLLED for (int channel = 0; channel < channels; channel++) results[channel] =
        blend_lanes(down, lines[channel], side);
}

INLINE void blend_bytes(pixel_run run, int side, int channels, u8 *pixels) {
    static const u8 orders[2][SEGMENT_BYTES] = {
        {0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11},
        {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}};
    for (int64_t i = 0, pitch = run.table->pitch; i < run.count; i += WORDS) {
        vector_f32 results[4];
        vector_i32 whole[4];
        blend_by_lanes(results, &run, i, pitch, KILN_U8, side, channels);
        UNROLLED for (int j = 0; j < 4; j++) whole[j] =
            (vector_i32)(results[j % channels] + ROUNDER_f32) - (i32)to_bits_f32(ROUNDER_f32);
        if (channels == 1)
            store_u32(pixels + i, saturate_in_order(whole));
        else
            write_pixels(pixels + i * channels,
                         shuffle_bytes(saturate_bytes(whole[0], whole[1], whole[2], whole[3]),
                                       repeat_segment(orders[channels - 3])),
                         channels, false);
    }
}

INLINE void blend_grey(pixel_run run, int side, kiln_dtype dtype, f32 *values) {
    for (int64_t i = 0, pitch = run.table->pitch; i < run.count; i += WORDS) {
        vector_f32 result;
        blend_by_lanes(&result, &run, i, pitch, dtype, side, 1);
        store_f32(values + i, result);
    }
}

#define LOW_OF_SEGMENT(j, axis) run.table->lows[axis][i + (j) / 4]
#define UPPER_HALF(i, unused) (0x01008080U + (i) % 4 * 0x02020000U)
INLINE void blend_by_segments(pixel_run run, int side, kiln_dtype dtype, f32 *values) {
    const int64_t pitch = run.table->pitch, bytes = run.table->pixel_bytes,
                  channels = run.table->channels;
    for (int64_t i = 0; i < run.count; i += SEGMENTS) {
        vector_f32 across[4], down[4], lines[4], taps[4];
        weigh_lanes(across, (vector_u32){EACH_WORD(LOW_OF_SEGMENT, 0)} + run.lows[0], side);
        weigh_lanes(down, (vector_u32){EACH_WORD(LOW_OF_SEGMENT, 1)} + run.lows[1], side);
        UNROLLED for (int row = 0; row < side; row++) {
            UNROLLED for (int j = 0; j < side; j++) {
                vector_u32 words =
                    gather_segments(run.source + row * pitch + j * bytes, run.offsets + i, 1);
                if (dtype != KILN_F32)
                    words = shuffle_bytes(words, (vector_u8)(vector_u32){EACH_WORD(UPPER_HALF, 0)});
                taps[j] = element_of(words, dtype, 1);
            }
            lines[row] = blend_lanes(across, taps, side);
        }
        write_pixels(values + i * channels, (vector_u32)blend_lanes(down, lines, side),
                     (int)channels, false);
    }
}

INLINE bool blends_in_place(kiln_dtype dtype) {
    return dtype == KILN_U8 || dtype == KILN_I16 || dtype == KILN_U16 || dtype == KILN_F32;
}

/* False if there is no such kernel. Integers of 16 bits are left in the planes, as f32. */
INLINE bool blend_in_place(const pixel_run *run, kiln_dtype dtype, void *pixels) {
#define EACH_SIDE(function, ...) \
    (run->table->side == 2 ? function(*run, 2, __VA_ARGS__) : function(*run, 4, __VA_ARGS__))
    const int64_t channels = run->table->channels;
    f32 *values = dtype == KILN_F32 ? pixels : (void *)run->planes;
    if (channels == 2 || channels > 4) return false;
    if (dtype == KILN_U8)
        channels == 1   ? EACH_SIDE(blend_bytes, 1, pixels)
        : channels == 3 ? EACH_SIDE(blend_bytes, 3, pixels)
                        : EACH_SIDE(blend_bytes, 4, pixels);
    else if (channels == 1)
        EACH_SIDE(blend_grey, dtype, values);
    else if (dtype == KILN_F32 || SHUFFLES_BYTES)
        EACH_SIDE(blend_by_segments, dtype, values);
    else
        return false;
    return true;
}
