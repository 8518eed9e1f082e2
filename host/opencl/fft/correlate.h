/* Correlation by transforms of overlapping tiles. */
#ifndef HOST_OPENCL_FFT_CORRELATE_H
#define HOST_OPENCL_FFT_CORRELATE_H

#include "src/core/device.h"

fitness opencl_offer_fft_correlation(const device *target, const task *work_item);
kiln_status opencl_run_fft_correlation(device *target, const task *work_item);

#endif
