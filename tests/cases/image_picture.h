/* How the references of image ops read pixels and state their results. */
#ifndef TESTS_CASES_IMAGE_PICTURE_H
#define TESTS_CASES_IMAGE_PICTURE_H

#include "tests/support/case_table.h"

typedef struct picture {
    int64_t height, width, channels;
    int height_axis;
    char border; /* the first letter of its name */
    long double *values;
} picture;

typedef struct spot {
    int64_t image, y, x, channel;
} spot;

/* The first has no values. The caller frees those of the second. */
picture form_of(const tensor *image);
picture picture_of(const tensor *image, const char *border);

spot spot_of(const picture *frame, int64_t index);

/* In the image and channel of `at`, under the border rule. */
long double value_at(const picture *self, spot at, int64_t y, int64_t x);

/* The result may be off by the working type's epsilon times `error`, before it is rounded. */
void expect(expectation *self, int64_t index, long double value, long double error);

#endif
