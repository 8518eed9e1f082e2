/* Template: runs of cross products. */
#include "cl/linalg/cross.h"

/* Constant steps let the compiler vectorise the common layouts. */
INLINE void cross_run(const PART *left, const PART *right, PART *result, int64_t count,
                      const int64_t *steps, const int64_t *component_steps) {
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        cross_one(left + i * steps[0], component_steps[0], right + i * steps[1], component_steps[1],
                  result + i * steps[2], component_steps[2]);
}

static void cross_products(const cross_grid *grid, const void *left, const void *right,
                           void *result, int64_t begin, int64_t end) {
    const cross_operand a = grid->left, b = grid->right, out = grid->result;
    const bool down = grid->inner == 1;
    const int64_t steps[] = {down ? a.outer_step : a.inner_step, down ? b.outer_step : b.inner_step,
                             down ? out.outer_step : out.inner_step};
    const int64_t component_steps[] = {a.component_step, b.component_step, out.component_step};
    static const int64_t packed[] = {3 * PARTS, 3 * PARTS, 3 * PARTS},
                         adjacent[] = {PARTS, PARTS, PARTS};
    const bool planar = !memcmp(steps, adjacent, sizeof steps);
    const bool interleaved =
        !memcmp(steps, packed, sizeof steps) && !memcmp(component_steps, adjacent, sizeof steps);
    for (int64_t count; begin < end; begin += count) {
        const int64_t row = begin / grid->inner, column = begin % grid->inner;
        const PART *x = (const PART *)left + cross_place(&a, row, column);
        const PART *y = (const PART *)right + cross_place(&b, row, column);
        PART *z = (PART *)result + cross_place(&out, row, column);
        count = down ? end - begin : min64(end - begin, grid->inner - column);
        if (interleaved)
            cross_run(x, y, z, count, packed, adjacent);
        else if (planar)
            cross_run(x, y, z, count, adjacent, component_steps);
        else
            cross_run(x, y, z, count, steps, component_steps);
    }
}
