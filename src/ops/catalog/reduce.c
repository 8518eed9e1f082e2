#include "src/ops/catalog.h"
#include <kiln/neural.h>
#include <kiln/reduce.h>

static const kiln_parameter_info axis_parameters[] = {REDUCED_AXES};
static const kiln_parameter_info variance_parameters[] = {REDUCED_AXES,
                                                          PARAMETER("correction", REAL, "0")};
static const kiln_parameter_info softmax_parameters[] = {PARAMETER("axis", AXIS, "-1")};
static const kiln_parameter_info norm_parameters[] = {PARAMETER("axis", AXIS, "-1"),
                                                      PARAMETER("epsilon", REAL, "1e-5")};

#define ROWS(PLAIN, WITH, GENERAL)                                                                 \
    WITH(sum, 1, "sum along axes", axis_parameters, AS_REDUCED_AXES(p))                            \
    WITH(prod, 1, "product along axes", axis_parameters, AS_REDUCED_AXES(p))                       \
    WITH(min, 1, "minimum along axes", axis_parameters, AS_REDUCED_AXES(p))                        \
    WITH(max, 1, "maximum along axes", axis_parameters, AS_REDUCED_AXES(p))                        \
    WITH(any, 1, "whether any is not zero", axis_parameters, AS_REDUCED_AXES(p))                   \
    WITH(all, 1, "whether all are not zero", axis_parameters, AS_REDUCED_AXES(p))                  \
    WITH(mean, 1, "mean along axes", axis_parameters, AS_REDUCED_AXES(p))                          \
    WITH(nansum, 1, "sum, skipping NaN", axis_parameters, AS_REDUCED_AXES(p))                      \
    WITH(nanprod, 1, "product, skipping NaN", axis_parameters, AS_REDUCED_AXES(p))                 \
    WITH(nanmin, 1, "minimum, skipping NaN", axis_parameters, AS_REDUCED_AXES(p))                  \
    WITH(nanmax, 1, "maximum, skipping NaN", axis_parameters, AS_REDUCED_AXES(p))                  \
    WITH(nanmean, 1, "mean, skipping NaN", axis_parameters, AS_REDUCED_AXES(p))                    \
    WITH(logsumexp, 1, "log(sum(exp(x)))", axis_parameters, AS_REDUCED_AXES(p))                    \
    WITH(var, 1, "variance along axes", variance_parameters, AS_REDUCED_AXES(p), p[2].real)        \
    WITH(std, 1, "standard deviation", variance_parameters, AS_REDUCED_AXES(p), p[2].real)         \
    WITH(nanvar, 1, "variance, skipping NaN", variance_parameters, AS_REDUCED_AXES(p), p[2].real)  \
    WITH(nanstd, 1, "deviation, skipping NaN", variance_parameters, AS_REDUCED_AXES(p), p[2].real) \
    WITH(softmax, 1, "exp(x) / sum(exp(x))", softmax_parameters, AS_INT(p[0]))                     \
    WITH(log_softmax, 1, "the logarithm of softmax", softmax_parameters, AS_INT(p[0]))             \
    WITH(masked_softmax, 2, "softmax where a mask holds", softmax_parameters, AS_INT(p[0]))        \
    WITH(masked_log_softmax, 2, "its logarithm", softmax_parameters, AS_INT(p[0]))                 \
    GENERAL(layer_norm, 1, 3, 1, "standardise, then apply any weight and bias",                    \
            LIST(norm_parameters), *r = kiln_layer_norm(ARRAYS_3, AS_INT(p[0]), p[1].real))        \
    GENERAL(rms_norm, 1, 2, 1, "divide by the root mean square, then apply any weight",            \
            LIST(norm_parameters), *r = kiln_rms_norm(ARRAYS_2, AS_INT(p[0]), p[1].real))

CATALOG(reduce, ROWS)
