/* Template: mixed-radix decimation in time, on bundles. The first stage reads in digit-reversed
 * order and fills a buffer, and the rest work there in place, depth first so that they stay in
 * cache. The first stage can read an array and the last can write one, which saves two passes.
 * The error's norm is within about log2(n) / 2 epsilons of the result's. */
#include "cpu/kernels/fft/bundle.h"

/* Bundles that fit in half of a first-level cache. */
enum { CACHED_BUNDLES = 16 * KIB / sizeof(bundle) };

typedef enum role { FIRST_FROM_ARRAY, FIRST, LATER, LAST_TO_ARRAY, ROLE_COUNT } role;

/* The inputs and outputs of one butterfly. Steps are in bytes. */
typedef struct legs {
    const char *source;
    char *target;
    int64_t source_step, target_step, ahead;
    const number *twiddles, *roots;
    bundle factors; /* for the array */
} legs;

INLINE bundle fetch(const legs *at, role part, int leg) {
    const char *source = at->source + leg * at->source_step;
    if (part == FIRST_FROM_ARRAY) {
        prefetch_numbers(source, at->ahead);
        bundle x = load_numbers(source);
        return (bundle){x.re, x.im * at->factors.im};
    }
    bundle x = load_bundle(source);
    return part == FIRST || leg == 0 ? x : times(x, spread(at->twiddles[leg - 1]));
}

INLINE void put(const legs *at, role part, int leg, bundle x) {
    char *target = at->target + leg * at->target_step;
    if (part == LAST_TO_ARRAY) {
        prefetch_numbers(target, at->ahead);
        store_numbers(target, times_parts(x, at->factors));
    } else {
        store_bundle((bundle *)target, x);
    }
}

INLINE void join_parities(bundle *low, bundle *high, bundle even, bundle odd) {
    store_bundle(low, (bundle){even.re - odd.im, even.im + odd.re});
    store_bundle(high, (bundle){even.re + odd.im, even.im - odd.re});
}

/* Pairs each input with its mirror image, which halves the products. */
INLINE void transform_odd(int radix, bundle *x, bundle *pairs, const number *roots, int step) {
    bundle first = x[0];
    _Pragma("GCC unroll 6") for (int j = 1; j <= radix / 2; j++) {
        pairs[j] = plus(x[j], x[radix - j]);
        pairs[radix - j] = minus(x[j], x[radix - j]);
        x[0] = plus(x[0], pairs[j]);
    }
    _Pragma("GCC unroll 6") for (int k = 1; k <= radix / 2; k++) {
        bundle even = add_scaled(first, pairs[1], roots[k * step].re);
        bundle odd = {pairs[radix - 1].re * roots[k * step].im,
                      pairs[radix - 1].im * roots[k * step].im};
        int power = k;
        _Pragma("GCC unroll 5") for (int j = 2; j <= radix / 2; j++) {
            power += power + k < radix ? k : k - radix;
            even = add_scaled(even, pairs[j], roots[power * step].re);
            odd = add_scaled(odd, pairs[radix - j], roots[power * step].im);
        }
        join_parities(&x[k], &x[radix - k], even, odd);
    }
}

enum { LARGEST_FACTOR = 7 };

INLINE void transform_factor(int radix, bundle *x, const number *roots, int step) {
    bundle t[LARGEST_FACTOR];
    if (radix == 2) {
        t[0] = x[0];
        x[0] = plus(t[0], x[1]);
        x[1] = minus(t[0], x[1]);
    } else if (radix == 4) {
        t[0] = plus(x[0], x[2]);
        t[1] = minus(x[0], x[2]);
        t[2] = plus(x[1], x[3]);
        t[3] = minus(x[1], x[3]);
        x[0] = plus(t[0], t[2]);
        x[1] = (bundle){t[1].re + t[3].im, t[1].im - t[3].re};
        x[2] = minus(t[0], t[2]);
        x[3] = (bundle){t[1].re - t[3].im, t[1].im + t[3].re};
    } else if (radix > 1) {
        transform_odd(radix, x, t, roots, step);
    }
}

/* The same sums, with their roots listed in order. If there is an odd number of pairs of outputs,
 * the last is made twice. */
