#define T c64
#include "cpu/kernels/linalg/matmul_of_type.h"
