/* A layer over the OpenCL calls, whoever makes them: CLBlast and clFFT too. */
#ifndef TESTS_SUPPORT_DRIVER_CALLS_H
#define TESTS_SUPPORT_DRIVER_CALLS_H

#include <stdatomic.h>
#include <stdbool.h>

extern atomic_int driver_waits, driver_allocations, driver_builds, driver_launches;

/* References to OpenCL objects that have been made or retained, and not released. */
extern atomic_int driver_references;

/* Each call that can fail counts this down, and the one that reaches 0 fails, and is named. */
extern atomic_int driver_countdown;
extern const char *_Atomic driver_failed_call;

extern bool driver_spins;                 /* clFinish keeps its core busy, as some drivers do */
extern atomic_int driver_build_delay;     /* in milliseconds, before each build */
extern const char *driver_sabotaged_text; /* programs that contain it compute wrongly */

#endif
