/* Statistics of short sliding windows. Each item goes through the window of one result in order; a
 * variance goes twice, and measures from the window's first value.
 *
 * If STAGED, the windows run along long rows. A group then first loads a stretch of one into local
 * memory, with BEFORE applied, and each item has RUN results. Otherwise neighbouring items take
 * neighbouring results, and read their windows through the cache. */
#include "cl/common/scalar.h"

#define STRETCH (GROUP_SIZE * RUN)

#if STAGED
#define SOURCE __local const T
#define VALUE(k) values[k]
#else
#define SOURCE __global const FROM
#define VALUE(k) BEFORE(values[(k)*step])
#endif

INLINE T statistic_of(SOURCE *values, i64 step, int window, T divisor) {
    T first = VALUE(0);
#if DISPERSES
    T total = 0, squares = 0;
    for (int k = 1; k < window; k++) total += VALUE(k) - first;
    T mean = total / window;
    for (int k = 0; k < window; k++) squares += TYPED(square)(VALUE(k) - first - mean);
    return FINISH(squares / divisor);
#else
    for (int k = 1; k < window; k++) first = COMBINE(first, VALUE(k));
    return DIVIDES ? first / divisor : first;
#endif
}

/* The strides are the input's, and the sizes the output's. */
GROUP_KERNEL windows(__global const FROM *input, i64 offset, i64 slab_stride, i64 step,
                     i64 column_stride, __global T *output, i64 slabs, i64 length, i64 width,
                     int window, T divisor) {
#if STAGED
    __local T values[STRETCH + LONGEST_WINDOW];
    int item = (int)get_local_id(0);
    i64 stretches = (length + STRETCH - 1) / STRETCH, slab = (i64)get_group_id(0) / stretches;
    i64 first = ((i64)get_group_id(0) - slab * stretches) * STRETCH;
    int count = (int)min((i64)STRETCH, length - first);
    for (int i = item; i < count + window - 1; i += GROUP_SIZE)
        values[i] = BEFORE(input[offset + slab * slab_stride + (first + i) * step]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = item; i < count; i += GROUP_SIZE)
        output[slab * length + first + i] = statistic_of(values + i, 1, window, divisor);
#else
    i64 index = (i64)get_global_id(0), row = index / width, slab = row / length;
    if (slab >= slabs) return;
    offset +=
        slab * slab_stride + (row - slab * length) * step + (index - row * width) * column_stride;
    output[index] = statistic_of(input + offset, step, window, divisor);
#endif
}
