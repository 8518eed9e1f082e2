#define T f32
#include "cpu/kernels/factor/kernels_of_type.h"
