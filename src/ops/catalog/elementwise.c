#include "src/ops/catalog.h"
#include <kiln/elementwise.h>

static const kiln_parameter_info cast_parameters[] = {CHOICE("dtype", NULL, dtype_choices)};
static const kiln_parameter_info isclose_parameters[] = {PARAMETER("rtol", REAL, "1e-5"),
                                                         PARAMETER("atol", REAL, "1e-8"),
                                                         PARAMETER("equal_nan", FLAG, "false")};

/* Those that maps.def does not list. */
#define ROWS(PLAIN, WITH, GENERAL)                                                            \
    PLAIN(where, 3, "a where the condition holds, else b")                                    \
    PLAIN(copy, 1, "a packed copy")                                                           \
    PLAIN(logical_and, 2, "a and b")                                                          \
    PLAIN(logical_or, 2, "a or b")                                                            \
    PLAIN(logical_xor, 2, "a or b, but not both")                                             \
    PLAIN(logical_not, 1, "not x")                                                            \
    PLAIN(positive, 1, "+x")                                                                  \
    PLAIN(true_divide, 2, "a / b; integers become floats")                                    \
    PLAIN(reciprocal, 1, "1 / x; integers become floats")                                     \
    PLAIN(angle, 1, "the argument of a complex number")                                       \
    PLAIN(relu, 1, "the larger of x and 0")                                                   \
    WITH(cast, 1, "convert to another type", cast_parameters, p[0].integer)                   \
    WITH(isclose, 2, "whether |a - b| <= atol + rtol |b|", isclose_parameters, p[0].real,     \
         p[1].real, p[2].integer)                                                             \
    GENERAL(nan_to_num, 1, 4, 1, "replace NaN, infinity and -infinity, with finite defaults", \
            NO_LIST, *r = kiln_nan_to_num(s, a[0], a[1], a[2], a[3]))

#define MAP(name, arrays, types, result, cost, summary) PLAIN_CALLER(name, arrays, summary)
#include "src/core/maps.def"
ROWS(PLAIN_CALLER, CALLER_WITH, GENERAL_CALLER)

#define MAP(name, arrays, types, result, cost, summary) PLAIN_ENTRY(name, arrays, summary)
const catalog_entry elementwise_catalog[] = {
#include "src/core/maps.def"
    ROWS(PLAIN_ENTRY, ENTRY_WITH, GENERAL_ENTRY){.call = NULL}};
