/* Matching binary descriptors. */
#include "src/core/features.h"
#include "src/ops/compose.h"

enum { WORD_OPERATIONS = 8 }; /* to count the bits in which two words differ */

static kiln_status check_descriptors(const array_view *sides) {
    for (int i = 0; i < 2; i++) {
        const layout *view = &sides[i].layout;
        if (view_type(&sides[i]) != KILN_U8)
            return FAIL(KILN_ERROR_TYPE, "descriptors are u8, not %s",
                        dtype_name(view_type(&sides[i])));
        if (view->rank < 2 || view->rank > 3 || view->shape[view->rank - 1] < 1 ||
            view->shape[view->rank - 1] > KILN_MAX_DESCRIPTOR_BYTES)
            return FAIL(KILN_ERROR_SHAPE,
                        "shape %s is not a list or lists of descriptors of 1 to %d bytes",
                        SHAPE_TEXT(view), KILN_MAX_DESCRIPTOR_BYTES);
    }
    layout a = sides[0].layout, b = sides[1].layout;
    a.shape[a.rank - 2] = b.shape[b.rank - 2];
    if (a.shape[a.rank - 1] == b.shape[b.rank - 1] && layout_join_shape(&a, &b)) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "queries of shape %s do not match candidates of shape %s",
                SHAPE_TEXT(&sides[0].layout), SHAPE_TEXT(&b));
}

/* Gives a side packed rows of whole words, with zeros at their ends. */
static kiln_status make_words(call *self, array_view *side, int64_t batch) {
    const layout given = side->layout;
    layout padded = given;
    padded.shape[2] = round_up(given.shape[2], 4);
    TRY(shape_check(3, padded.shape));
    if (padded.shape[2] > given.shape[2]) {
        array_view bytes = *side;
        TRY(call_fill(self, 0, KILN_U8, &padded, side));
        layout part = side->layout;
        part.shape[2] = given.shape[2];
        TRY(call_update(self, side, &part, &bytes));
    }
    TRY(call_require(self, side, KILN_U8, 2));
    layout_broadcast(&side->layout, KILN_SHAPE(batch, padded.shape[1], padded.shape[2]));
    return KILN_OK;
}

static kiln_status prepare_counts(call *self, array_view *counts, int64_t batch) {
    if (!dtype_is(view_type(counts), TYPES_INTEGER))
        return FAIL(KILN_ERROR_TYPE, "counts are integers, not %s", dtype_name(view_type(counts)));
    TRY(build_cast(self, counts, KILN_I64));
    if (layout_broadcast(&counts->layout, 1, &batch)) return KILN_OK;
    return FAIL(KILN_ERROR_SHAPE, "counts of shape %s do not match the batch",
                SHAPE_TEXT(&counts->layout));
}

static kiln_status add_matching(call *self, task_request request, array_view *operands,
                                const layout *shape, array_view *results) {
    if (layout_count(shape) == 0 || operands[1].layout.shape[1] == 0) {
        TRY(call_fill(self, -1, KILN_I64, shape, &results[0]));
        return call_fill(self, INT32_MAX, KILN_I32, shape, &results[1]);
    }
    for (int i = 0; i < 2; i++) TRY(make_words(self, &operands[i], shape->shape[0]));
    double bytes = (double)layout_count(&operands[0].layout),
           rows = (double)operands[1].layout.shape[1];
    request.work = (work){.bytes = bytes + (double)layout_count(&operands[1].layout) +
                                   12 * (double)layout_count(shape),
                          .operations = bytes / 4 * rows * WORD_OPERATIONS,
                          .parallelism = (double)layout_count(shape) * (1 + rows / 256),
                          .launches = 2};
    return call_task(self, &request, results);
}

/* `operands` has the two sides, and then the counts that `parameters` names. */
static kiln_status build_match(call *self, int count, array_view *operands,
                               match_parameters parameters, array_view *results) {
    TRY(check_descriptors(operands));
    bool batched = operands[0].layout.rank == 3 || operands[1].layout.rank == 3;
    int64_t batch = 1;
    for (int i = 0; i < 2; i++) {
        if (operands[i].layout.rank == 2) layout_insert_axis(&operands[i].layout, 0);
        if (batch == 1) batch = operands[i].layout.shape[0];
    }
    for (int i = 2; i < count; i++) TRY(prepare_counts(self, &operands[i], batch));
    layout shape;
    TRY(shape_check(KILN_SHAPE(batch, operands[0].layout.shape[1], 2)));
    layout_pack(&shape, KILN_SHAPE(batch, operands[0].layout.shape[1], 2));
    task_request request = {&match_task, TASK_PARAMETERS(parameters), .operand_count = count,
                            .operands = operands,
                            .results = {{KILN_I64, &shape}, {KILN_I32, &shape}}};
    TRY(add_matching(self, request, operands, &shape, results));
    for (int i = 0; i < 2 && !batched; i++) layout_remove_axis(&results[i].layout, 0);
    return KILN_OK;
}

void kiln_match_hamming(kiln_scope *scope, kiln_array queries, kiln_array candidates,
                        kiln_array query_count, kiln_array candidate_count, kiln_array *indices,
                        kiln_array *distances) {
    kiln_array arrays[] = {queries, candidates, query_count, candidate_count};
    match_parameters parameters = {{0, 0}};
    int count = 2;
    for (int side = 0; side < 2; side++) {
        if (!array_is_given(arrays[2 + side])) continue;
        parameters.counts[side] = count;
        arrays[count++] = arrays[2 + side];
    }
    call self;
    array_view operands[COUNT_OF(arrays)], results[2];
    kiln_array *const handles[] = {indices, distances};
    if (call_begin_many(&self, scope, "match_hamming", count, arrays, operands, 2, handles))
        call_end_many(&self, build_match(&self, count, operands, parameters, results), 2, results,
                      handles);
}
