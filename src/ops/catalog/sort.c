#include "src/ops/catalog.h"
#include <kiln/sort.h>

#define DESCENDING(fallback) PARAMETER("descending", FLAG, fallback)

static const kiln_parameter_info order_parameters[] = {PARAMETER("axis", AXIS, "-1"),
                                                       DESCENDING("false")};
static const kiln_parameter_info segment_parameters[] = {DESCENDING("false")};
static const kiln_parameter_info top_parameters[] = {
    PARAMETER("k", INTEGER, NULL), PARAMETER("axis", AXIS, "-1"), DESCENDING("true")};
static const kiln_parameter_info median_parameters[] = {REDUCED_AXES};
static const kiln_parameter_info quantile_parameters[] = {PARAMETER("q", REAL, NULL), REDUCED_AXES};

#define ROWS(PLAIN, WITH, GENERAL)                                                                 \
    WITH(sort, 1, "sort along an axis", order_parameters, AS_INT(p[0]), p[1].integer)              \
    WITH(argsort, 1, "the indices of a stable sort", order_parameters, AS_INT(p[0]), p[1].integer) \
    GENERAL(sort_by_key, 2, 2, 2, "sort keys and values stably", LIST(order_parameters),           \
            kiln_sort_by_key(ARRAYS_2, AS_INT(p[0]), p[1].integer, &r[0], &r[1]))                  \
    GENERAL(top_k, 1, 1, 2, "the k largest or smallest, and their indices", LIST(top_parameters),  \
            kiln_top_k(ARRAYS_1, p[0].integer, AS_INT(p[1]), p[2].integer, &r[0], &r[1]))          \
    WITH(median, 1, "median along axes", median_parameters, AS_REDUCED_AXES(p))                    \
    WITH(nanmedian, 1, "median, ignoring NaN", median_parameters, AS_REDUCED_AXES(p))              \
    WITH(quantile, 1, "quantile along axes", quantile_parameters, p[0].real,                       \
         AS_REDUCED_AXES(p + 1))                                                                   \
    WITH(nanquantile, 1, "quantile, ignoring NaN", quantile_parameters, p[0].real,                 \
         AS_REDUCED_AXES(p + 1))                                                                   \
    GENERAL(unique, 1, 1, 4, "distinct values, first indices, inverse and counts", NO_LIST,        \
            kiln_unique(ARRAYS_1, &r[0], &r[1], &r[2], &r[3]))                                     \
    PLAIN(unique_values, 1, "distinct values")                                                     \
    WITH(segmented_sort, 2, "sort keys between offsets", segment_parameters, p[0].integer)         \
    GENERAL(segmented_sort_by_key, 3, 3, 2, "sort keys and values stably between offsets",         \
            LIST(segment_parameters),                                                              \
            kiln_segmented_sort_by_key(ARRAYS_3, p[0].integer, &r[0], &r[1]))                      \
    PLAIN(segmented_sum, 2, "sums between offsets")                                                \
    PLAIN(segmented_prod, 2, "products between offsets")                                           \
    PLAIN(segmented_min, 2, "minima between offsets")                                              \
    PLAIN(segmented_max, 2, "maxima between offsets")

CATALOG(sort, ROWS)
