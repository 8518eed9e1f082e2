#include "src/ops/exchange/npy_header.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";

/* A header of eight axes takes under 300 bytes, and NumPy itself refuses one over 10000. */
enum {
    MAGIC_BYTES = sizeof magic - 1,
    HEADER_ALIGNMENT = 64,
    LONGEST_STRING = 32,
    LONGEST_HEADER = 1 << 16
};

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

static bool parse_shape(header_parser *self, npy_header *array) {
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
static unsigned parse_entry(header_parser *self, npy_header *array) {
    char key[LONGEST_STRING];
    if (!parse_string(self, key) || !accept(self, ":")) return 0;
    if (!strcmp(key, "shape")) return parse_shape(self, array) ? 1 : 0;
    if (!strcmp(key, "fortran_order"))
        return (array->column_major = accept(self, "True")) || accept(self, "False") ? 2 : 0;
    if (strcmp(key, "descr") != 0) return 0;
    if (accept(self, "[")) self->problem = "it holds records, not plain numbers";
    return !self->problem && parse_string(self, self->descr) ? 4 : 0;
}

static bool parse_header(header_parser *self, npy_header *array) {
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

static kiln_status read_part(FILE *stream, void *target, size_t bytes) {
    if (fread(target, 1, bytes, stream) == bytes) return KILN_OK;
    return FAIL(KILN_ERROR_FILE, "%s",
                ferror(stream) ? strerror(errno) : "it is cut short inside its header");
}

static kiln_status parse(const char *text, npy_header *header) {
    header_parser parser = {.next = text};
    if (!parse_header(&parser, header))
        return FAIL(KILN_ERROR_FILE, "%s",
                    parser.problem ? parser.problem : "its .npy header is malformed");
    header->big_endian = parser.descr[0] == '>';
    if (find_type(parser.descr, &header->dtype)) return KILN_OK;
    return FAIL(KILN_ERROR_TYPE,
                "it has type '%s'; only bool, integers, and floats and complex numbers of up to "
                "double precision are supported",
                parser.descr);
}

kiln_status npy_read_header(FILE *stream, npy_header *header) {
    unsigned char start[MAGIC_BYTES + 2], size[4] = {0};
    TRY(read_part(stream, start, sizeof start));
    if (memcmp(start, magic, MAGIC_BYTES) != 0)
        return FAIL(KILN_ERROR_FILE, "it is not a .npy file");
    int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return FAIL(KILN_ERROR_FILE, "it is version %d of .npy; only 1 to 3 are known", version);
    TRY(read_part(stream, size, version == 1 ? 2 : 4));
    size_t length = size[0] | size[1] << 8 | size[2] << 16 | (size_t)size[3] << 24;
    if (length > LONGEST_HEADER)
        return FAIL(KILN_ERROR_SIZE, "its header is over the limit of %d bytes", LONGEST_HEADER);
    char *text = calloc(length + 1, 1);
    kiln_status status = text ? read_part(stream, text, length) : OUT_OF_MEMORY();
    if (status == KILN_OK) status = parse(text, header);
    free(text);
    return status;
}

kiln_status npy_write_header(FILE *stream, const npy_header *header) {
    if ((int)header->dtype >= TYPE_COUNT)
        return FAIL(KILN_ERROR_TYPE, ".npy has no type for %s", kiln_dtype_name(header->dtype));
    char text[8 * HEADER_ALIGNMENT];
    int length =
        snprintf(text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                 kiln_dtype_size(header->dtype) == 1 ? '|' : '<', type_codes[header->dtype]);
    for (int axis = 0; axis < header->rank; axis++)
        length += snprintf(text + length, sizeof text - length, "%s%" PRId64, axis ? ", " : "",
                           header->shape[axis]);
    length += snprintf(text + length, sizeof text - length, "%s), }", header->rank == 1 ? "," : "");
    int start = MAGIC_BYTES + 4,
        padded = (start + length + HEADER_ALIGNMENT) / HEADER_ALIGNMENT * HEADER_ALIGNMENT - start;
    fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, padded & 255, padded >> 8, padded - 1, text);
    return KILN_OK;
}
