/* Correlation along a line by transforms of overlapping frames. Taps are real, so two adjacent
 * frames go through a complex transform together as its two parts. The error is a few ulps of a
 * pair's largest value times the sum of the taps' sizes. */
#ifndef CL_FILTER_FRAMES_H
#define CL_FILTER_FRAMES_H

#include "cl/common/types.h"

typedef struct line_frames {
    i64 length; /* of a transform */
    i64 kept;   /* a frame's results that have not wrapped round */
    i64 pairs;  /* in a line */
    i64 anchor; /* the tap that lies on the output */
} line_frames;

#endif
