/* Template: an exact median filter for any window, on the bits of pixels as the unsigned type T.
 *
 * A team of items radix-sorts the places of all the pixels that a tile's windows cover, which gives
 * each a rank. Each item then slides windows along the tile, and keeps the count of the window's
 * ranks that lie below a pivot: a step changes it by one line of the window at each end. The median
 * is found by moving the pivot through the sorted places, counting those within the window. A pixel
 * costs a small multiple of the window's shorter side.
 *
 * The includer defines DIGIT_BITS, TEAM_BARRIER and the qualifier TEAM_MEMORY. */
#include "cl/common/border.h"
#include "cl/common/global_memory.h"
#include "cl/common/median_plan.h"

#ifndef CL_COMMON_MEDIAN_RANKS_H
#define CL_COMMON_MEDIAN_RANKS_H

#ifdef __OPENCL_C_VERSION__
#define COUNT_BITS(word) (i32) popcount(word)
#else
#define COUNT_BITS(word) __builtin_popcount(word)
#endif

#define DIGITS (1 << DIGIT_BITS)

/* A place holds a line and a position in it as two fields, whose top bits show a borrow. */
#define PLACE_OF(line, position) ((u32)(line) << 16 | (u32)(position))
#define BORROWS 0x80008000U
#define NOWHERE 0x7fff7fffU

typedef struct median_team {
    i32 item, items;
    TEAM_MEMORY u32 *counts;           /* DIGITS for each item, and DIGITS more */
    GLOBAL_MEMORY u32 *places, *spare; /* the plan's room each */
    i32 lines, length;                 /* of the pixels that the tile covers */
} median_team;

INLINE u32 place_index(const median_team *team, u32 place) {
    return (place >> 16) * (u32)team->length + (place & 0xffffU);
}

/* A bit for each place of a chunk that lies between two corners. */
INLINE u32 places_within(GLOBAL_MEMORY const u32 *chunk, u32 first, u32 last) {
    u32 members = 0;
    for (u32 i = 0; i < MEDIAN_CHUNK; i++)
        members |= (u32)((((chunk[i] - first) | (last - chunk[i])) & BORROWS) == 0) << i;
    return members;
}

/* The position of the set bit that has `skipped` others below it. */
INLINE i32 select_bit(u32 word, i32 skipped) {
    i32 position = 0;
    for (i32 width = MEDIAN_CHUNK / 2; width > 0; width /= 2) {
        i32 below = COUNT_BITS(word & ((1U << (position + width)) - 1));
        position += below <= skipped ? width : 0;
    }
    return position;
}

typedef struct median_pivot {
    i32 rank;  /* the first of a chunk */
    i32 below; /* how many of the window's ranks are lower */
} median_pivot;

/* Moves the pivot to the chunk that has the window's median, and returns the median's place. */
INLINE u32 find_median(const median_team *team, median_pivot *pivot, u32 first, u32 last,
                       i32 middle) {
    u32 members = 0;
    if (pivot->below > middle) {
        while (pivot->below > middle) {
            pivot->rank -= MEDIAN_CHUNK;
            members = places_within(team->places + pivot->rank, first, last);
            pivot->below -= COUNT_BITS(members);
        }
    } else {
        for (;; pivot->rank += MEDIAN_CHUNK) {
            members = places_within(team->places + pivot->rank, first, last);
            if (pivot->below + COUNT_BITS(members) > middle) break;
            pivot->below += COUNT_BITS(members);
        }
    }
    return team->places[pivot->rank + select_bit(members, middle - pivot->below)];
}

/* Turns the items' counts of each digit into the positions where they start writing. */
INLINE void scan_digits(const median_team *team) {
    TEAM_MEMORY u32 *counts = team->counts, *totals = counts + DIGITS * team->items;
    TEAM_BARRIER;
    for (i32 digit = team->item; digit < DIGITS; digit += team->items) {
        u32 total = 0;
        for (i32 i = digit * team->items; i < (digit + 1) * team->items; i++) {
            u32 count = counts[i];
            counts[i] = total;
            total += count;
        }
        totals[digit] = total;
    }
    TEAM_BARRIER;
    u32 start = 0;
    for (i32 digit = 0; digit < DIGITS; start += totals[digit++])
        counts[digit * team->items + team->item] += start;
}

#endif

