/* Small helpers that every layer uses. */
#ifndef SRC_CORE_COMMON_H
#define SRC_CORE_COMMON_H

#include <kiln/types.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)

enum { CACHE_LINE = 64 }; /* in bytes */

static inline int64_t min64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max64(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t abs64(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t clamp64(int64_t a, int64_t low, int64_t high) {
    return min64(max64(a, low), high);
}
static inline int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
static inline int64_t round_up(int64_t a, int64_t b) { return divide_up(a, b) * b; }

/* Both take a >= 1. */
static inline int64_t power_of_two_below(int64_t a) {
    return INT64_C(1) << (63 - __builtin_clzll(a));
}
static inline int64_t power_of_two_above(int64_t a) { return power_of_two_below(2 * a - 1); }

#endif
