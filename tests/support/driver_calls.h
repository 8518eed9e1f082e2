/* Counts the OpenCL calls that matter to a replay, whoever makes them: CLBlast and clFFT too. */
#ifndef TESTS_SUPPORT_DRIVER_CALLS_H
#define TESTS_SUPPORT_DRIVER_CALLS_H

#include <stdatomic.h>

extern atomic_int driver_waits, driver_allocations, driver_builds, driver_launches;

#endif
