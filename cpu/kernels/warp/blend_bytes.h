/* Part of warp.c: blends u8 pixels of 1, 3 or 4 channels in one pass. Each lane is a pixel, and a
 * row of its window is one to four words, from which shifts take the channels. */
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

INLINE void gather_words(vector_u32 *words, const char *source, const i32 *offsets, int count) {
    if (count == 1) words[0] = (vector_u32){EACH_WORD(WORD_AT, 0)};
    for (int i = 0; count > 1 && i < count; i += 2, source += sizeof(u64)) {
        vector_u32 first = (vector_u32)(vector_u64){EACH_SEGMENT(PAIRS_AT, 0)},
                   second = (vector_u32)(vector_u64){EACH_SEGMENT(PAIRS_AT, 2)};
        words[i] = __builtin_shufflevector(first, second, EACH_WORD(WORD_OF_PAIR, 0));
        words[i + 1] = __builtin_shufflevector(first, second, EACH_WORD(WORD_OF_PAIR, 1));
    }
}

#define ONE_BYTE(i, byte) (((i) % 4 * 4 + (byte)) | 0x80808000U)
INLINE vector_f32 byte_of(const vector_u32 *words, u32 index) {
#ifdef __AVX2__
    vector_u32 bytes =
        shuffle_bytes(words[index / 4], (vector_u8)(vector_u32){EACH_WORD(ONE_BYTE, index % 4)});
#else
    vector_u32 bytes = words[index / 4] >> index % 4 * 8 & UINT8_MAX;
#endif
    return __builtin_convertvector((vector_i32)bytes, vector_f32);
}

/* As warp_fraction_f32. */
INLINE void weigh_lanes(vector_f32 *weights, const pixel_run *run, int axis, int64_t i, int side) {
    vector_u32 lows = load_u32(run->table->lows[axis] + i) + run->lows[axis];
    weights[0] = __builtin_convertvector((vector_i32)(lows >> 8), vector_f32) * 0x1p-24F;
    if (side == 4) lanes_cubic_weights_f32(weights, weights[0]);
}

INLINE vector_f32 blend_lanes(const vector_f32 *weights, const vector_f32 *values, int side) {
    return side == 4 ? lanes_cubic_f32(weights, values[0], values[1], values[2], values[3])
                     : lanes_finite_f32(values[0], values[1], weights[0]);
}

INLINE void blend_bytes_by(pixel_run run, int side, int channels, u8 *pixels) {
    static const u8 orders[2][SEGMENT_BYTES] = {
        {0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11},
        {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}};
    const int64_t pitch = run.table->pitch;
    for (int64_t i = 0; i < run.count; i += WORDS) {
        vector_f32 across[4], down[4], lines[4][4];
        weigh_lanes(across, &run, 0, i, side);
#pragma GCC unroll 4
        for (int row = 0; row < side; row++) {
            vector_u32 words[4];
            gather_words(words, run.source + row * pitch, run.offsets + i,
                         (side * channels + 3) / 4);
#pragma GCC unroll 4
            for (int channel = 0; channel < channels; channel++) {
                vector_f32 taps[4];
                for (int j = 0; j < side; j++) taps[j] = byte_of(words, j * channels + channel);
                lines[channel][row] = blend_lanes(across, taps, side);
            }
        }
        weigh_lanes(down, &run, 1, i, side);
        vector_i32 whole[4];
#pragma GCC unroll 4
        for (int channel = 0; channel < 4; channel++)
            whole[channel] =
                (vector_i32)(blend_lanes(down, lines[channel % channels], side) + ROUNDER_f32) -
                (i32)to_bits_f32(ROUNDER_f32);
        if (channels == 1)
            store_u32(pixels + i, saturate_in_order(whole));
        else
            write_pixels(pixels + i * channels,
                         saturate_bytes(whole[0], whole[1], whole[2], whole[3]),
                         repeat_segment(orders[channels - 3]), channels, false);
    }
}

/* False for any other number of channels. */
static bool blend_bytes(const pixel_run *run, u8 *pixels) {
#define BYTES_CASE(channels)                                               \
    case channels:                                                         \
        run->table->side == 2 ? blend_bytes_by(*run, 2, channels, pixels)  \
                              : blend_bytes_by(*run, 4, channels, pixels); \
        return true;
    switch (run->table->channels) {
        BYTES_CASE(1) BYTES_CASE(3) BYTES_CASE(4) default : return false;
    }
}
