/* Includes the file named by TEMPLATE once for each type that kernels compute in, with T set to the
 * type (see cl/common/types.h). Defining REAL_TYPES_ONLY leaves out the complex ones. */
#define T i8
#include TEMPLATE
#undef T
#define T u8
#include TEMPLATE
#undef T
#define T i16
#include TEMPLATE
#undef T
#define T u16
#include TEMPLATE
#undef T
#define T i32
#include TEMPLATE
#undef T
#define T u32
#include TEMPLATE
#undef T
#define T i64
#include TEMPLATE
#undef T
#define T u64
#include TEMPLATE
#undef T
#define T f32
#include TEMPLATE
#undef T
#define T f64
#include TEMPLATE
#undef T
#ifndef REAL_TYPES_ONLY
#define T c64
#include TEMPLATE
#undef T
#define T c128
#include TEMPLATE
#undef T
#endif
#undef REAL_TYPES_ONLY
#undef TEMPLATE
