#include "src/cli/array_file.h"

#include "src/cli/command.h"
#include "src/cli/files.h"
#include <string.h>
#include <strings.h>

static bool starts_with(const char *data, const char *magic) {
    return !strncmp(data, magic, strlen(magic));
}

bool array_load(const char *path, host_array *result) {
    size_t bytes;
    *result = (host_array){.allocation = read_file(path, &bytes)};
    const char *data = result->allocation;
    if (!data) return false;
    if (starts_with(data, NPY_MAGIC)) return npy_read(path, bytes, result);
    if (starts_with(data, "\x89PNG")) return png_file_read(path, bytes, result);
    if (starts_with(data, "PK\3\4"))
        return complain("%s is a zip archive, such as .npz: unzip it to get its .npy files", path);
    return complain("%s is %s", path, bytes == 0 ? "empty" : "neither a .npy nor a PNG file");
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, extension);
}

bool array_check_output_path(const char *path) {
    return has_extension(path, ".npy") || has_extension(path, ".png") || is_special_file(path) ||
           complain("cannot tell the format of %s: end its name with .npy or .png", path);
}

bool array_save(const char *path, const host_array *array) {
    output_file file;
    return output_open(&file, path) &&
           output_close(&file, (has_extension(path, ".png") ? png_file_write
                                                            : npy_write)(file.stream, array));
}

kiln_array host_array_borrow(kiln_scope *scope, const host_array *file) {
    int64_t shape[KILN_MAX_RANK];
    for (int axis = 0; axis < file->rank; axis++)
        shape[axis] = file->shape[file->column_major ? file->rank - 1 - axis : axis];
    kiln_array stored = kiln_borrow(scope, file->data, file->dtype, file->rank, shape, NULL);
    return file->column_major ? kiln_transpose(scope, stored) : stored;
}
