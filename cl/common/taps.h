/* The taps of one axis of a filter. Those of the named filters are made where they are used, so
 * that a call sends no array to a device. */
#ifndef CL_COMMON_TAPS_H
#define CL_COMMON_TAPS_H

#include "cl/common/types.h"

enum {
    TAPS_GIVEN,    /* in an operand */
    TAPS_FLAT,     /* scale */
    TAPS_GAUSSIAN, /* scale exp(-(steepness d)^2), at a distance d from the anchor */
    TAPS_BINOMIAL, /* a row of Pascal's triangle */
    TAPS_SLOPE     /* the differences of the row before it */
};

typedef struct tap_rule {
    i64 count, anchor;  /* the anchor is the tap that lies on the output */
    i64 offset, stride; /* of given taps, in their operand's memory */
    i64 kind;
} tap_rule;

INLINE i64 binomial(int n, int k) {
    i64 ways = k >= 0;
    for (int i = 0; i < k; i++) ways = ways * (n - i) / (i + 1);
    return ways;
}

/* Defines made_tap, for any kind but TAPS_GIVEN. */
#define DEFINE_MADE_TAP(real)                                                           \
    INLINE real made_tap(const tap_rule *rule, real scale, real steepness, int index) { \
        int last = (int)rule->count - 1;                                                \
        if (rule->kind == TAPS_FLAT) return scale;                                      \
        if (rule->kind == TAPS_BINOMIAL) return (real)binomial(last, index);            \
        if (rule->kind == TAPS_SLOPE)                                                   \
            return (real)(binomial(last - 1, index - 1) - binomial(last - 1, index));   \
        real distance = steepness * (real)(index - (int)rule->anchor);                  \
        return scale * exp(-distance * distance);                                       \
    }

#endif
