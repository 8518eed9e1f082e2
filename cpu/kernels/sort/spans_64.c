/* The span_kernels for 64-bit keys. */
#define KEY_BITS 64
#include "cpu/kernels/sort/spans.h"
