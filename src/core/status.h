/* Failing with a message, and logging. */
#ifndef SRC_CORE_STATUS_H
#define SRC_CORE_STATUS_H

#include "src/core/common.h"
#include <kiln/context.h>

enum { MESSAGE_BYTES = 4096 };

/* Sets this thread's message. The arguments may include kiln_last_error(). */
void set_last_error(const char *format, ...) PRINTF_LIKE(1);

#define FAIL(status, ...) (set_last_error(__VA_ARGS__), (status))
#define OUT_OF_MEMORY() FAIL(KILN_ERROR_MEMORY, "out of host memory")

#define TRY(call)                           \
    do {                                    \
        kiln_status tried = (call);         \
        if (tried != KILN_OK) return tried; \
    } while (0)

typedef struct logger {
    kiln_log_function function;
    void *user;
} logger;

void log_message(const logger *log, const char *format, ...) PRINTF_LIKE(2);

#endif
