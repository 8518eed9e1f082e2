/* The syntax of einsum. Letters are the first labels, in the order of their codes, and the axes
 * that an ellipsis stands for follow, counted from the last. */
#include "src/ops/linalg/contraction.h"
#include <inttypes.h>
#include <kiln/linalg.h>
#include <string.h>

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
enum { LETTER_COUNT = sizeof letters - 1, NO_ELLIPSIS = -1 };

/* Room for the most operands, with every subscript spaced out. */
enum { LONGEST_TEXT = 4096 };

/* One operand's subscripts, or the output's. */
typedef struct subscripts {
    label_list named;
    int ellipsis; /* how many letters come before it */
} subscripts;

typedef struct parser {
    const char *text, *next;
    int64_t sizes[MAX_LABELS];
    label_set seen, repeated;
    int ellipsis_rank;
} parser;

static kiln_status refuse(const parser *self, const char *problem) {
    return FAIL(KILN_ERROR_ARGUMENT, "%s at character %td of \"%.200s\"", problem,
                self->next - self->text + 1, self->text);
}

static bool take(parser *self, const char *token) {
    self->next += strspn(self->next, " ");
    bool found = !strncmp(self->next, token, strlen(token));
    if (found) self->next += strlen(token);
    return found;
}

/* Stops at a comma, an arrow or the end. */
static kiln_status parse_subscripts(parser *self, subscripts *result) {
    *result = (subscripts){.ellipsis = NO_ELLIPSIS};
    for (;; self->next++) {
        if (result->ellipsis == NO_ELLIPSIS && take(self, "..."))
            result->ellipsis = result->named.count;
        self->next += strspn(self->next, " ");
        if (*self->next == '\0' || *self->next == ',' || !strncmp(self->next, "->", 2))
            return KILN_OK;
        const char *letter = strchr(letters, *self->next);
        if (*self->next == '.') return refuse(self, "a second or broken ellipsis");
        if (!letter) return refuse(self, "expected a letter");
        if (result->named.count == KILN_MAX_RANK) return refuse(self, "more than 8 subscripts");
        result->named.labels[result->named.count++] = (uint8_t)(letter - letters);
    }
}

/* With the ellipsis standing for `rank` axes. */
static label_list expand(const subscripts *given, int rank) {
    label_list list = {0};
    for (int i = 0; i <= given->named.count; i++) {
        for (int place = rank - 1; i == given->ellipsis && place >= 0; place--)
            list.labels[list.count++] = (uint8_t)(LETTER_COUNT + place);
        if (i < given->named.count) list.labels[list.count++] = given->named.labels[i];
    }
    return list;
}

static kiln_status refuse_size(int label, int64_t size, int64_t before, int index) {
    return FAIL(KILN_ERROR_SHAPE,
                "subscript %.*s has size %" PRId64 " in operand %d, but %" PRId64 " before",
                label < LETTER_COUNT ? 1 : 3, label < LETTER_COUNT ? &letters[label] : "...", size,
                index, before);
}

/* A size of 1 broadcasts between operands, but not along a diagonal. */
static kiln_status note_sizes(parser *self, const term *given, int index) {
    const int64_t *shape = given->array.layout.shape;
    for (int axis = 0; axis < given->axes.count; axis++) {
        int label = given->axes.labels[axis];
        for (int i = 0; i < axis; i++)
            if (given->axes.labels[i] == label && shape[i] != shape[axis])
                return refuse_size(label, shape[axis], shape[i], index);
        int64_t *size = &self->sizes[label];
        if (!(self->seen & only_label(label)) || *size == 1) *size = shape[axis];
        if (shape[axis] != 1 && shape[axis] != *size)
            return refuse_size(label, shape[axis], *size, index);
        self->repeated |= self->seen & only_label(label);
        self->seen |= only_label(label);
    }
    return KILN_OK;
}

