#include "src/ops/catalog.h"
#include <kiln/image.h>

static const char *const methods[] = {"linear", "nearest", "cubic", "area", NULL};
static const char *const origins[] = {"centre", "corner", NULL};

static const kiln_parameter_info filter_parameters[] = {CHOICE("border", "edge", border_choices)};
static const kiln_parameter_info resize_parameters[] = {
    PARAMETER("height", INTEGER, NULL),
    PARAMETER("width", INTEGER, NULL),
    CHOICE("method", "linear", methods),
    CHOICE("origin", "centre", origins),
};
static const kiln_parameter_info bilateral_parameters[] = {
    PARAMETER("radius", INTEGER, "3"),
    PARAMETER("sigma_space", REAL, "2.5"),
    PARAMETER("sigma_range", REAL, "50"),
    CHOICE("border", "edge", border_choices),
};

#define ROWS(PLAIN, WITH, GENERAL)                                                               \
    WITH(resize, 1, "resample an image", resize_parameters, p[0].integer, p[1].integer,          \
         p[2].integer, p[3].integer)                                                             \
    WITH(convolve, 2, "filter an image with flipped taps", filter_parameters, p[0].integer)      \
    WITH(correlate, 2, "filter an image with taps", filter_parameters, p[0].integer)             \
    WITH(bilateral, 1, "smooth an image and keep its edges", bilateral_parameters, AS_INT(p[0]), \
         p[1].real, p[2].real, p[3].integer)

CATALOG(image, ROWS)
