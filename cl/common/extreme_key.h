/* Keys for argmin and its kin. A rule maps the bits of a value to a signed integer of the same
 * width, so that the element wanted is the first with the largest key. Unlike sort keys, they make
 * the two zeros equal, and all NaNs. Kernels know widths alone and use no float arithmetic. */
#ifndef CL_COMMON_EXTREME_KEY_H
#define CL_COMMON_EXTREME_KEY_H

#include "cl/common/types.h"

typedef struct extreme_rule {
    i64 flip;
    i64 infinity; /* its bits; 0 for integers */
    i64 nan_key;  /* the highest key, or the lowest if NaN is skipped; 0 for integers */
} extreme_rule;

#define DEFINE_EXTREME_KEY(type)                                                         \
    INLINE type extreme_key_##type(type bits, const extreme_rule *rule, bool is_float) { \
        type flipped = bits ^ (type)rule->flip, magnitude = bits & HIGHEST_##type;       \
        type key = flipped < 0 ? (type)-magnitude : magnitude;                           \
        key = magnitude > (type)rule->infinity ? (type)rule->nan_key : key;              \
        return is_float ? key : flipped;                                                 \
    }
DEFINE_EXTREME_KEY(i8)
DEFINE_EXTREME_KEY(i16)
DEFINE_EXTREME_KEY(i32)
DEFINE_EXTREME_KEY(i64)
#undef DEFINE_EXTREME_KEY

typedef struct candidate {
    i64 key, position;
} candidate;

INLINE bool candidate_beats(candidate a, candidate b) {
    return a.key > b.key || (a.key == b.key && a.position < b.position);
}

INLINE i64 candidate_result(candidate best, const extreme_rule *rule) {
    return rule->nan_key < 0 && best.key == rule->nan_key ? -1 : best.position;
}

#endif
