/* What every backend derives from a Fourier task. */
#ifndef SRC_CORE_FFT_H
#define SRC_CORE_FFT_H

#include "cl/fft/tiles.h"
#include "src/core/task.h"

/* inputs[0] and outputs[0] are packed, of one precision and one shape, except that a real
 * transform of length n has n / 2 + 1 complex numbers on its last axis. */
extern const task_kind fft_task;

typedef enum fft_kind { FFT_COMPLEX, FFT_FROM_REAL, FFT_TO_REAL } fft_kind;

typedef struct fft_parameters {
    fft_kind kind;
    bool inverse;  /* always for FFT_TO_REAL, and never for FFT_FROM_REAL */
    unsigned axes; /* a bit for each; a real transform has the last, and no other has length 1 */
    double scale;
} fft_parameters;

/* The transform of one axis, of an array seen as outer x length x inner. A real one has no inner.
 */
typedef struct fft_pass {
    fft_kind kind;
    bool inverse;
    int64_t outer, length, inner;
    double scale;
} fft_pass;

/* Lists a task's passes in the order that they run, and returns their number. */
int fft_passes(const task *self, fft_pass passes[KILN_MAX_RANK]);

/* How many real values a line has on each side of a pass. */
static inline int64_t fft_line_values(const fft_pass *pass, fft_kind where_real) {
    return pass->kind == FFT_COMPLEX  ? 2 * pass->length
           : pass->kind == where_real ? pass->length
                                      : pass->length / 2 * 2 + 2;
}
static inline int64_t fft_source_values(const fft_pass *pass) {
    return fft_line_values(pass, FFT_FROM_REAL);
}
static inline int64_t fft_target_values(const fft_pass *pass) {
    return fft_line_values(pass, FFT_TO_REAL);
}

/* Of the complex transform inside a pass: an even real line is taken in pairs. */
static inline int64_t fft_complex_length(const fft_pass *pass) {
    return pass->kind != FFT_COMPLEX && pass->length % 2 == 0 ? pass->length / 2 : pass->length;
}

/* What is left of a length without its prime factors up to `largest`. */
int64_t fft_rough_part(int64_t length, int64_t largest);

/* The next length from `least` on that is a power of two times 1, 3, 5 or 9. */
int64_t fft_fast_length(int64_t least);

/* For each complex number of a transform of this length, as `work` counts them. */
double fft_operations(int64_t length);

/* The cheapest tiles for a correlation. */
fft_tiles fft_tiles_of(const task *correlation);

/* For each value of an N x H x W x C image, by transforms. Infinite for the small windows of the
 * common filters, so that their errors depend on their own pixels alone. */
double fft_correlation_operations(const layout *image, const layout *taps);

/* Whether a correlation's direct sums take over `margin` times the operations of its transforms. */
static inline bool fft_repays(const task *correlation, double margin) {
    const layout *taps = &correlation->inputs[1].layout;
    return (double)layout_count(taps) >
           margin * fft_correlation_operations(&correlation->inputs[0].layout, taps);
}

#endif
