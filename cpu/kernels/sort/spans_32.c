/* The span_kernels for 32-bit keys. */
#define KEY_BITS 32
#include "cpu/kernels/sort/spans.h"
