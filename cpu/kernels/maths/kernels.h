/* Template, one type to a translation unit: a map_kernel around each vector_<name> function.
 *
 * Those functions branch only to skip work that no lane needs, so a lane's result never depends on
 * its neighbours. The error bounds in their comments are the largest errors seen, rounded up. */
#include "cpu/kernels/maths/functions.h"

#include "cpu/kernels/maths/error_function.h"
#include "cpu/kernels/maths/exact.h"
#include "cpu/kernels/maths/exponential.h"
#include "cpu/kernels/maths/gamma.h"
#include "cpu/kernels/maths/logarithm.h"
#include "cpu/kernels/maths/power.h"
#include "cpu/kernels/maths/trigonometric.h"

/* Runs the elements from `done` on, which are fewer than a vector, as one padded vector. */
static void run_tail(map_kernel kernel, int64_t done, int64_t count, T *out,
                     const T *const *operands, int operand_count) {
    vector padded[3] = {SPLAT(1), SPLAT(1), SPLAT(1)};
    size_t bytes = (count - done) * sizeof(T);
    for (int i = 0; i < operand_count; i++) memcpy(&padded[i], operands[i] + done, bytes);
    kernel(LANES(T), padded, &padded[0], &padded[1], &padded[2]);
    memcpy(out + done, padded, bytes);
}

#define OPERANDS_1 TYPED(load)((const T *)a + i)
#define OPERANDS_2 OPERANDS_1, TYPED(load)((const T *)b + i)
#define OPERANDS_3 OPERANDS_2, TYPED(load)((const T *)c + i)

#define DEFINE_KERNEL(name, operands)                                                            \
    void MATHS_KERNEL(name##_, T)(int64_t count, void *out, const void *a, const void *b,        \
                                  const void *c) {                                               \
        int64_t i = 0;                                                                           \
        for (; i + LANES(T) <= count; i += LANES(T))                                             \
            TYPED(store)((T *)out + i, vector_##name(OPERANDS_##operands));                      \
        if (i < count)                                                                           \
            run_tail(MATHS_KERNEL(name##_, T), i, count, out, (const T *[]){a, b, c}, operands); \
    }
EACH_VECTOR_FUNCTION(DEFINE_KERNEL)
