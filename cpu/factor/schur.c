/* Implicit sweeps of plane rotations with Wilkinson's shift. Backward stable in the norm. */
#include "cpu/factor/schur.h"

#include <float.h>

/* An eigenvalue takes about three sweeps. */
enum { MOST_SWEEPS = 30, SWEEPS_BEFORE_ODD_SHIFT = 10 };

typedef struct iteration {
    const engine *engine;
    block h, z;
    double epsilon, tiny;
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

static void chase_bulge(const iteration *self, int64_t first, int64_t last, scalar shift) {
    const engine *tools = self->engine;
    const block h = self->h;
    const bool whole = self->z.columns > 0;
    for (int64_t k = first; k < last; k++) {
        const int64_t left = max64(k - 1, first);
        rotation by =
            rotation_for(entry(self, k, left) - (k == first ? shift : 0), entry(self, k + 1, left));
        lines pairs = {block_address(h, k, left), h.column_step,
                       (whole ? h.columns : last + 1) - left};
        tools->kernels->rotate_pairs(&pairs, by.c, by.s);
        if (k > first) clear(self, k + 1, left);
        lines two = whole_lines(tools, block_cut(h, 0, min64(k + 2, last) + 1, k, k + 2),
                                whole ? 0 : first);
        tools->kernels->rotate_lines(&two, by.c, conj(by.s));
        if (!whole) continue;
        two = whole_lines(tools, block_columns(self->z, k, k + 2), 0);
        tools->kernels->rotate_lines(&two, by.c, conj(by.s));
    }
}

void schur_iterate(const engine *self, block h, block z) {
    const iteration state = {self, h, z, engine_epsilon(self), engine_tiny(self)};
    for (int64_t last = h.rows - 1, sweeps = 0; last > 0 && sweeps < MOST_SWEEPS;) {
        int64_t first = last;
        while (first > 0 && !is_negligible(&state, first)) first--;
        if (first > 0) clear(&state, first, first - 1);
        if (first == last) {
            last--;
            sweeps = 0;
        } else if (++sweeps % SWEEPS_BEFORE_ODD_SHIFT == 0) {
            /* Wilkinson's can go round in circles, as for a cyclic permutation. */
            chase_bulge(&state, first, last,
                        entry(&state, last, last) + size_of(entry(&state, last, last - 1)) * 0.75);
        } else {
            chase_bulge(&state, first, last, wilkinson_shift(&state, last));
        }
    }
}
