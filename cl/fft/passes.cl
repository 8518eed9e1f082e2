/* Transforms of any length in any group size, and the steps around a library's transforms. Each
 * item makes one number of a packed outer x length x inner array, so adjacent items store adjacent
 * numbers. T is the type of the parts, and `sign` is that of the exponent. */
#include "cl/common/types.h"

typedef T number __attribute__((ext_vector_type(2)));

#define ITEM_WITHIN(count)             \
    const i64 item = get_global_id(0); \
    if (item >= (count)) return

INLINE number times(number a, number b) {
    return (number)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

INLINE number conjugate(number a) { return (number)(a.x, -a.y); }

/* exp(2 pi i sign power / order), for a power in [0, order]. Whole quarter turns are taken out in
 * integers, so the error stays within a few ulps at any order. */
static number root(i64 power, i64 order, int sign) {
    i64 quarters = (4 * power + order / 2) / order;
    T turn = (T)(4 * power - quarters * order) / (T)(2 * order);
    number value = (number)(cospi(turn), sinpi(turn));
    if (quarters & 1) value = (number)(-value.y, value.x);
    if (quarters & 2) value = -value;
    return sign < 0 ? conjugate(value) : value;
}

__kernel void list_roots(i64 count, __global number *roots, int sign) {
    ITEM_WITHIN(count);
    roots[item] = root(item, count, sign);
}

/* One stage of Stockham's self-sorting method: it joins `radix` transforms of length `span`. */
__kernel void stage(i64 count, __global number *restrict target,
                    __global const number *restrict source, __global const number *restrict roots,
                    i64 length, i64 inner, i64 span, int radix, T scale) {
    ITEM_WITHIN(count);
    const i64 index = item / inner % length, joined = span * radix, legs_apart = length / radix;
    const i64 block = index / joined, k = index - block * joined, step = k * (length / joined);
    source += item + (block * span + k % span - index) * inner;
    number sum = *source;
    for (i64 leg = 1, power = 0; leg < radix; leg++) {
        power += power + step < length ? step : step - length;
        sum += times(source[leg * legs_apart * inner], roots[power]);
    }
    target[item] = sum * scale;
}

/* exp(pi i sign k^2 / length), for k under 2^32. */
INLINE number chirp(u64 k, i64 length, int sign) {
    return root(k * k % (2 * length), 2 * length, sign);
}

/* Bluestein's first and last step: multiplies lines by the chirp, and pads or cuts them. The last,
 * which cuts, conjugates them first. */
__kernel void apply_chirp(i64 count, __global number *restrict target,
                          __global const number *restrict source, i64 target_length,
                          i64 source_length, i64 inner, int sign, T scale) {
    ITEM_WITHIN(count);
    const i64 length = min(target_length, source_length), line = item / inner / target_length;
    const i64 k = item / inner - line * target_length;
    number value = 0;
    if (k < length) {
        value = source[item + line * (source_length - target_length) * inner];
        value = times(source_length > length ? conjugate(value) : value, chirp(k, length, sign));
    }
    target[item] = value * scale;
}

__kernel void wrap_chirp(i64 count, __global number *target, i64 length, int sign) {
    ITEM_WITHIN(count);
    const i64 k = min(item, count - item);
    target[item] = k < length ? chirp(k, length, sign) : 0;
}

/* Replaces the numbers from `first` on by their conjugates times a spectrum, so that a forward
 * transform then gives the conjugate of a correlation. */
__kernel void multiply(i64 count, __global number *numbers, i64 first,
                       __global const number *spectrum, i64 length, i64 inner) {
    ITEM_WITHIN(count);
    numbers[first + item] =
        times(conjugate(numbers[first + item]), spectrum[item / inner % length]);
}

__kernel void rescale(i64 count, __global number *numbers, T scale) {
    ITEM_WITHIN(count);
    numbers[item] *= scale;
}

/* Between the transform of a real line's `pairs` and twice the line's own, either way. */
__kernel void untangle(i64 count, __global number *restrict target,
                       __global const number *restrict source, i64 pairs, int sign, T scale) {
    ITEM_WITHIN(count);
    const i64 line = item / (pairs + (sign < 0)), k = item - line * (pairs + (sign < 0));
    const i64 source_length = pairs + (sign > 0);
    source += line * source_length;
    number low = source[k < source_length ? k : 0];
    number high = conjugate(source[pairs - k < source_length ? pairs - k : 0]);
    if (sign > 0 && k == 0) low.y = high.y = 0;
    number turned = times(low - high, root(k, 2 * pairs, sign));
    target[item] = (low + high + (number)(-turned.y, turned.x) * (T)sign) * scale;
}

/* From an odd line of real values, or of half its terms, to all its complex numbers. */
__kernel void widen(i64 count, __global number *restrict target, __global const T *restrict source,
                    i64 length, int sign, T scale) {
    ITEM_WITHIN(count);
    const i64 line = item / length, k = item - line * length;
    number value = (number)(source[sign < 0 ? item : item + line - k + 2 * min(k, length - k)], 0);
    if (sign > 0 && k > 0) {
        value.y = source[line * (length + 1) + 2 * min(k, length - k) + 1];
        if (2 * k > length) value.y = -value.y;
    }
    target[item] = value * scale;
}

/* From their transform to half its terms, or to real values. Here an item makes one real value. */
__kernel void narrow(i64 count, __global T *restrict target, __global const T *restrict source,
                     i64 length, int sign) {
    ITEM_WITHIN(count);
    const i64 line = item / (length + 1), at = item - line * (length + 1);
    target[item] = sign > 0 ? source[2 * item] : at == 1 ? 0 : source[2 * line * length + at];
}
