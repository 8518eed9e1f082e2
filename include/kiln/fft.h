/* Fourier transforms. */
#ifndef KILN_FFT_H
#define KILN_FFT_H

#include <kiln/types.h>

#endif
