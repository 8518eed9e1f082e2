/* Printing: reads the elements to show, and lays them out in nested brackets. */
#include "src/graph/call.h"
#include "src/ops/print/numbers.h"
#include <kiln/print.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

typedef struct printout {
    kiln_print_options options;
    kiln_dtype dtype;
    layout shown;    /* packed */
    unsigned elided; /* a bit for each axis whose middle is left out */
    void *elements;
    number_style style;
    FILE *out;
    int64_t column, owed_spaces; /* spaces are held back, so that no line ends in them */
} printout;

static kiln_status resolve_options(const kiln_print_options *given, kiln_print_options *result) {
    *result = given ? *given : (kiln_print_options){0};
    if (result->precision < 0 || result->precision > MOST_PRECISION || result->line_width < 0 ||
        result->threshold < 0 || result->edge_items < 0)
        return FAIL(KILN_ERROR_ARGUMENT, "an option is negative, or the precision is over %d",
                    MOST_PRECISION);
    if (!result->precision) result->precision = 8;
    if (!result->line_width) result->line_width = 75;
    if (!result->threshold) result->threshold = 1000;
    if (!result->edge_items) result->edge_items = 3;
    return KILN_OK;
}

/* Copies both ends of each of `axes`. While the rank allows, a new axis picks the end, so that one
 * pass does it all. */
static kiln_status copy_ends(call *self, array_view *copy, layout to, array_view from,
                             unsigned axes) {
    if (!axes) return call_update(self, copy, &to, &from);
    int axis = __builtin_ctz(axes);
    int64_t edge = to.shape[axis] / 2, to_jump = edge * to.strides[axis];
    int64_t from_jump = (from.layout.shape[axis] - edge) * from.layout.strides[axis];
    to.shape[axis] = from.layout.shape[axis] = edge;
    if (to.rank < KILN_MAX_RANK) {
        to.shape[to.rank] = from.layout.shape[to.rank] = 2;
        to.strides[to.rank++] = to_jump;
        from.layout.strides[from.layout.rank++] = from_jump;
    } else {
        TRY(copy_ends(self, copy, to, from, axes & (axes - 1)));
        to.offset += to_jump;
        from.layout.offset += from_jump;
    }
    return copy_ends(self, copy, to, from, axes & (axes - 1));
}

static kiln_status read_shown(call *self, array_view *array, printout *page) {
    layout shape = array->layout;
    int64_t edge = page->options.edge_items, threshold = page->options.threshold;
    for (int axis = 0; axis < shape.rank && layout_count(&array->layout) > threshold; axis++) {
        if (shape.shape[axis] - edge <= edge) continue;
        shape.shape[axis] = 2 * edge;
        page->elided |= 1U << axis;
    }
    layout_pack(&page->shown, shape.rank, shape.shape);
    page->dtype = view_type(array);
    if (layout_count(&shape) == 0) return KILN_OK;
    page->elements = malloc(layout_count(&shape) * dtype_size(page->dtype));
    if (!page->elements) return OUT_OF_MEMORY();
    /* Reading a view would compute, or fetch from its device, all that lies behind it. */
    if (page->elided || layout_count(&array->node->layout) > threshold) {
        array_view source = *array;
        TRY(call_blank(self, page->dtype, &shape, array));
        TRY(copy_ends(self, array, page->shown, source, page->elided));
    }
    return call_read(self, array, page->elements);
}

static void put(printout *page, const char *text, int length) {
    int solid = length;
    while (solid > 0 && text[solid - 1] == ' ') solid--;
    fprintf(page->out, "%*s%.*s", (int)page->owed_spaces, "", solid, text);
    page->owed_spaces = length - solid;
    page->column += length;
}

static void break_line(printout *page, int newlines, int indent) {
    while (newlines-- > 0) fputc('\n', page->out);
    page->owed_spaces = page->column = indent;
}

