#include "src/ops/catalog.h"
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

#define ROWS(PLAIN, WITH, GENERAL)                                                                \
    WITH(slice, 1, "x[start:stop:step] along an axis", slice_parameters, AS_INT(p[0]),            \
         p[1].integer, p[2].integer, p[3].integer)                                                \
    WITH(reshape, 1, "the same elements in a new shape", shape_parameters, p[0].count, p[0].list) \
    PLAIN(transpose, 1, "reverse the order of the axes")                                          \
    PLAIN(matrix_transpose, 1, "swap the last two axes")                                          \
    WITH(permute_dims, 1, "reorder the axes", permute_parameters, p[0].count, p[0].list)          \
    WITH(flip, 1, "reverse an axis", axis_parameters, AS_INT(p[0]))                               \
    WITH(broadcast_to, 1, "repeat to a shape", shape_parameters, p[0].count, p[0].list)

CATALOG(manipulation, ROWS)
