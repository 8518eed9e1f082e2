/* Template, one type to a translation unit: a map_kernel around each vector_<name> function.
 *
 * Those functions branch only to skip work that no lane needs, so a lane's result never depends on
 * its neighbours. The error bounds in their comments are the largest errors seen, rounded up. */
#include "cpu/kernels/maths/functions.h"

#include "cpu/kernels/maths/activation.h"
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

/* Of a stage's results: 6 KiB at most, and enough for the loops to run at full speed. */
enum { STAGE_VECTORS = 32, STAGE_ELEMENTS = STAGE_VECTORS * LANES(T) };

#define EACH_VECTOR(begin, end) for (int64_t i = begin; i < (end); i += LANES(T))
#define ONE_LOOP(begin, end, result) EACH_VECTOR(begin, end) TYPED(store)((T *)out + i, result);

#define EACH_HELD for (int64_t i = begin, j = 0; i < end; i += LANES(T), j++)
#define HOLD(parts) hold(first + j, second + j, third + j, parts)

/* As separate arrays, so that the compiler drops the stores to one that is never read. */
INLINE void hold(vector *first, vector *second, vector *third, staged parts) {
    *first = parts.first, *second = parts.second, *third = parts.third;
}

#define TWO_LOOPS(name, operands, ...)                                                            \
    for (int64_t begin = 0; begin < whole; begin += STAGE_ELEMENTS) {                             \
        int64_t end = min64(begin + STAGE_ELEMENTS, whole);                                       \
        vector first[STAGE_VECTORS], second[STAGE_VECTORS], third[STAGE_VECTORS];                 \
        __VA_ARGS__;                                                                              \
        EACH_HELD TYPED(store)((T *)out + i,                                                      \
                               finish_##name((staged){first[j], second[j], third[j]}, operands)); \
    }

#define DEFINE_KERNEL(kernel, parts, operand_count, ...)                                       \
    void kernel(int64_t count, void *out, const void *a, const void *b, const void *c) {       \
        int64_t whole = count - count % LANES(T);                                              \
        __VA_ARGS__;                                                                           \
        if (whole < count)                                                                     \
            run_tail(kernel, parts, whole, count, out, (const T *[]){a, b, c}, operand_count); \
    }
#define REAL_KERNEL(prefix, operands, ...) \
    DEFINE_KERNEL(MATHS_KERNEL(prefix, T), 1, operands, __VA_ARGS__)

#define DIRECT_KERNEL(name, operands) \
    REAL_KERNEL(name##_, operands, ONE_LOOP(0, whole, vector_##name(OPERANDS_##operands)))
#define STAGED_KERNEL(name, operands) \
    REAL_KERNEL(                      \
        name##_, operands,            \
        TWO_LOOPS(name, OPERANDS_##operands, EACH_HELD HOLD(begin_##name(OPERANDS_##operands))))
EACH_DIRECT_FUNCTION(DIRECT_KERNEL)
EACH_STAGED_FUNCTION(STAGED_KERNEL)

#if VECTOR_BYTES == 32

/* Four vectors share a test. That was fastest on Zen 3. */
enum { GROUP_VECTORS = 4, GROUP_ELEMENTS = GROUP_VECTORS * LANES(T) };
#define EACH_OF_GROUP _Pragma("GCC unroll 4") for (ptrdiff_t j = 0; j < GROUP_VECTORS; j++)

/* Unusual arguments come in crowds, so after one the general form takes a stage's worth. */
#define GUARDED_LOOP(name)                                                                  \
    for (int64_t done = 0; done < whole; done += STAGE_ELEMENTS) {                          \
        for (; done + GROUP_ELEMENTS <= whole; done += GROUP_ELEMENTS) {                    \
            vector x[GROUP_VECTORS];                                                        \
            EACH_OF_GROUP x[j] = TYPED(load)((const T *)a + done + j * LANES(T));           \
            words furthest = reach_of_##name(x[0]);                                         \
            EACH_OF_GROUP if (j > 0) furthest = further(furthest, reach_of_##name(x[j]));   \
            if (is_unusual_for_##name(furthest)) break;                                     \
            EACH_OF_GROUP TYPED(store)((T *)out + done + j * LANES(T), usual_##name(x[j])); \
        }                                                                                   \
        ONE_LOOP(done, min64(done + STAGE_ELEMENTS, whole), vector_##name(OPERANDS_1))      \
    }

/* One unusual lane makes the first stage run again. */
#define GUARDED_STAGE(name)                                        \
    words furthest = {0};                                          \
    EACH_HELD {                                                    \
        furthest = further(furthest, reach_of_##name(OPERANDS_1)); \
        HOLD(begin_usual_##name(OPERANDS_1));                      \
    }                                                              \
    if (is_unusual_for_##name(furthest)) EACH_HELD HOLD(begin_##name(OPERANDS_1))

REAL_KERNEL(exp_, 1, GUARDED_LOOP(exp))
REAL_KERNEL(expm1_, 1, GUARDED_LOOP(expm1))
REAL_KERNEL(rsqrt_, 1, GUARDED_LOOP(rsqrt))
STAGED_KERNEL(tanh, 1)
#define LOG_KERNEL(name) REAL_KERNEL(name##_, 1, TWO_LOOPS(name, OPERANDS_1, GUARDED_STAGE(name)))
LOG_KERNEL(log)
LOG_KERNEL(log2)
LOG_KERNEL(log10)
LOG_KERNEL(log1p)

#else

#define JOINED_KERNEL(name) \
    REAL_KERNEL(name##_, 1, ONE_LOOP(0, whole, finish_##name(begin_##name(OPERANDS_1), OPERANDS_1)))
DIRECT_KERNEL(exp, 1)
DIRECT_KERNEL(expm1, 1)
JOINED_KERNEL(tanh)
JOINED_KERNEL(log)
JOINED_KERNEL(log2)
JOINED_KERNEL(log10)
STAGED_KERNEL(log1p, 1)

#endif

#define COMPLEX_OPERANDS_1 load_complex((const T *)a + 2 * i)
#define COMPLEX_OPERANDS_2 COMPLEX_OPERANDS_1, load_complex((const T *)b + 2 * i)
#define COMPLEX_KERNEL(name, operands, op)                                \
    DEFINE_KERNEL(MATHS_KERNEL(name##_, BY_TYPE(c64, c128)), 2, operands, \
                  EACH_VECTOR(0, whole) store_complex(                    \
                      (T *)out + 2 * i, complex_##name(COMPLEX_OPERANDS_##operands)))
EACH_COMPLEX_FUNCTION(COMPLEX_KERNEL)
