#define T c128
#include "cpu/kernels/linalg/matmul_of_type.h"