INLINE void transform_listed(int radix, bundle *x, const number *roots) {
    const int half = radix / 2;
    const bundle first = x[0];
    bundle sums[LARGEST_RADIX / 2], differences[LARGEST_RADIX / 2], total = first;
    for (int j = 0; j < half; j++) {
        store_bundle(&sums[j], plus(x[j + 1], x[radix - 1 - j]));
        store_bundle(&differences[j], minus(x[j + 1], x[radix - 1 - j]));
        total = plus(total, sums[j]);
    }
    store_bundle(x, total);
    for (int k = 1; k <= half; k += PRIME_WAYS) {
        bundle even[PRIME_WAYS], odd[PRIME_WAYS];
        UNROLLED for (int way = 0; way < PRIME_WAYS; way++) {
            even[way] = first;
            odd[way] = spread((number){0, 0});
        }
        for (int j = 0; j < half; j++) {
            const bundle sum = load_bundle(&sums[j]), difference = load_bundle(&differences[j]);
            UNROLLED for (int way = 0; way < PRIME_WAYS; way++, roots++) {
                even[way] = add_scaled(even[way], sum, roots->re);
                odd[way] = add_scaled(odd[way], difference, roots->im);
            }
        }
        UNROLLED for (int way = 0; way < PRIME_WAYS; way++)
            join_parities(&x[k + way], &x[radix - k - way], even[way], odd[way]);
    }
}

/* Unrolling two more primes costs little to compile if the four roles share the code. */
static __attribute__((noinline)) void transform_prime(int radix, bundle *restrict x,
                                                      const number *restrict roots) {
    bundle few[13];
    if (radix == 11)
        transform_odd(11, x, few, roots, 1);
    else if (radix == 13)
        transform_odd(13, x, few, roots, 1);
    else
        transform_listed(radix, x, roots);
}

INLINE void prime_butterfly(const legs *at, role part, int radix) {
    bundle x[LARGEST_RADIX];
    for (int leg = 0; leg < radix; leg++) store_bundle(&x[leg], fetch(at, part, leg));
    transform_prime(radix, x, at->roots);
    for (int leg = 0; leg < radix; leg++) put(at, part, leg, load_bundle(&x[leg]));
}

/* Of radix a b. Coprime factors need no twiddles between them, by Good's mapping of the indices. */
INLINE void butterfly(const legs *at, role part, int a, int b) {
    const bool coprime = a % b != 0;
    bundle grid[LARGEST_UNROLLED_RADIX], x[LARGEST_FACTOR];
    UNROLLED for (int j = 0; j < b; j++) {
        UNROLLED for (int i = 0; i < a; i++) x[i] =
            fetch(at, part, (b * i + (coprime ? a : 1) * j) % (a * b));
        transform_factor(a, x, at->roots, b);
        UNROLLED for (int i = 0; i < a; i++) grid[i * b + j] =
            coprime || i * j == 0 ? x[i]
            : 4 * i * j == a * b  ? times_minus_i(x[i])
                                  : times(x[i], spread(at->roots[i * j]));
    }
    UNROLLED for (int i = 0; i < a; i++) {
        UNROLLED for (int j = 0; j < b; j++) x[j] = grid[i * b + j];
        transform_factor(b, x, at->roots, a);
        UNROLLED for (int j = 0; j < b; j++)
            put(at, part, i + a * j, x[coprime ? (i + a * j) % b : j]);
    }
}

/* Adjacent columns of one of the matrices. */
typedef struct panel {
    const fft_matrices *job;
    const char *source;
    char *target;
    int64_t columns, first_vector;
} panel;

/* One stage over `count` bundles of a buffer, or with an array that many for each vector. */
typedef struct sweep {
    const fft_stage *stage;
    bundle *buffer;
    int64_t count;
    const int64_t *origins;
    const bundle *source; /* of FIRST */
    const panel *array;
} sweep;

/* With a = 0, the radix is a prime that is not unrolled. */
#define BUTTERFLY() (a ? butterfly(&at, part, a, b) : prime_butterfly(&at, part, radix))

INLINE void sweep_buffer(sweep job, role part, int a, int b) {
    const int radix = a ? a * b : (int)job.stage->radix;
    const int64_t span = job.stage->span, butterflies = job.count / radix;
    const number *twiddles = job.stage->twiddles;
    legs at = {.roots = job.stage->roots};
    at.source_step = (part == FIRST ? butterflies : span) * (int64_t)sizeof(bundle);
    at.target_step = (part == FIRST ? 1 : span) * (int64_t)sizeof(bundle);
    for (int64_t i = 0, j = 0, start = 0; i < butterflies; i++) {
        at.target = (char *)(job.buffer + (part == FIRST ? i * radix : start + j));
        at.source = part == FIRST ? (const char *)(job.source + job.origins[i]) : at.target;
        at.twiddles = twiddles + j * (radix - 1);
        BUTTERFLY();
        if (++j < span) continue;
        j = 0;
        start += span * radix;
    }
}

