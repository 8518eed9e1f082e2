#define T c64
#include "cpu/kernels/factor/kernels_of_type.h"
