/* Template: the bilateral_kernels for the working type T. */
#define VECTOR TYPED(vector)

/* Replaces each exponent by its weight. */
INLINE void TYPED(raise)(VECTOR *exponents, int vectors, VECTOR cutoff) {
    const T *series = TYPED(power_series);
    VECTOR fractions[MOST_VECTORS], powers[MOST_VECTORS];
    EACH_VECTOR {
        fractions[v] = TYPED(fraction)(exponents[v]);
        powers[v] = TYPED(splat)(series[0]);
    }
    UNROLLED for (int i = 1; i <= COUNT_OF(TYPED(power_series)); i++) {
        VECTOR term = TYPED(splat)(i < COUNT_OF(TYPED(power_series)) ? series[i] : 1);
        EACH_VECTOR {
            powers[v] = TYPED(multiply_add)(powers[v], fractions[v], term);
            PIN(powers[v]);
        }
    }
    EACH_VECTOR exponents[v] = TYPED(scale)(powers[v], exponents[v], cutoff);
}

INLINE VECTOR TYPED(space_exponent)(const row_pair *pair, int64_t offset) {
    return TYPED(splat)((T)pair->row_exponent + ((const T *)pair->column_exponents)[offset]);
}

INLINE VECTOR TYPED(vector_at)(const void *plane, int64_t x, int v) {
    return TYPED(load)((const T *)plane + x + v * LANES(T));
}

INLINE void TYPED(put_vector)(void *plane, int64_t x, int v, VECTOR values) {
    TYPED(store)((T *)plane + x + v * LANES(T), values);
}

INLINE VECTOR TYPED(difference)(const row_pair *pair, int64_t x, int64_t offset, int v) {
    return TYPED(vector_at)(pair->neighbours, x + offset, v) -
           TYPED(vector_at)(pair->centres, x, v);
}

/* The weights of a block's taps go to scratch, so that any number of channels can use them. Each
 * row of the window is summed apart, which keeps the error of large windows small. */
static void TYPED(weigh)(const row_pair *given) {
    const row_pair pair = *given;
    const int vectors = MOST_VECTORS;
    const int64_t channels = pair.form.channels, pitch = pair.form.pitch,
                  block = vectors * LANES(T);
    for (int64_t x = 0; x < pair.form.count; x += block) {
        for (int64_t offset = pair.first; offset <= pair.last; offset++) {
            VECTOR weights[MOST_VECTORS];
            EACH_VECTOR weights[v] = TYPED(space_exponent)(&pair, offset);
            for (int64_t c = 0; c < channels; c++) EACH_VECTOR {
                    VECTOR scaled =
                        TYPED(difference)(&pair, c * pitch + x, offset, v) * (T)pair.range;
                    weights[v] = TYPED(multiply_add)(-scaled, scaled, weights[v]);
                }
            TYPED(raise)(weights, vectors, TYPED(splat)((T)pair.cutoff));
            EACH_VECTOR TYPED(put_vector)(pair.weights, (offset - pair.first) * block, v,
                                          weights[v]);
        }
        for (int64_t c = 0, at = x; c <= channels; c++, at += pitch) {
            VECTOR sums[MOST_VECTORS] = {0};
            for (int64_t offset = pair.first; offset <= pair.last; offset++) EACH_VECTOR {
                    VECTOR weight =
                        TYPED(vector_at)(pair.weights, (offset - pair.first) * block, v);
                    sums[v] = c == channels
                                  ? sums[v] + weight
                                  : TYPED(multiply_add)(
                                        weight, TYPED(difference)(&pair, at, offset, v), sums[v]);
                }
            EACH_VECTOR TYPED(put_vector)(pair.centre_sums, at, v,
                                          TYPED(vector_at)(pair.centre_sums, at, v) + sums[v]);
        }
    }
}

/* One row's share of a block, in registers. The last sum is of the weights. */
typedef struct TYPED(share) {
    VECTOR sums[MOST_PAIRED_CHANNELS + 1][MOST_VECTORS];
} TYPED(share);

INLINE void TYPED(load_share)(TYPED(share) * self, const void *sums, int64_t x, int64_t pitch,
                              int channels, int vectors) {
    UNROLLED for (int c = 0; c <= channels; c++) EACH_VECTOR self->sums[c][v] =
        TYPED(vector_at)(sums, c * pitch + x, v);
}

INLINE void TYPED(store_share)(const TYPED(share) * self, void *sums, int64_t x, int64_t pitch,
                               int channels, int vectors) {
    UNROLLED for (int c = 0; c <= channels; c++)
        EACH_VECTOR TYPED(put_vector)(sums, c * pitch + x, v, self->sums[c][v]);
}

