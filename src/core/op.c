#include "src/core/op.h"

const op_info op_table[OP_COUNT] = {
#define MAP(name, operands, types, result, cost, summary) \
    [OP_##name] = {#name, operands, TYPES_##types, RESULT_##result, cost},
#include "src/core/maps.def"
    [OP_where] = {"where", 3, TYPES_ANY, RESULT_SAME, 1},
    [OP_cast] = {"cast", 1, TYPES_ANY, RESULT_SAME, 1},
    [OP_constant] = {.name = "constant"},
    [OP_data] = {.name = "data"},
    [OP_map] = {.name = "map"},
    [OP_fold] = {.name = "fold"},
    [OP_resize] = {.name = "resize"},
    [OP_correlate] = {.name = "correlate"},
    [OP_bilateral] = {.name = "bilateral"},
    [OP_sort] = {.name = "sort"},
    [OP_matmul] = {.name = "matmul"},
};
