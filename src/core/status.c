#include "src/core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char last_error[MESSAGE_BYTES];

const char *kiln_last_error(void) { return last_error; }

void set_last_error(const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

void log_message(const logger *log, const char *format, ...) {
    if (!log->function) return;
    char *message;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0) return;
    log->function(log->user, message);
    free(message);
}
