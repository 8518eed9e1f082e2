/* What the rank filters' kernels share. They see pixels as the unsigned type T and compare their
 * keys, so a program serves every type of one size, and needs no float arithmetic. */
#include "cl/common/sort_key.h"
#include "cl/image/pixels.h"

/* The coding of sort_key.h, for lanes. Only floats have negatives to flip. */
INLINE pixel_lanes flip_negatives(pixel_lanes bits, const key_rule *rule) {
    if (TRAIT(BITS) < 32) return bits;
    return bits ^ (((T)0 - (bits >> (TRAIT(BITS) - 1))) & (T)rule->negative_flip);
}

INLINE pixel_lanes to_keys(pixel_lanes bits, const key_rule *rule) {
    return (flip_negatives(bits, rule) ^ (T)rule->flip) + (T)rule->rotation;
}

/* Elements from `first` on of row y, which may be READS_ZERO. A zero border has the key `outside`.
 */
INLINE pixel_lanes read_keys(__global const T *input, const image_grid *grid, const key_rule *rule,
                             T outside, u32 image, int y, i64 first) {
    if (y == READS_ZERO) return outside;
    __global const T *row = input_row(input, grid, image, y);
    if (first >= 0 && first + LANES <= grid->width * grid->channels)
        return to_keys(LOAD_LANES(row + first), rule);
    if (grid->border == BORDER_ZERO && (first <= -LANES || first >= grid->width * grid->channels))
        return outside;
    T keys[LANES];
    _Pragma("nounroll") for (int lane = 0; lane < LANES; lane++) {
        int x = grid->channels == 1 ? (int)first + lane : pixel_of(first + lane, grid->channels);
        int source = border_index(x, grid->width, grid->border);
        keys[lane] =
            source == READS_ZERO
                ? outside
                : TYPED(to_key)(row[first + lane + (i64)(source - x) * grid->channels], *rule);
    }
    return LOAD_LANES(keys);
}

INLINE void write_keys(__global T *output, const image_grid *grid, const key_rule *rule, place at,
                       int r, pixel_lanes keys) {
    write_pixels(output, grid, at, r, 1,
                 flip_negatives((keys - (T)rule->rotation) ^ (T)rule->flip, rule));
}

/* The group fills the tile with all that its windows cover. Returns the item's first window. */
INLINE __local const T *fill_keys(__local T *tile, const image_window *window,
                                  __global const T *input, const image_grid *grid,
                                  const key_rule *rule, T outside, place at) {
    i64 first = at.left - (i64)window->anchor_column * grid->channels;
    for (int i = at.down; i < grid->items_down * ITEM_ROWS + window->rows - 1;
         i += grid->items_down) {
        int y = border_index(at.top + i - window->anchor_row, grid->height, grid->border);
        for (int j = at.across * LANES; j < window->pitch; j += grid->items_across * LANES)
            STORE_LANES(read_keys(input, grid, rule, outside, at.image, y, first + j),
                        tile + i * window->pitch + j);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return tile + (at.y - at.top) * window->pitch + (at.x - at.left);
}
