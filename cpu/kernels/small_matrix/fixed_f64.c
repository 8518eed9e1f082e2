#define T f64
#define FIXED_SIZE 1
#include "cpu/kernels/small_matrix/kernels_of_type.h"
