#define T f32
#define TABLE ISA_SYMBOL(fft_single)
#include "cpu/kernels/fft/table.h"
