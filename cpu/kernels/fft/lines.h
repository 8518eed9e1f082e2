/* Template: bringing the columns or the lines of an array into lanes, and taking them out again. */
#include "cpu/kernels/fft/stages.h"

/* Writes each lane of `length` bundles as a row, with none, one or both kinds of twiddle. */
INLINE void store_transposed(const column_plan *plan, char *corner, const bundle *x,
                             const bundle *lane_twiddles, const number *vector_twiddles,
                             int twiddle_kinds) {
    const int64_t length = plan->lanes->length;
    const int64_t pitch = plan->target_pitch, ahead = plan->target_ahead;
    for (int64_t next = 0; next < length; next += WIDTH / 2) {
        int64_t k = min64(next, length - WIDTH / 2);
        vector tile[WIDTH];
        UNROLLED for (int i = 0; i < WIDTH / 2; i++) {
            bundle value = load_bundle(&x[k + i]);
            if (twiddle_kinds > 0) value = times(value, load_bundle(&lane_twiddles[k + i]));
            if (twiddle_kinds > 1) value = times(value, spread(vector_twiddles[k + i]));
            tile[2 * i] = value.re;
            tile[2 * i + 1] = value.im;
        }
        transpose(tile);
        UNROLLED for (int lane = 0; lane < WIDTH; lane++) {
            char *target = corner + lane_columns[lane] * pitch + k * sizeof(number);
            __builtin_prefetch(target + ahead);
            TYPED(store)(target, tile[lane]);
        }
    }
}

static void finish_transposed(const panel *array, bundle *buffer, int last_stage) {
    const column_plan *plan = array->job->plan;
    const bundle *lanes = plan->lane_twiddles;
    const number *vectors = plan->vector_twiddles;
    const int64_t length = plan->lanes->length;
    int64_t at = array->first_vector * length;
    for (int64_t next = 0; next < array->columns; next += WIDTH, at += length, buffer += length) {
        char *corner = array->target + min64(next, array->columns - WIDTH) * plan->target_pitch;
        run_later_stages(plan->lanes, last_stage, buffer, length);
        if (vectors)
            store_transposed(plan, corner, buffer, lanes, vectors + at, 2);
        else if (lanes)
            store_transposed(plan, corner, buffer, lanes + at, NULL, 1);
        else
            store_transposed(plan, corner, buffer, NULL, NULL, 0);
    }
}

static void transform_padded_panel(const panel *array, bundle *buffer, bundle *spare) {
    const column_plan *plan = array->job->plan;
    const int64_t length = plan->lanes->length, pitch = plan->source_pitch;
    const bundle factors = part_factors(1, array->job->ends.conjugates_input);
    for (int64_t next = 0; next < array->columns; next += WIDTH, buffer += length) {
        const char *top = array->source + min64(next, array->columns - WIDTH) * sizeof(number);
        for (int64_t i = 0; i < length; i++)
            spare[i] = times_parts(load_numbers(top + i * pitch), factors);
        transform(plan->lanes, buffer, spare, spare);
    }
}

static void transform_panel(const panel *array, bundle *buffer) {
    const lane_plan *plan = array->job->plan->lanes;
    const int64_t length = plan->length, count = divide_up(array->columns, WIDTH) * length;
    const int last = plan->padded.length ? 0 : plan->stage_count - 1;
    if (plan->padded.length)
        transform_padded_panel(array, buffer, buffer + count);
    else
        run_stage(FIRST_FROM_ARRAY,
                  &(sweep){plan->stages, buffer, length, plan->origins, .array = array});
    if (array->job->plan->transposes) {
        finish_transposed(array, buffer, last);
        return;
    }
    const fft_stage copy = {1, length, plan->stages[0].roots, plan->stages[0].twiddles};
    run_later_stages(plan, last - 1, buffer, count);
    run_stage(LAST_TO_ARRAY,
              &(sweep){last ? &plan->stages[last] : &copy, buffer, length, .array = array});
}

static void transform_panels(const fft_matrices *job, int64_t begin, int64_t end, void *buffer) {
    const column_plan *plan = job->plan;
    const int64_t size = sizeof(number);
    for (int64_t matrix = begin ? begin / plan->panels : 0; begin < end; begin++) {
        const int64_t index = begin - matrix * plan->panels, before = index * plan->panel_vectors;
        const int64_t corner = matrix * plan->lanes->length * plan->source_pitch;
        const int64_t column = before * WIDTH;
        const bool last = index + 1 == plan->panels;
        transform_panel(
            &(panel){job, job->source + corner + column * size,
                     job->target + corner + column * (plan->transposes ? plan->target_pitch : size),
                     last ? plan->columns - column : plan->panel_vectors * WIDTH, before},
            buffer);
        matrix += last;
    }
}

/* One side of some lines, as real values. Lanes with no line of their own repeat the last. */
typedef struct line_set {
    T *starts[WIDTH];
    int64_t values;    /* in a line */
    int64_t pair_step; /* between its complex numbers */
    bundle factors;    /* for even and odd values */
} line_set;

/* If it `follows`, the lines are the rows after the last ones. */
INLINE void locate_lines(line_set *set, const char *array, int64_t first, int64_t end,
                         bool follows) {
    if (follows) {
        for (int lane = 0; lane < WIDTH; lane++) set->starts[lane] += WIDTH * set->values;
        return;
    }
    const int64_t inner = set->pair_step / 2;
    int64_t outer = inner == 1 ? first : first / inner, across = first - outer * inner;
    for (int lane = 0; lane < WIDTH; lane++) {
        set->starts[lane] = (T *)array + outer * set->values * inner + 2 * across;
        if (first + lane + 1 >= end || ++across < inner) continue;
        across = 0;
        outer++;
    }
}

