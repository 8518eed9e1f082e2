/* What one pass of a colour conversion can do. */
#ifndef CL_COMMON_COLOUR_STEPS_H
#define CL_COMMON_COLOUR_STEPS_H

enum { COLOUR_COPY, COLOUR_MATRIX, COLOUR_TO_HSV, COLOUR_FROM_HSV };

/* A source is one of these, or else its number of channels: 1, 3 or 4. */
enum { SOURCE_YUYV = 2, SOURCE_NV12 = 5 };

/* The places in a rule, which is an array of working values. Each row of the matrix is three
 * weights and an offset. A hue at its limit or over would round to a full turn. */
enum { RULE_MATRIX = 0, RULE_FULL_SCALE = 12, RULE_TURN, RULE_HUE_LIMIT, RULE_SWAPS, RULE_LENGTH };

#endif
