/* Takes diagonals, sums over each term's private labels, and then multiplies pairs of terms: by a
 * fused map or fold where a product has no matrices in it, and otherwise by matmul on views. */
#include "src/ops/linalg/contraction.h"

#include "src/ops/linalg/matmul.h"

enum { SHORTEST_LONG_LINE = 128 };

static int position_of(const label_list *list, int label) {
    for (int axis = 0; axis < list->count; axis++)
        if (list->labels[axis] == label) return axis;
    return -1;
}

static label_set set_of(const label_list *list) {
    label_set labels = 0;
    for (int axis = 0; axis < list->count; axis++) labels |= only_label(list->labels[axis]);
    return labels;
}

static unsigned axes_with(const label_list *list, label_set labels) {
    unsigned mask = 0;
    for (int axis = 0; axis < list->count; axis++)
        mask |= (labels >> list->labels[axis] & 1U) << axis;
    return mask;
}

/* Appends those of `source` that are wanted. */
static void append(label_list *list, const label_list *source, label_set wanted) {
    for (int axis = 0; axis < source->count; axis++)
        if (wanted >> source->labels[axis] & 1U) list->labels[list->count++] = source->labels[axis];
}

/* Gives the term these axes: a label that it lacks has size 1, and one that it repeats a diagonal.
 */
static void arrange(term *self, const label_list *order) {
    layout old = self->array.layout, *view = &self->array.layout;
    view->rank = order->count;
    for (int axis = 0; axis < order->count; axis++) {
        view->shape[axis] = 1;
        view->strides[axis] = 0;
        for (int i = 0; i < old.rank; i++) {
            if (self->axes.labels[i] != order->labels[axis]) continue;
            view->shape[axis] = old.shape[i];
            view->strides[axis] += old.strides[i];
        }
    }
    self->axes = *order;
}

/* Leaves each label once and in memory order, so that neighbours can merge. Dropping the axes of
 * size 1 is what broadcasts them. */
static void simplify(term *self) {
    label_list order = {0};
    const layout *view = &self->array.layout;
    for (;;) {
        int slowest = -1;
        for (int axis = 0; axis < view->rank; axis++)
            if (view->shape[axis] > 1 && position_of(&order, self->axes.labels[axis]) < 0 &&
                (slowest < 0 || abs64(view->strides[axis]) > abs64(view->strides[slowest])))
                slowest = axis;
        if (slowest < 0) break;
        order.labels[order.count++] = self->axes.labels[slowest];
    }
    arrange(self, &order);
}

/* The type is kept: integers wrap, and bool is true if any term is. */
static kiln_status sum_over(call *self, term *values, label_set labels) {
    unsigned mask = axes_with(&values->axes, labels);
    if (mask == 0) return KILN_OK;
    kiln_dtype dtype = view_type(&values->array);
    label_list rest = {0};
    append(&rest, &values->axes, ~labels);
    values->axes = rest;
    TRY(build_fold(self, OP_add, &values->array, (axis_set){mask}));
    return build_cast(self, &values->array, dtype);
}

static kiln_status multiply_elements(call *self, term *a, term *b, const label_list *order) {
    arrange(a, order);
    arrange(b, order);
    array_view operands[MAX_OPERANDS] = {a->array, b->array};
    TRY(build_map(self, OP_mul, operands));
    a->array = *operands;
    return KILN_OK;
}

/* The term becomes batch... x rows x columns. */
static kiln_status as_matrices(call *self, term *values, const label_list *batch,
                               const label_list *rows, const label_list *columns) {
    label_list order = *batch;
    append(&order, rows, ~(label_set)0);
    append(&order, columns, ~(label_set)0);
    arrange(values, &order);
    layout shape = values->array.layout;
    int64_t height = axes_count(&shape, axes_with(&order, set_of(rows)));
    int64_t width = axes_count(&shape, axes_with(&order, set_of(columns)));
    shape.shape[batch->count] = height;
    shape.shape[batch->count + 1] = width;
    return call_reshape(self, &values->array, batch->count + 2, shape.shape);
}

static void shape_of(const label_list *list, const int64_t *sizes, layout *shape) {
    shape->rank = list->count;
    for (int axis = 0; axis < list->count; axis++) shape->shape[axis] = sizes[list->labels[axis]];
}

