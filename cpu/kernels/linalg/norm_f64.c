#define T f64
#include "cpu/kernels/linalg/norm_of_type.h"
