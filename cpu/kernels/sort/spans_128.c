/* The span_kernels for 128-bit keys. */
#define KEY_BITS 128
#include "cpu/kernels/sort/spans.h"
