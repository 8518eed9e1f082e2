/* Householder reflections I - tau v v^H, as LAPACK defines them, and QR. */
#ifndef CPU_FACTOR_HOUSEHOLDER_H
#define CPU_FACTOR_HOUSEHOLDER_H

#include "cpu/factor/sweep.h"

/* Their product, in order, is Q. A panel of them is I - V T V^H, with T triangular. */
typedef struct reflections {
    block vectors; /* padded columns; number j is 0 above row j + shift */
    int64_t shift, panel_columns;
    scalar *taus;
    char *triangles;
    int64_t sealed; /* the panels whose T has been made */
} reflections;

reflections reflections_reserve(engine *self, int64_t rows, int64_t count, int64_t shift);

/* Makes number j, whose adjoint takes the column `x` to a real multiple of its unit vector from its
 * first row on. Returns that multiple. */
double reflection_make(const engine *self, reflections *all, int64_t j, const char *x);

/* Applies the adjoint of number j to padded columns. */
void reflection_apply(const engine *self, const reflections *all, int64_t j, block columns);

typedef enum application {
    TIMES_Q,
    TIMES_ADJOINT,
    TIMES_CONJUGATE,
    FORM_Q /* sets the target to Q's first columns */
} application;

/* Multiplies the target from the left. */
void reflections_apply(const engine *self, reflections *all, application how, block target);

/* Its matrix is padded columns, whose upper triangle becomes R. */
typedef struct qr {
    sweep base;
    reflections q;
} qr;

qr qr_reserve(engine *self, int64_t rows, int64_t columns);
void qr_run(const engine *self, qr *job);

/* Copies a matrix into padded columns. */
void block_load(const engine *self, block columns, block source, region part);

#endif
