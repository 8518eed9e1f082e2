/* The list of the vector maths kernels in maths/. */
#include "cpu/kernels/maths/functions.h"

#define ENTRIES(name, operands)                           \
    {OP_##name, KILN_F32, 0, MATHS_KERNEL(name##_, f32)}, \
        {OP_##name, KILN_F64, 0, MATHS_KERNEL(name##_, f64)},

static const map_entry entries[] = {EACH_VECTOR_FUNCTION(ENTRIES){0}};

const map_list ISA_SYMBOL(vector_maths) = {entries};