static kiln_status parse_operand(parser *self, term *result, int index) {
    subscripts given;
    TRY(parse_subscripts(self, &given));
    const layout *view = &result->array.layout;
    int unnamed = view->rank - given.named.count;
    if (unnamed < 0 || (unnamed > 0 && given.ellipsis == NO_ELLIPSIS))
        return FAIL(KILN_ERROR_SHAPE, "operand %d has shape %s, but %d subscripts in \"%.200s\"",
                    index, SHAPE_TEXT(view), given.named.count, self->text);
    self->ellipsis_rank = (int)max64(self->ellipsis_rank, unnamed);
    result->axes = expand(&given, unnamed);
    return note_sizes(self, result, index);
}

static kiln_status parse_output(parser *self, subscripts *result) {
    TRY(parse_subscripts(self, result));
    if (*self->next != '\0') return refuse(self, "expected the end");
    if (self->ellipsis_rank > 0 && result->ellipsis == NO_ELLIPSIS)
        return refuse(self, "the output lacks the operands' ellipsis");
    label_set used = 0;
    for (int i = 0; i < result->named.count; i++) {
        int label = result->named.labels[i];
        if ((used | ~self->seen) & only_label(label))
            return FAIL(KILN_ERROR_ARGUMENT, "output subscript %c of \"%.200s\" is %s",
                        letters[label], self->text,
                        used & only_label(label) ? "repeated" : "in no operand");
        used |= only_label(label);
    }
    return KILN_OK;
}

/* Without an arrow it is the ellipsis and then the letters that appear once. */
static kiln_status find_output(parser *self, label_list *result) {
    subscripts output = {.ellipsis = 0};
    label_set implied = self->seen & ~self->repeated & (only_label(LETTER_COUNT) - 1);
    if (take(self, "->")) {
        TRY(parse_output(self, &output));
        implied = 0;
    }
    if (output.named.count + __builtin_popcountll(implied) + self->ellipsis_rank > KILN_MAX_RANK)
        return FAIL(KILN_ERROR_SHAPE, "the result would have more than %d axes", KILN_MAX_RANK);
    for (; implied; implied &= implied - 1)
        output.named.labels[output.named.count++] = (uint8_t)__builtin_ctzll(implied);
    *result = expand(&output, self->ellipsis_rank);
    return KILN_OK;
}

static kiln_status build_einsum(call *self, const char *text, int count, term *terms) {
    parser reader = {text, text};
    int named = 1;
    for (const char *next = text; *next && *next != '>'; next++) named += *next == ',';
    if (named != count)
        return FAIL(KILN_ERROR_ARGUMENT, "\"%.200s\" is for %d operands, not %d", text, named,
                    count);
    for (int i = 0; i < count; i++) {
        TRY(parse_operand(&reader, &terms[i], i));
        take(&reader, ",");
    }
    label_list output;
    TRY(find_output(&reader, &output));
    return build_contraction(self, count, terms, &output);
}

static kiln_status check_arguments(const char *text, int count, const kiln_array *arrays) {
    if (!text || !arrays || count < 1)
        return FAIL(KILN_ERROR_ARGUMENT, "needs subscripts and at least one operand");
    if (strnlen(text, LONGEST_TEXT + 1) > LONGEST_TEXT)
        return FAIL(KILN_ERROR_SIZE, "the subscripts are over the limit of %d characters",
                    LONGEST_TEXT);
    if (count <= MAX_TERMS) return KILN_OK;
    return FAIL(KILN_ERROR_SIZE, "%d operands are over the limit of %d", count, MAX_TERMS);
}

_Static_assert((int)MAX_TERMS <= (int)MAX_CALL_OPERANDS, "a call holds every operand");

kiln_array kiln_einsum(kiln_scope *scope, const char *text, int count, const kiln_array *arrays) {
    call self;
    array_view values[MAX_TERMS];
    term terms[MAX_TERMS];
    const int found = arrays && count > 0 && count <= MAX_TERMS ? count : 0;
    if (!call_begin(&self, scope, "einsum", found, arrays, values)) return NO_ARRAY;
    for (int i = 0; i < found; i++) terms[i].array = values[i];
    kiln_status status = check_arguments(text, count, arrays);
    if (status == KILN_OK) status = build_einsum(&self, text, count, terms);
    return call_end(&self, status, &terms->array);
}
