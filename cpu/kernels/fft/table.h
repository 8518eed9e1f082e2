/* Template: the steps around the transform of one long line or one tile, and the table of kernels.
 */
#include "cl/fft/tiles.h"
#include "cpu/kernels/fft/lines.h"

typedef struct mirrored {
    bundle low, high;
} mirrored;

INLINE mirrored untangle_vector(const fft_untangling *job, int64_t k, bundle factors) {
    const number *source = job->source;
    mirrored x = {load_numbers(source + k),
                  reverse(load_numbers(source + job->half - k - (WIDTH - 1)))};
    x.low.im *= factors.im;
    x.high.im *= factors.im;
    untangle_pair(&x.low, &x.high, load_numbers((const number *)job->real_twiddles + k));
    return x;
}

INLINE void store_mirrored(const fft_untangling *job, int64_t k, mirrored x) {
    store_numbers((number *)job->target + k, x.low);
    store_numbers((number *)job->target + job->half - k - (WIDTH - 1), reverse(x.high));
}

static void untangle(const fft_untangling *given, int64_t begin, int64_t end) {
    const fft_untangling job = *given;
    const bundle factors = part_factors(1, job.inverse);
    const number *source = job.source;
    number *target = job.target;
    if (begin == 0 && job.inverse) {
        target[0] = (number){source->re + source[job.half].re, source[job.half].re - source->re};
    } else if (begin == 0) {
        target[job.half] = (number){2 * (source->re - source->im), 0};
        target[0] = (number){2 * (source->re + source->im), 0};
    }
    /* The vector at the centre overlaps the last whole one, so both are read before either is
     * written. */
    const bool has_centre = end == job.half / 2 / WIDTH;
    for (int64_t i = begin; i < end - has_centre; i++)
        store_mirrored(&job, 1 + i * WIDTH, untangle_vector(&job, 1 + i * WIDTH, factors));
    if (!has_centre) return;
    const int64_t last = 1 + (end - 1) * WIDTH, centre = job.half / 2 + 1 - WIDTH;
    mirrored x = untangle_vector(&job, centre, factors);
    store_mirrored(&job, last, untangle_vector(&job, last, factors));
    store_mirrored(&job, centre, x);
}

static void multiply(int64_t count, void *target, const void *source, const void *factors,
                     fft_ends ends) {
    const bundle before = part_factors(1, ends.conjugates_input),
                 after = part_factors(ends.scale, ends.conjugates_output);
    const number *a = source, *b = factors;
    number *out = target;
    int64_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH) {
        bundle x = load_numbers(a + i);
        x.im *= before.im;
        store_numbers(out + i, times_parts(times(x, load_numbers(b + i)), after));
    }
    for (; i < count; i++) {
        bundle x = times_parts(times(times_parts(spread(a[i]), before), spread(b[i])), after);
        out[i] = (number){x.re[0], x.im[0]};
    }
}

static void widen(const fft_pass *pass, void *numbers, const void *line) {
    const int64_t length = pass->length, half = length / 2;
    number *restrict out = numbers;
    const number *in = line;
    if (pass->kind == FFT_FROM_REAL) {
        for (int64_t k = 0; k < length; k++) out[k] = (number){((const T *)line)[k], 0};
        return;
    }
    out[0] = (number){in[0].re, 0};
    memcpy(out + 1, in + 1, half * sizeof *in);
    for (int64_t k = 1; k <= half; k++) out[length - k] = (number){in[k].re, -in[k].im};
}

static void narrow(const fft_pass *pass, void *line, const void *numbers) {
    const int64_t length = pass->length;
    const number *in = numbers;
    T *restrict out = line;
    if (pass->kind == FFT_TO_REAL) {
        for (int64_t k = 0; k < length; k++) out[k] = in[k].re;
        return;
    }
    memcpy(out, in, (length / 2 + 1) * sizeof *in);
    out[1] = 0;
}

INLINE T screen(T x) { return TYPED(MATHS)(fabs)(x) <= TRAIT(FFT_LARGEST_PIXEL) ? x : NAN; }

INLINE bool move_planes(fft_planes job, int64_t step, bool joins) {
    TRAIT(UNSIGNED) spoilt = 0;
    for (int64_t y = 0; y < job.rows; y++) {
        T *upper = (T *)job.reals + y * job.real_pitch;
        T *lower = upper + job.rows_apart * job.real_pitch;
        T *parts = (T *)job.numbers + 2 * y * job.number_pitch;
#pragma omp simd reduction(| : spoilt)
        for (int64_t x = 0; x < job.columns; x++) {
            if (joins) {
                parts[2 * x] = screen(upper[x * step]);
                parts[2 * x + 1] = screen(lower[x * step]);
            } else {
                T re = parts[2 * x], im = parts[2 * x + 1];
                upper[x * step] = re;
                lower[x * step] = im;
                spoilt |= (TRAIT(UNSIGNED))(re * 0 != im * 0);
            }
        }
    }
    return !spoilt;
}

static void join_planes(const fft_planes *job) {
    job->real_step == 1 ? move_planes(*job, 1, true) : move_planes(*job, job->real_step, true);
}

static bool split_planes(const fft_planes *job) {
    return job->real_step == 1 ? move_planes(*job, 1, false)
                               : move_planes(*job, job->real_step, false);
}

const fft_kernels TABLE = {
    .lanes = WIDTH,
    .number_bytes = sizeof(number),
    .bundle_bytes = sizeof(bundle),
    .lane_columns = lane_columns,
    .panels = transform_panels,
    .lines = transform_lines,
    .untangle = untangle,
    .multiply = multiply,
    .widen = widen,
    .narrow = narrow,
    .join_planes = join_planes,
    .split_planes = split_planes,
};
