/* Correlation by transforms of overlapping tiles. The error is a few ulps of a tile's largest pixel
 * times the sum of the taps' sizes. */
#ifndef CPU_FFT_CORRELATE_H
#define CPU_FFT_CORRELATE_H

#include "cpu/fft/team.h"
#include "cpu/image/tiles.h"

typedef struct spectral_filter {
    fft_tiles tiles;
    fft_plan *plans[2];                           /* for a tile's columns and its rows */
    grid_plan there, back;                        /* the spectrum is transposed */
    fft_team team;                                /* for one tile; it has no buffers of its own */
    void *spectrum;                               /* of the taps */
    int64_t pixels, numbers[2], buffers, staging; /* offsets in a worker's scratch */
} spectral_filter;

fitness spectral_filter_offer(const device *cpu, const task *work_item);

/* Sets the plan's strip and band, and reserves scratch. Release the filter even if this fails. */
kiln_status spectral_filter_init(spectral_filter *self, device *cpu, const image_run *run,
                                 tile_plan *plan);
void spectral_filter_release(spectral_filter *self);

/* For a tile of one band. False, with nothing written, if it must be summed directly. */
bool spectral_filter_apply(const spectral_filter *self, const image_run *run,
                           const image_tile *tile);

#endif
