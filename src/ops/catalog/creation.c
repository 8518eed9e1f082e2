#include "src/ops/catalog.h"
#include <kiln/creation.h>
#include <kiln/random.h>

static const char *const grid_orders[] = {"xy", "ij", NULL};

#define DTYPE(fallback) CHOICE("dtype", fallback, dtype_choices)
#define SHAPED(fallback) DTYPE(fallback), PARAMETER("shape", INTEGERS, NULL)
#define AS_SHAPED(p) (p)[0].integer, (p)[1].count, (p)[1].list
#define SEEDED PARAMETER("seed", INTEGER, "0"), PARAMETER("stream", INTEGER, "0")

static const kiln_parameter_info shape_parameters[] = {SHAPED("f32")};
static const kiln_parameter_info full_parameters[] = {PARAMETER("value", REAL, NULL),
                                                      SHAPED("f32")};
static const kiln_parameter_info value_parameters[] = {PARAMETER("value", REAL, NULL)};
static const kiln_parameter_info arange_parameters[] = {
    PARAMETER("start", REAL, "0"),
    PARAMETER("stop", REAL, NULL),
    PARAMETER("step", REAL, "1"),
    DTYPE("f32"),
};
static const kiln_parameter_info linspace_parameters[] = {
    PARAMETER("start", REAL, "0"),
    PARAMETER("stop", REAL, "1"),
    PARAMETER("count", INTEGER, NULL),
    PARAMETER("endpoint", FLAG, "true"),
    DTYPE("f32"),
};
static const kiln_parameter_info eye_parameters[] = {
    PARAMETER("rows", INTEGER, NULL),
    PARAMETER("columns", INTEGER, NULL),
    PARAMETER("k", INTEGER, "0"),
    DTYPE("f32"),
};
static const kiln_parameter_info diagonal_parameters[] = {PARAMETER("k", INTEGER, "0")};
static const kiln_parameter_info grid_parameters[] = {CHOICE("order", "xy", grid_orders)};
static const kiln_parameter_info random_parameters[] = {SEEDED, SHAPED("f32")};
static const kiln_parameter_info integers_parameters[] = {
    SEEDED,
    PARAMETER("low", INTEGER, "0"),
    PARAMETER("high", INTEGER, NULL),
    SHAPED("i64"),
};

#define ROWS(PLAIN, WITH, GENERAL)                                                                \
    WITH(zeros, 0, "an array of zeros", shape_parameters, AS_SHAPED(p))                           \
    WITH(ones, 0, "an array of ones", shape_parameters, AS_SHAPED(p))                             \
    WITH(full, 0, "an array of one value", full_parameters, p[0].real, AS_SHAPED(p + 1))          \
    PLAIN(zeros_like, 1, "zeros of the same type and shape")                                      \
    PLAIN(ones_like, 1, "ones of the same type and shape")                                        \
    WITH(full_like, 1, "one value in the same type and shape", value_parameters, p[0].real)       \
    WITH(arange, 0, "numbers a step apart", arange_parameters, p[0].real, p[1].real, p[2].real,   \
         p[3].integer)                                                                            \
    WITH(linspace, 0, "a count of evenly spaced numbers", linspace_parameters, p[0].real,         \
         p[1].real, p[2].integer, p[3].integer, p[4].integer)                                     \
    WITH(eye, 0, "ones on a diagonal", eye_parameters, p[0].integer, p[1].integer, p[2].integer,  \
         p[3].integer)                                                                            \
    WITH(tril, 1, "the lower triangle", diagonal_parameters, p[0].integer)                        \
    WITH(triu, 1, "the upper triangle", diagonal_parameters, p[0].integer)                        \
    WITH(diag_embed, 1, "matrices with these diagonals", diagonal_parameters, p[0].integer)       \
    GENERAL(meshgrid, 2, 2, 2, "coordinate grids from vectors", LIST(grid_parameters),            \
            kiln_meshgrid(s, n, a, p[0].integer, r))                                              \
    WITH(random_uniform, 0, "random numbers in [0, 1)", random_parameters, p[0].integer,          \
         p[1].integer, AS_SHAPED(p + 2))                                                          \
    WITH(random_normal, 0, "standard normal random numbers", random_parameters, p[0].integer,     \
         p[1].integer, AS_SHAPED(p + 2))                                                          \
    WITH(random_integers, 0, "random integers in [low, high)", integers_parameters, p[0].integer, \
         p[1].integer, p[2].integer, p[3].integer, AS_SHAPED(p + 4))

CATALOG(creation, ROWS)
