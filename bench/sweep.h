/* Drawing the sweep's rows. Every public op has one of each size, whose type, shape, layout and
 * arguments come from the seed. `kiln check` runs the cached size. */
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include "bench/rows.h"

/* 16 to 4096 elements; 2^14 to 2^18; 2^22 to 2^24. */
typedef enum sweep_size { SWEEP_TINY, SWEEP_CACHED, SWEEP_LARGE, SWEEP_SIZES } sweep_size;

/* Starts a row, and returns how many elements it should work on. The draws that follow depend only
 * on the seed, the op and the size. */
int64_t begin_draws(const char *op, sweep_size size);

int64_t draw_integer(int64_t lowest, int64_t highest);
/* As likely to fall in one doubling as in another. */
int64_t draw_scale(int64_t lowest, int64_t highest);

/* DRAW(KILN_F32, KILN_F64): one of the integers given. */
#define DRAW(...) ((int[]){__VA_ARGS__})[draw_integer(0, COUNT(((int[]){__VA_ARGS__})) - 1)]
#define DRAW_TEXT(...) \
    ((const char *[]){__VA_ARGS__})[draw_integer(0, COUNT(((const char *[]){__VA_ARGS__})) - 1)]

/* About `count` elements, over axes that may be short or long. Half of them are views. */
sample_array draw_array(kiln_dtype dtype, int rank, int64_t count, const fill *rule);

/* A picture of about `count` values: 1, 3 or 4 channels, and sometimes a batch. */
sample_array draw_picture(kiln_dtype dtype, int64_t count);

/* As add_row, for the op and size of begin_draws. It is named after them and `input`. */
row *add_drawn_row(const char *group, check_function *check, int input_count, sample_array input);
/* Says more of a drawn row, at the end of its name. */
void extend_name(row *self, const char *label, const char *value);

#endif
