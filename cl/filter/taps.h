/* A filter's taps in a kernel. */
#include "cl/common/taps.h"
#include "cl/image/pixels.h"

DEFINE_MADE_TAP(WORKING)

/* The arguments for one axis. `given` is read only for taps of that kind. */
#define TAP_ARGUMENTS(axis)                                               \
    tap_rule axis##_rule, WORKING axis##_scale, WORKING axis##_steepness, \
        __global const WORKING *axis##_given

/* The group copies or makes `count` taps, from tap `first` on. */
#define FILL_TAPS(target, axis, first, count) \
    fill_taps(target, &axis##_rule, axis##_scale, axis##_steepness, axis##_given, first, count)

INLINE void fill_taps(__local WORKING *target, const tap_rule *rule, WORKING scale,
                      WORKING steepness, __global const WORKING *given, int first, int count) {
    for (int i = (int)get_local_id(0); i < count; i += (int)get_local_size(0))
        target[i] = rule->kind == TAPS_GIVEN ? given[rule->offset + (first + i) * rule->stride]
                                             : made_tap(rule, scale, steepness, first + i);
}

/* Adds `count` taps to each of ITEM_ROWS sums, one below the other. VALUE(i) is what the first sum
 * has under tap i. The values slide through registers, so each is read once. */
#define SLIDE_TAPS(sums, taps, count, VALUE)                                                   \
    do {                                                                                       \
        lanes values[ITEM_ROWS];                                                               \
        EACH_ROW if (r > 0) values[r] = VALUE(r - 1);                                          \
        for (int i = 0; i < (count); i++) {                                                    \
            EACH_ROW values[r] = r + 1 < ITEM_ROWS ? values[r + 1] : VALUE(i + ITEM_ROWS - 1); \
            lanes tap = (taps)[i];                                                             \
            EACH_ROW(sums)[r] = multiply_add(tap, values[r], (sums)[r]);                       \
        }                                                                                      \
    } while (0)
