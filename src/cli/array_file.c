#include "src/cli/array_file.h"

#include "src/cli/command.h"
#include "src/cli/files.h"
#include "src/cli/png_file.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NPY_FIRST_BYTE = 0x93 };

static bool starts_with(const char *data, const char *magic) {
    return !strncmp(data, magic, strlen(magic));
}

static bool load_other(kiln_scope *scope, const char *path, FILE *stream, kiln_array *result) {
    size_t bytes;
    char *data = read_stream(stream, path, &bytes);
    host_array image = {0};
    bool loaded =
        data &&
        (starts_with(data, "\x89PNG") ? png_file_read(path, data, bytes, &image)
         : starts_with(data, "PK\3\4")
             ? complain("%s is a zip archive, such as .npz: unzip it to get its .npy files", path)
             : complain("%s is %s", path, bytes == 0 ? "empty" : "neither a .npy nor a PNG file"));
    if (loaded)
        *result = kiln_from(scope, image.data, image.form.dtype, image.form.rank, image.form.shape);
    free(image.data);
    free(data);
    return loaded;
}

bool array_load(kiln_scope *scope, const char *path, kiln_array *result) {
    FILE *stream = fopen(path, "rb");
    if (!stream) return complain("cannot read %s: %s", path, strerror(errno));
    bool is_npy = ungetc(getc(stream), stream) == NPY_FIRST_BYTE;
    if (is_npy) *result = kiln_read_npy(scope, stream);
    bool loaded = is_npy || load_other(scope, path, stream, result);
    fclose(stream);
    return loaded &&
           (kiln_scope_status(scope) == KILN_OK || complain("%s: %s", path, kiln_last_error()));
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, extension);
}

bool array_check_output_path(const char *path) {
    return has_extension(path, ".npy") || has_extension(path, ".png") || is_special_file(path) ||
           complain("cannot tell the format of %s: end its name with .npy or .png", path);
}

bool array_save(kiln_scope *scope, kiln_array array, const char *path) {
    if (!has_extension(path, ".png")) return succeeded(kiln_save_npy(scope, array, path));
    host_array image = {0};
    output_file file;
    bool saved = succeeded(kiln_describe(scope, array, &image.form)) &&
                 (image.data = allocate_large(image.form.bytes)) &&
                 succeeded(kiln_read(scope, array, image.data, image.form.bytes)) &&
                 output_open(&file, path) &&
                 output_close(&file, png_file_write(file.stream, &image));
    free(image.data);
    return saved;
}
