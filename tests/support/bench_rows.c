#include "tests/support/bench_rows.h"

#include "bench/row.h"
#include "tests/support/arrays.h"
#include <stdlib.h>

static void spoil(tensor *result) {
    int64_t last = result->count - 1;
    if (!result->data) abort();
    if (type_in(result->dtype, FLOAT_TYPES | COMPLEX_TYPES))
        tensor_set(result, last,
                   tensor_get(result, last) + 0.001L * (1 + cabsl(tensor_get(result, last))));
    else
        ((char *)result->data)[last * kiln_dtype_size(result->dtype)] ^=
            result->dtype == KILN_BOOL ? 1 : 2;
}

void assert_row_is_checked(const char *name) {
    const row *chosen = find_row(name);
    ck_assert_msg(chosen, "there is no row %s", name);
    kiln_context *context = open_backend(CPU_AVX512);
    kiln_scope *s = kiln_begin(context);
    sample_array inputs[MOST_ROW_INPUTS] = {0}, outputs[KILN_MAX_RESULTS] = {0};
    kiln_array arrays[MOST_ROW_INPUTS], results[KILN_MAX_RESULTS];
    for (int i = 0; i < chosen->input_count; i++) {
        inputs[i] = chosen->inputs[i];
        ck_assert(sample_generate(&inputs[i], i + 1));
        arrays[i] =
            kiln_borrow(s, inputs[i].data, inputs[i].dtype, inputs[i].rank, inputs[i].shape, NULL);
    }
    row_call(chosen, s, arrays, results);
    tensor read = {0};
    for (int i = chosen->result_count - 1; i >= 0; i--) {
        read = tensor_read(s, results[i]);
        outputs[i] = (sample_array){read.dtype, read.rank, .data = read.data};
        memcpy(outputs[i].shape, read.shape, sizeof read.shape);
    }
    ck_assert_msg(chosen->check(chosen, inputs, outputs) == -1, "%s is wrong", name);
    spoil(&read);
    ck_assert_msg(chosen->check(chosen, inputs, outputs) >= 0, "%s accepts a wrong result", name);
    ASSERT_OK(kiln_end(s));
    for (int i = 0; i < MOST_ROW_INPUTS; i++) free(inputs[i].data);
    for (int i = 0; i < KILN_MAX_RESULTS; i++) free(outputs[i].data);
    close_backend(context, CPU_AVX512);
}