/* Leaves the sorted places in `places`, and each pixel's rank in `spare`. */
INLINE void TYPED(rank_pixels)(median_team *team, GLOBAL_MEMORY const T *keys) {
    i32 count = team->lines * team->length, share = (count + team->items - 1) / team->items;
    i32 begin = team->item * share, end = begin + share < count ? begin + share : count;
    TEAM_MEMORY u32 *own = team->counts + team->item;
    for (i32 shift = 0; shift < TRAIT(BITS); shift += DIGIT_BITS) {
        GLOBAL_MEMORY u32 *from = team->places, *to = team->spare;
        for (i32 digit = 0; digit < DIGITS; digit++) own[digit * team->items] = 0;
        for (i32 i = begin; i < end; i++)
            own[(keys[place_index(team, from[i])] >> shift & (DIGITS - 1)) * team->items]++;
        scan_digits(team);
        for (i32 i = begin; i < end; i++) {
            u32 place = from[i];
            to[own[(keys[place_index(team, place)] >> shift & (DIGITS - 1)) * team->items]++] =
                place;
        }
        team->places = to;
        team->spare = from;
        TEAM_BARRIER;
    }
    for (i32 i = team->item; i < count; i += team->items)
        team->spare[place_index(team, team->places[i])] = (u32)i;
    for (i32 i = count + team->item; i < count + (-count & (MEDIAN_CHUNK - 1)); i += team->items)
        team->places[i] = NOWHERE;
    TEAM_BARRIER;
}

INLINE void TYPED(gather_pixels)(const median_plan *plan, const median_team *team,
                                 GLOBAL_MEMORY const T *plane, i32 first_line, i32 first_position,
                                 GLOBAL_MEMORY T *keys) {
    for (i32 i = 0; i < team->lines; i++) {
        i32 line = border_index(first_line + i, plan->along.size, plan->border);
        for (i32 j = team->item; j < team->length; j += team->items) {
            i32 position = border_index(first_position + j, plan->across.size, plan->border);
            T bits =
                line == READS_ZERO || position == READS_ZERO
                    ? 0
                    : plane[line * plan->along.input_stride + position * plan->across.input_stride];
            keys[i * team->length + j] = TYPED(to_key)(bits, plan->rule);
            team->places[i * team->length + j] = PLACE_OF(i, j);
        }
    }
    TEAM_BARRIER;
}

INLINE void TYPED(slide_window)(const median_plan *plan, const median_team *team,
                                GLOBAL_MEMORY const T *keys, i32 position,
                                GLOBAL_MEMORY T *output) {
    i32 lines = plan->along.window, length = plan->across.window;
    median_pivot pivot = {0, 0};
    for (i32 line = 0;; line++) {
        u32 first = PLACE_OF(line, position), last = first + PLACE_OF(lines - 1, length - 1);
        u32 place = find_median(team, &pivot, first, last, lines * length / 2);
        output[line * plan->along.output_stride] =
            TYPED(from_key)(keys[place_index(team, place)], plan->rule);
        if (line + lines == team->lines) return;
        GLOBAL_MEMORY const u32 *leaving = team->spare + place_index(team, first);
        GLOBAL_MEMORY const u32 *entering = leaving + lines * team->length;
        i32 change = 0;
        for (i32 j = 0; j < length; j++)
            change += ((i32)entering[j] < pivot.rank) - ((i32)leaving[j] < pivot.rank);
        pivot.below += change;
    }
}

/* `keys` has the plan's room. */
INLINE void TYPED(filter_tile)(const median_plan *plan, median_team *team, i64 tile,
                               GLOBAL_MEMORY const T *input, GLOBAL_MEMORY T *output,
                               GLOBAL_MEMORY T *keys) {
    const median_axis *along = &plan->along, *across = &plan->across;
    i64 channel = tile % plan->channels, band = tile / plan->channels / across->tiles;
    i64 image = band / along->tiles;
    i32 line = (i32)(band % along->tiles) * along->tile;
    i32 position = (i32)(tile / plan->channels % across->tiles) * across->tile;
    i32 lines = along->size - line < along->tile ? along->size - line : along->tile;
    i32 length = across->size - position < across->tile ? across->size - position : across->tile;
    team->lines = lines + along->window - 1;
    team->length = length + across->window - 1;
    input += plan->input_offset + image * plan->input_batch_stride + channel;
    output += plan->output_offset + image * plan->output_batch_stride + channel +
              line * along->output_stride + position * across->output_stride;
    TYPED(gather_pixels)
    (plan, team, input, line - along->window / 2, position - across->window / 2, keys);
    TYPED(rank_pixels)(team, keys);
    for (i32 j = team->item; j < length; j += team->items)
        TYPED(slide_window)(plan, team, keys, j, output + j * across->output_stride);
}
