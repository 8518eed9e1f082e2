#include "src/ops/catalog.h"
#include <kiln/sort.h>

static const kiln_parameter_info order_parameters[] = {PARAMETER("axis", AXIS, "-1"),
                                                       PARAMETER("descending", FLAG, "false")};

#define ROWS(PLAIN, WITH, GENERAL) \
    WITH(sort, 1, "sort along an axis", order_parameters, AS_INT(p[0]), p[1].integer)

CATALOG(sort, ROWS)
