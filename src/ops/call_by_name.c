/* Parses text arguments and calls an op from the catalog. */
#include "src/graph/call.h"
#include "src/graph/options.h"
#include "src/ops/catalog.h"
#include <errno.h>
#include <kiln/view.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool parse_real(const char *text, double *result) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return false;
    char *end;
    *result = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && *end == '\0';
}

static bool parse_choice(const char *text, const char *const *choices, int64_t *result) {
    for (*result = 0; choices[*result]; ++*result)
        if ((*text | 0x20) == (*choices[*result] | 0x20) && !strcasecmp(text, choices[*result]))
            return true;
    return false;
}

static bool parse_list(const char *text, argument *result) {
    for (result->count = 0; *text && result->count < COUNT_OF(result->list);) {
        char *end;
        errno = 0;
        result->list[result->count++] = strtoll(text, &end, 10);
        if (errno != 0 || end == text || (*end != ',' && *end != '\0')) return false;
        text = end + (*end == ',');
    }
    return *text == '\0';
}

static bool parse_axis(const char *text, argument *result) {
    result->integer = KILN_ALL_AXES;
    if (!strchr(text, ','))
        return !strcasecmp(text, "all") ||
               parse_integer(text, -INT16_MAX, INT16_MAX, &result->integer);
    if (!parse_list(text, result)) return false;
    result->integer = kiln_axes(result->count, result->list);
    return true;
}

/* Returns NULL, or what was expected. */
static const char *parse(const kiln_parameter_info *parameter, const char *text, argument *result) {
    static const char *const truths[] = {"false", "true", NULL};
    int64_t *integer = &result->integer;
    switch (parameter->kind) {
    case KILN_PARAMETER_REAL:
        return parse_real(text, &result->real) ? NULL : "a number with a decimal point";
    case KILN_PARAMETER_FLAG: return parse_choice(text, truths, integer) ? NULL : "true or false";
    case KILN_PARAMETER_CHOICE:
        return parse_choice(text, parameter->choices, integer) ? NULL : "one of";
    case KILN_PARAMETER_INTEGERS:
        return parse_list(text, result) ? NULL : "up to 16 integers, separated by commas";
    case KILN_PARAMETER_TEXT: return NULL;
    case KILN_PARAMETER_AXIS: return parse_axis(text, result) ? NULL : "an axis number or all";
    case KILN_PARAMETER_BOUND:
        *integer = KILN_OPEN;
        return !strcasecmp(text, "open") || parse_integer(text, -INT64_MAX, INT64_MAX, integer)
                   ? NULL
                   : "an integer or open";
    default: return parse_integer(text, INT64_MIN, INT64_MAX, integer) ? NULL : "an integer";
    }
}

static kiln_status parse_argument(const kiln_parameter_info *parameter, const char *text,
                                  argument *result) {
    if (!text) return FAIL(KILN_ERROR_ARGUMENT, "%s is required", parameter->name);
    result->text = text;
    const char *expected = parse(parameter, text, result);
    if (!expected) return KILN_OK;
    set_last_error("%s is \"%.100s\", but must be %s", parameter->name, text, expected);
    for (int i = 0; parameter->choices && parameter->choices[i]; i++)
        set_last_error("%s%s %s", kiln_last_error(), i ? "," : "", parameter->choices[i]);
    return KILN_ERROR_ARGUMENT;
}

static kiln_status parse_arguments(const kiln_op_info *op, int count, const kiln_argument *given,
                                   argument *results) {
    const char *texts[MAX_PARAMETERS] = {0};
    if (count < 0 || (count > 0 && !given))
        return FAIL(KILN_ERROR_ARGUMENT, "the argument count is negative or the list is NULL");
    for (int i = 0; i < count; i++) {
        if (!given[i].name || !given[i].value)
            return FAIL(KILN_ERROR_ARGUMENT, "an argument's name or value is NULL");
        int index = 0;
        while (index < op->parameter_count &&
               strcmp(given[i].name, op->parameters[index].name) != 0)
            index++;
        if (index == op->parameter_count)
            return FAIL(KILN_ERROR_ARGUMENT, "has no parameter \"%.100s\"", given[i].name);
        if (texts[index]) return FAIL(KILN_ERROR_ARGUMENT, "%s is given twice", given[i].name);
        texts[index] = given[i].value;
    }
    for (int i = 0; i < op->parameter_count; i++)
        TRY(parse_argument(&op->parameters[i], texts[i] ? texts[i] : op->parameters[i].fallback,
                           &results[i]));
    return KILN_OK;
}

static kiln_status check_arrays(const kiln_op_info *op, int count, const kiln_array *arrays) {
    if (!arrays) count = 0;
    if (count >= op->array_count && count <= op->most_arrays) return KILN_OK;
    bool fixed = op->array_count == op->most_arrays, few = count < op->array_count;
    return FAIL(KILN_ERROR_ARGUMENT, "takes %s%d arrays, not %d",
                fixed ? ""
                : few ? "at least "
                      : "at most ",
                few ? op->array_count : op->most_arrays, count);
}

static kiln_status check_call(const char *name, const kiln_op_info *op, int count,
                              const kiln_array *arrays, const kiln_array *results) {
    if (!op) return FAIL(KILN_ERROR_ARGUMENT, "there is no op \"%.100s\"", name ? name : "");
    if (!results) return FAIL(KILN_ERROR_ARGUMENT, "the list of results is NULL");
    return check_arrays(op, count, arrays);
}

void kiln_call_many(kiln_scope *scope, const char *op, int array_count, const kiln_array *arrays,
                    int argument_count, const kiln_argument *arguments, kiln_array *results) {
    const kiln_op_info *info = kiln_find_op(op);
    argument parsed[MAX_PARAMETERS];
    if (results) memset(results, 0, KILN_MAX_RESULTS * sizeof *results);
    if (kiln_scope_status(scope) != KILN_OK) return;
    kiln_status status = check_call(op, info, array_count, arrays, results);
    if (status == KILN_OK) status = parse_arguments(info, argument_count, arguments, parsed);
    if (status != KILN_OK) {
        call self;
        if (call_begin(&self, scope, info ? op : "call", 0, NULL, NULL)) call_finish(&self, status);
        return;
    }
    kiln_array padded[MAX_OPTIONAL_ARRAYS] = {0};
    bool few = array_count < MAX_OPTIONAL_ARRAYS;
    for (int i = 0; few && arrays && i < array_count; i++) padded[i] = arrays[i];
    CONTAINER_OF(info, catalog_entry, info)
        ->call(scope, array_count, few ? padded : arrays, parsed, results);
}

kiln_array kiln_call(kiln_scope *scope, const char *op, int array_count, const kiln_array *arrays,
                     int argument_count, const kiln_argument *arguments) {
    kiln_array results[KILN_MAX_RESULTS];
    kiln_call_many(scope, op, array_count, arrays, argument_count, arguments, results);
    return results[0];
}
