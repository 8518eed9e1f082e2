/* The list of the vector maths kernels in maths/, and the complex magnitudes that use them. */
#include "cpu/kernels/maths/functions.h"
#include "src/core/common.h"

enum { PARTED_ELEMENTS = 256 };

#define COMPLEX_ABS(type, part)                                                            \
    static void abs_##type(int64_t count, void *out, const void *a, const void *b,         \
                           const void *c) {                                                \
        (void)b, (void)c;                                                                  \
        part re[PARTED_ELEMENTS], im[PARTED_ELEMENTS];                                     \
        for (int64_t done = 0; done < count; done += PARTED_ELEMENTS) {                    \
            const type *values = (const type *)a + done;                                   \
            int64_t size = min64(count - done, PARTED_ELEMENTS);                           \
            for (int64_t i = 0; i < size; i++) re[i] = values[i].re, im[i] = values[i].im; \
            MATHS_KERNEL(hypot_, part)(size, (part *)out + done, re, im, NULL);            \
        }                                                                                  \
    }
COMPLEX_ABS(c64, f32)
COMPLEX_ABS(c128, f64)

#define ENTRIES(name, operands)                           \
    {OP_##name, KILN_F32, 0, MATHS_KERNEL(name##_, f32)}, \
        {OP_##name, KILN_F64, 0, MATHS_KERNEL(name##_, f64)},
#define COMPLEX_ENTRIES(name, operands, op) \
    {op, KILN_C64, 0, MATHS_KERNEL(name##_, c64)}, {op, KILN_C128, 0, MATHS_KERNEL(name##_, c128)},

static const map_entry entries[] = {
    {OP_abs, KILN_C64, 0, abs_c64},
    {OP_abs, KILN_C128, 0, abs_c128},
    EACH_VECTOR_FUNCTION(ENTRIES) EACH_COMPLEX_FUNCTION(COMPLEX_ENTRIES){0},
};

const map_list ISA_SYMBOL(vector_maths) = {entries};
