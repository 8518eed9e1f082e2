/* The vector maths kernels for f64. */
#define T f64
#include "cpu/kernels/maths/kernels.h"
