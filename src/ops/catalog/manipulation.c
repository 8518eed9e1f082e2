#include "src/ops/catalog.h"
#include <kiln/manipulation.h>
#include <kiln/view.h>

static const kiln_parameter_info axis_parameters[] = {PARAMETER("axis", AXIS, "all")};
static const kiln_parameter_info shape_parameters[] = {PARAMETER("shape", INTEGERS, NULL)};
static const kiln_parameter_info permute_parameters[] = {PARAMETER("axes", INTEGERS, NULL)};
static const kiln_parameter_info slice_parameters[] = {
    PARAMETER("axis", AXIS, "0"),
    PARAMETER("start", BOUND, "open"),
    PARAMETER("stop", BOUND, "open"),
    PARAMETER("step", INTEGER, "1"),
};
static const kiln_parameter_info first_axis_parameters[] = {PARAMETER("axis", AXIS, "0")};
static const kiln_parameter_info select_parameters[] = {PARAMETER("axis", AXIS, "0"),
                                                        PARAMETER("index", INTEGER, NULL)};
static const kiln_parameter_info move_parameters[] = {PARAMETER("source", AXIS, NULL),
                                                      PARAMETER("destination", AXIS, NULL)};
static const kiln_parameter_info swap_parameters[] = {PARAMETER("first", AXIS, NULL),
                                                      PARAMETER("second", AXIS, NULL)};
static const kiln_parameter_info diagonal_parameters[] = {PARAMETER("k", INTEGER, "0")};
static const kiln_parameter_info window_parameters[] = {PARAMETER("axis", AXIS, "-1"),
                                                        PARAMETER("window", INTEGER, NULL),
                                                        PARAMETER("step", INTEGER, "1")};
static const kiln_parameter_info roll_parameters[] = {PARAMETER("shift", INTEGER, NULL),
                                                      PARAMETER("axis", AXIS, "all")};
static const kiln_parameter_info tile_parameters[] = {PARAMETER("repetitions", INTEGERS, NULL)};
static const kiln_parameter_info repeat_parameters[] = {PARAMETER("repeats", INTEGER, NULL),
                                                        PARAMETER("axis", AXIS, "all")};
static const kiln_parameter_info diff_parameters[] = {PARAMETER("n", INTEGER, "1"),
                                                      PARAMETER("axis", AXIS, "-1")};
static const kiln_parameter_info pad_parameters[] = {PARAMETER("widths", INTEGERS, NULL),
                                                     CHOICE("border", "zero", border_choices)};
static const kiln_parameter_info constant_parameters[] = {PARAMETER("widths", INTEGERS, NULL),
                                                          PARAMETER("value", REAL, "0")};
static const kiln_parameter_info block_parameters[] = {PARAMETER("starts", INTEGERS, NULL)};

#define ROWS(PLAIN, WITH, GENERAL)                                                                 \
    WITH(slice, 1, "x[start:stop:step] along an axis", slice_parameters, AS_INT(p[0]),             \
         p[1].integer, p[2].integer, p[3].integer)                                                 \
    WITH(reshape, 1, "the same elements in a new shape", shape_parameters, p[0].count, p[0].list)  \
    PLAIN(transpose, 1, "reverse the order of the axes")                                           \
    PLAIN(matrix_transpose, 1, "swap the last two axes")                                           \
    WITH(permute_dims, 1, "reorder the axes", permute_parameters, p[0].count, p[0].list)           \
    WITH(flip, 1, "reverse axes", axis_parameters, AS_INT(p[0]))                                   \
    WITH(broadcast_to, 1, "repeat to a shape", shape_parameters, p[0].count, p[0].list)            \
    GENERAL(broadcast_arrays, 2, 2, 2, "repeat two arrays to one shape", NO_LIST,                  \
            kiln_broadcast_arrays(s, n, a, r))                                                     \
    WITH(select, 1, "x[index] along an axis", select_parameters, AS_INT(p[0]), p[1].integer)       \
    WITH(expand_dims, 1, "add an axis of size 1", first_axis_parameters, AS_INT(p[0]))             \
    WITH(squeeze, 1, "remove axes of size 1", axis_parameters, AS_INT(p[0]))                       \
    WITH(moveaxis, 1, "move an axis", move_parameters, AS_INT(p[0]), AS_INT(p[1]))                 \
    WITH(swapaxes, 1, "exchange two axes", swap_parameters, AS_INT(p[0]), AS_INT(p[1]))            \
    WITH(diagonal, 1, "a diagonal of the last two axes", diagonal_parameters, p[0].integer)        \
    WITH(sliding_window, 1, "overlapping windows along an axis", window_parameters, AS_INT(p[0]),  \
         p[1].integer, p[2].integer)                                                               \
    GENERAL(concatenate, 1, ANY_NUMBER, 1, "join arrays along an axis",                            \
            LIST(first_axis_parameters), *r = kiln_concatenate(s, n, a, AS_INT(p[0])))             \
    GENERAL(stack, 1, ANY_NUMBER, 1, "join arrays along a new axis", LIST(first_axis_parameters),  \
            *r = kiln_stack(s, n, a, AS_INT(p[0])))                                                \
    WITH(roll, 1, "shift elements, wrapping round", roll_parameters, p[0].integer, AS_INT(p[1]))   \
    WITH(tile, 1, "repeat the whole array", tile_parameters, p[0].count, p[0].list)                \
    WITH(repeat, 1, "repeat each element", repeat_parameters, p[0].integer, AS_INT(p[1]))          \
    WITH(diff, 1, "differences of neighbours", diff_parameters, p[0].integer, AS_INT(p[1]))        \
    WITH(pad, 1, "add a border", pad_parameters, p[0].count, p[0].list, p[1].integer)              \
    WITH(pad_constant, 1, "add a border of one value", constant_parameters, p[0].count, p[0].list, \
         p[1].real)                                                                                \
    WITH(slice_update, 2, "a with a[start:stop:step] set to b", slice_parameters, AS_INT(p[0]),    \
         p[1].integer, p[2].integer, p[3].integer)                                                 \
    WITH(block_update, 2, "a with a block set to b", block_parameters, p[0].count, p[0].list)

CATALOG(manipulation, ROWS)
