#define T f32
#include "cpu/kernels/linalg/norm_of_type.h"
