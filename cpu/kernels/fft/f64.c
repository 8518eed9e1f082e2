#define T f64
#define TABLE ISA_SYMBOL(fft_double)
#include "cpu/kernels/fft/table.h"
