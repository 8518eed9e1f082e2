/* Fourier transforms of any length, as in numpy.fft. The other axes are a batch.
 *
 * A result is single precision for bool, f16, f32, c64 and integers of up to 16 bits, and double
 * for other types. Each transformed axis is first cut, or padded with zeros, to its given length.
 * Errors: a bad or repeated axis; a length under 1; a bad norm; 128-bit integers; complex input to
 * rfft, rfft2, rfftn or ihfft. */
#ifndef KILN_FFT_H
#define KILN_FFT_H

#include <kiln/types.h>

/* As a length: that of the input's axis, m; or 2 (m - 1) for the axis of a real result. */
#define KILN_DEFAULT_LENGTH (-1)

/* Which direction is divided by the number of points. */
typedef enum kiln_fft_norm {
    KILN_NORM_BACKWARD, /* the inverse; the default in NumPy */
    KILN_NORM_ORTHO,    /* both, by its square root */
    KILN_NORM_FORWARD
} kiln_fft_norm;

/* out[k] = the sum of x[j] exp(-2 pi i j k / n) along one axis, and its inverse. */
KILN_API kiln_array kiln_fft(kiln_scope *scope, kiln_array x, int64_t n, int axis,
                             kiln_fft_norm norm);
KILN_API kiln_array kiln_ifft(kiln_scope *scope, kiln_array x, int64_t n, int axis,
                              kiln_fft_norm norm);

/* The first n / 2 + 1 terms of the transform of n real values, and the n real values that such
 * terms come from. irfft ignores the imaginary parts of term 0 and, for even n, of term n / 2. */
KILN_API kiln_array kiln_rfft(kiln_scope *scope, kiln_array x, int64_t n, int axis,
                              kiln_fft_norm norm);
KILN_API kiln_array kiln_irfft(kiln_scope *scope, kiln_array x, int64_t n, int axis,
                               kiln_fft_norm norm);

/* The n real terms of the transform of a Hermitian signal, from its first n / 2 + 1 values, and the
 * inverse of that. */
KILN_API kiln_array kiln_hfft(kiln_scope *scope, kiln_array x, int64_t n, int axis,
                              kiln_fft_norm norm);
KILN_API kiln_array kiln_ihfft(kiln_scope *scope, kiln_array x, int64_t n, int axis,
                               kiln_fft_norm norm);

/* Over several axes. Give each list as KILN_SHAPE(...), or as `0, NULL` for its default. The axes
 * default to as many of the last as there are lengths, or with no lengths to all. The last axis
 * listed is the one that a real transform halves. Errors: also lists of different counts. */
KILN_API kiln_array kiln_fftn(kiln_scope *scope, kiln_array x, int length_count,
                              const int64_t *lengths, int axis_count, const int64_t *axes,
                              kiln_fft_norm norm);
KILN_API kiln_array kiln_ifftn(kiln_scope *scope, kiln_array x, int length_count,
                               const int64_t *lengths, int axis_count, const int64_t *axes,
                               kiln_fft_norm norm);
KILN_API kiln_array kiln_rfftn(kiln_scope *scope, kiln_array x, int length_count,
                               const int64_t *lengths, int axis_count, const int64_t *axes,
                               kiln_fft_norm norm);
KILN_API kiln_array kiln_irfftn(kiln_scope *scope, kiln_array x, int length_count,
                                const int64_t *lengths, int axis_count, const int64_t *axes,
                                kiln_fft_norm norm);

/* The same, except that the axes default to the last two. */
KILN_API kiln_array kiln_fft2(kiln_scope *scope, kiln_array x, int length_count,
                              const int64_t *lengths, int axis_count, const int64_t *axes,
                              kiln_fft_norm norm);
KILN_API kiln_array kiln_ifft2(kiln_scope *scope, kiln_array x, int length_count,
                               const int64_t *lengths, int axis_count, const int64_t *axes,
                               kiln_fft_norm norm);
KILN_API kiln_array kiln_rfft2(kiln_scope *scope, kiln_array x, int length_count,
                               const int64_t *lengths, int axis_count, const int64_t *axes,
                               kiln_fft_norm norm);
KILN_API kiln_array kiln_irfft2(kiln_scope *scope, kiln_array x, int length_count,
                                const int64_t *lengths, int axis_count, const int64_t *axes,
                                kiln_fft_norm norm);

/* Moves term 0 to the centre, index n / 2, and back. They take any type, and one axis, KILN_AXES or
 * KILN_ALL_AXES. */
KILN_API kiln_array kiln_fftshift(kiln_scope *scope, kiln_array x, int axis);
KILN_API kiln_array kiln_ifftshift(kiln_scope *scope, kiln_array x, int axis);

/* The frequency of each term of fft, or of rfft, for n samples that are `spacing` apart.
 * Errors: n under 1; a spacing that is 0 or not finite; a type that is not a float, or cannot hold
 * them. */
KILN_API kiln_array kiln_fftfreq(kiln_scope *scope, int64_t n, double spacing, kiln_dtype dtype);
KILN_API kiln_array kiln_rfftfreq(kiln_scope *scope, int64_t n, double spacing, kiln_dtype dtype);

#endif
