#include "src/ops/catalog.h"
#include <kiln/indexing.h>
#include <kiln/search.h>

static const char *const sides[] = {"left", "right", NULL};

static const kiln_parameter_info flat_axis[] = {PARAMETER("axis", AXIS, "all")};
static const kiln_parameter_info last_axis[] = {PARAMETER("axis", AXIS, "-1")};
static const kiln_parameter_info reduced_axes[] = {REDUCED_AXES};
static const kiln_parameter_info window_parameters[] = {PARAMETER("shape", INTEGERS, NULL)};
static const kiln_parameter_info side_parameters[] = {CHOICE("side", "left", sides)};
static const kiln_parameter_info digitize_parameters[] = {PARAMETER("right", FLAG, "false")};
static const kiln_parameter_info bincount_parameters[] = {PARAMETER("minlength", INTEGER, "0")};
static const kiln_parameter_info histogram_parameters[] = {
    PARAMETER("bins", INTEGER, "10"),
    PARAMETER("low", REAL, "nan"),
    PARAMETER("high", REAL, "nan"),
};

#define ROWS(PLAIN, WITH, GENERAL)                                                                 \
    WITH(take, 2, "x at indices along an axis", flat_axis, AS_INT(p[0]))                           \
    WITH(scatter, 3, "x with indices along an axis set to values", flat_axis, AS_INT(p[0]))        \
    WITH(scatter_add, 3, "x with values added at indices along an axis", flat_axis, AS_INT(p[0]))  \
    WITH(take_along_axis, 2, "each line of x at its own indices", last_axis, AS_INT(p[0]))         \
    WITH(put_along_axis, 3, "x with each line's own indices set to values", last_axis,             \
         AS_INT(p[0]))                                                                             \
    PLAIN(gather_nd, 2, "x at rows of coordinates")                                                \
    PLAIN(scatter_nd, 3, "x with rows of coordinates set to values")                               \
    PLAIN(scatter_add_nd, 3, "x with values added at rows of coordinates")                         \
    WITH(dynamic_slice, 2, "the window of x at an array of starts", window_parameters, p[0].count, \
         p[0].list)                                                                                \
    PLAIN(dynamic_update_slice, 3, "x with an update written at an array of starts")               \
    PLAIN(masked_select, 2, "x[mask]")                                                             \
    PLAIN(masked_assign, 3, "x with x[mask] set to values")                                        \
    WITH(compress, 2, "where a condition holds, the slices of x", flat_axis, AS_INT(p[0]))         \
    WITH(repeat_each, 2, "each slice of x, as often as its count says", flat_axis, AS_INT(p[0]))   \
    WITH(argmin, 1, "position of the minimum", reduced_axes, AS_REDUCED_AXES(p))                   \
    WITH(argmax, 1, "position of the maximum", reduced_axes, AS_REDUCED_AXES(p))                   \
    WITH(nanargmin, 1, "position of the minimum, skipping NaN", reduced_axes, AS_REDUCED_AXES(p))  \
    WITH(nanargmax, 1, "position of the maximum, skipping NaN", reduced_axes, AS_REDUCED_AXES(p))  \
    WITH(count_nonzero, 1, "how many elements are not zero", reduced_axes, AS_REDUCED_AXES(p))     \
    PLAIN(nonzero, 1, "where x is not zero, with a row for each axis")                             \
    PLAIN(argwhere, 1, "where x is not zero, with a row for each element")                         \
    PLAIN(flatnonzero, 1, "where the flattened x is not zero")                                     \
    WITH(searchsorted, 2, "in a sorted vector, the places of values", side_parameters,             \
         AS_INT(p[0]))                                                                             \
    WITH(digitize, 2, "the bin of each element of x, among edges", digitize_parameters,            \
         p[0].integer)                                                                             \
    PLAIN(isin, 2, "whether each element of x is among members")                                   \
    GENERAL(histogram, 1, 2, 2, "counts and edges of equal bins; weights are optional",            \
            LIST(histogram_parameters),                                                            \
            kiln_histogram(s, a[0], a[1], p[0].integer, p[1].real, p[2].real, &r[0], &r[1]))       \
    GENERAL(histogram_edges, 2, 3, 1, "counts of x between edges; weights are optional", NO_LIST,  \
            *r = kiln_histogram_edges(s, a[0], a[1], a[2]))                                        \
    GENERAL(bincount, 1, 2, 1, "how often each integer occurs; weights are optional",              \
            LIST(bincount_parameters), *r = kiln_bincount(s, a[0], a[1], p[0].integer))

CATALOG(indexing, ROWS)
