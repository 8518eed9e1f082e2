#include "src/ops/catalog.h"
#include <kiln/factor.h>

#define UPPER PARAMETER("upper", FLAG, "false")
static const kiln_parameter_info triangle_parameters[] = {UPPER};
static const kiln_parameter_info solve_parameters[] = {UPPER,
                                                       PARAMETER("unit_diagonal", FLAG, "false")};
static const kiln_parameter_info qr_parameters[] = {PARAMETER("complete", FLAG, "false")};
static const kiln_parameter_info svd_parameters[] = {PARAMETER("full_matrices", FLAG, "true")};
static const kiln_parameter_info rtol_parameters[] = {PARAMETER("rtol", REAL, "-1")};

#define ROWS(PLAIN, WITH, GENERAL)                                                                \
    WITH(cholesky, 1, "L with a = L L^H", triangle_parameters, p[0].integer)                      \
    GENERAL(cholesky_ex, 1, 1, 2, "cholesky, and a status for each matrix",                       \
            LIST(triangle_parameters), kiln_cholesky_ex(s, a[0], p[0].integer, r, r + 1))         \
    GENERAL(lu, 1, 1, 3, "P, L and U with a = P L U", NO_LIST, kiln_lu(s, a[0], r, r + 1, r + 2)) \
    GENERAL(lu_factor, 1, 1, 2, "L and U in one matrix, and the pivots", NO_LIST,                 \
            kiln_lu_factor(s, a[0], r, r + 1))                                                    \
    PLAIN(lu_solve, 3, "x with a x = b, from lu, pivots and b")                                   \
    GENERAL(lu_solve_ex, 3, 3, 2, "lu_solve, and a status for each matrix", NO_LIST,              \
            kiln_lu_solve_ex(s, a[0], a[1], a[2], r, r + 1))                                      \
    PLAIN(solve, 2, "x with a x = b")                                                             \
    GENERAL(solve_ex, 2, 2, 2, "solve, and a status for each matrix", NO_LIST,                    \
            kiln_solve_ex(s, a[0], a[1], r, r + 1))                                               \
    WITH(triangular_solve, 2, "x with a x = b, for a triangle", solve_parameters, p[0].integer,   \
         p[1].integer)                                                                            \
    GENERAL(triangular_solve_ex, 2, 2, 2, "triangular_solve, and a status for each matrix",       \
            LIST(solve_parameters),                                                               \
            kiln_triangular_solve_ex(s, a[0], a[1], p[0].integer, p[1].integer, r, r + 1))        \
    PLAIN(inv, 1, "inverse")                                                                      \
    GENERAL(inv_ex, 1, 1, 2, "inverse, and a status for each matrix", NO_LIST,                    \
            kiln_inv_ex(s, a[0], r, r + 1))                                                       \
    PLAIN(det, 1, "determinant")                                                                  \
    GENERAL(slogdet, 1, 1, 2, "sign and log of the magnitude of the determinant", NO_LIST,        \
            kiln_slogdet(s, a[0], r, r + 1))                                                      \
    GENERAL(qr, 1, 1, 2, "Q and R with a = Q R", LIST(qr_parameters),                             \
            kiln_qr(s, a[0], p[0].integer, r, r + 1))                                             \
    GENERAL(pivoted_qr, 1, 1, 3, "rank-revealing Q, R and the order of the columns",              \
            LIST(qr_parameters), kiln_pivoted_qr(s, a[0], p[0].integer, r, r + 1, r + 2))         \
    GENERAL(svd, 1, 1, 3, "U, S and VH with a = U diag(S) VH", LIST(svd_parameters),              \
            kiln_svd(s, a[0], p[0].integer, r, r + 1, r + 2))                                     \
    PLAIN(svdvals, 1, "singular values")                                                          \
    WITH(matrix_rank, 1, "how many singular values exceed rtol times the largest",                \
         rtol_parameters, p[0].real)                                                              \
    WITH(pinv, 1, "pseudo-inverse", rtol_parameters, p[0].real)                                   \
    GENERAL(lstsq, 2, 2, 4, "least squares: x, residuals, rank and singular values",              \
            LIST(rtol_parameters), kiln_lstsq(s, a[0], a[1], p[0].real, r, r + 1, r + 2, r + 3))  \
    GENERAL(eigh, 1, 1, 2, "eigenvalues and eigenvectors of a Hermitian matrix",                  \
            LIST(triangle_parameters), kiln_eigh(s, a[0], p[0].integer, r, r + 1))                \
    WITH(eigvalsh, 1, "eigenvalues of a Hermitian matrix", triangle_parameters, p[0].integer)     \
    GENERAL(eig, 1, 1, 2, "eigenvalues and eigenvectors", NO_LIST, kiln_eig(s, a[0], r, r + 1))   \
    PLAIN(eigvals, 1, "eigenvalues")

CATALOG(factor, ROWS)
