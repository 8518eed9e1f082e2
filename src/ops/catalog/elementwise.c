#include "src/ops/catalog.h"
#include <kiln/elementwise.h>

static const kiln_parameter_info cast_parameters[] = {CHOICE("dtype", NULL, dtype_choices)};

/* Those that maps.def does not list. */
#define ROWS(PLAIN, WITH)                                  \
    PLAIN(where, 3, "a where the condition holds, else b") \
    PLAIN(copy, 1, "a packed copy")                        \
    PLAIN(logical_and, 2, "a and b")                       \
    PLAIN(logical_or, 2, "a or b")                         \
    PLAIN(logical_xor, 2, "a or b, but not both")          \
    PLAIN(logical_not, 1, "not x")                         \
    WITH(cast, 1, "convert to another type", cast_parameters, p[0].integer)

#define MAP(name, arrays, types, result, cost, summary) PLAIN_CALLER(name, arrays, summary)
#include "src/core/maps.def"
ROWS(PLAIN_CALLER, CALLER_WITH)

#define MAP(name, arrays, types, result, cost, summary) PLAIN_ENTRY(name, arrays, summary)
const catalog_entry elementwise_catalog[] = {
#include "src/core/maps.def"
    ROWS(PLAIN_ENTRY, ENTRY_WITH){.call = NULL}};
