/* Searches and histograms of samples of type S, in a table of type T. Each sample takes a binary
 * search, whose first steps stay in cache. A histogram first tries the bin that equal bins would
 * give. Without a table, a sample is the number of its bin. */
#include "cl/common/binary_search.h"
#include "cl/common/fault.h"

#define LOOKUP_PARAMETERS                                                                        \
    __global const S *samples, i64 offset, i64 count, __global const T *table, i64 table_offset, \
        i64 length, volatile __global u32 *fault

/* Returns whether the edges descend. */
INLINE bool check_edges(__global const T *edges, i64 length, bool may_descend,
                        volatile __global u32 *fault) {
    bool descending = may_descend && TYPED(edges_descend)(edges, length);
    for (i64 i = get_global_id(0); i < length; i += get_global_size(0))
        if (!TYPED(edge_is_in_order)(edges, i, descending)) fault_report(fault, i);
    return descending;
}

/* `fault` is given for edges, which are checked. */
__kernel void search(LOOKUP_PARAMETERS, int right, int members, __global i64 *out) {
    table += table_offset;
    bool descending = fault && check_edges(table, length, true, fault);
    i64 item = get_global_id(0);
    if (item >= count) return;
    T value = (T)samples[offset + item];
    i64 position = TYPED(binary_search)(descending ? table + length - 1 : table,
                                        descending ? -1 : 1, length, value, right);
    if (members)
        ((__global u8 *)out)[item] = TYPED(is_member)(table, length, position, value);
    else
        out[item] = descending ? length - position : position;
}

/* There are length - 1 bins, and a slot after them. */
INLINE i64 find_bin(S sample, __global const T *edges, i64 length, i64 position,
                    volatile __global u32 *fault) {
    T value = (T)sample;
    if (!edges) {
        if ((u64)value < (u64)length) return (i64)value;
        fault_report(fault, position);
        return length - 1;
    }
    T last = edges[length - 1];
    f32 share = ((f32)value - (f32)edges[0]) / ((f32)last - (f32)edges[0]);
    i64 guess = convert_long_sat(share * (f32)(length - 1));
    if (guess >= 0 && guess < length - 1 && edges[guess] <= value && value < edges[guess + 1])
        return guess;
    return TYPED(bin_at)(length - 1, last, TYPED(binary_search)(edges, 1, length, value, true),
                         value);
}

__kernel void list_bins(LOOKUP_PARAMETERS, __global i64 *bins) {
    if (table) check_edges(table += table_offset, length, false, fault);
    i64 item = get_global_id(0);
    if (item < count) bins[item] = find_bin(samples[offset + item], table, length, item, fault);
}

__kernel void clear(__global u32 *words, i64 count) {
    if (get_global_id(0) < count) words[get_global_id(0)] = 0;
}

/* OpenCL 1.2 has only 32-bit atomics, so the add that wraps the low word carries. */
INLINE void add_to_count(volatile __global u32 *words, i64 bin, u32 amount) {
    if (atomic_add(&words[2 * bin], amount) > ~amount) atomic_inc(&words[2 * bin + 1]);
}

/* A group counts in local memory if the bins fit. Where several copies do, neighbouring items use
 * different ones, so that equal samples collide less. No group sees 2^32 samples. */
__kernel void count_bins(LOOKUP_PARAMETERS, int copies, volatile __global u32 *words) {
    __local u32 counts[LOCAL_COUNTS];
    if (table) check_edges(table += table_offset, length, false, fault);
    int item = get_local_id(0), used = copies * (int)length;
    for (int i = item; i < used; i += GROUP_SIZE) counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (i64 i = get_global_id(0); i < count; i += get_global_size(0)) {
        i64 bin = find_bin(samples[offset + i], table, length, i, fault);
        if (copies)
            atomic_inc(&counts[bin * copies + (item & (copies - 1))]);
        else
            add_to_count(words, bin, 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = item; copies && bin < length; bin += GROUP_SIZE) {
        u32 sum = 0;
        for (int copy = 0; copy < copies; copy++) sum += counts[bin * copies + copy];
        if (sum) add_to_count(words, bin, sum);
    }
}
