#include "tests/support/allocations.h"

#include <errno.h>
#include <stddef.h>
#include <sys/mman.h>

atomic_int allocation_countdown;

#define WRAP(type, name, failure, parameters, arguments)                                          \
    type __real_##name parameters;                                                                \
    type __wrap_##name parameters;                                                                \
    type __wrap_##name parameters {                                                               \
        return allocation_countdown > 0 && --allocation_countdown == 0 ? (failure)                \
                                                                       : __real_##name arguments; \
    }

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl*, performance-no-int-to-ptr) */
WRAP(void *, malloc, NULL, (size_t bytes), (bytes))
WRAP(void *, calloc, NULL, (size_t count, size_t bytes), (count, bytes))
WRAP(void *, realloc, NULL, (void *old, size_t bytes), (old, bytes))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(int, posix_memalign, ENOMEM, (void **memory, size_t alignment, size_t bytes),
     (memory, alignment, bytes))
WRAP(void *, mmap, MAP_FAILED,
     (void *at, size_t bytes, int access, int flags, int file, off_t offset),
     (at, bytes, access, flags, file, offset))
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl*, performance-no-int-to-ptr) */
