/* The template of the line kernels, for a type T. Complex numbers stay interleaved: a product with
 * a weight is one multiply-add of the vector and one of its swapped pairs.
 *
 * Each sum runs in an order that the lengths fix, and is within its number of terms x epsilon / 2 x
 * the sum of their magnitudes, to first order. Pivots are divided by and never inverted, so that
 * equal rows cancel exactly and a subnormal pivot does not overflow. */
#include "cpu/kernels/factor/kernels.h"
#include "cpu/kernels/linalg/lanes.h"
#include <complex.h>

#define FOR_EACH(i, count) UNROLLED for (int i = 0; i < (count); i++)

enum {
    SIZE = sizeof(T),
    /* Eight chains of multiply-adds cover a latency of 4 on two pipes. */
    CHAINS = 8,
    GROUP_LINES = 4,
    /* The most whose three weights each stay in 16 registers. */
    HERMITIAN_LINES = 2 / PARTS,
    SWAP_AHEAD_LINES = 4
};

typedef JOIN(UNSIGNED_, PART) bits;
typedef JOIN(vector_, JOIN(UNSIGNED_, PART)) vector_bits;
#define MAGNITUDE_MASK ((bits)-1 >> 1)

INLINE void store(char *target, vector values) { OF_PART(store)(target, values); }

typedef struct number {
    PART re, im;
} number;

INLINE number number_at(const char *source, bool conjugated) {
    const PART *parts = (const PART *)source;
    PART im = PARTS == 2 ? parts[PARTS - 1] : 0;
    return (number){parts[0], conjugated ? -im : im};
}

INLINE number number_of(scalar value) { return (number){(PART)creal(value), (PART)cimag(value)}; }
INLINE number negated(number a) { return (number){-a.re, -a.im}; }

INLINE number minus(number a, number b) { return (number){a.re - b.re, a.im - b.im}; }