INLINE void move_tiles(const line_set *lines, vector *x, bool reads) {
    const line_set set = *lines;
    const int64_t ahead = WIDTH * set.values;
    for (int64_t next = 0; next < set.values; next += WIDTH) {
        int64_t k = min64(next, set.values - WIDTH);
        vector tile[WIDTH];
        UNROLLED for (int i = 0; i < WIDTH; i++) {
            __builtin_prefetch(set.starts[i] + k + ahead);
            tile[i] = reads ? TYPED(load)(set.starts[i] + k)
                            : x[k + i] * (i % 2 ? set.factors.im : set.factors.re);
        }
        transpose(tile);
        UNROLLED for (int i = 0; i < WIDTH; i++) {
            if (reads)
                x[k + i] = i % 2 ? tile[i] * set.factors.im : tile[i];
            else
                TYPED(store)(set.starts[i] + k, tile[i]);
        }
    }
}

INLINE void move_values(const line_set *set, vector *x, bool reads) {
    for (int64_t k = 0; k < set->values; k++) {
        int64_t at = k / 2 * set->pair_step + k % 2;
        vector factor = k % 2 ? set->factors.im : set->factors.re, values = {0};
        if (reads) {
            UNROLLED for (int lane = 0; lane < WIDTH; lane++) values[lane] = set->starts[lane][at];
            x[k] = values * factor;
        } else {
            values = x[k] * factor;
            UNROLLED for (int lane = 0; lane < WIDTH; lane++) set->starts[lane][at] = values[lane];
        }
    }
}

static void move_lines(const line_set *lines, vector *x, bool reads) {
    if (lines->pair_step == 2 && lines->values >= WIDTH)
        reads ? move_tiles(lines, x, true) : move_tiles(lines, x, false);
    else
        reads ? move_values(lines, x, true) : move_values(lines, x, false);
}

/* With Z the transform of a real line's pairs, takes Z[k] and Z[half - k] to twice the same terms
 * of the line's own transform. It takes the conjugates of those back to twice the conjugates of Z.
 */
INLINE void untangle_pair(bundle *low, bundle *high, bundle twiddle) {
    bundle sum = {low->re + high->re, low->im - high->im};
    bundle turned = times((bundle){low->re - high->re, low->im + high->im}, twiddle);
    *low = plus(sum, turned);
    *high = (bundle){sum.re - turned.re, turned.im - sum.im};
}

static void untangle_lanes(bundle *x, int64_t half, const number *twiddles, bool inverse) {
    bundle first = x[0];
    if (inverse) {
        x[0] = (bundle){first.re + x[half].re, x[half].re - first.re};
    } else {
        x[0] = (bundle){2 * (first.re + first.im), {0}};
        x[half] = (bundle){2 * (first.re - first.im), {0}};
    }
    for (int64_t k = 1; k <= half / 2; k++) untangle_pair(&x[k], &x[half - k], spread(twiddles[k]));
}

/* From `in`, which it may change, to `out`. */
static void transform_lanes(const lane_plan *plan, const fft_lines *job, bundle *in, bundle *out) {
    const int64_t length = plan->length;
    const fft_kind kind = job->pass->kind;
    const bool halved = length < job->pass->length;
    if (kind == FFT_TO_REAL && halved) {
        untangle_lanes(in, length, job->real_twiddles, true);
    } else if (kind == FFT_TO_REAL) {
        in[0].im = (vector){0};
        for (int64_t k = 1; k <= length / 2; k++) in[length - k] = conjugate(in[k]);
    } else if (kind == FFT_FROM_REAL && !halved) {
        for (int64_t k = length - 1; k >= 0; k--) in[k] = (bundle){((vector *)in)[k], {0}};
    }
    transform(plan, out, in, out + length + 1);
    if (kind == FFT_FROM_REAL && halved)
        untangle_lanes(out, length, job->real_twiddles, false);
    else if (kind == FFT_FROM_REAL)
        out[0].im = (vector){0};
    else if (kind == FFT_TO_REAL && !halved)
        for (int64_t k = 0; k < length; k++) ((vector *)out)[k] = out[k].re;
}

static void transform_lines(const lane_plan *plan, const fft_lines *job, void *buffer) {
    const fft_pass *pass = job->pass;
    const bool halved = plan->length < pass->length;
    line_set source = {.values = fft_source_values(pass),
                       .pair_step = 2 * pass->inner,
                       .factors = part_factors(1, pass->inverse)};
    line_set target = {.values = fft_target_values(pass),
                       .pair_step = 2 * pass->inner,
                       .factors = part_factors(
                           pass->kind == FFT_FROM_REAL && halved ? pass->scale / 2 : pass->scale,
                           pass->inverse && (halved || pass->kind == FFT_COMPLEX))};
    bundle *in = buffer, *out = in + plan->length + 1;
    for (int64_t first = job->first; first < job->end; first += WIDTH) {
        bool follows = pass->inner == 1 && first > job->first && first + WIDTH <= job->end;
        locate_lines(&source, job->source, first, job->end, follows);
        locate_lines(&target, job->target, first, job->end, follows);
        move_lines(&source, (vector *)in, true);
        transform_lanes(plan, job, in, out);
        move_lines(&target, (vector *)out, false);
    }
}
