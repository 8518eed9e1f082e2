#ifndef HOST_OPENCL_FFT_PROOF_H
#define HOST_OPENCL_FFT_PROOF_H

#include "host/opencl/fft/library.h"

/* Tries a new plan on known data, and waits for it. It overwrites the target and the spare. */
bool plan_proves_right(opencl_device *owner, const library_plan *self, fft_buffers buffers);

#endif
