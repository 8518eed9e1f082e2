#include "src/cli/files.h"

#include "src/cli/command.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { HUGE_PAGE = 2 << 20, FIRST_CAPACITY = 1 << 16 };

void *allocate_large(size_t bytes) {
    void *memory;
    if (posix_memalign(&memory, bytes < HUGE_PAGE ? 64 : HUGE_PAGE, bytes + 1) != 0) {
        complain("out of memory for %zu bytes", bytes);
        return NULL;
    }
    if (bytes >= HUGE_PAGE) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

char *read_stream(FILE *stream, const char *path, size_t *bytes) {
    struct stat status;
    size_t capacity = fstat(fileno(stream), &status) == 0 && status.st_size > 0 ? status.st_size + 1
                                                                                : FIRST_CAPACITY;
    char *data = allocate_large(capacity);
    for (*bytes = 0; data; capacity *= 2) {
        *bytes += fread(data + *bytes, 1, capacity - *bytes, stream);
        data[*bytes] = '\0';
        if (*bytes < capacity) break;
        char *larger = allocate_large(2 * capacity);
        if (larger) memcpy(larger, data, *bytes);
        free(data);
        data = larger;
    }
    if (!data || !ferror(stream)) return data;
    complain("cannot read %s: %s", path, strerror(errno));
    free(data);
    return NULL;
}

char *read_file(const char *path, size_t *bytes) {
    FILE *stream = fopen(path, "rb");
    if (!stream) complain("cannot read %s: %s", path, strerror(errno));
    char *data = stream ? read_stream(stream, path, bytes) : NULL;
    if (stream) fclose(stream);
    return data;
}

bool output_open(output_file *self, const char *path) {
    return output_file_open(self, path) || complain("cannot write %s: %s", path, strerror(errno));
}

bool output_close(output_file *self, bool complete) {
    return (output_file_close(self, complete) ||
            complain("cannot write %s: %s", self->path, strerror(errno))) &&
           complete;
}

void print_csv_text(FILE *out, const char *text) {
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@\t\r", first) ? "\"'" : "\"", out);
    for (; *text; text++) fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputc('"', out);
}
