/* Correlation by transforms of overlapping tiles. Taps are real, so two tiles, one below the other,
 * go through a complex transform together as its two parts. */
#ifndef CL_FFT_TILES_H
#define CL_FFT_TILES_H

#include "cl/common/types.h"

/* A transform spreads each pixel's rounding error over its tile. So larger pixels, which are
 * usually marks for missing data, are treated like those that are not finite: they spoil their
 * tile, and it is summed directly. No integer is this large. */
#define FFT_LARGEST_PIXEL_f32 0x1p32F
#define FFT_LARGEST_PIXEL_f64 0x1p64

typedef struct fft_tiles {
    i32 rows, columns;           /* of a transform */
    i32 kept_rows, kept_columns; /* the results that have not wrapped round */
    i32 pairs_down, across;      /* in an image */
} fft_tiles;

#endif
