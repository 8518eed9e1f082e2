/* Template: converts one pixel of type REAL in place. COLOUR(name) names the functions. */
#include "cl/common/colour_steps.h"

INLINE REAL COLOUR(greater)(REAL a, REAL b) { return a > b ? a : b; }
INLINE REAL COLOUR(lesser)(REAL a, REAL b) { return a < b ? a : b; }

INLINE void COLOUR(swap)(REAL *pixel, const REAL *rule) {
    REAL first = pixel[0], third = pixel[2];
    pixel[0] = rule[RULE_SWAPS] != 0 ? third : first;
    pixel[2] = rule[RULE_SWAPS] != 0 ? first : third;
}

INLINE void COLOUR(to_hsv)(REAL *pixel, const REAL *rule) {
    REAL r = pixel[0], g = pixel[1], b = pixel[2];
    REAL value = COLOUR(greater)(COLOUR(greater)(r, g), b);
    REAL range = value - COLOUR(lesser)(COLOUR(lesser)(r, g), b);
    REAL from_red = g - b + (g < b ? 6 * range : 0), from_green = b - r + 2 * range,
         from_blue = r - g + 4 * range;
    REAL sixths = value == r ? from_red : value == g ? from_green : from_blue;
    /* A grey has 0 / 0 here, which is not under the limit. */
    REAL hue = sixths * (rule[RULE_TURN] / 6) / range;
    REAL saturation = range * rule[RULE_FULL_SCALE] / value;
    pixel[0] = hue < rule[RULE_HUE_LIMIT] ? hue : 0;
    pixel[1] = value > 0 ? saturation : 0;
    pixel[2] = value;
}

INLINE REAL COLOUR(lowered)(REAL value, REAL range, REAL share) {
    return value - range * COLOUR(lesser)(COLOUR(greater)(share, 0), 1);
}

INLINE void COLOUR(from_hsv)(REAL *pixel, const REAL *rule) {
    REAL turns = pixel[0] * (1 / rule[RULE_TURN]), value = pixel[2];
    REAL sixths = 6 * (turns - JOIN(MATHS_, REAL)(floor)(turns));
    REAL range = value * pixel[1] * (1 / rule[RULE_FULL_SCALE]);
    pixel[0] = COLOUR(lowered)(value, range, 2 - JOIN(MATHS_, REAL)(fabs)(sixths - 3));
    pixel[1] = COLOUR(lowered)(value, range, JOIN(MATHS_, REAL)(fabs)(sixths - 2) - 1);
    pixel[2] = COLOUR(lowered)(value, range, JOIN(MATHS_, REAL)(fabs)(sixths - 4) - 1);
}

INLINE REAL COLOUR(weigh)(const REAL *row, REAL a, REAL b, REAL c) {
    return row[0] * a + row[1] * b + (row[2] * c + row[3]);
}

INLINE void COLOUR(convert)(REAL *pixel, int step, const REAL *rule) {
    if (step == COLOUR_MATRIX) {
        REAL a = pixel[0], b = pixel[1], c = pixel[2];
        pixel[0] = COLOUR(weigh)(rule + RULE_MATRIX, a, b, c);
        pixel[1] = COLOUR(weigh)(rule + RULE_MATRIX + 4, a, b, c);
        pixel[2] = COLOUR(weigh)(rule + RULE_MATRIX + 8, a, b, c);
        return;
    }
    if (step == COLOUR_FROM_HSV) COLOUR(from_hsv)(pixel, rule);
    COLOUR(swap)(pixel, rule);
    if (step == COLOUR_TO_HSV) COLOUR(to_hsv)(pixel, rule);
}
