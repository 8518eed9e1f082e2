/* The sweep's transforms. Their lengths are powers of two, smooth numbers, or anything. */
#include "bench/fft/sweep.h"

#include "bench/sweep.h"
#include <kiln/kiln.h>

/* A Large row has fewer elements by this, because a peer takes about 30 ns for each of them. */
enum { LARGE_SHARE = 4 };

typedef enum input_form { COMPLEX_INPUT, REAL_INPUT, HALF_INPUT } input_form;
typedef enum length_form { POWER_OF_TWO, SMOOTH, ANY_LENGTH } length_form;

typedef struct transform_op {
    const char *name;
    input_form input;
    int axes; /* 0 for all */
} transform_op;

static int64_t fit_length(int64_t length, length_form form) {
    if (form == POWER_OF_TWO) return (int64_t)1 << (63 - __builtin_clzll(length + length / 3));
    for (; form == SMOOTH; length--) {
        int64_t rest = length;
        for (int prime = 2; prime <= 5; prime++)
            while (rest % prime == 0) rest /= prime;
        if (rest == 1) break;
    }
    return length;
}

static kiln_dtype draw_type(bool complex_values) {
    return complex_values ? DRAW(KILN_C64, KILN_C128) : DRAW(KILN_F32, KILN_F64);
}

static void add_transform(const transform_op *op, sweep_size size) {
    const int64_t count = begin_draws(op->name, size) / (size == SWEEP_LARGE ? LARGE_SHARE : 1);
    const kiln_dtype dtype =
        draw_type(op->input == COMPLEX_INPUT ? DRAW(true, true, false) : op->input == HALF_INPUT);
    const int rank = op->axes == 1 ? DRAW(1, 2, 2) : DRAW(2, 3);
    sample_array input = draw_array(dtype, rank, count, &signed_fill);
    const int last = op->axes == 1 ? DRAW(rank - 1, rank - 1, 0) : rank - 1;
    const length_form form = DRAW(POWER_OF_TWO, SMOOTH, ANY_LENGTH);
    for (int axis = op->axes ? last + 1 - op->axes : 0; axis <= last; axis++)
        input.shape[axis] = fit_length(input.shape[axis], form);
    if (op->input == HALF_INPUT) input.shape[last] = input.shape[last] / 2 + 1;
    row *added = add_drawn_row("transforms", NULL, 1, input);
    set_text(added, "norm", DRAW(false, false, false, true) ? "ortho" : "backward");
    if (op->axes == 1) set_number(added, "axis", last);
}

static void add_shift(const char *op, sweep_size size) {
    const int64_t count = begin_draws(op, size);
    const kiln_dtype dtype = draw_type(DRAW(true, false));
    row *added =
        add_drawn_row("transforms", NULL, 1, draw_array(dtype, DRAW(1, 2, 3), count, &signed_fill));
    if (DRAW(true, false)) set_number(added, "axes", -1);
}

static void add_frequencies(const char *op, sweep_size size) {
    const int64_t count = begin_draws(op, size);
    const kiln_dtype dtype = draw_type(false);
    row *added = add_drawn_row("transforms", NULL, 0, SAMPLE(dtype, signed, count));
    set_number(added, "n", (double)count);
    set_number(added, "d", 1.0 / DRAW(1, 100, 44100));
    set_text(added, "dtype", kiln_dtype_name(dtype));
}

void add_fft_sweep(void) {
    static const transform_op ops[] = {
        {"fft", COMPLEX_INPUT, 1},  {"ifft", COMPLEX_INPUT, 1},  {"rfft", REAL_INPUT, 1},
        {"irfft", HALF_INPUT, 1},   {"hfft", HALF_INPUT, 1},     {"ihfft", REAL_INPUT, 1},
        {"fft2", COMPLEX_INPUT, 2}, {"ifft2", COMPLEX_INPUT, 2}, {"rfft2", REAL_INPUT, 2},
        {"irfft2", HALF_INPUT, 2},  {"fftn", COMPLEX_INPUT},     {"ifftn", COMPLEX_INPUT},
        {"rfftn", REAL_INPUT},      {"irfftn", HALF_INPUT}};
    for (sweep_size size = 0; size < SWEEP_SIZES; size++) {
        for (int i = 0; i < COUNT(ops); i++) add_transform(&ops[i], size);
        add_shift("fftshift", size);
        add_shift("ifftshift", size);
        add_frequencies("fftfreq", size);
        add_frequencies("rfftfreq", size);
    }
}