/* Computes one tap's weights for the centres at x, and saves them. */
INLINE void TYPED(weigh_tap)(const row_pair *pair, TYPED(share) * centre, int64_t x, int64_t offset,
                             int channels, int vectors) {
    const int64_t pitch = pair->form.pitch;
    VECTOR differences[MOST_PAIRED_CHANNELS][MOST_VECTORS], weights[MOST_VECTORS];
    EACH_VECTOR {
        UNROLLED for (int c = 0; c < channels; c++) {
            VECTOR apart = differences[c][v] = TYPED(difference)(pair, c * pitch + x, offset, v);
            weights[v] = c == 0 ? apart * apart : TYPED(multiply_add)(apart, apart, weights[v]);
        }
        weights[v] = TYPED(multiply_add)(weights[v], TYPED(splat)((T)(-pair->range * pair->range)),
                                         TYPED(space_exponent)(pair, offset));
    }
    TYPED(raise)(weights, vectors, TYPED(splat)((T)pair->cutoff));
    EACH_VECTOR {
        TYPED(put_vector)(pair->weights, (offset - pair->first) * pitch + x, v, weights[v]);
        UNROLLED for (int c = 0; c < channels; c++) centre->sums[c][v] =
            TYPED(multiply_add)(weights[v], differences[c][v], centre->sums[c][v]);
        centre->sums[channels][v] += weights[v];
    }
}

/* Gives the neighbours at x the same tap, from the saved weights. */
INLINE void TYPED(return_tap)(const row_pair *pair, TYPED(share) * neighbour, int64_t x,
                              int64_t offset, int channels, int vectors) {
    const int64_t pitch = pair->form.pitch, from = x - offset;
    EACH_VECTOR {
        VECTOR weight = TYPED(vector_at)(pair->weights, (offset - pair->first) * pitch + from, v);
        PIN(weight);
        UNROLLED for (int c = 0; c < channels; c++) neighbour->sums[c][v] = TYPED(multiply_add)(
            -weight, TYPED(difference)(pair, c * pitch + from, offset, v), neighbour->sums[c][v]);
        neighbour->sums[channels][v] += weight;
    }
}

/* Weighing is bound by arithmetic and returning by loads, so they share a loop. */
INLINE void TYPED(weigh_block)(const row_pair *pair, int64_t x, int64_t behind, bool weighs,
                               bool returns, int channels, int vectors) {
    const int64_t pitch = pair->form.pitch;
    TYPED(share) centre, neighbour;
    if (weighs) TYPED(load_share)(&centre, pair->centre_sums, x, pitch, channels, vectors);
    if (returns)
        TYPED(load_share)(&neighbour, pair->neighbour_sums, behind, pitch, channels, vectors);
    int64_t offset = pair->first;
    do {
        if (weighs) TYPED(weigh_tap)(pair, &centre, x, offset, channels, vectors);
        if (returns) TYPED(return_tap)(pair, &neighbour, behind, offset, channels, vectors);
    } while (++offset <= pair->last);
    if (weighs) TYPED(store_share)(&centre, pair->centre_sums, x, pitch, channels, vectors);
    if (returns)
        TYPED(store_share)(&neighbour, pair->neighbour_sums, behind, pitch, channels, vectors);
}

/* Returns lag far enough to find the weights of every offset saved. */
INLINE void TYPED(weigh_both_of)(row_pair pair, int channels) {
    const int vectors = channels == 1 || VECTOR_REGISTERS > 16 ? 2 : 1;
    const int64_t count = pair.form.count, step = vectors * LANES(T);
    const int64_t lag = round_up(pair.last, step) + step;
    int64_t x = 0;
    for (; x < min64(lag, count); x += step)
        TYPED(weigh_block)(&pair, x, 0, true, false, channels, vectors);
    for (; x < count; x += step)
        TYPED(weigh_block)(&pair, x, x - lag, true, true, channels, vectors);
    for (x = max64(count - lag, 0); x < count; x += step)
        TYPED(weigh_block)(&pair, 0, x, false, true, channels, vectors);
}

static void TYPED(weigh_both)(const row_pair *pair) {
    switch (pair->form.channels) {
    case 1: TYPED(weigh_both_of)(*pair, 1); break;
    case 2: TYPED(weigh_both_of)(*pair, 2); break;
    case 3: TYPED(weigh_both_of)(*pair, 3); break;
    default: TYPED(weigh_both_of)(*pair, MOST_PAIRED_CHANNELS);
    }
}

INLINE void TYPED(split_pixel)(int64_t pitch, T *planes, const T *interleaved, int64_t x,
                               int64_t channels) {
    for (int64_t c = 0; c < channels; c++) planes[c * pitch + x] = interleaved[x * channels + c];
}

static void TYPED(split)(planar_form form, void *planes, const void *interleaved){
    EACH_PIXEL(form, TYPED(split_pixel), planes, interleaved)}

INLINE void TYPED(finish_pixel)(int64_t pitch, T *interleaved, const T *centres, T *sums, int64_t x,
                                int64_t channels) {
    T scale = 1 / (1 + sums[channels * pitch + x]);
    sums[channels * pitch + x] = 0;
    for (int64_t c = 0; c < channels; c++) {
        int64_t at = c * pitch + x;
        interleaved[x * channels + c] = centres[at] + sums[at] * scale;
        sums[at] = 0;
    }
}

static void TYPED(finish)(planar_form form, void *interleaved, const void *centres, void *sums) {
    EACH_PIXEL(form, TYPED(finish_pixel), interleaved, centres, sums)
}

#undef VECTOR
