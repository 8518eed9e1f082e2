/* A loop for every conversion that program_cast uses. */
#include "cpu/kernels/map_loop.h"

#define TEMPLATE "cl/common/convert.h"
#include "src/core/each_type.h"

#define DTYPE_f16 KILN_F16

/* clang-format off */
#define CASTS_TO(to) \
    CAST(i8, to) CAST(u8, to) CAST(i16, to) CAST(u16, to) CAST(i32, to) CAST(u32, to) \
    CAST(i64, to) CAST(u64, to) CAST(f32, to) CAST(f64, to)
#define ALL_CASTS \
    EACH_REAL_TYPE(CASTS_TO) \
    CAST(f16, f32) CAST(f32, f16) CAST(f64, f16) \
    CAST(f32, c64) CAST(f64, c128) CAST(c64, c128) CAST(c128, c64)
/* clang-format on */

#define CAST(from, to) MAP_LOOP(cast_##from##_##to, to, from, from, from_##from##_##to(a[i]))
ALL_CASTS
#undef CAST

#define CAST(from, to) {OP_cast, DTYPE_##from, DTYPE_##to, cast_##from##_##to},
static const map_entry entries[] = {ALL_CASTS{0}};

const map_list ISA_SYMBOL(portable_casts) = {entries};
