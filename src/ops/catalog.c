/* The catalog's table. Choices are listed in the order of their enums. */
#include "src/ops/catalog.h"

#include "src/core/common.h"
#include <kiln/kiln.h>
#include <string.h>

static const char *const borders[] = {"edge", "zero", "mirror", "symmetric", "wrap", NULL};
static const char *const methods[] = {"linear", "nearest", NULL};
static const char *const origins[] = {"centre", "corner", NULL};
static const char *const dtypes[] = {"bool", "i8",  "u8",  "i16", "u16", "i32",  "u32", "i64",
                                     "u64",  "f16", "f32", "f64", "c64", "c128", NULL};

#define PARAMETER(name, kind, fallback) \
    { name, KILN_PARAMETER_##kind, fallback, NULL }
#define CHOICE(name, fallback, choices) \
    { name, KILN_PARAMETER_CHOICE, fallback, choices }

static const kiln_parameter_info axis_parameters[] = {PARAMETER("axis", AXIS, "all")};
static const kiln_parameter_info cast_parameters[] = {CHOICE("dtype", NULL, dtypes)};
static const kiln_parameter_info shape_parameters[] = {PARAMETER("shape", INTEGERS, NULL)};
static const kiln_parameter_info permute_parameters[] = {PARAMETER("axes", INTEGERS, NULL)};
static const kiln_parameter_info filter_parameters[] = {CHOICE("border", "edge", borders)};
static const kiln_parameter_info slice_parameters[] = {
    PARAMETER("axis", AXIS, "0"),
    PARAMETER("start", BOUND, "open"),
    PARAMETER("stop", BOUND, "open"),
    PARAMETER("step", INTEGER, "1"),
};
static const kiln_parameter_info sort_parameters[] = {PARAMETER("axis", AXIS, "-1"),
                                                      PARAMETER("descending", FLAG, "false")};
static const kiln_parameter_info resize_parameters[] = {
    PARAMETER("height", INTEGER, NULL),
    PARAMETER("width", INTEGER, NULL),
    CHOICE("method", "linear", methods),
    CHOICE("origin", "centre", origins),
};
static const kiln_parameter_info bilateral_parameters[] = {
    PARAMETER("radius", INTEGER, "3"),
    PARAMETER("sigma_space", REAL, "2.5"),
    PARAMETER("sigma_range", REAL, "50"),
    CHOICE("border", "edge", borders),
};

#define ARRAYS_1 a[0]
#define ARRAYS_2 a[0], a[1]
#define ARRAYS_3 a[0], a[1], a[2]
#define AS_INT(p) ((int)clamp64((p).integer, INT32_MIN, INT32_MAX))

/* PLAIN(name, arrays, summary) for ops without parameters, and
 * WITH(name, arrays, summary, parameters, the C arguments made from p[]) for the rest. */
#define OTHER_OPS(PLAIN, WITH)                                                                    \
    PLAIN(where, 3, "a where the condition holds, else b")                                        \
    PLAIN(copy, 1, "a packed copy")                                                               \
    PLAIN(logical_and, 2, "a and b")                                                              \
    PLAIN(logical_or, 2, "a or b")                                                                \
    PLAIN(logical_xor, 2, "a or b, but not both")                                                 \
    PLAIN(logical_not, 1, "not x")                                                                \
    WITH(cast, 1, "convert to another type", cast_parameters, p[0].integer)                       \
    WITH(sum, 1, "sum along an axis", axis_parameters, AS_INT(p[0]))                              \
    WITH(prod, 1, "product along an axis", axis_parameters, AS_INT(p[0]))                         \
    WITH(min, 1, "minimum along an axis", axis_parameters, AS_INT(p[0]))                          \
    WITH(max, 1, "maximum along an axis", axis_parameters, AS_INT(p[0]))                          \
    WITH(slice, 1, "x[start:stop:step] along an axis", slice_parameters, AS_INT(p[0]),            \
         p[1].integer, p[2].integer, p[3].integer)                                                \
    WITH(reshape, 1, "the same elements in a new shape", shape_parameters, p[0].count, p[0].list) \
    PLAIN(transpose, 1, "reverse the order of the axes")                                          \
    PLAIN(matrix_transpose, 1, "swap the last two axes")                                          \
    WITH(permute_dims, 1, "reorder the axes", permute_parameters, p[0].count, p[0].list)          \
    WITH(flip, 1, "reverse an axis", axis_parameters, AS_INT(p[0]))                               \
    WITH(broadcast_to, 1, "repeat to a shape", shape_parameters, p[0].count, p[0].list)           \
    WITH(sort, 1, "sort along an axis", sort_parameters, AS_INT(p[0]), p[1].integer)              \
    PLAIN(matmul, 2, "matrix product")                                                            \
    WITH(resize, 1, "resample an image", resize_parameters, p[0].integer, p[1].integer,           \
         p[2].integer, p[3].integer)                                                              \
    WITH(convolve, 2, "filter an image with flipped taps", filter_parameters, p[0].integer)       \
    WITH(correlate, 2, "filter an image with taps", filter_parameters, p[0].integer)              \
    WITH(bilateral, 1, "smooth an image and keep its edges", bilateral_parameters, AS_INT(p[0]),  \
         p[1].real, p[2].real, p[3].integer)

#define CALLER(function, ...)                                                                  \
    static kiln_array call_##function(kiln_scope *s, const kiln_array *a, const argument *p) { \
        (void)p;                                                                               \
        return function(s, __VA_ARGS__);                                                       \
    }
#define PLAIN_CALLER(name, arrays, summary) CALLER(kiln_##name, ARRAYS_##arrays)
#define CALLER_WITH(name, arrays, summary, parameters, ...) \
    CALLER(kiln_##name, ARRAYS_##arrays, __VA_ARGS__)
#define MAP(name, arrays, types, result, cost, summary) PLAIN_CALLER(name, arrays, summary)
#include "src/core/maps.def"
OTHER_OPS(PLAIN_CALLER, CALLER_WITH)

#define PLAIN_ENTRY(name, arrays, summary) {{#name, summary, arrays, 0, NULL}, call_kiln_##name},
#define ENTRY_WITH(name, arrays, summary, parameters, ...) \
    {{#name, summary, arrays, COUNT_OF(parameters), parameters}, call_kiln_##name},
#define MAP(name, arrays, types, result, cost, summary) PLAIN_ENTRY(name, arrays, summary)

static const catalog_entry entries[] = {
#include "src/core/maps.def"
    OTHER_OPS(PLAIN_ENTRY, ENTRY_WITH)};

const kiln_op_info *kiln_op_at(int index) {
    return index >= 0 && index < COUNT_OF(entries) ? &entries[index].info : NULL;
}

const kiln_op_info *kiln_find_op(const char *name) {
    for (int i = 0; name && i < COUNT_OF(entries); i++)
        if (!strcmp(name, entries[i].info.name)) return &entries[i].info;
    return NULL;
}
