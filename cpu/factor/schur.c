/* Implicit sweeps: of rotations with Wilkinson's shift for a complex matrix, and of reflections
 * with Francis's pair of shifts for a real one. Backward stable in the norm. */
#include "cpu/factor/schur.h"

#include <float.h>

/* An eigenvalue takes about three sweeps. */
enum { MOST_SWEEPS = 30, SWEEPS_BEFORE_ODD_SHIFT = 10 };

typedef struct iteration {
    const engine *engine;
    block h, z;
    double epsilon, tiny;
    int64_t first, last; /* the rows that are being swept */
} iteration;

static scalar entry(const iteration *self, int64_t row, int64_t column) {
    return scalar_get(self->engine->dtype, block_address(self->h, row, column));
}

static void clear(const iteration *self, int64_t row, int64_t column) {
    scalar_set(self->engine->dtype, block_address(self->h, row, column), 0);
}

static double size_of(scalar z) { return fabs(creal(z)) + fabs(cimag(z)); }

/* The second test is Ahues and Tisseur's, which keeps a graded matrix's small eigenvalues. */
static bool is_negligible(const iteration *self, int64_t k) {
    const double below = size_of(entry(self, k, k - 1));
    const scalar first = entry(self, k - 1, k - 1), second = entry(self, k, k);
    if (below <= self->tiny) return true;
    return below <= self->epsilon * (size_of(first) + size_of(second)) &&
           below * size_of(entry(self, k - 1, k)) <=
               self->epsilon * size_of(second) * size_of(first - second);
}

/* The eigenvalue of the last 2 x 2 block that is nearer to its last element. */
static scalar wilkinson_shift(const iteration *self, int64_t last) {
    scalar corner = entry(self, last, last), half = (entry(self, last - 1, last - 1) - corner) / 2;
    scalar coupling = entry(self, last - 1, last) * entry(self, last, last - 1);
    scalar root = csqrt(half * half + coupling);
    scalar divisor = creal(conj(half) * root) < 0 ? half - root : half + root;
    return divisor == 0 ? corner : corner - coupling / divisor;
}

typedef struct rotation {
    double c;
    scalar s;
} rotation;

/* The one that takes (f, g) to (r, 0). */
static rotation rotation_for(scalar f, scalar g) {
    double top = squared_modulus(f), whole = top + squared_modulus(g);
    if (top > 0x1p-500) {
        double inverse = 1 / sqrt(top * whole);
        return (rotation){top * inverse, f * conj(g) * inverse};
    }
    double size = cabs(f) < DBL_MIN ? 0 : cabs(f), length = hypot(size, cabs(g));
    if (length < DBL_MIN) return (rotation){1, 0};
    return (rotation){size / length, (size == 0 ? 1 : f / size) * (conj(g) / length)};
}

/* The parts of the matrices that a turn of `count` rows and columns from number k on changes. */
typedef struct reach {
    lines rows, columns, gathered;
} reach;

static inline reach reach_of(const iteration *self, int64_t k, int64_t count) {
    const block h = self->h;
    const bool whole = self->z.columns > 0;
    const int64_t left = max64(k - 1, self->first), bottom = min64(k + count, self->last) + 1;
    return (reach){
        {block_address(h, k, left), h.column_step, (whole ? h.columns : self->last + 1) - left},
        whole_lines(self->engine, block_cut(h, 0, bottom, k, k + count), whole ? 0 : self->first),
        whole ? whole_lines(self->engine, block_columns(self->z, k, k + count), 0)
              : (lines){h.data}};
}

static void rotate(const iteration *self, int64_t k, rotation by) {
    const line_kernels *kernels = self->engine->kernels;
    const reach parts = reach_of(self, k, 2);
    kernels->rotate_pairs(&parts.rows, by.c, by.s);
    kernels->rotate_lines(&parts.columns, by.c, conj(by.s));
    kernels->rotate_lines(&parts.gathered, by.c, conj(by.s));
}

static void rotate_bulge(const iteration *self, int64_t k) {
    rotate(self, k, rotation_for(entry(self, k, k - 1), entry(self, k + 1, k - 1)));
    clear(self, k + 1, k - 1);
}

/* The usual shifts can go round in circles, as for a cyclic permutation. */
static scalar odd_shift(const iteration *self) {
    return entry(self, self->last, self->last) +
           size_of(entry(self, self->last, self->last - 1)) * scalar_of(0.75, 0.66);
}

static void sweep_complex(const iteration *self, bool odd) {
    const int64_t first = self->first;
    scalar shift = odd ? odd_shift(self) : wilkinson_shift(self, self->last);
    rotate(self, first,
           rotation_for(entry(self, first, first) - shift, entry(self, first + 1, first)));
    for (int64_t k = first + 1; k < self->last; k++) rotate_bulge(self, k);
}

/* With the reflection that takes (x, y, z) to (r, 0, 0). */
static void reflect(const iteration *self, int64_t k, double x, double y, double z) {
    if (y == 0 && z == 0) return;
    if (x * x + y * y + z * z < 0x1p-600) x *= 0x1p600, y *= 0x1p600, z *= 0x1p600;
    const double length = copysign(sqrt(x * x + y * y + z * z), x), sum = x + length;
    const mirror by = {sum / length, y / sum, z / sum};
    const line_kernels *kernels = self->engine->kernels;
    const reach parts = reach_of(self, k, 3);
    kernels->mirror_triples(&parts.rows, &by);
    kernels->mirror_lines(&parts.columns, &by);
    kernels->mirror_lines(&parts.gathered, &by);
}

#define REAL(row, column) creal(entry(self, row, column))

/* The shifts are the roots of (s - a)(s - d) = coupling. */
static void sweep_real(const iteration *self, bool odd) {
    const int64_t first = self->first, last = self->last;
    double a = REAL(last - 1, last - 1), d = REAL(last, last),
           coupling = REAL(last - 1, last) * REAL(last, last - 1);
    if (odd) {
        a = d = creal(odd_shift(self));
        coupling = -cimag(odd_shift(self)) * cimag(odd_shift(self));
    }
    const double top = REAL(first, first), below = REAL(first + 1, first);
    reflect(self, first, (top - a) * (top - d) - coupling + REAL(first, first + 1) * below,
            below * ((top - a) + (REAL(first + 1, first + 1) - d)),
            below * REAL(first + 2, first + 1));
    for (int64_t k = first + 1; k < last - 1; k++) {
        reflect(self, k, REAL(k, k - 1), REAL(k + 1, k - 1), REAL(k + 2, k - 1));
        clear(self, k + 1, k - 1);
        clear(self, k + 2, k - 1);
    }
    rotate_bulge(self, last - 1);
}

void schur_iterate(const engine *self, block h, block z) {
    const bool is_real = dtype_parts(self->dtype) == 1;
    iteration at = {self, h, z, engine_epsilon(self), engine_tiny(self), .last = h.rows - 1};
    for (int sweeps = 0; at.last > 0 && sweeps < MOST_SWEEPS;) {
        for (at.first = at.last; at.first > 0 && !is_negligible(&at, at.first);) at.first--;
        if (at.first > 0) clear(&at, at.first, at.first - 1);
        if (at.last - at.first <= is_real) {
            at.last = at.first - 1;
            sweeps = 0;
        } else {
            (is_real ? sweep_real : sweep_complex)(&at, ++sweeps % SWEEPS_BEFORE_ODD_SHIFT == 0);
        }
    }
}
