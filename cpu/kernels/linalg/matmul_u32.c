#define T u32
#include "cpu/kernels/linalg/matmul_of_type.h"
