#include "cpu/kernels/fused.h"

static const map_entry entries[] = {{0}};

const map_list ISA_SYMBOL(vector_division) = {entries};