INLINE void sweep_array(sweep job, role part, int a, int b) {
    const int radix = a ? a * b : (int)job.stage->radix;
    const bool reads = part == FIRST_FROM_ARRAY;
    const panel array = *job.array;
    const column_plan plan = *array.job->plan;
    const fft_ends *ends = &array.job->ends;
    const int64_t butterflies = job.count / radix, size = sizeof(bundle);
    const int64_t last = (array.columns - WIDTH) * (int64_t)sizeof(number);
    const number *twiddles = job.stage->twiddles;
    legs at = {.source_step = butterflies * (reads ? plan.source_pitch : size),
               .target_step = reads ? size : butterflies * plan.target_pitch,
               .ahead = plan.target_ahead,
               .roots = job.stage->roots,
               .factors = reads ? part_factors(1, ends->conjugates_input)
                                : part_factors(ends->scale, ends->conjugates_output)};
    for (int64_t i = 0; i < butterflies; i++) {
        bundle *inside = job.buffer + (reads ? i * radix : i);
        const int64_t row = reads ? job.origins[i] : i;
        if (reads)
            at.ahead = plan.source_ahead +
                       (job.origins[i + plan.butterflies_ahead] - row) * plan.source_pitch;
        at.twiddles = twiddles + i * (radix - 1);
        for (int64_t offset = 0; offset < last + size; offset += size, inside += job.count) {
            int64_t across = min64(offset, last);
            at.source = reads ? array.source + row * plan.source_pitch + across : (char *)inside;
            at.target = reads ? (char *)inside : array.target + row * plan.target_pitch + across;
            BUTTERFLY();
        }
    }
}

#define DEFINE_ROLE(loop, part, a, b) \
    static void sweep_##part##_##a##_##b(const sweep *job) { loop(*job, part, a, b); }
#define DEFINE_RADIX(a, b, cycles)                   \
    DEFINE_ROLE(sweep_array, FIRST_FROM_ARRAY, a, b) \
    DEFINE_ROLE(sweep_buffer, FIRST, a, b)           \
    DEFINE_ROLE(sweep_buffer, LATER, a, b)           \
    DEFINE_ROLE(sweep_array, LAST_TO_ARRAY, a, b)
#define LIST_RADIX(a, b, cycles)                                                                   \
    [(a) * (b)] = {sweep_FIRST_FROM_ARRAY_##a##_##b, sweep_FIRST_##a##_##b, sweep_LATER_##a##_##b, \
                   sweep_LAST_TO_ARRAY_##a##_##b},
EACH_RADIX(DEFINE_RADIX)
DEFINE_RADIX(0, 1, 0)

static void run_stage(role part, const sweep *job) {
    static void (*const sweeps[LARGEST_RADIX + 1][ROLE_COUNT])(const sweep *) = {
        EACH_RADIX(LIST_RADIX) LIST_RADIX(0, 1, 0)};
    int64_t radix = job->stage->radix;
    sweeps[sweeps[radix][part] ? radix : 0][part](job);
}

/* Stages 1 to `last`. */
static void run_later_stages(const lane_plan *plan, int last, bundle *buffer, int64_t count) {
    if (last < 1) return;
    const fft_stage *stage = &plan->stages[last];
    int64_t length = stage->radix * stage->span;
    int64_t piece = count <= CACHED_BUNDLES ? count : max64(CACHED_BUNDLES / length, 1) * length;
    for (int64_t done = 0; done < count; done += piece) {
        sweep job = {stage, buffer + done, min64(piece, count - done)};
        run_later_stages(plan, last - 1, job.buffer, job.count);
        run_stage(LATER, &job);
    }
}

static void run_stages(const lane_plan *plan, int64_t length, bundle *target,
                       const bundle *source) {
    run_stage(FIRST, &(sweep){plan->stages, target, length, plan->origins, source});
    run_later_stages(plan, plan->stage_count - 1, target, length);
}

/* The target is not the source. `spare` is for Bluestein's method, which may find its source at
 * the start of it. */
static void transform(const lane_plan *plan, bundle *target, const bundle *source, bundle *spare) {
    const int64_t length = plan->length, padded = plan->padded.length;
    if (padded == 0) {
        run_stages(plan, length, target, source);
        return;
    }
    const number *chirp = plan->padded.chirp, *spectrum = plan->padded.spectrum;
    bundle *a = spare, *b = spare + padded;
    for (int64_t i = 0; i < length; i++) a[i] = times(source[i], spread(chirp[i]));
    memset(a + length, 0, (padded - length) * sizeof *a);
    run_stages(plan, padded, b, a);
    for (int64_t i = 0; i < padded; i++) b[i] = conjugate(times(b[i], spread(spectrum[i])));
    run_stages(plan, padded, a, b);
    for (int64_t i = 0; i < length; i++) target[i] = times(conjugate(a[i]), spread(chirp[i]));
}
