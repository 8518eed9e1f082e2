/* What the sort kernels share. T is the unsigned type of the values' width, a group has GROUP_SIZE
 * items, and an item holds ITEM_KEYS keys at once. That number is odd, so that items with
 * consecutive runs of a local tile use different banks. Buffers always hold values: a kernel makes
 * keys of them as it loads, so any kernel can come first or last. */
#ifndef CL_SORT_KEYS_H
#define CL_SORT_KEYS_H

#include "cl/common/sort_key.h"

#define TILE_KEYS (GROUP_SIZE * ITEM_KEYS)
#define EACH_KEY(i) _Pragma("unroll") for (int i = 0; i < ITEM_KEYS; i++)
#if GROUP_SIZE > 1
#define LOCAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#else
#define LOCAL_BARRIER()
#endif

/* Where a buffer's rows start, in elements. */
typedef struct row_layout {
    i64 offset, pitch;
} row_layout;

INLINE i64 row_start(row_layout layout, i64 row) { return layout.offset + row * layout.pitch; }

#define to_key TYPED(to_key)
#define to_tie_key TYPED(to_tie_key)
#define from_key TYPED(from_key)

#if KEY_BYTES == 16
STRUCT_INLINE T highest_key(void) { return (T){HIGHEST_u64, HIGHEST_u64}; }
INLINE bool key_is_less(T a, T b) {
    return (a.high < b.high) | ((a.high == b.high) & (a.low < b.low));
}
STRUCT_INLINE T select_key(bool first, T a, T b) {
    return (T){first ? a.low : b.low, first ? a.high : b.high};
}
INLINE uint key_byte(T key, uint place) {
    return (u8)((place < 8 ? key.low : key.high) >> place % 8 * 8);
}
#else
INLINE T highest_key(void) { return TRAIT(HIGHEST); }
INLINE bool key_is_less(T a, T b) { return a < b; }
INLINE T select_key(bool first, T a, T b) { return first ? a : b; }
INLINE uint key_byte(T key, uint place) { return (u8)(key >> place * 8); }
#endif

#endif
