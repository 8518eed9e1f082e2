#include "src/ops/catalog.h"
#include <kiln/series.h>

#define WINDOW PARAMETER("axis", AXIS, "-1"), PARAMETER("window", INTEGER, NULL)

static const kiln_parameter_info scan_parameters[] = {PARAMETER("axis", AXIS, "all")};
static const kiln_parameter_info time_parameters[] = {PARAMETER("axis", AXIS, "-1")};
static const kiln_parameter_info window_parameters[] = {WINDOW};
static const kiln_parameter_info spread_parameters[] = {WINDOW, PARAMETER("correction", REAL, "0")};

#define ROWS(PLAIN, WITH, GENERAL)                                                                 \
    WITH(cumsum, 1, "running sum", scan_parameters, AS_INT(p[0]))                                  \
    WITH(cumprod, 1, "running product", scan_parameters, AS_INT(p[0]))                             \
    WITH(nancumsum, 1, "running sum, skipping NaN", scan_parameters, AS_INT(p[0]))                 \
    WITH(nancumprod, 1, "running product, skipping NaN", scan_parameters, AS_INT(p[0]))            \
    WITH(cummin, 1, "running minimum", scan_parameters, AS_INT(p[0]))                              \
    WITH(cummax, 1, "running maximum", scan_parameters, AS_INT(p[0]))                              \
    GENERAL(recurrence, 2, 3, 1, "h[t] = a[t] h[t-1] + b[t], from 0 or a third array",             \
            LIST(time_parameters), *r = kiln_recurrence(ARRAYS_3, AS_INT(p[0])))                   \
    WITH(rolling_sum, 1, "sum of each full window", window_parameters, AS_INT(p[0]), p[1].integer) \
    WITH(rolling_mean, 1, "mean of each full window", window_parameters, AS_INT(p[0]),             \
         p[1].integer)                                                                             \
    WITH(rolling_min, 1, "minimum of each full window", window_parameters, AS_INT(p[0]),           \
         p[1].integer)                                                                             \
    WITH(rolling_max, 1, "maximum of each full window", window_parameters, AS_INT(p[0]),           \
         p[1].integer)                                                                             \
    WITH(rolling_var, 1, "variance of each full window", spread_parameters, AS_INT(p[0]),          \
         p[1].integer, p[2].real)                                                                  \
    WITH(rolling_std, 1, "standard deviation of each full window", spread_parameters,              \
         AS_INT(p[0]), p[1].integer, p[2].real)

CATALOG(series, ROWS)
