#include "src/ops/catalog.h"
#include <kiln/filter.h>

static const char *const directions[] = {"y", "x", NULL};
static const char *const extents[] = {"full", "same", "valid", NULL};

#define BORDER CHOICE("border", "edge", border_choices)

static const kiln_parameter_info separable_parameters[] = {BORDER};
static const kiln_parameter_info gaussian_parameters[] = {
    PARAMETER("sigma", REAL, "1"), PARAMETER("radius", INTEGER, "0"), BORDER};
static const kiln_parameter_info box_parameters[] = {PARAMETER("height", INTEGER, "3"),
                                                     PARAMETER("width", INTEGER, "3"), BORDER};
static const kiln_parameter_info sobel_parameters[] = {CHOICE("direction", "x", directions),
                                                       PARAMETER("size", INTEGER, "3"), BORDER};
static const kiln_parameter_info line_parameters[] = {PARAMETER("axis", INTEGER, "-1"),
                                                      CHOICE("mode", "full", extents)};

#define ROWS(PLAIN, WITH, GENERAL)                                                               \
    WITH(convolve_separable, 3, "filter an image with flipped vertical and horizontal taps",     \
         separable_parameters, p[0].integer)                                                     \
    WITH(correlate_separable, 3, "filter an image with vertical and horizontal taps",            \
         separable_parameters, p[0].integer)                                                     \
    WITH(gaussian_filter, 1, "blur an image", gaussian_parameters, p[0].real, AS_INT(p[1]),      \
         p[2].integer)                                                                           \
    WITH(box_filter, 1, "the mean of a window of an image", box_parameters, AS_INT(p[0]),        \
         AS_INT(p[1]), p[2].integer)                                                             \
    WITH(sobel, 1, "the gradient of an image", sobel_parameters, p[0].integer, AS_INT(p[1]),     \
         p[2].integer)                                                                           \
    WITH(convolve1d, 2, "filter along an axis with flipped taps", line_parameters, AS_INT(p[0]), \
         p[1].integer)                                                                           \
    WITH(correlate1d, 2, "filter along an axis with taps", line_parameters, AS_INT(p[0]),        \
         p[1].integer)

CATALOG(filter, ROWS)
