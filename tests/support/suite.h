/* Tests register themselves, so a new file needs no entry in any list. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <check.h>
#include <stdbool.h>

void register_test(const char *suite, const TTest *test, int repeats);

/* `make test THOROUGH=1` adds the types, sizes and OpenCL builds that everyday runs have no time
 * for. */
bool run_is_thorough(void);

/* The body runs once, in its own process, for each `_i` in [0, repeats). */
#define TEST_EACH(suite, name, repeats)                              \
    static void name(int _i);                                        \
    __attribute__((constructor)) static void register_##name(void) { \
        static const TTest test = {#name, name, __FILE__, __LINE__}; \
        register_test(#suite, &test, repeats);                       \
    }                                                                \
    static void name(__attribute__((unused)) int _i)

#define TEST(suite, name) TEST_EACH(suite, name, 1)

#endif
