/* .npy files. The elements go straight between the file and an array's own memory. */
#include "src/core/output_file.h"
#include "src/graph/evaluate.h"
#include "src/graph/transfer.h"
#include "src/ops/exchange/npy_header.h"
#include <errno.h>
#include <kiln/kiln.h>
#include <string.h>
#include <sys/stat.h>

#define SWAP_ALL(bits)                                          \
    for (size_t i = 0; i < bytes / sizeof(uint##bits##_t); i++) \
    ((uint##bits##_t *)data)[i] = __builtin_bswap##bits(((uint##bits##_t *)data)[i])

static void make_native(const npy_header *header, void *data, size_t bytes) {
    int64_t part = dtype_size(dtype_component(header->dtype));
    if (header->big_endian && part == 2) SWAP_ALL(16);
    if (header->big_endian && part == 4) SWAP_ALL(32);
    if (header->big_endian && part == 8) SWAP_ALL(64);
    uint8_t *truths = data;
    for (size_t i = 0; header->dtype == KILN_BOOL && i < bytes; i++) truths[i] = truths[i] != 0;
}

static kiln_status cut_short(size_t needed, size_t present) {
    return FAIL(KILN_ERROR_FILE,
                "it is cut short: its shape needs %zu bytes of data, and it has %zu", needed,
                present);
}

/* A regular file's length is checked before any memory is taken on its word. */
static kiln_status read_elements(machine *devices, FILE *stream, const npy_header *header,
                                 storage *target) {
    struct stat status;
    off_t position = ftello(stream);
    if (position >= 0 && fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size > 0 && (size_t)(status.st_size - position) < target->bytes)
        return cut_short(target->bytes, status.st_size - position);
    void *data;
    TRY(storage_acquire(&devices->memory, target, HOST, ACCESS_OVERWRITE, &data));
    machine_unlock(devices);
    size_t present = fread(data, 1, target->bytes, stream);
    make_native(header, data, present);
    machine_lock(devices);
    return present == target->bytes ? KILN_OK : cut_short(target->bytes, present);
}

static kiln_status read_array(call *self, FILE *stream, array_view *result) {
    machine *devices = &self->scope->context->machine;
    npy_header header = {0};
    machine_unlock(devices);
    kiln_status status = npy_read_header(stream, &header);
    machine_lock(devices);
    TRY(status);
    if (shape_check(header.rank, header.shape) != KILN_OK)
        return FAIL(KILN_ERROR_SIZE, "it is too large: %s", kiln_last_error());
    layout stored = {.rank = header.rank};
    for (int axis = 0; axis < header.rank; axis++)
        stored.shape[axis] = header.shape[header.column_major ? header.rank - 1 - axis : axis];
    TRY(call_node(self, OP_data, header.dtype, &stored, 0, NULL, result));
    if (result->node->storage.bytes > 0)
        TRY(read_elements(devices, stream, &header, &result->node->storage));
    node_complete(self->scope->context, result->node);
    for (int axis = 0; header.column_major && axis < header.rank; axis++) {
        result->layout.shape[axis] = header.shape[axis];
        result->layout.strides[axis] = result->node->layout.strides[header.rank - 1 - axis];
    }
    return KILN_OK;
}

kiln_array kiln_read_npy(kiln_scope *scope, FILE *stream) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, "read_npy", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self,
                    stream ? read_array(&self, stream, &result)
                           : FAIL(KILN_ERROR_ARGUMENT, "the stream is NULL"),
                    &result);
}

static kiln_status name_file(kiln_status status, const char *path) {
    return status == KILN_OK
               ? KILN_OK
               : FAIL(status, "%s: %s", path ? path : "the path is NULL", kiln_last_error());
}

static kiln_status system_error(void) { return FAIL(KILN_ERROR_FILE, "%s", strerror(errno)); }

kiln_array kiln_load_npy(kiln_scope *scope, const char *path) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, "load_npy", 0, NULL, NULL)) return NO_ARRAY;
    FILE *stream = fopen(path ? path : "", "rbe");
    kiln_status status = stream ? read_array(&self, stream, &result) : system_error();
    if (stream) fclose(stream);
    return call_end(&self, name_file(status, path), &result);
}

static kiln_status write_array(call *self, array_view *array, FILE *stream) {
    machine *devices = &self->scope->context->machine;
    npy_header header = {view_type(array), array->layout.rank};
    memcpy(header.shape, array->layout.shape, header.rank * sizeof *header.shape);
    size_t bytes = layout_count(&array->layout) * dtype_size(header.dtype);
    operand stored = {0};
    if (bytes > 0) {
        TRY(call_require(self, array, header.dtype, 0));
        TRY(call_fetch(self, array, HOST, &stored));
    }
    array->node->storage.pins++;
    machine_unlock(devices);
    kiln_status status = npy_write_header(stream, &header);
    if (status == KILN_OK &&
        ((bytes > 0 && fwrite(operand_address(&stored), bytes, 1, stream) != 1) || ferror(stream)))
        status = system_error();
    machine_lock(devices);
    array->node->storage.pins--;
    return status;
}

kiln_status kiln_write_npy(kiln_scope *scope, kiln_array array, FILE *stream) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "write_npy", 1, &array, &source)) return kiln_scope_status(scope);
    call_hold_operands(&self);
    return call_finish(&self, stream ? write_array(&self, &source, stream)
                                     : FAIL(KILN_ERROR_ARGUMENT, "the stream is NULL"));
}

static kiln_status save(call *self, array_view *array, const char *path) {
    output_file file;
    call_hold_operands(self);
    TRY(evaluate(self->scope, array->node));
    if (!output_file_open(&file, path ? path : "")) return name_file(system_error(), path);
    kiln_status status = write_array(self, array, file.stream);
    if (!output_file_close(&file, status == KILN_OK) && status == KILN_OK) status = system_error();
    return status == KILN_ERROR_FILE ? FAIL(status, "cannot write %s: %s", path, kiln_last_error())
                                     : status;
}

kiln_status kiln_save_npy(kiln_scope *scope, kiln_array array, const char *path) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "save_npy", 1, &array, &source)) return kiln_scope_status(scope);
    return call_finish(&self, save(&self, &source, path));
}
