/* Template, one type to a translation unit: a map_kernel around each vector_<name> function.
 *
 * Those functions branch only to skip work that no lane needs, so a lane's result never depends on
 * its neighbours. The error bounds in their comments are the largest errors seen, rounded up. */
#include "cpu/kernels/maths/functions.h"

#include "cpu/kernels/maths/complex_vectors.h"
#include "cpu/kernels/maths/error_function.h"
#include "cpu/kernels/maths/exact.h"
#include "cpu/kernels/maths/exponential.h"
#include "cpu/kernels/maths/gamma.h"
#include "cpu/kernels/maths/logarithm.h"
#include "cpu/kernels/maths/power.h"
#include "cpu/kernels/maths/trigonometric.h"

/* Runs the elements from `done` on, which are fewer than LANES(T), padded to that many. Each is
 * `parts` values of T. */
static void run_tail(map_kernel kernel, int parts, int64_t done, int64_t count, T *out,
                     const T *const *operands, int operand_count) {
    vector padded[3][2];
    size_t bytes = (count - done) * parts * sizeof(T);
    for (int i = 0; i < operand_count; i++) {
        padded[i][0] = padded[i][1] = SPLAT(1);
        memcpy(padded[i], operands[i] + done * parts, bytes);
    }
    kernel(LANES(T), padded, padded[0], padded[1], padded[2]);
    memcpy(out + done * parts, padded, bytes);
}

#define OPERANDS_1 TYPED(load)((const T *)a + i)
#define OPERANDS_2 OPERANDS_1, TYPED(load)((const T *)b + i)
#define OPERANDS_3 OPERANDS_2, TYPED(load)((const T *)c + i)

/* Of a stage's results: 4 KiB at most, and enough for the loops to run at full speed. */
enum { STAGE_VECTORS = 32, STAGE_ELEMENTS = STAGE_VECTORS * LANES(T) };

#define EACH_VECTOR(begin, end) for (int64_t i = begin; i < (end); i += LANES(T))

#define DIRECT_LOOP(name, operands) \
    EACH_VECTOR(0, whole) TYPED(store)((T *)out + i, vector_##name(operands));

#define STAGED_LOOP(name, operands)                                                           \
    for (int64_t begin = 0; begin < whole; begin += STAGE_ELEMENTS) {                         \
        int64_t end = min64(begin + STAGE_ELEMENTS, whole);                                   \
        staged held[STAGE_VECTORS], *put = held, *take = held;                                \
        EACH_VECTOR(begin, end) *put++ = begin_##name(operands);                              \
        EACH_VECTOR(begin, end) TYPED(store)((T *)out + i, finish_##name(*take++, operands)); \
    }

#define DEFINE_KERNEL(kernel, parts, operand_count, loop)                                      \
    void kernel(int64_t count, void *out, const void *a, const void *b, const void *c) {       \
        int64_t whole = count - count % LANES(T);                                              \
        loop;                                                                                  \
        if (whole < count)                                                                     \
            run_tail(kernel, parts, whole, count, out, (const T *[]){a, b, c}, operand_count); \
    }

#define DIRECT_KERNEL(name, operands) \
    DEFINE_KERNEL(MATHS_KERNEL(name##_, T), 1, operands, DIRECT_LOOP(name, OPERANDS_##operands))
#define STAGED_KERNEL(name, operands) \
    DEFINE_KERNEL(MATHS_KERNEL(name##_, T), 1, operands, STAGED_LOOP(name, OPERANDS_##operands))
EACH_DIRECT_FUNCTION(DIRECT_KERNEL)
EACH_STAGED_FUNCTION(STAGED_KERNEL)

#define COMPLEX_OPERANDS_1 load_complex((const T *)a + 2 * i)
#define COMPLEX_OPERANDS_2 COMPLEX_OPERANDS_1, load_complex((const T *)b + 2 * i)
#define COMPLEX_KERNEL(name, operands, op)                                \
    DEFINE_KERNEL(MATHS_KERNEL(name##_, BY_TYPE(c64, c128)), 2, operands, \
                  EACH_VECTOR(0, whole) store_complex(                    \
                      (T *)out + 2 * i, complex_##name(COMPLEX_OPERANDS_##operands)))
EACH_COMPLEX_FUNCTION(COMPLEX_KERNEL)
