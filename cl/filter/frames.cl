/* The two ends of a correlation by transforms: see frames.h. `numbers` holds the taps, and then
 * each pair of frames. An item has one number. */
#include "cl/filter/frames.h"

typedef T number __attribute__((ext_vector_type(2)));

#define FRAMES                                                                                    \
    __global number *restrict numbers, i64 count, line_frames frames, __global T *restrict lines, \
        i64 offset, i64 line_length

/* Returns the item's position in its line, for the first frame, and moves `offset` to that line. */
INLINE i64 find_position(const line_frames *frames, i64 *offset, i64 line_length) {
    const i64 item = get_global_id(0), pair = item / frames->length - 1,
              line = pair / frames->pairs;
    *offset += line * line_length;
    return (pair - line * frames->pairs) * 2 * frames->kept + item % frames->length;
}

__kernel void gather(FRAMES, __global const T *restrict taps, i64 tap_offset, i64 tap_stride) {
    const i64 item = get_global_id(0);
    if (item >= count) return;
    number value = 0;
    if (item >= frames.length) {
        const i64 first = find_position(&frames, &offset, line_length) - frames.anchor;
        const i64 second = first + frames.kept;
        if (first >= 0 && first < line_length) value.x = lines[offset + first];
        if (second >= 0 && second < line_length) value.y = lines[offset + second];
    } else if (item <= frames.length - frames.kept) {
        value.x = taps[tap_offset + item * tap_stride];
    }
    numbers[item] = value;
}

/* The way back was a forward transform too, so the numbers are conjugated. */
__kernel void scatter(FRAMES) {
    const i64 item = get_global_id(0);
    if (item >= count || item < frames.length || item % frames.length >= frames.kept) return;
    const i64 first = find_position(&frames, &offset, line_length), second = first + frames.kept;
    const number both = numbers[item] / (T)frames.length;
    if (first < line_length) lines[offset + first] = both.x;
    if (second < line_length) lines[offset + second] = -both.y;
}
