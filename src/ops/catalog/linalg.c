#include "src/ops/catalog.h"
#include <kiln/linalg.h>

static const kiln_parameter_info scales[] = {PARAMETER("alpha", REAL, "1"),
                                             PARAMETER("beta", REAL, "1")};

static const kiln_parameter_info vector_axis[] = {PARAMETER("axis", INTEGER, "-1")};
static const kiln_parameter_info pairs[] = {PARAMETER("axes", INTEGER, "2"),
                                            PARAMETER("left_axes", INTEGERS, ""),
                                            PARAMETER("right_axes", INTEGERS, "")};
static const kiln_parameter_info subscripts[] = {PARAMETER("subscripts", TEXT, NULL)};
static const kiln_parameter_info diagonal[] = {PARAMETER("offset", INTEGER, "0")};
static const kiln_parameter_info exponent[] = {PARAMETER("exponent", INTEGER, NULL)};
static const kiln_parameter_info vector_order[] = {PARAMETER("order", REAL, "2"), REDUCED_AXES};
static const char *const norms[] = {"fro", "nuc", "1", "-1", "2", "-2", "inf", "-inf", NULL};
static const kiln_parameter_info matrix_order[] = {CHOICE("order", "fro", norms)};

/* Lists of axes outrank their count. Those of different lengths become the op's own error. */
static kiln_array tensordot(kiln_scope *s, const kiln_array *a, const argument *p) {
    if (p[1].count == 0 && p[2].count == 0)
        return kiln_tensordot(ARRAYS_2, AS_INT(p[0]), NULL, NULL);
    return kiln_tensordot(ARRAYS_2, p[1].count, p[1].list,
                          p[1].count == p[2].count ? p[2].list : NULL);
}

#define ROWS(PLAIN, WITH, GENERAL)                                                                 \
    PLAIN(matmul, 2, "matrix product")                                                             \
    GENERAL(matmul_add, 2, 3, 1, "alpha a b + beta c", LIST(scales),                               \
            *r = kiln_matmul_add(ARRAYS_3, p[0].real, p[1].real))                                  \
    PLAIN(dot, 2, "sum over the last axis of a and the second-last of b")                          \
    WITH(vecdot, 2, "sum of conj(a) b along an axis", vector_axis, AS_INT(p[0]))                   \
    PLAIN(outer, 2, "every element of a times every element of b")                                 \
    GENERAL(tensordot, 2, 2, 1, "sum over pairs of axes", LIST(pairs), *r = tensordot(s, a, p))    \
    GENERAL(einsum, 1, ANY_NUMBER, 1, "sum of products, in Einstein's notation", LIST(subscripts), \
            *r = kiln_einsum(s, p[0].text, n, a))                                                  \
    WITH(cross, 2, "cross product of 3-vectors", vector_axis, AS_INT(p[0]))                        \
    WITH(trace, 1, "sum of a diagonal", diagonal, p[0].integer)                                    \
    WITH(matrix_power, 1, "a matrix to a whole power", exponent, p[0].integer)                     \
    WITH(vector_norm, 1, "norm of any order along axes", vector_order, p[0].real,                  \
         AS_REDUCED_AXES(p + 1))                                                                   \
    WITH(matrix_norm, 1, "norm of each matrix", matrix_order, (kiln_norm_order)p[0].integer)

CATALOG(linalg, ROWS)
