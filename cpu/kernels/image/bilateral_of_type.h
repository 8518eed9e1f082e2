/* Template: the bilateral_kernels for the working type T. */
#define VECTOR TYPED(vector)

INLINE void TYPED(raise_block)(T *values, int vectors, T cutoff) {
    const T *series = TYPED(power_series);
    VECTOR exponents[CHAINS], fractions[CHAINS], powers[CHAINS];
    EACH_VECTOR {
        exponents[v] = TYPED(load)(values + v * LANES(T));
        fractions[v] = TYPED(take_fraction)(&exponents[v]);
        PIN(fractions[v]);
        powers[v] = TYPED(splat)(series[0]);
    }
    UNROLLED for (int i = 1; i <= COUNT_OF(TYPED(power_series)); i++) {
        VECTOR term = TYPED(splat)(i < COUNT_OF(TYPED(power_series)) ? series[i] : 1);
        PIN(term);
        EACH_VECTOR {
            powers[v] = TYPED(multiply_add)(powers[v], fractions[v], term);
            PIN(powers[v]);
        }
    }
    EACH_VECTOR TYPED(store)(values + v * LANES(T),
                             TYPED(scale)(powers[v], exponents[v], TYPED(splat)(cutoff)));
}

/* Replaces whole blocks of exponents by their weights. */
static void TYPED(raise)(T *values, int64_t count, T cutoff) {
    int64_t x = 0;
    for (; x + CHAINS * LANES(T) <= count; x += CHAINS * LANES(T))
        TYPED(raise_block)(values + x, CHAINS, cutoff);
    for (; x < count; x += 2 * LANES(T)) TYPED(raise_block)(values + x, 2, cutoff);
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
            EACH_VECTOR TYPED(put_vector)(pair.weights, (offset - pair.first) * block, v,
                                          weights[v]);
        }
        TYPED(raise)(pair.weights, (pair.last - pair.first + 1) * block, (T)pair.cutoff);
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

/* Saves the exponents of the taps, a plane of `count` for each. */
INLINE void TYPED(measure_taps)(const row_pair *pair, int channels) {
    const int vectors = channels == 1 || VECTOR_REGISTERS > 16 ? 4 : 2;
    const int64_t pitch = pair->form.pitch, count = pair->form.count;
    const VECTOR scale = TYPED(splat)((T)(-pair->range * pair->range));
    T spaces[2 * LARGEST_PAIRED_RADIUS + 1];
    for (int64_t offset = pair->first; offset <= pair->last; offset++)
        spaces[offset - pair->first] = TYPED(space_exponent)(pair, offset)[0];
    for (int64_t x = 0; x < count; x += vectors * LANES(T)) {
        VECTOR centres[MOST_PAIRED_CHANNELS][MOST_VECTORS];
        UNROLLED for (int c = 0; c < channels; c++) EACH_VECTOR centres[c][v] =
            TYPED(vector_at)(pair->centres, c * pitch + x, v);
        T *exponents = (T *)pair->weights + x;
        for (int64_t offset = pair->first; offset <= pair->last; offset++, exponents += count) {
            const VECTOR space = TYPED(splat)(spaces[offset - pair->first]);
            EACH_VECTOR {
                VECTOR squares = {0};
                UNROLLED for (int c = 0; c < channels; c++) {
                    VECTOR apart = TYPED(vector_at)(pair->neighbours, c * pitch + x + offset, v) -
                                   centres[c][v];
                    squares = c == 0 ? apart * apart : TYPED(multiply_add)(apart, apart, squares);
                }
                TYPED(put_vector)(exponents, 0, v, TYPED(multiply_add)(squares, scale, space));
            }
        }
    }
}

/* Adds the saved taps to the sums of one row of the pair: the centres, whose taps lie in the
 * direction 1, or the neighbours, whose taps lie in the direction -1. */
INLINE void TYPED(add_taps)(const row_pair *pair, T *sums, const T *own, const T *other,
                            int direction, int channels) {
    const int vectors = (channels == 1 || VECTOR_REGISTERS > 16 ? 4 : 2) / (channels < 4 ? 1 : 2);
    const int64_t pitch = pair->form.pitch, taps = pair->last - pair->first + 1;
    for (int64_t x = 0; x < pair->form.count; x += vectors * LANES(T)) {
        VECTOR totals[MOST_PAIRED_CHANNELS + 1][MOST_VECTORS];
        VECTOR centres[MOST_PAIRED_CHANNELS][MOST_VECTORS];
        UNROLLED for (int c = 0; c <= channels; c++) EACH_VECTOR {
            totals[c][v] = TYPED(vector_at)(sums, c * pitch + x, v);
            if (c < channels) centres[c][v] = TYPED(vector_at)(own, c * pitch + x, v);
        }
        const T *pixels = other + x + direction * pair->first;
        const T *weights = (const T *)pair->weights + x - (direction < 0) * pair->first;
        int64_t tap = 0;
        do {
            EACH_VECTOR {
                VECTOR weight = TYPED(vector_at)(weights, 0, v);
                PIN(weight);
                UNROLLED for (int c = 0; c < channels; c++) totals[c][v] = TYPED(multiply_add)(
                    weight, TYPED(vector_at)(pixels, c * pitch, v) - centres[c][v], totals[c][v]);
                totals[channels][v] += weight;
            }
            pixels += direction;
            weights += pair->form.count - (direction < 0);
        } while (++tap < taps);
        UNROLLED for (int c = 0; c <= channels; c++)
            EACH_VECTOR TYPED(put_vector)(sums, c * pitch + x, v, totals[c][v]);
    }
}

/* Short loops, one after another, keep a processor fuller than one loop with a long chain does. */
INLINE void TYPED(weigh_both_of)(row_pair pair, int channels) {
    TYPED(measure_taps)(&pair, channels);
    TYPED(raise)(pair.weights, (pair.last - pair.first + 1) * pair.form.count, (T)pair.cutoff);
    if (pair.centre_sums)
        TYPED(add_taps)(&pair, pair.centre_sums, pair.centres, pair.neighbours, 1, channels);
    if (pair.neighbour_sums)
        TYPED(add_taps)(&pair, pair.neighbour_sums, pair.neighbours, pair.centres, -1, channels);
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
