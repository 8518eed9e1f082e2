#define T f32
#include "cpu/kernels/linalg/matmul_of_type.h"
