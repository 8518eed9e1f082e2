/* The vector maths kernels for f32. */
#define T f32
#include "cpu/kernels/maths/kernels.h"