static kiln_status multiply_matrices(call *self, term *a, term *b, label_set kept,
                                     const int64_t *sizes) {
    label_set shared = set_of(&a->axes) & set_of(&b->axes);
    const term *larger = layout_count(&a->array.layout) >= layout_count(&b->array.layout) ? a : b;
    label_list batch = {0}, rows = {0}, columns = {0}, depth = {0};
    append(&batch, &larger->axes, shared & kept);
    append(&depth, &larger->axes, shared & ~kept);
    append(&rows, &a->axes, ~shared);
    append(&columns, &b->axes, ~shared);
    TRY(as_matrices(self, a, &batch, &rows, &depth));
    TRY(as_matrices(self, b, &batch, &depth, &columns));
    array_view operands[] = {a->array, b->array};
    TRY(build_matmul(self, operands));
    *a = (term){*operands, batch};
    append(&a->axes, &rows, kept);
    append(&a->axes, &columns, kept);
    layout shape;
    shape_of(&a->axes, sizes, &shape);
    return call_reshape(self, &a->array, shape.rank, shape.shape);
}

/* Whether matmul would sum it in place, along lines that fill its vectors. Pending maps are better
 * fused into a fold. */
static bool has_long_lines(const term *self, label_set summed) {
    const layout *view = &self->array.layout;
    const node *source = self->array.node;
    const int last = view->rank - 1;
    return last >= 0 && summed == only_label(self->axes.labels[last]) && view->strides[last] == 1 &&
           view->shape[last] >= SHORTEST_LONG_LINE && view->shape[last] <= INT32_MAX &&
           dtype_is(source->dtype, TYPES_FLOAT | TYPES_COMPLEX) &&
           (!node_is_pending(source) || source->op == OP_conj) && view->rank < KILN_MAX_RANK;
}

/* The product replaces `a`. Where it can, it lies in memory as the output will. */
static kiln_status multiply_terms(call *self, term *a, term b, label_set kept,
                                  const label_list *output, const int64_t *sizes) {
    if (__builtin_popcountll(kept) > KILN_MAX_RANK)
        return FAIL(KILN_ERROR_SIZE, "a partial product would have more than %d axes",
                    KILN_MAX_RANK);
    label_set left = set_of(&a->axes), right = set_of(&b.axes), summed = (left | right) & ~kept;
    label_list order = {0};
    if (summed == 0) append(&order, output, kept);
    if (summed == 0 ||
        (left == right && !(has_long_lines(a, summed) && has_long_lines(&b, summed)))) {
        append(&order, &a->axes, ~set_of(&order));
        append(&order, &b.axes, ~set_of(&order));
        TRY(multiply_elements(self, a, &b, &order));
        return sum_over(self, a, summed);
    }
    append(&order, output, left ^ right);
    if (order.count > 0 && left >> order.labels[order.count - 1] & 1U) {
        term other = *a;
        *a = b;
        b = other;
    }
    return multiply_matrices(self, a, &b, kept, sizes);
}

/* Returns whether any is 0. */
static bool find_sizes(int count, const term *terms, int64_t *sizes) {
    bool empty = false;
    for (int label = 0; label < MAX_LABELS; label++) sizes[label] = 1;
    for (const term *each = terms; each < terms + count; each++)
        for (int axis = 0; axis < each->axes.count; axis++) {
            int64_t size = each->array.layout.shape[axis];
            if (size != 1) sizes[each->axes.labels[axis]] = size;
            empty |= size == 0;
        }
    return empty;
}

static kiln_status prepare_terms(call *self, term *terms, kiln_dtype dtype, network *remaining) {
    label_set seen = remaining->output, shared = 0;
    for (int i = 0; i < remaining->count; i++) {
        simplify(&terms[i]);
        TRY(build_cast(self, &terms[i].array, dtype));
        shared |= seen & set_of(&terms[i].axes);
        seen |= set_of(&terms[i].axes);
    }
    for (int i = 0; i < remaining->count; i++) {
        TRY(sum_over(self, &terms[i], ~shared));
        remaining->terms[i] = set_of(&terms[i].axes);
    }
    return KILN_OK;
}

kiln_status build_contraction(call *self, int count, term *terms, const label_list *output) {
    const array_view *arrays[MAX_TERMS];
    for (int i = 0; i < count; i++) arrays[i] = &terms[i].array;
    kiln_dtype dtype;
    TRY(product_type(count, arrays, &dtype));
    int64_t sizes[MAX_LABELS];
    bool empty = find_sizes(count, terms, sizes);
    layout shape;
    shape_of(output, sizes, &shape);
    TRY(shape_check(shape.rank, shape.shape));
    if (empty) return call_fill(self, 0, dtype, &shape, &terms->array);
    network remaining = {count, .output = set_of(output), .sizes = sizes};
    TRY(prepare_terms(self, terms, dtype_widen_half(dtype), &remaining));
    while (remaining.count > 1) {
        term_pair pair = network_choose(&remaining);
        TRY(multiply_terms(self, &terms[pair.first], terms[pair.second], pair.kept, output, sizes));
        network_merge(&remaining, pair);
        terms[pair.second] = terms[remaining.count];
    }
    arrange(terms, output);
    return build_cast(self, &terms->array, dtype);
}
