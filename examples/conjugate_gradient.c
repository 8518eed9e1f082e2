/* Solves A x = b by conjugate gradients, for a symmetric positive definite A. Only one number a
 * round comes back from the device, and memory stays flat. */
#include <kiln/kiln.h>
#include <math.h>
#include <stdio.h>

enum { SIZE = 500, MOST_ROUNDS = 200 };

static double value_of(kiln_scope *s, kiln_array number) {
    float value = NAN;
    kiln_eval(s, 1, &number);
    kiln_read(s, number, &value, sizeof value);
    return value;
}

/* Returns x, and the number of rounds that brought the residual down to `tolerance` times b. */
static kiln_array solve(kiln_scope *s, kiln_array a, kiln_array b, double tolerance, int *rounds) {
    kiln_array x = kiln_sub(s, b, b), residual = kiln_copy(s, b), direction = kiln_copy(s, b);
    kiln_array square = kiln_dot(s, b, b);
    double goal = tolerance * tolerance * value_of(s, square);
    for (*rounds = 0; *rounds < MOST_ROUNDS && value_of(s, square) > goal; ++*rounds) {
        kiln_scope *t = kiln_nest(s);
        kiln_array image = kiln_matmul(t, a, direction);
        kiln_array step = kiln_div(t, square, kiln_dot(t, direction, image));
        kiln_replace(t, &x, kiln_add(t, x, kiln_mul(t, step, direction)));
        kiln_replace(t, &residual, kiln_sub(t, residual, kiln_mul(t, step, image)));
        kiln_array next = kiln_dot(t, residual, residual);
        kiln_replace(t, &direction,
                     kiln_add(t, residual, kiln_mul(t, kiln_div(t, next, square), direction)));
        kiln_replace(t, &square, next);
        kiln_eval(t, 3, (kiln_array[]){x, residual, direction});
        kiln_end(t);
    }
    return x;
}

int main(void) {
    /* The covariance of a process that forgets a fifth of its state at each step. */
    static float covariance[SIZE][SIZE], truth[SIZE];
    for (int i = 0; i < SIZE; i++) {
        truth[i] = sinf((float)(i * i));
        for (int j = 0; j < SIZE; j++) covariance[i][j] = powf(0.8F, fabsf((float)(i - j)));
    }

    kiln_context *context;
    if (kiln_open(NULL, &context) != KILN_OK) return fprintf(stderr, "%s\n", kiln_last_error()), 1;
    kiln_scope *s = kiln_begin(context);
    kiln_array a = kiln_from(s, covariance, KILN_F32, KILN_SHAPE(SIZE, SIZE));
    kiln_array wanted = kiln_from(s, truth, KILN_F32, KILN_SHAPE(SIZE));
    int rounds;
    kiln_array x = solve(s, a, kiln_matmul(s, a, wanted), 1e-6, &rounds);
    double error = value_of(s, kiln_vector_norm(s, kiln_sub(s, x, wanted), INFINITY, 0));

    bool converged = kiln_end(s) == KILN_OK && error < 1e-3;
    if (converged)
        printf("converged in %d rounds, to within %.1e\n", rounds, error);
    else
        fprintf(stderr, "failed after %d rounds: %s\n", rounds, kiln_last_error());
    kiln_close(context);
    return !converged;
}
