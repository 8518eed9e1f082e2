#include "src/ops/catalog.h"
#include <kiln/warp.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

static const char *const methods[] = {"linear", "nearest", "cubic", NULL};
static const char *const spaces[] = {"rgb", "bgr",   "rgba", "bgra", "grey",
                                     "hsv", "ycbcr", "nv12", "yuyv", NULL};

#define SAMPLING CHOICE("method", "linear", methods), CHOICE("border", "zero", border_choices)

static const kiln_parameter_info rotate_parameters[] = {
    PARAMETER("degrees", REAL, NULL), PARAMETER("expand", FLAG, "false"), SAMPLING};
static const kiln_parameter_info affine_parameters[] = {
    PARAMETER("matrix", TEXT, NULL), PARAMETER("height", INTEGER, NULL),
    PARAMETER("width", INTEGER, NULL), SAMPLING};
static const kiln_parameter_info colour_parameters[] = {CHOICE("from", "rgb", spaces),
                                                        CHOICE("to", NULL, spaces)};

/* Malformed text gives a matrix that the op refuses. */
static const double *parse_matrix(const char *text, double *matrix) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return NULL;
    for (int i = 0; i < 6; i++) {
        char *end;
        matrix[i] = strtod_l(text, &end, plain);
        if (end == text || *end != (i < 5 ? ',' : '\0')) matrix[i] = NAN;
        text = end + (*end == ',');
    }
    freelocale(plain);
    return matrix;
}

#define ROWS(PLAIN, WITH, GENERAL)                                                                \
    WITH(rotate, 1, "turn an image anticlockwise about its centre", rotate_parameters, p[0].real, \
         p[1].integer, p[2].integer, p[3].integer)                                                \
    WITH(warp_affine, 1,                                                                          \
         "sample an image at column ax + by + c, row dx + ey + f: matrix a,b,c,d,e,f",            \
         affine_parameters, parse_matrix(p[0].text, (double[6]){0}), p[1].integer, p[2].integer,  \
         p[3].integer, p[4].integer)                                                              \
    WITH(convert_colour, 1, "convert an image to another colour space", colour_parameters,        \
         p[0].integer, p[1].integer)

CATALOG(warp, ROWS)
