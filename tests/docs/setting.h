/* What the fragments of code in the manual take for granted. run.sh puts each inside `fragment`. */
#include <kiln/kiln.h>
#include <stdio.h>

static kiln_scope *s;
static kiln_array a, b, m, w, x, bias, weights, decay, phase, table, image, grey, frames, example,
    taps;
static kiln_array earlier_descriptors, earlier_count, positions[3], changes[3];
static int rounds = 3, count = 3, rows = 4, columns = 4, seed = 1, height = 8, width = 8,
           pitch = 32;
static uint8_t pixels[8 * 32], places[49] = {1};
static float in[2][16], out[2][16];

static int fail(const char *message) { return fprintf(stderr, "%s\n", message) > 0; }
static void capture(float *frame) { frame[0] = 1; }
static int fragment(void);

int main(void) {
    kiln_context *context;
    if (kiln_open(NULL, &context) != KILN_OK) return fail(kiln_last_error());
    kiln_scope *outer = kiln_begin(context);
    a = b = m = w = bias = weights = decay = phase = frames = example = taps =
        kiln_eye(outer, 4, 4, 0, KILN_F32);
    x = kiln_copy(outer, a);
    table = kiln_copy(outer, a);
    image = grey = kiln_random_integers(outer, 1, 0, 0, 255, KILN_U8, KILN_SHAPE(100, 100));
    kiln_orb(outer, grey, 500, NULL, NULL, &earlier_descriptors, &earlier_count);
    for (int i = 0; i < rounds; i++) {
        positions[i] = kiln_zeros(outer, KILN_I32, KILN_SHAPE(4));
        changes[i] = a;
    }
    s = kiln_nest(outer);
    if (fragment() != 0) return 1;
    /* A fragment may have ended the scope itself. */
    kiln_status status = kiln_end(s);
    if (status != KILN_OK && status != KILN_ERROR_HANDLE) return fail(kiln_last_error());
    if (kiln_read(outer, kiln_add(outer, x, table), out, sizeof out[0]) != KILN_OK)
        return fail(kiln_last_error());
    kiln_close(context);
    return 0;
}
