#include "cpu/kernels/map_loop.h"
#include <sleef.h>

MAP_LOOP(cbrt_loop_f64, f64, f64, f64, Sleef_cbrt_u10(a[i]))

static const map_entry entries[] = {{OP_cbrt, KILN_F64, 0, cbrt_loop_f64}, {0}};

const map_list ISA_SYMBOL(vector_maths) = {entries};
