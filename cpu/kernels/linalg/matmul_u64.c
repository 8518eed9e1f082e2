#define T u64
#include "cpu/kernels/linalg/matmul_of_type.h"
