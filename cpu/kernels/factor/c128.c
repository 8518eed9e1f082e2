#define T c128
#include "cpu/kernels/factor/kernels_of_type.h"
