/* Choosing how to transform a length, by estimates that depend on shapes alone. */
#ifndef CPU_FFT_METHOD_H
#define CPU_FFT_METHOD_H

#include "cpu/fft/plan.h"

typedef struct lane_method {
    double cycles;  /* for a vector of transforms */
    int64_t padded; /* the length for Bluestein's method, or 0 */
    int stage_count;
    unsigned char radices[MOST_STAGES];
} lane_method;

lane_method choose_lane_method(const fft_kernels *kernels, int64_t length);

typedef struct line_method {
    double cycles;
    int64_t padded;
    int64_t first, second; /* the sides of a grid, or 0 if the lines should share vectors */
} line_method;

line_method choose_line_method(const fft_kernels *kernels, plan_key key);

#endif
