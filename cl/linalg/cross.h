/* Cross products, for C and OpenCL C. The includer defines PART, the type of an element's parts,
 * and PARTS, which is 2 for complex numbers. No product is fused with a sum, so a x a is exactly 0.
 */
#include "cl/common/global_memory.h"
#include "cl/linalg/grid.h"

INLINE PART part_of_product(const PART *a, const PART *b, int part) {
    PART first = a[0] * b[part];
    PART second = a[PARTS - 1] * b[PARTS - 1 - part];
    return PARTS == 1 ? first : part ? first + second : first - second;
}

/* Steps count parts. */
INLINE void cross_one(GLOBAL_MEMORY const PART *left, i64 left_step,
                      GLOBAL_MEMORY const PART *right, i64 right_step, GLOBAL_MEMORY PART *result,
                      i64 result_step) {
    PART a[3][PARTS], b[3][PARTS];
    UNROLLED for (int i = 0; i < 3 * PARTS; i++) {
        a[i / PARTS][i % PARTS] = left[i / PARTS * left_step + i % PARTS];
        b[i / PARTS][i % PARTS] = right[i / PARTS * right_step + i % PARTS];
    }
    UNROLLED for (int i = 0; i < 3; i++) UNROLLED for (int part = 0; part < PARTS; part++) {
        PART ahead = part_of_product(a[(i + 1) % 3], b[(i + 2) % 3], part);
        PART behind = part_of_product(a[(i + 2) % 3], b[(i + 1) % 3], part);
        result[i * result_step + part] = ahead - behind;
    }
}
