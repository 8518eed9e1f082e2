/* The user's picture, in place of the generated frame. */
#ifndef BENCH_OWN_PICTURE_H
#define BENCH_OWN_PICTURE_H

#include "bench/row.h"

/* Makes it grey, from 0 to 255, and of the frame's size. Errors are reported. */
bool own_picture_load(const char *path);
void own_picture_free(void);

/* Gives it to a row that takes the frame. */
void own_picture_apply(row *chosen);

#endif
