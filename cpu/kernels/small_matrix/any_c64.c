#define T c64
#define FIXED_SIZE 0
#include "cpu/kernels/small_matrix/kernels_of_type.h"
