#include "host/opencl/source.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void definitions_print(definitions *self, const char *format, ...) {
    if (self->length >= sizeof self->text) return;
    va_list arguments;
    va_start(arguments, format);
    self->length +=
        vsnprintf(self->text + self->length, sizeof self->text - self->length, format, arguments);
    va_end(arguments);
}

void define_integer(definitions *self, const char *name, int64_t number) {
    definitions_print(self, "#define %s %" PRId64 "\n", name, number);
}

void define_type(definitions *self, const char *name, kiln_dtype dtype) {
    definitions_print(self, "#define %s %s\n", name, dtype_name(dtype_in_kernels(dtype)));
}

static kiln_status expand_text(FILE *out, const char *text);

static kiln_status expand_file(FILE *out, const char *path, size_t length) {
    for (const embedded_file *file = embedded_files; file->path; file++)
        if (strlen(file->path) == length && !strncmp(file->path, path, length))
            return expand_text(out, file->text);
    return FAIL(KILN_ERROR_DEVICE, "%.*s is not an embedded kernel file", (int)length, path);
}

static kiln_status expand_text(FILE *out, const char *text) {
    static const char directive[] = "#include \"";
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (!strncmp(text, directive, strlen(directive))) {
            const char *path = text + strlen(directive);
            TRY(expand_file(out, path, strcspn(path, "\"")));
        } else {
            fprintf(out, "%.*s\n", (int)length, text);
        }
        text += length + (text[length] == '\n');
    }
    return KILN_OK;
}

kiln_status source_assemble(const definitions *before, const char *path, char **result) {
    size_t length;
    FILE *out = open_memstream(result, &length);
    if (!out) return OUT_OF_MEMORY();
    kiln_status status = expand_text(out, before->text);
    if (status == KILN_OK) status = expand_file(out, path, strlen(path));
    bool failed = ferror(out);
    if ((fclose(out) != 0 || failed) && status == KILN_OK) status = OUT_OF_MEMORY();
    if (status != KILN_OK) free(*result);
    return status;
}
