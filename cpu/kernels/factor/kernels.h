/* The leaf loops of the factorisations. They work on lines: contiguous rows or columns.
 *
 * Lengths count bytes. A whole length is a multiple of `vector_bytes`, which callers reach by
 * padding lines with zeros. */
#ifndef CPU_KERNELS_FACTOR_KERNELS_H
#define CPU_KERNELS_FACTOR_KERNELS_H

#include "cpu/isa.h"
#include "src/core/common.h"

/* Holds an element of any of the four types. */
typedef double _Complex scalar;

static inline scalar scalar_of(double re, double im) { return __builtin_complex(re, im); }

typedef struct lines {
    char *data;
    int64_t step, count, length;
} lines;

/* One for each line. */
typedef struct weights {
    const char *data;
    int64_t step;
    bool conjugated;
} weights;

/* A step of the reduction to tridiagonal form: A -= v w^H + w v^H, and then y += A next. */
typedef struct hermitian_step {
    const char *v, *w, *next;
    char *y;
} hermitian_step;

/* A real reflection I - tau v v^T, where v is (1, second, third). */
typedef struct mirror {
    double tau, second, third;
} mirror;

/* A square matrix's rows or columns, and a right-hand side that becomes the solution. */
typedef struct substitution {
    lines matrix;
    bool has_rows, upper, unit_diagonal;
    char *x;
} substitution;

enum { LU_LEAF_COLUMNS = 16 };

typedef struct line_kernels {
    int64_t vector_bytes;
    /* y = (y - the weighted sum of the lines) / divisor. */
    void (*eliminate)(char *y, const lines *from, const weights *by, scalar divisor);
    /* line -= its weight times x, over a whole length. */
    void (*subtract_outer)(const lines *target, const char *x, const weights *by);
    /* line -= tau (v^H line) v, over a whole length. */
    void (*reflect)(const lines *target, const char *v, scalar tau);
    scalar (*dot)(const char *x, const char *y, int64_t length); /* x^H y */
    /* The largest real or imaginary part in magnitude, or NaN if there is one. */
    double (*magnitude)(const char *x, int64_t length);
    /* Swaps each line i from `first` to `end` with line swaps[i], in turn. */
    void (*swap_lines)(const lines *target, const i32 *swaps, int64_t first, int64_t end);
    /* Pivoted LU of up to LU_LEAF_COLUMNS columns, of a whole length and `rows` true elements. */
    void (*lu_columns)(const lines *columns, int64_t rows, i32 *swaps);
    /* On the columns from `first` to `end`, both even, of a matrix of whole length. Each is used
     * from the start of the vector that holds its diagonal, so both triangles are needed there. */
    void (*hermitian)(const lines *columns, int64_t first, int64_t end, const hermitian_step *step);
    /* (a, b) becomes (c a + s b, c b - conj(s) a). The pairs are the elements of two lines of a
     * whole length, or the first two elements of each line. */
    void (*rotate_lines)(const lines *two, double c, scalar s);
    void (*rotate_pairs)(const lines *target, double c, scalar s);
    /* The same for triples. */
    void (*mirror_lines)(const lines *three, const mirror *by);
    void (*mirror_triples)(const lines *target, const mirror *by);
    void (*solve_vector)(const substitution *job);
} line_kernels;

ISA_DECLARE(line_kernels, factor_f32);
ISA_DECLARE(line_kernels, factor_f64);
ISA_DECLARE(line_kernels, factor_c64);
ISA_DECLARE(line_kernels, factor_c128);

#endif