INLINE number times(number a, number b) {
    if (PARTS == 1) return (number){a.re * b.re};
    return (number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* A number, ready to multiply vectors. */
typedef struct scale {
    vector straight, crossed;
} scale;

INLINE scale scale_of(number a) { return (scale){splat(a.re), splat(a.im) * splat_pairs(-1, 1)}; }

INLINE vector add_scaled(vector sum, scale by, vector x) {
    sum = multiply_add(by.straight, x, sum);
    return PARTS == 2 ? multiply_add(by.crossed, swap_pairs(x), sum) : sum;
}

/* Division as a turn by a number near 1 in magnitude, and then a real division. */
typedef struct divider {
    bool turns, divides;
    scale turn;
    vector length;
} divider;

INLINE divider divider_of(number a) {
    if (PARTS == 1 || a.im == 0) return (divider){.divides = a.re != 1, .length = splat(a.re)};
    PART re = a.re < 0 ? -a.re : a.re, im = a.im < 0 ? -a.im : a.im, length = re > im ? re : im;
    number unit = {a.re / length, a.im / length};
    PART square = unit.re * unit.re + unit.im * unit.im;
    return (divider){true, true, scale_of((number){unit.re / square, -unit.im / square}),
                     splat(length)};
}

INLINE void eliminate_vectors(char *y, const lines *from, const weights *by, const divider *last,
                              int64_t done, int vectors, bool partial, prefix part) {
    vector sums[CHAINS][PARTS];
    FOR_EACH(j, vectors) FOR_EACH(p, PARTS) sums[j][p] = (vector){0};
    for (int64_t k = 0; k < from->count; k++) {
        const char *line = from->data + k * from->step + done, *weight = by->data + k * by->step;
        FOR_EACH(j, vectors) {
            vector x = load_some(line + j * VECTOR_BYTES, partial, part);
            FOR_EACH(p, PARTS)
            sums[j][p] = multiply_add(load_splat(weight + p * sizeof(PART)), x, sums[j][p]);
        }
    }
    FOR_EACH(j, vectors) {
        char *target = y + done + j * VECTOR_BYTES;
        if (PARTS == 2)
            sums[j][0] = multiply_add(by->conjugated ? splat_pairs(1, -1) : splat_pairs(-1, 1),
                                      swap_pairs(sums[j][PARTS - 1]), sums[j][0]);
        vector result = load_some(target, partial, part) - sums[j][0];
        if (last->turns) result = add_scaled((vector){0}, last->turn, result);
        store_some(target, last->divides ? result / last->length : result, partial, part);
    }
}

static void eliminate(char *y, const lines *given, const weights *given_by, scalar divisor) {
    const lines from = *given;
    const weights by = *given_by;
    const divider last = divider_of(number_of(divisor));
    int64_t done = 0;
    UNROLLED for (int vectors = CHAINS / PARTS; vectors > 0; vectors /= 2) {
        for (; done + vectors * VECTOR_BYTES <= from.length; done += vectors * VECTOR_BYTES)
            eliminate_vectors(y, &from, &by, &last, done, vectors, false, prefix_of(0));
    }
    if (done < from.length)
        eliminate_vectors(y, &from, &by, &last, done, 1, true, prefix_of(from.length - done));
}

INLINE void add_outer(char *first, int64_t step, int64_t length, const char *x, const number *by,
                      int count) {
    scale scales[GROUP_LINES];
    FOR_EACH(i, count) scales[i] = scale_of(by[i]);
    for (int64_t done = 0; done < length; done += VECTOR_BYTES) {
        vector shared = load(x + done), results[GROUP_LINES];
        FOR_EACH(i, count)
        results[i] = add_scaled(load(first + i * step + done), scales[i], shared);
        FOR_EACH(i, count) store(first + i * step + done, results[i]);
    }
}

INLINE void subtract_group(const lines *all, int64_t line, int count, const char *x,
                           const weights *by) {
    number factors[GROUP_LINES];
    FOR_EACH(i, count)
    factors[i] = negated(number_at(by->data + (line + i) * by->step, by->conjugated));
    add_outer(all->data + line * all->step, all->step, all->length, x, factors, count);
}

static void subtract_outer(const lines *target, const char *x, const weights *by) {
    int64_t line = 0;
    for (; line + GROUP_LINES <= target->count; line += GROUP_LINES)
        subtract_group(target, line, GROUP_LINES, x, by);
    for (; line < target->count; line++) subtract_group(target, line, 1, x, by);
}

/* Two sums for x^H y: of alternate vectors, or of like parts and of unlike parts. */
INLINE void add_products(vector *sums, int which, vector x, vector y) {
    sums[which / PARTS] = multiply_add(x, y, sums[which / PARTS]);
    if (PARTS == 2) sums[1] = multiply_add(swap_pairs(x), y, sums[1]);
}

/* Unless it `conjugates`, of x^T y. */
INLINE number total_of(const vector *sums, bool conjugates) {
    if (PARTS == 1) return (number){sum_lanes(sums[0] + sums[1])};
    if (!conjugates) return (number){sum_lanes(sums[0] * splat_pairs(1, -1)), sum_lanes(sums[1])};
    return (number){sum_lanes(sums[0]), sum_lanes(sums[1] * splat_pairs(-1, 1))};
}

INLINE void dot_group(const char *x, const char *first, int64_t step, int64_t length, int count,
                      bool conjugates, number *results) {
    vector sums[GROUP_LINES][2] = {0};
    int64_t done = 0;
    while (done + 2 * VECTOR_BYTES <= length) {
        FOR_EACH(j, 2) {
            FOR_EACH(i, count)
            add_products(sums[i], j, load(x + done), load(first + i * step + done));
            done += VECTOR_BYTES;
        }
    }
    for (; done < length; done += VECTOR_BYTES) {
        prefix part = prefix_of(min64(length - done, VECTOR_BYTES));
        FOR_EACH(i, count)
        add_products(sums[i], 0, load_some(x + done, true, part),
                     load_some(first + i * step + done, true, part));
    }
    FOR_EACH(i, count) results[i] = total_of(sums[i], conjugates);
}

/* In blocks, which keeps a long sum in f32 accurate. */
static scalar dot(const char *x, const char *y, int64_t length) {
    scalar total = 0;
    for (int64_t done = 0; done < length; done += 16 * KIB) {
        number part;
        dot_group(x + done, y + done, 0, min64(length - done, 16 * KIB), 1, true, &part);
        total += scalar_of(part.re, part.im);
    }
    return total;
}

INLINE void reflect_group(const lines *all, int64_t line, int count, const char *v, number tau) {
    number factors[GROUP_LINES];
    char *first = all->data + line * all->step;
    dot_group(v, first, all->step, all->length, count, true, factors);
    FOR_EACH(i, count) factors[i] = times(negated(tau), factors[i]);
    add_outer(first, all->step, all->length, v, factors, count);
}

static void reflect(const lines *target, const char *v, scalar tau) {
    int64_t line = 0;
    for (; line + GROUP_LINES <= target->count; line += GROUP_LINES)
        reflect_group(target, line, GROUP_LINES, v, number_of(tau));
    for (; line < target->count; line++) reflect_group(target, line, 1, v, number_of(tau));
}

/* As integers, magnitudes keep their order, and NaN comes last. */
static double magnitude(const char *x, int64_t length) {
    bits most = 0;
    for (int64_t i = 0; i < length / (int64_t)sizeof(PART); i++) {
        bits each = OF_PART(to_bits)(((const PART *)x)[i]) & MAGNITUDE_MASK;
        most = each > most ? each : most;
    }
    return OF_PART(from_bits)(most);
}

static void swap_lines(const lines *target, const i32 *swaps, int64_t first, int64_t end) {
    const lines all = *target;
    const prefix part = prefix_of(all.length % VECTOR_BYTES);
    for (int64_t i = first; i < end; i++) {
        if (swaps[i] == i) continue;
        char *a = all.data + i * all.step, *b = all.data + swaps[i] * all.step;
        const char *ahead = all.data + swaps[min64(i + SWAP_AHEAD_LINES, end - 1)] * all.step;
        int64_t done = 0;
        for (; done + VECTOR_BYTES <= all.length; done += VECTOR_BYTES) {
            __builtin_prefetch(ahead + done, 1);
            vector held = load(a + done);
            store(a + done, load(b + done));
            store(b + done, held);
        }
        if (done == all.length) continue;
        vector held = load_some(a + done, true, part);
        store_some(a + done, load_some(b + done, true, part), true, part);
        store_some(b + done, held, true, part);
    }
}

INLINE vector pivot_sizes(const char *source) {
    vector sizes = (vector)((vector_bits)load(source) & MAGNITUDE_MASK);
    return PARTS == 2 ? sizes + swap_pairs(sizes) : sizes;
}

/* The first element of greatest |re| + |im| in a whole length, or 0 if none is above 0. */
INLINE int64_t find_pivot(const char *line, int64_t length) {
    vector best = {0};
    vector_bits places = {0}, place = {0};
    for (int64_t done = 0; done < length; done += VECTOR_BYTES, place += 1) {
        vector sizes = pivot_sizes(line + done);
        vector_bits better = (vector_bits)(sizes > best);
        best = (vector)((better & (vector_bits)sizes) | (~better & (vector_bits)best));
        places = (better & place) | (~better & places);
    }
    PART most = 0;
    int64_t found = INT64_MAX;
    FOR_EACH(lane, LANES(T)) most = best[lane * PARTS] > most ? best[lane * PARTS] : most;
    FOR_EACH(lane, LANES(T)) {
        int64_t at = (int64_t)places[lane * PARTS] * LANES(T) + lane;
        found = min64(found, best[lane * PARTS] == most ? at : INT64_MAX);
    }
    return found;
}

/* The part of column j above the diagonal, by forward substitution. */
INLINE void substitute(const lines *columns, int64_t j, PART *upper) {
    memcpy(upper, columns->data + j * columns->step, j * SIZE);
    for (int64_t i = 1; i < j; i++) {
        number sum = number_at((char *)upper + i * SIZE, false);
        for (int64_t k = 0; k < i; k++) {
            number term = times(number_at(columns->data + k * columns->step + i * SIZE, false),
                                number_at((char *)upper + k * SIZE, false));
            sum = minus(sum, term);
        }
        memcpy(upper + i * PARTS, &sum, SIZE);
    }
}

/* Left-looking. Vectors start at the top, so the part above the diagonal is set aside meanwhile. */
static void lu_columns(const lines *columns, int64_t rows, i32 *swaps) {
    PART upper[LU_LEAF_COLUMNS * PARTS];
    const weights by = {(char *)upper, SIZE};
    for (int64_t j = 0; j < columns->count; j++) {
        T *line = (T *)(columns->data + j * columns->step);
        substitute(columns, j, upper);
        eliminate((char *)line, &(lines){columns->data, columns->step, j, columns->length}, &by, 1);
        memset(line, 0, j * SIZE);
        int64_t row = find_pivot((char *)line, columns->length);
        swaps[j] = (i32)(row = row < j || row >= rows ? j : row);
        for (int64_t k = 0; k < columns->count; k++) {
            T *other = (T *)(columns->data + k * columns->step), held = other[j];
            other[j] = other[row];
            other[row] = held;
        }
        memcpy(upper + j * PARTS, &line[j], SIZE);
        number pivot = number_at((char *)&line[j], false);
        if (pivot.re != 0 || pivot.im != 0)
            eliminate((char *)line, &(lines){.length = columns->length}, &by,
                      scalar_of(pivot.re, pivot.im));
        memcpy(line, upper, (j + 1) * SIZE);
    }
}

INLINE void hermitian_group(const lines *columns, int64_t column, const hermitian_step *step) {
    const int64_t at = column * SIZE, start = at - at % VECTOR_BYTES;
    const int64_t pitch = columns->step, length = columns->length;
    char *first = columns->data + column * pitch;
    scale by_v[HERMITIAN_LINES], by_w[HERMITIAN_LINES], by_next[HERMITIAN_LINES];
    vector sums[HERMITIAN_LINES][2] = {0};
    FOR_EACH(i, HERMITIAN_LINES) {
        by_v[i] = scale_of(negated(number_at(step->w + at + i * SIZE, true)));
        by_w[i] = scale_of(negated(number_at(step->v + at + i * SIZE, true)));
        by_next[i] = scale_of(number_at(step->next + at + i * SIZE, false));
    }
    for (int64_t done = start; done < length; done += VECTOR_BYTES) {
        vector v = load(step->v + done), w = load(step->w + done), next = load(step->next + done);
        vector y = load(step->y + done), a[HERMITIAN_LINES];
        FOR_EACH(i, HERMITIAN_LINES) {
            a[i] = add_scaled(add_scaled(load(first + i * pitch + done), by_v[i], v), by_w[i], w);
            add_products(sums[i], 0, a[i], next);
            y = add_scaled(y, by_next[i], a[i]);
        }
        FOR_EACH(i, HERMITIAN_LINES) store(first + i * pitch + done, a[i]);
        if (done > start) store(step->y + done, y);
    }
    FOR_EACH(i, HERMITIAN_LINES) {
        number total = total_of(sums[i], true);
        FOR_EACH(p, PARTS)((PART *)(step->y + at))[i * PARTS + p] += p ? total.im : total.re;
    }
}

static void hermitian(const lines *columns, int64_t first, int64_t end,
                      const hermitian_step *given) {
    const hermitian_step step = *given;
    for (int64_t column = first; column < end; column += HERMITIAN_LINES)
        hermitian_group(columns, column, &step);
}

#include "cpu/kernels/factor/substitution.h"
#include "cpu/kernels/factor/turns.h"

const line_kernels JOIN(JOIN(TYPED(factor), _), ISA) = {
    VECTOR_BYTES, eliminate,    subtract_outer, reflect,     dot,
    magnitude,    swap_lines,   lu_columns,     hermitian,   rotate_lines,
    rotate_pairs, mirror_lines, mirror_triples, solve_vector};
