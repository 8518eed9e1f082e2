#include "src/core/op.h"

const op_info op_table[MAP_COUNT] = {
#define MAP(name, operands, types, result, cost, summary) \
    [OP_##name] = {#name, operands, TYPES_##types, RESULT_##result, cost},
#include "src/core/maps.def"
    [OP_complex_pow] = {"pow", 2, TYPES_INEXACT, RESULT_SAME, 50},
    [OP_complex_sign] = {"sign", 1, TYPES_INEXACT, RESULT_SAME, 10},
    [OP_replace_nan] = {"replace_nan", 2, TYPES_ANY, RESULT_SAME, 1},
    [OP_where] = {"where", 3, TYPES_ANY, RESULT_SAME, 1},
    [OP_cast] = {"cast", 1, TYPES_ANY, RESULT_SAME, 1},
};
