/* The batched factorisations and solves of tenferro's CPU benchmark, for sides up to 16, and some
 * sizes and types that it leaves out. */
#include "bench/factor/factor.h"

#include <kiln/kiln.h>
#include <stdio.h>

enum { MANY = 1024 };

typedef struct family {
    const char *op;
    kiln_dtype dtype;
    bool has_few;
} family;

static void add(family kind, int count, int rows, int columns) {
    char name[sizeof(row){0}.name];
    snprintf(name, sizeof name, "batched_%s_%s_%dx%dx%d", kind.op, kiln_dtype_name(kind.dtype),
             count, rows, columns);
    add_factor_row(kind.op, SAMPLE(kind.dtype, general, count, rows, columns), 1, name);
}

void add_small_matrix_rows(void) {
    static const family families[] = {
        {"cholesky", KILN_F64, true},  {"eigh", KILN_C128, true}, {"eigh", KILN_F64, true},
        {"eigvalsh", KILN_F64, true},  {"lu", KILN_F64, true},    {"qr", KILN_F64, true},
        {"solve", KILN_F64, true},     {"svd", KILN_C128, true},  {"svd", KILN_F64, true},
        {"svdvals", KILN_F64, true},   {"lu_factor", KILN_F64},   {"lu_solve", KILN_F64},
        {"triangular_solve", KILN_F64}};
    static const int few[] = {1, 3, 4, 8};
    begin_group("linalg", "batches of 1024");
    for (int i = 0; i < COUNT(families); i++)
        for (int side = 2; side <= 16; side *= 2) add(families[i], MANY, side, side);

    begin_group("linalg", "few small matrices");
    for (int i = 0; i < COUNT(families); i++)
        for (int side = 2; families[i].has_few && side <= 8; side *= 2)
            for (int j = 0; j < COUNT(few); j++) add(families[i], few[j], side, side);

    begin_group("linalg", "odd small matrices");
    add((family){"svd", KILN_F32}, 10007, 3, 3);
    add((family){"eigh", KILN_F32}, 10007, 3, 3);
    add((family){"inv", KILN_F32}, 10007, 4, 4);
    add((family){"det", KILN_F64}, 1009, 5, 5);
    add((family){"inv", KILN_C64}, 1009, 6, 6);
    add((family){"cholesky", KILN_F32}, 1009, 13, 13);
    add((family){"qr", KILN_F32}, 1009, 12, 7);
    add((family){"svd", KILN_F64}, 1009, 5, 11);
}
