/* NumPy's .npy format, versions 1 to 3: a magic string, a version, a length, a Python dictionary
 * of that length and then the elements. */
#include "src/cli/array_file.h"

#include "src/cli/command.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = sizeof NPY_MAGIC - 1, HEADER_ALIGNMENT = 64, LONGEST_STRING = 32 };

static const char *const type_codes[] = {
    [KILN_BOOL] = "b1", [KILN_I8] = "i1",    [KILN_U8] = "u1",  [KILN_I16] = "i2",
    [KILN_U16] = "u2",  [KILN_I32] = "i4",   [KILN_U32] = "u4", [KILN_I64] = "i8",
    [KILN_U64] = "u8",  [KILN_F16] = "f2",   [KILN_F32] = "f4", [KILN_F64] = "f8",
    [KILN_C64] = "c8",  [KILN_C128] = "c16",
};

enum { TYPE_COUNT = sizeof type_codes / sizeof *type_codes };

typedef struct header_parser {
    const char *next;
    const char *problem; /* when it is more than bad syntax */
    char descr[LONGEST_STRING];
} header_parser;

static bool accept(header_parser *self, const char *token) {
    self->next += strspn(self->next, " \t\r\n");
    if (strncmp(self->next, token, strlen(token)) != 0) return false;
    self->next += strlen(token);
    return true;
}

static bool parse_string(header_parser *self, char *result) {
    const char *quote = accept(self, "'") ? "'" : accept(self, "\"") ? "\"" : NULL;
    size_t length = quote ? strcspn(self->next, quote) : LONGEST_STRING;
    if (length >= LONGEST_STRING) return false;
    for (size_t i = 0; i < length; i++, self->next++)
        result[i] = *self->next >= ' ' && *self->next <= '~' ? *self->next : '?';
    result[length] = '\0';
    return accept(self, quote);
}

static bool parse_shape(header_parser *self, host_array *array) {
    if (!accept(self, "(")) return false;
    for (array->rank = 0; !accept(self, ")"); array->rank++) {
        if (*self->next < '0' || *self->next > '9') return false;
        if (array->rank == KILN_MAX_RANK) {
            self->problem = "it has more than 8 axes";
            return false;
        }
        char *end;
        array->shape[array->rank] = strtoll(self->next, &end, 10);
        self->next = end + (*end == 'L'); /* Python 2 */
        if (!accept(self, ",") && *self->next != ')') return false;
    }
    return true;
}

/* Returns the key's bit, or 0. */
static unsigned parse_entry(header_parser *self, host_array *array) {
    char key[LONGEST_STRING];
    if (!parse_string(self, key) || !accept(self, ":")) return 0;
    if (!strcmp(key, "shape")) return parse_shape(self, array) ? 1 : 0;
    if (!strcmp(key, "fortran_order"))
        return (array->column_major = accept(self, "True")) || accept(self, "False") ? 2 : 0;
    if (strcmp(key, "descr") != 0) return 0;
    if (accept(self, "[")) self->problem = "it holds records, not plain numbers";
    return !self->problem && parse_string(self, self->descr) ? 4 : 0;
}

static bool parse_header(header_parser *self, host_array *array) {
    unsigned seen = 0;
    if (!accept(self, "{")) return false;
    while (!accept(self, "}")) {
        unsigned key = parse_entry(self, array);
        if (!key || (!accept(self, ",") && *self->next != '}')) return false;
        seen |= key;
    }
    return seen == 7;
}

static bool find_type(const char *descr, kiln_dtype *dtype) {
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    for (int i = 0; i < TYPE_COUNT; i++) {
        *dtype = i;
        if (!strcmp(code, type_codes[i])) return true;
    }
    return false;
}

static size_t part_size(kiln_dtype dtype) {
    return kiln_dtype_size(dtype) / (dtype == KILN_C64 || dtype == KILN_C128 ? 2 : 1);
}

#define SWAP_ALL(bits)                                                 \
    for (size_t i = 0; i < array->bytes / sizeof(uint##bits##_t); i++) \
    ((uint##bits##_t *)array->data)[i] = __builtin_bswap##bits(((uint##bits##_t *)array->data)[i])

static void make_native(host_array *array, bool big_endian) {
    size_t part = part_size(array->dtype);
    if ((uintptr_t)array->data % part != 0)
        array->data = memmove(array->allocation, array->data, array->bytes);
    if (big_endian && part == 2) SWAP_ALL(16);
    if (big_endian && part == 4) SWAP_ALL(32);
    if (big_endian && part == 8) SWAP_ALL(64);
    uint8_t *truths = array->data;
    for (size_t i = 0; array->dtype == KILN_BOOL && i < array->bytes; i++)
        truths[i] = truths[i] != 0;
}

bool npy_read(const char *path, size_t bytes, host_array *array) {
    unsigned char *file = array->allocation;
    int version = bytes > MAGIC_BYTES ? file[MAGIC_BYTES] : 1;
    if (version < 1 || version > 3)
        return complain("%s is version %d of .npy; only 1 to 3 are known", path, version);
    size_t start = MAGIC_BYTES + 2 + (version == 1 ? 2 : 4), length = 0;
    for (size_t i = start; start <= bytes && i > MAGIC_BYTES + 2; i--)
        length = length << 8 | file[i - 1];
    if (start + length > bytes) return complain("%s is cut short inside its header", path);
    header_parser parser = {.next = (char *)file + start};
    unsigned char first_byte = file[start + length];
    file[start + length] = '\0';
    bool parsed = parse_header(&parser, array);
    file[start + length] = first_byte;
    if (!parsed)
        return complain("cannot read %s: %s", path,
                        parser.problem ? parser.problem : "its .npy header is malformed");
    if (!find_type(parser.descr, &array->dtype))
        return complain("%s has type '%s'; only bool, integers, and floats and complex numbers of "
                        "up to double precision are supported",
                        path, parser.descr);
    array->data = file + start + length;
    array->bytes = kiln_dtype_size(array->dtype);
    for (int axis = 0; axis < array->rank; axis++)
        if (__builtin_mul_overflow(array->bytes, array->shape[axis], &array->bytes))
            return complain("the shape in %s is too large", path);
    if (array->bytes > bytes - start - length)
        return complain("%s is cut short: its shape needs %zu bytes of data, and it has %zu", path,
                        array->bytes, bytes - start - length);
    make_native(array, parser.descr[0] == '>');
    return true;
}

bool npy_write(FILE *out, const host_array *array) {
    if ((int)array->dtype >= TYPE_COUNT)
        return complain(".npy has no type for %s", kiln_dtype_name(array->dtype));
    char header[8 * HEADER_ALIGNMENT];
    int length =
        snprintf(header, sizeof header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                 kiln_dtype_size(array->dtype) == 1 ? '|' : '<', type_codes[array->dtype]);
    for (int axis = 0; axis < array->rank; axis++)
        length += snprintf(header + length, sizeof header - length, "%s%" PRId64, axis ? ", " : "",
                           array->shape[axis]);
    length +=
        snprintf(header + length, sizeof header - length, "%s), }", array->rank == 1 ? "," : "");
    int start = MAGIC_BYTES + 4,
        padded = (start + length + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT - start;
    fprintf(out, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, padded & 255, padded >> 8, padded - 1,
            header);
    fwrite(array->data, 1, array->bytes, out);
    return true;
}
