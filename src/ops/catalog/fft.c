#include "src/ops/catalog.h"
#include <kiln/fft.h>

static const char *const norms[] = {"backward", "ortho", "forward", NULL};

static const kiln_parameter_info line_parameters[] = {PARAMETER("n", INTEGER, "-1"),
                                                      PARAMETER("axis", AXIS, "-1"),
                                                      CHOICE("norm", "backward", norms)};
static const kiln_parameter_info grid_parameters[] = {PARAMETER("s", INTEGERS, ""),
                                                      PARAMETER("axes", INTEGERS, ""),
                                                      CHOICE("norm", "backward", norms)};
static const kiln_parameter_info shift_parameters[] = {PARAMETER("axes", AXIS, "all")};
static const kiln_parameter_info frequency_parameters[] = {PARAMETER("n", INTEGER, NULL),
                                                           PARAMETER("d", REAL, "1"),
                                                           CHOICE("dtype", "f64", dtype_choices)};

#define LINE line_parameters, p[0].integer, AS_INT(p[1]), p[2].integer
#define GRID grid_parameters, p[0].count, p[0].list, p[1].count, p[1].list, p[2].integer
#define FREQUENCY frequency_parameters, p[0].integer, p[1].real, p[2].integer
/* Expands the lists above before the row counts its arguments. */
#define ROW(WITH, ...) WITH(__VA_ARGS__)

#define ROWS(PLAIN, WITH, GENERAL)                                                      \
    ROW(WITH, fft, 1, "Fourier transform along an axis", LINE)                          \
    ROW(WITH, ifft, 1, "the inverse of fft", LINE)                                      \
    ROW(WITH, rfft, 1, "half the Fourier transform of real values", LINE)               \
    ROW(WITH, irfft, 1, "the inverse of rfft", LINE)                                    \
    ROW(WITH, hfft, 1, "the real Fourier transform of a Hermitian signal", LINE)        \
    ROW(WITH, ihfft, 1, "the inverse of hfft", LINE)                                    \
    ROW(WITH, fft2, 1, "Fourier transform over two axes", GRID)                         \
    ROW(WITH, ifft2, 1, "the inverse of fft2", GRID)                                    \
    ROW(WITH, rfft2, 1, "half of fft2, for real values", GRID)                          \
    ROW(WITH, irfft2, 1, "the inverse of rfft2", GRID)                                  \
    ROW(WITH, fftn, 1, "Fourier transform over several axes", GRID)                     \
    ROW(WITH, ifftn, 1, "the inverse of fftn", GRID)                                    \
    ROW(WITH, rfftn, 1, "half of fftn, for real values", GRID)                          \
    ROW(WITH, irfftn, 1, "the inverse of rfftn", GRID)                                  \
    WITH(fftshift, 1, "move frequency 0 to the centre", shift_parameters, AS_INT(p[0])) \
    WITH(ifftshift, 1, "the inverse of fftshift", shift_parameters, AS_INT(p[0]))       \
    ROW(WITH, fftfreq, 0, "the frequencies of the terms of fft", FREQUENCY)             \
    ROW(WITH, rfftfreq, 0, "the frequencies of the terms of rfft", FREQUENCY)

CATALOG(fft, ROWS)
