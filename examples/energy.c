/* The energy of each row of a matrix: the square and the sum run as one pass. */
#include <kiln/kiln.h>
#include <stdio.h>

int main(void) {
    const float samples[2][3] = {{1, 2, 3}, {4, 5, 6}};
    float energy[2];

    kiln_context *context;
    if (kiln_open(NULL, &context) != KILN_OK) return fprintf(stderr, "%s\n", kiln_last_error()), 1;

    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_from(s, samples, KILN_F32, KILN_SHAPE(2, 3));
    kiln_read(s, kiln_sum(s, kiln_mul(s, x, x), -1), energy, sizeof energy);
    kiln_status status = kiln_end(s); /* one check, one clean-up */

    if (status == KILN_OK)
        printf("%g %g\n", energy[0], energy[1]);
    else
        fprintf(stderr, "%s\n", kiln_last_error());
    kiln_close(context);
    return status != KILN_OK;
}
