/* Making the list of rows. Each family has a folder that adds its own. */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "bench/row.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* clang-format off */
#define EACH_ROW_FAMILY(X) \
    X(core) X(elementwise) X(layout) X(indexing) X(series) X(products) X(factor) X(small_matrix) \
    X(fft) X(segmented) X(plans) X(filter) X(morphology) X(warp) X(features) X(transfer)
/* clang-format on */
#define DECLARE_ROW_FAMILY(family) void add_##family##_rows(void);
EACH_ROW_FAMILY(DECLARE_ROW_FAMILY)

/* The sizes of the 2017 profile's rows. */
enum {
    LONG_VECTOR = 1 << 25,
    VECTOR = 1 << 24,
    SIDE = 2048,
    FRAME_HEIGHT = 2160,
    FRAME_WIDTH = 3840
};

/* Its usual types, and its names for types, which write signed integers with an s. */
extern const kiln_dtype six_types[6];
const char *published_label(kiln_dtype dtype);

/* For the rows that follow. */
void begin_group(const char *suite, const char *group);

/* Each of its inputs starts as `input`. Its name is made from the format. With no check of
 * its own it gets check_agreement. */
__attribute__((format(printf, 5, 6))) row *add_row(const char *op, check_function *check,
                                                   int input_count, sample_array input,
                                                   const char *format, ...);

row *last_row(void);

void set_text(row *self, const char *name, const char *value);
void set_number(row *self, const char *name, double value);
/* For an op on images: a sum near a half may round to either integer. */
void allow_rounding(row *self);

#endif
