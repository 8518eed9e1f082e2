/* Template: ROW(prefix, op, operands, result) for each map that takes T, and then WHERE. */

#define IF_ANY(...) __VA_ARGS__
#define IF_NUMBER(...) __VA_ARGS__
#if T_IS_COMPLEX
#define IF_REAL(...)
#else
#define IF_REAL(...) __VA_ARGS__
#endif
#if T_IS_INTEGER
#define IF_INTEGER(...) __VA_ARGS__
#else
#define IF_INTEGER(...)
#endif
#if T_IS_FLOAT
#define IF_FLOAT(...) __VA_ARGS__
#else
#define IF_FLOAT(...)
#endif
#define IF_ORDERED IF_REAL
#define IF_BITS IF_INTEGER
#define IF_INEXACT IF_FLOAT /* complex maths has only vector kernels */

#define MAP(name, count, types, result, ...) IF_##types(ROW(name##_, OP_##name, count, result))
#include "src/core/maps.def"
#if !T_IS_INTEGER
ROW(replace_nan_, OP_replace_nan, 2, SAME)
#endif
WHERE

#undef IF_REAL
#undef IF_INTEGER
#undef IF_FLOAT
