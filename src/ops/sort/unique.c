/* Distinct values: a sort, a count of its runs that is read back, and then a list of them. */
#include "src/ops/sort/lines.h"

enum { VALUES, INDICES, INVERSE, COUNTS, RESULT_COUNT };

static work scan_work(const array_view *sorted, int launches) {
    double count = (double)layout_count(&sorted->layout);
    return (work){.bytes = count * (double)dtype_size(view_type(sorted)),
                  .operations = count * 16, /* the loops are scalar */
                  .parallelism = count / 16,
                  .launches = launches};
}

static kiln_status count_runs(call *self, const array_view *sorted, array_view *totals,
                              int64_t *runs) {
    layout chunks;
    layout_pack(&chunks, KILN_SHAPE(divide_up(sorted->layout.shape[1], RUN_CHUNK)));
    sort_parameters parameters = {0};
    task_request request = {
        &count_runs_task,   scan_work(sorted, 2), TASK_PARAMETERS(parameters),
        .operand_count = 1, .operands = sorted,   .results = {{KILN_I64, &chunks}}};
    TRY(call_task(self, &request, totals));
    return call_read(self, &(array_view){totals->node, {.offset = chunks.shape[0] - 1}}, runs);
}

/* `operands` are the sorted keys, room for their totals, and their places if those are wanted. */
static kiln_status list_runs(call *self, array_view *operands, bool has_places,
                             const layout *inverse, array_view *results) {
    int64_t count;
    TRY(count_runs(self, operands, &operands[1], &count));
    layout runs, starts;
    layout_pack(&runs, 1, &count);
    layout_pack(&starts, KILN_SHAPE(count + 1));
    sort_parameters parameters = {0};
    task_request request = {&list_runs_task,
                            scan_work(operands, 1),
                            TASK_PARAMETERS(parameters),
                            .operand_count = 2 + has_places,
                            .operands = operands,
                            .results = {{view_type(operands), &runs},
                                        {KILN_I64, &starts},
                                        {KILN_I64, has_places ? &runs : NULL},
                                        {KILN_I64, inverse}}};
    array_view listed[MAX_RESULTS] = {0};
    TRY(call_task(self, &request, listed));
    array_view begins = {listed[1].node, runs}, ends = begins;
    ends.layout.offset = 1;
    results[VALUES] = listed[0];
    results[INDICES] = listed[2];
    results[INVERSE] = listed[3];
    results[COUNTS] = COMPOSE(self, sub, ends, begins);
    return KILN_OK;
}

static kiln_status build_unique(call *self, array_view *keys, kiln_array *const *wanted,
                                array_view *results) {
    TRY(check_keys(keys, KILN_ASCENDING));
    layout shape = keys->layout, none = {.rank = 1};
    for (int i = 0; layout_count(&shape) == 0 && i < RESULT_COUNT; i++)
        TRY(call_blank(self, i == VALUES ? view_type(keys) : KILN_I64,
                       i == INVERSE ? &shape : &none, &results[i]));
    if (layout_count(&shape) == 0) return KILN_OK;
    TRY(make_rows(self, keys, layout_count(&shape), true));
    bool has_places = wanted[INDICES] || wanted[INVERSE];
    array_view sorted[2] = {*keys, *keys};
    TRY(has_places ? sort_pairs(self, &pair_sort_task, 1, keys, KILN_ASCENDING, true, sorted)
                   : sort_rows(self, &sorted[1], KILN_ASCENDING));
    return list_runs(self, (array_view[]){sorted[1], {0}, sorted[0]}, has_places,
                     wanted[INVERSE] ? &shape : NULL, results);
}

void kiln_unique(kiln_scope *scope, kiln_array array, kiln_array *values, kiln_array *indices,
                 kiln_array *inverse, kiln_array *counts) {
    call self;
    array_view keys, results[RESULT_COUNT];
    kiln_array *const handles[] = {values, indices, inverse, counts};
    if (call_begin_many(&self, scope, "unique", 1, &array, &keys, RESULT_COUNT, handles))
        call_end_many(&self, build_unique(&self, &keys, handles, results), RESULT_COUNT, results,
                      handles);
}

kiln_array kiln_unique_values(kiln_scope *scope, kiln_array array) {
    kiln_array values;
    kiln_unique(scope, array, &values, NULL, NULL, NULL);
    return values;
}
