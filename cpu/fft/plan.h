/* Plans: how to transform one length, and the tables for it. A plan never changes once it is made,
 * and depends on nothing but its key and the instruction set. */
#ifndef CPU_FFT_PLAN_H
#define CPU_FFT_PLAN_H

#include "cpu/device.h"
#include "cpu/kernels/fft/kernels.h"

/* A matrix whose columns are transformed, then written as rows, and whose new columns are
 * transformed in turn. With twiddles in between, that is the transform of one long line (the
 * four-step method). Without, it is the matrix's own transform, transposed. */
typedef struct grid_plan {
    column_plan first, second;
} grid_plan;

typedef struct plan_key {
    kiln_dtype precision;
    int64_t length; /* complex */
    int64_t lines;  /* how many lanes there are lines for; 0 insists on lanes */
    bool halved;    /* it is for real lines of twice the length */
} plan_key;

enum { MOST_TABLES = 16 };

typedef struct fft_plan {
    plan_key key;
    const fft_kernels *kernels;
    /* Either lines share vectors, or each goes through a grid, which may be for a padded length. */
    const lane_plan *lanes;
    grid_plan grid;
    chirp_tables padded;
    const void *real_twiddles;

    atomic_int users;
    int64_t bytes;
    int table_count;
    void *tables[MOST_TABLES];
} fft_plan;

static inline const fft_kernels *fft_kernels_of(const cpu_device *cpu, kiln_dtype precision) {
    return precision == KILN_F32 ? ISA_PICK(cpu->isa, fft_single) : ISA_PICK(cpu->isa, fft_double);
}

/* From the device's cache, or newly made. Release it after use. */
kiln_status plan_acquire(device *cpu, plan_key key, fft_plan **result);

/* With one user; NULL when out of memory. */
fft_plan *plan_create(const fft_kernels *kernels, plan_key key);

/* Takes NULL too. */
void plan_release(fft_plan *self);

#endif
