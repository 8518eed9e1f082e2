/* What a kernel finds out about a large mask, for the kernels of passes.cl that follow it. */
#ifndef CL_MORPHOLOGY_SURVEY_H
#define CL_MORPHOLOGY_SURVEY_H

#include "cl/common/types.h"

enum { MASK_LEVELS = 12 }; /* a side is under 2^12 */

/* A tap of level k stands for 2^k places down a column, and holds the first one's row and column in
 * its two halves. Taps are listed level by level, and are no more than the mask's places. */
typedef struct mask_survey {
    u32 is_full;
    u32 starts[MASK_LEVELS + 1];
} mask_survey;

#endif
