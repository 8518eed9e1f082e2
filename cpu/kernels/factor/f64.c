#define T f64
#include "cpu/kernels/factor/kernels_of_type.h"
