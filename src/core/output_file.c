#include "src/core/output_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    if (!self->target || asprintf(&partial, "%s.%ld.partial", self->target, (long)gettid()) < 0)
        return NULL;
    self->partial = partial;
    FILE *stream = fopen(partial, "wbxe");
    if (stream && exists) fchmod(fileno(stream), old.st_mode);
    return stream;
}

bool output_file_open(output_file *self, const char *path) {
    *self = (output_file){.path = path};
    self->stream = is_special_file(path) ? fopen(path, "wbe") : open_partial(self);
    if (self->stream) return true;
    free(self->target);
    free(self->partial);
    return false;
}

bool output_file_close(output_file *self, bool complete) {
    bool written = !ferror(self->stream);
    written &= fclose(self->stream) == 0;
    if (complete && written && self->partial) written = rename(self->partial, self->target) == 0;
    int cause = errno;
    if (self->partial && !(complete && written)) unlink(self->partial);
    free(self->target);
    free(self->partial);
    errno = cause;
    return written;
}
