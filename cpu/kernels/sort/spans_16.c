/* The span_kernels for 16-bit keys. */
#define KEY_BITS 16
#include "cpu/kernels/sort/spans.h"