/* What comes between two items of an axis. A row wraps so that its closing brackets would fit. */
static void separate(printout *page, int axis, int next_length) {
    int rank = page->shown.rank;
    if (axis < rank - 1) {
        break_line(page, rank - 1 - axis, axis + 1);
    } else if (page->column + 1 + next_length > page->options.line_width - rank) {
        break_line(page, 1, rank);
    } else {
        page->owed_spaces++;
        page->column++;
    }
}

static void put_axis(printout *page, int axis, int64_t first) {
    const layout *shown = &page->shown;
    char text[ELEMENT_TEXT_BYTES];
    put(page, "[", 1);
    for (int64_t i = 0; i < shown->shape[axis]; i++) {
        if (page->elided >> axis & 1U && i == page->options.edge_items) {
            separate(page, axis, 3);
            put(page, "...", 3);
        }
        int64_t index = first + i * shown->strides[axis];
        bool is_row = axis == shown->rank - 1;
        int length = is_row ? format_element(&page->style, page->elements, index, text) : 0;
        if (i > 0) separate(page, axis, length);
        if (is_row)
            put(page, text, length);
        else
            put_axis(page, axis + 1, index);
    }
    put(page, "]", 1);
}

static void put_array(printout *page) {
    int64_t count = layout_count(&page->shown);
    char text[ELEMENT_TEXT_BYTES];
    page->style = style_numbers(page->elements, count, page->dtype, page->options.precision);
    if (count == 0) {
        fputs("[]", page->out);
    } else if (page->shown.rank == 0) {
        format_element(&page->style, page->elements, 0, text);
        fputs(text + strspn(text, " "), page->out);
    } else {
        put_axis(page, 0, 0);
    }
}

static kiln_status write_text(printout *page, char **text, size_t *length) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return OUT_OF_MEMORY();
    bool written = (page->out = open_memstream(text, length));
    if (written) {
        locale_t callers = uselocale(plain);
        put_array(page);
        uselocale(callers);
        written = !ferror(page->out);
        written &= fclose(page->out) == 0;
    }
    freelocale(plain);
    return written ? KILN_OK : OUT_OF_MEMORY();
}

/* The caller frees `text`, even after an error. */
static kiln_status make_text(kiln_scope *scope, const char *name, kiln_array array,
                             const kiln_print_options *options, bool has_target, char **text,
                             size_t *length) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, name, 1, &array, &view)) return kiln_scope_status(scope);
    printout page = {0};
    kiln_status status = has_target ? resolve_options(options, &page.options)
                                    : FAIL(KILN_ERROR_ARGUMENT, "the output is NULL");
    if (status == KILN_OK) status = read_shown(&self, &view, &page);
    if (status == KILN_OK) status = write_text(&page, text, length);
    free(page.elements);
    return call_finish(&self, status);
}

/* The write may block, so it happens outside the call and its lock. */
kiln_status kiln_print(kiln_scope *scope, kiln_array array, const kiln_print_options *options,
                       FILE *file) {
    char *text = NULL;
    size_t length = 0;
    kiln_status status = make_text(scope, "print", array, options, file != NULL, &text, &length);
    bool failed =
        status == KILN_OK && (fwrite(text, 1, length, file) < length || fputc('\n', file) == EOF);
    free(text);
    call self;
    if (!failed || !call_begin(&self, scope, "print", 0, NULL, NULL)) return status;
    return call_finish(&self, FAIL(KILN_ERROR_ARGUMENT, "the file could not be written"));
}

size_t kiln_format(kiln_scope *scope, kiln_array array, const kiln_print_options *options,
                   char *buffer, size_t bytes) {
    char *text = NULL;
    size_t length = 0;
    if (make_text(scope, "format", array, options, buffer || bytes == 0, &text, &length) != KILN_OK)
        length = 0;
    if (buffer && bytes > 0) {
        size_t kept = length < bytes ? length : bytes - 1;
        if (kept > 0) memcpy(buffer, text, kept);
        buffer[kept] = '\0';
    }
    free(text);
    return length;
}
