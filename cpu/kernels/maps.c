/* A loop for every map and type, made from the scalar rules. */
#include "cpu/kernels/map_loop.h"

#define TEMPLATE "cl/common/scalar.h"
#include "src/core/each_type.h"

#define RESULT_TYPE_SAME T
#define RESULT_TYPE_BOOL u8
#define RESULT_TYPE_COMPONENT TRAIT(COMPONENT)
#define RESULT_TYPE_COMPLEX TYPED(complex_of)
#define OPERANDS_1 a[i]
#define OPERANDS_2 a[i], b[i]
#define OPERANDS_3 a[i], b[i], c[i]
#define LOOP_NAME(prefix) JOIN(prefix##loop_, T)

#define ROW(prefix, op, count, result) \
    MAP_LOOP(LOOP_NAME(prefix), RESULT_TYPE_##result, T, T, JOIN(prefix, T)(OPERANDS_##count))
#define WHERE MAP_LOOP(TYPED(where_loop), T, u8, T, TYPED(where)(a[i], b[i], c[i]))
#define TEMPLATE "cpu/kernels/maps_of_type.h"
#include "src/core/each_type.h"
#undef ROW
#undef WHERE
MAP_LOOP(nextafter_loop_f16, f16, f16, f16, nextafter_f16(a[i], b[i]))

#define ROW(prefix, op, count, result) {op, TRAIT(DTYPE), 0, LOOP_NAME(prefix)},
#define WHERE {OP_where, TRAIT(DTYPE), 0, TYPED(where_loop)},
#define TEMPLATE "cpu/kernels/maps_of_type.h"
static const map_entry entries[] = {
#include "src/core/each_type.h"
    {OP_nextafter, KILN_F16, 0, nextafter_loop_f16},
    {0},
};

const map_list ISA_SYMBOL(portable_maps) = {entries};
