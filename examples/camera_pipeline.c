/* Follows a camera's motion. Each frame is RGB in a pitched buffer, as a driver delivers it, and is
 * made grey, blurred, halved, and matched with the frame before. The camera here is simulated. */
#include "motion.h"
#include <math.h>
#include <stdio.h>

enum { HEIGHT = 720, WIDTH = 1000, PITCH = 3072, SHRINK = 2, FRAMES = 4 };

/* From each frame to the next, about the frame's centre. */
#define TURN_DEGREES 7.0
#define ZOOM 1.1
#define SHIFT (24 - 10 * I)

#define CENTRE ((WIDTH - 1) / 2.0 + (HEIGHT - 1) / 2.0 * I)
#define DEGREE (3.14159265358979 / 180)

static unsigned char buffer[HEIGHT * PITCH];

/* The colour of a tile, in the low 7 bits of three bytes. */
static uint32_t tile_colour(double complex place) {
    uint32_t bits =
        (uint32_t)(creal(place) + 1000) * 73856093U ^ (uint32_t)(cimag(place) + 1000) * 19349663U;
    return (bits ^ bits >> 13) * 2654435761U >> 8 & 0x7f7f7fU;
}

/* Films two layers of tiles. */
static void capture(int frame) {
    double complex undo = cexp(-I * TURN_DEGREES * DEGREE) / ZOOM;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double complex place = x + y * I - CENTRE;
            for (int i = 0; i < frame; i++) place = (place - SHIFT) * undo;
            uint32_t colour = tile_colour(place / 37) + tile_colour(place * (0.031 + 0.017 * I));
            for (int channel = 0; channel < 3; channel++)
                buffer[y * PITCH + 3 * x + channel] = (unsigned char)(colour >> 8 * channel);
        }
}

static features study_frame(kiln_scope *s) {
    kiln_array rgb = kiln_borrow(s, buffer, KILN_U8, KILN_SHAPE(HEIGHT, WIDTH, 3),
                                 (const int64_t[]){PITCH, 3, 1});
    kiln_array grey = kiln_convert_colour(s, rgb, KILN_RGB, KILN_GREY);
    kiln_array smooth = kiln_gaussian_filter(s, grey, 1, 2, KILN_BORDER_MIRROR);
    return find_features(s, kiln_resize(s, smooth, HEIGHT / SHRINK, WIDTH / SHRINK, KILN_LINEAR,
                                        KILN_ORIGIN_CENTRE));
}

static void print_motion(int frame, motion found) {
    double complex centre = (CENTRE + 0.5 + 0.5 * I) / SHRINK - 0.5 - 0.5 * I;
    double complex shift = SHRINK * (found.factor * centre + found.shift - centre);
    printf("frame %d: turn %.0f degrees, zoom %.2f, shift (%.0f, %.0f), from %d matches\n", frame,
           carg(found.factor) / DEGREE, cabs(found.factor), creal(shift), cimag(shift),
           found.support);
}

int main(void) {
    kiln_context *context;
    if (kiln_open(NULL, &context) != KILN_OK) return fprintf(stderr, "%s\n", kiln_last_error()), 1;

    kiln_scope *film = kiln_begin(context);
    features previous = {0};
    kiln_status status = KILN_OK;
    for (int frame = 0; frame < FRAMES && status == KILN_OK; frame++) {
        capture(frame);
        kiln_scope *s = kiln_nest(film); /* the buffer is borrowed until it ends */
        features current = study_frame(s);
        kiln_eval(s, 1, &current.points);
        if (frame > 0) {
            print_motion(frame, find_motion(s, previous, current));
            kiln_drop(s, previous.points);
            kiln_drop(s, previous.descriptors);
            kiln_drop(s, previous.count);
        }
        previous = (features){kiln_keep(s, current.points), kiln_keep(s, current.descriptors),
                              kiln_keep(s, current.count)};
        status = kiln_end(s);
    }
    if (status != KILN_OK) fprintf(stderr, "%s\n", kiln_last_error());
    kiln_end(film);
    kiln_close(context);
    return status != KILN_OK;
}
