#include "bench/points.h"

#include <math.h>

enum { END_POINTS = 64, SCATTERED_POINTS = 2000 };

bool agrees(long double complex actual, verdict expected) {
    return isnan(creall(expected.value))
               ? isnan(creall(actual))
               : actual == expected.value || cabsl(actual - expected.value) <= expected.tolerance;
}

int64_t check_points(const row *self, const sample_array *inputs, const sample_array *output,
                     point_reference *reference) {
    int64_t count = sample_count(output);
    bool whole = count <= 2 * END_POINTS + SCATTERED_POINTS;
    for (int64_t i = whole ? 0 : -END_POINTS; i < (whole ? count : END_POINTS + SCATTERED_POINTS);
         i++) {
        int64_t index =
            whole || i < END_POINTS ? (i + count) % count : (int64_t)(scramble(i) % count);
        if (!agrees(sample_get_complex(output, index), reference(self, inputs, output, index)))
            return index;
    }
    return -1;
}
