/* Prepares a segmented sort, for keys of any type. If the offsets are bad, the borders name none of
 * them and no segment, so that the later kernels stay within their tiles. */
#include "cl/common/fault.h"
#include "cl/common/sort_tiles.h"

__kernel void check_offsets(__global const void *offsets, segment_list list,
                            volatile __global u32 *fault) {
    for (i64 index = get_global_id(0); index <= list.count; index += get_global_size(0))
        if (offset_is_bad(offsets, list, index)) fault_report(fault, index);
}

__kernel void find_borders(__global const void *offsets, segment_list list,
                           __global const u32 *fault, __global tile_border *borders, i64 tiles,
                           i64 tile_keys) {
    i64 number = get_global_id(0), place = min(number * tile_keys, list.key_count);
    if (number > tiles) return;
    bool is_valid = list.length || *fault == NO_FAULT;
    i64 next = is_valid ? offsets_below(offsets, list, place) : 0;
    bool is_crossed = next > 0 && next <= list.count && segment_start(offsets, list, next) > place;
    borders[number].next_offset = next;
    borders[number].begin = is_crossed ? segment_start(offsets, list, next - 1) : place;
    borders[number].end = is_crossed ? segment_start(offsets, list, next) : place;
}
