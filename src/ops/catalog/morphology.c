#include "src/ops/catalog.h"
#include <kiln/morphology.h>

static const kiln_parameter_info median_parameters[] = {
    PARAMETER("height", INTEGER, "3"),
    PARAMETER("width", INTEGER, "3"),
    CHOICE("border", "edge", border_choices),
};

#define ROWS(PLAIN, WITH, GENERAL)                                                          \
    WITH(median_filter, 1, "the median around each pixel", median_parameters, AS_INT(p[0]), \
         AS_INT(p[1]), p[2].integer)                                                        \
    PLAIN(erode, 2, "the least pixel under a mask")                                         \
    PLAIN(dilate, 2, "the greatest pixel under a reflected mask")                           \
    PLAIN(opening, 2, "erode and then dilate")                                              \
    PLAIN(closing, 2, "dilate and then erode")

CATALOG(morphology, ROWS)
