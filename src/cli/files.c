#include "src/cli/files.h"

#include "src/cli/command.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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

static char *read_stream(FILE *stream, size_t *bytes) {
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
    return data;
}

char *read_file(const char *path, size_t *bytes) {
    FILE *stream = fopen(path, "rb");
    char *data = stream ? read_stream(stream, bytes) : NULL;
    if (!stream || ferror(stream)) {
        complain("cannot read %s: %s", path, strerror(errno));
        free(data);
        data = NULL;
    }
    if (stream) fclose(stream);
    return data;
}

bool is_special_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* A file that is replaced keeps its permissions, and a link to it stays a link. */
static FILE *open_partial(output_file *self) {
    struct stat old;
    bool exists = stat(self->path, &old) == 0;
    if (exists && access(self->path, W_OK) != 0) return NULL;
    self->target = exists ? realpath(self->path, NULL) : strdup(self->path);
    char *partial;
    if (!self->target || asprintf(&partial, "%s.%ld.partial", self->target, (long)getpid()) < 0)
        return NULL;
    self->partial = partial;
    FILE *stream = fopen(partial, "wbx");
    if (stream && exists) fchmod(fileno(stream), old.st_mode);
    return stream;
}

bool output_open(output_file *self, const char *path) {
    *self = (output_file){.path = path};
    self->stream = is_special_file(path) ? fopen(path, "wb") : open_partial(self);
    if (self->stream) return true;
    complain("cannot write %s: %s", path, strerror(errno));
    free(self->target);
    free(self->partial);
    return false;
}

bool output_close(output_file *self, bool complete) {
    bool written = !ferror(self->stream);
    written &= fclose(self->stream) == 0;
    if (complete && written && self->partial) written = rename(self->partial, self->target) == 0;
    if (!written) complain("cannot write %s: %s", self->path, strerror(errno));
    if (self->partial && !(complete && written)) unlink(self->partial);
    free(self->target);
    free(self->partial);
    return complete && written;
}

void print_csv_text(FILE *out, const char *text) {
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@\t\r", first) ? "\"'" : "\"", out);
    for (; *text; text++) fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
    fputc('"', out);
}
