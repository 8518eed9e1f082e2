/* The loops behind Fourier transforms. They neither allocate nor start threads.
 *
 * Each lane of a vector holds a different transform, so butterflies need no shuffles and any length
 * fills the vectors. A "bundle" is a vector of real parts and then one of imaginary parts. Arrays
 * and tables are interleaved complex numbers. Only the forward transform exists: the inverse
 * conjugates what it reads and what it writes. */
#ifndef CPU_KERNELS_FFT_KERNELS_H
#define CPU_KERNELS_FFT_KERNELS_H

#include "cpu/isa.h"
#include "src/core/fft.h"

/* The radices with unrolled butterflies: two factors, and the cycles that a stage takes for each
 * bundle with AVX2. Other primes up to LARGEST_RADIX share one loop. */
/* clang-format off */
#define EACH_RADIX(X)                                                                \
    X(4, 4, 5.2) X(4, 3, 4.4) X(2, 5, 4.0) X(3, 3, 4.1) X(4, 2, 3.4) X(7, 1, 3.9) \
    X(2, 3, 3.0) X(5, 1, 3.0) X(4, 1, 2.4) X(3, 1, 2.3) X(2, 1, 2.1) X(1, 1, 2.0)
/* clang-format on */

enum { LARGEST_UNROLLED_RADIX = 16, LARGEST_RADIX = 127, MOST_STAGES = 48, MOST_AHEAD = 8 };

/* A larger prime makes this many pairs of outputs at once, which gives eight chains of sums. */
enum { PRIME_WAYS = 2 };

/* Joins `radix` transforms of length `span`. */
typedef struct fft_stage {
    int64_t radix, span;
    /* Of order `radix`. For a larger prime they are listed by group of outputs, input and way. */
    const void *roots;
    const void *twiddles; /* span x (radix - 1) */
} fft_stage;

/* Bluestein's method: a transform of any length as a convolution of a longer, smooth one. */
typedef struct chirp_tables {
    int64_t length;       /* of the convolution; 0 if the method is not used */
    const void *chirp;    /* exp(-pi i k^2 / n) */
    const void *spectrum; /* of its conjugate, over `length` */
} chirp_tables;

typedef struct lane_plan {
    int64_t length;
    chirp_tables padded; /* if it is used, the stages are for its length */
    int stage_count;
    fft_stage stages[MOST_STAGES];
    /* The first input of each butterfly of the first stage, by digit reversal. Then zeros. */
    const int64_t *origins;
} lane_plan;

/* What happens to numbers on their way in and out. */
typedef struct fft_ends {
    bool conjugates_input, conjugates_output;
    double scale;
} fft_ends;

/* How to transform the columns of a packed matrix that is at least a vector wide. It goes a panel
 * of several vectors at a time. The last panel also takes a vector that is not full, by overlapping
 * the one before, so the target may be the source unless it is transposed. */
typedef struct column_plan {
    const lane_plan *lanes;
    int64_t columns, panel_vectors, panels;
    int64_t source_pitch, target_pitch; /* in bytes */
    /* Each access prefetches this many bytes on, and a load also this many butterflies on. */
    int64_t source_ahead, target_ahead, butterflies_ahead;
    /* Then column c becomes row c of the target, which is neither scaled nor conjugated. */
    bool transposes;
    /* Optional factors for what is transposed: a column of bundles for each vector. With
     * `vector_twiddles`, a column of numbers for each vector, all vectors share one of bundles. */
    const void *lane_twiddles, *vector_twiddles;
} column_plan;

/* A series of such matrices. */
typedef struct fft_matrices {
    const column_plan *plan;
    char *target;
    const char *source;
    fft_ends ends;
} fft_matrices;

/* Lines [first, end) of a pass, taken a vector's worth at a time. */
typedef struct fft_lines {
    const fft_pass *pass;
    const char *source;
    char *target;
    int64_t first, end;
    const void *real_twiddles; /* -i exp(-2 pi i k / n) up to n / 4, for an even real length */
} fft_lines;

/* Turns the transform of a real line's pairs into its own, or back. The target may be the source.
 */
typedef struct fft_untangling {
    const void *source, *real_twiddles;
    void *target;
    int64_t half; /* of the real length; at least two vectors */
    bool inverse; /* then the result is conjugated; otherwise it is doubled */
} fft_untangling;

/* Two real matrices, one `rows_apart` below the other, as the parts of a packed complex one. */
typedef struct fft_planes {
    void *reals, *numbers;
    int64_t rows, columns, rows_apart;
    int64_t real_pitch, real_step, number_pitch; /* in elements */
} fft_planes;

typedef struct fft_kernels {
    int64_t lanes, number_bytes, bundle_bytes;
    const int *lane_columns; /* which of a vector's adjacent numbers each lane holds */
    /* Panels [begin, end) of the series. `buffer` holds a bundle for each row of each vector of a
     * panel, and two for each of padded.length. */
    void (*panels)(const fft_matrices *job, int64_t begin, int64_t end, void *buffer);
    /* `buffer` holds 2 (length + 1) bundles, and two for each of padded.length. */
    void (*lines)(const lane_plan *plan, const fft_lines *lines, void *buffer);
    /* Vectors [begin, end) of the half / 2 / lanes whole ones; the last takes the remainder. */
    void (*untangle)(const fft_untangling *job, int64_t begin, int64_t end);
    void (*multiply)(int64_t count, void *target, const void *source, const void *factors,
                     fft_ends ends);
    /* Between a line of an odd real pass, on either side, and all its complex numbers. */
    void (*widen)(const fft_pass *pass, void *numbers, const void *line);
    void (*narrow)(const fft_pass *pass, void *line, const void *numbers);
    /* Turns values beyond FFT_LARGEST_PIXEL into NaN. */
    void (*join_planes)(const fft_planes *job);
    /* False if a value is not finite. */
    bool (*split_planes)(const fft_planes *job);
} fft_kernels;

ISA_DECLARE(fft_kernels, fft_single);
ISA_DECLARE(fft_kernels, fft_double);

#endif
