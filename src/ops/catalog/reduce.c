#include "src/ops/catalog.h"
#include <kiln/reduce.h>

static const kiln_parameter_info axis_parameters[] = {REDUCED_AXES};

#define ROWS(PLAIN, WITH, GENERAL)                                           \
    WITH(sum, 1, "sum along axes", axis_parameters, AS_REDUCED_AXES(p))      \
    WITH(prod, 1, "product along axes", axis_parameters, AS_REDUCED_AXES(p)) \
    WITH(min, 1, "minimum along axes", axis_parameters, AS_REDUCED_AXES(p))  \
    WITH(max, 1, "maximum along axes", axis_parameters, AS_REDUCED_AXES(p))

CATALOG(reduce, ROWS)
