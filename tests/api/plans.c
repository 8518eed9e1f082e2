/* Recording plans and replaying them. */
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include "tests/support/driver_calls.h"

#include <stdlib.h>

enum { ROWS = 40, COLUMNS = 300, COUNT = ROWS * COLUMNS, OUTPUTS = 4 };

/* Many kinds of task: lines, a sort, a product, updates of constants, views, and an input passed
 * through. */
static void mixed_work(kiln_scope *s, kiln_array x, kiln_array weights, kiln_array *outputs) {
    kiln_array sorted = kiln_sort(s, kiln_softmax(s, x, -1), -1, KILN_DESCENDING);
    kiln_array product = kiln_matmul(s, sorted, kiln_transpose(s, weights));
    kiln_array corner = kiln_slice(s, x, 0, 0, 2, 1);
    outputs[0] = kiln_transpose(s, kiln_add(s, product, kiln_sum(s, x, KILN_ALL_AXES)));
    outputs[1] = kiln_slice_update(s, weights, corner, 0, 1, 3, 1);
    outputs[2] = kiln_concatenate(s, 3, (kiln_array[]){weights, corner, sorted}, 0);
    outputs[3] = x;
}

static tensor random_values(uint64_t seed) {
    tensor values = tensor_create(KILN_F32, KILN_SHAPE(ROWS, COLUMNS));
    fill_plain(&values, &(generator){seed});
    return values;
}

static kiln_array borrowed(kiln_scope *s, const tensor *values) {
    return kiln_borrow(s, values->data, values->dtype, values->rank, values->shape, NULL);
}

/* The weights are borrowed, and gone before any replay. */
static kiln_plan *record_mixed_work(kiln_context *context) {
    tensor example = random_values(1), weights = random_values(2);
    kiln_scope *s = kiln_begin(context);
    kiln_plan *plan = kiln_record(s);
    kiln_array outputs[OUTPUTS];
    mixed_work(s, kiln_plan_input(s, plan, borrowed(s, &example)), borrowed(s, &weights), outputs);
    ASSERT_OK(kiln_finish_recording(s, plan, OUTPUTS, outputs));
    ASSERT_OK(kiln_end(s));
    tensor_free(&example);
    tensor_free(&weights);
    return plan;
}

typedef struct frame {
    tensor input, expected[OUTPUTS];
    void *outputs[OUTPUTS];
    kiln_fence fence;
} frame;

static frame frame_create(kiln_context *context, uint64_t seed) {
    frame self = {random_values(seed)};
    tensor weights = random_values(2);
    kiln_scope *s = kiln_begin(context);
    kiln_array outputs[OUTPUTS];
    mixed_work(s, borrowed(s, &self.input), borrowed(s, &weights), outputs);
    ASSERT_OK(kiln_eval(s, OUTPUTS, outputs));
    for (int i = 0; i < OUTPUTS; i++) {
        self.expected[i] = tensor_read(s, outputs[i]);
        self.outputs[i] = calloc(1, tensor_bytes(&self.expected[i]));
    }
    ASSERT_OK(kiln_end(s));
    tensor_free(&weights);
    return self;
}

static void frame_check(frame *self) {
    for (int i = 0; i < OUTPUTS; i++) {
        ck_assert_msg(
            !memcmp(self->outputs[i], self->expected[i].data, tensor_bytes(&self->expected[i])),
            "output %d", i);
        tensor_free(&self->expected[i]);
        free(self->outputs[i]);
    }
    tensor_free(&self->input);
}

static void frame_start(frame *self, kiln_plan *plan) {
    ASSERT_OK(kiln_replay(plan, (const void *[]){self->input.data}, self->outputs, &self->fence));
}

TEST_EACH(plans, a_replay_plans_builds_allocates_and_waits_for_nothing, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_plan *plan = record_mixed_work(context);
    ck_assert_int_eq(kiln_plan_device(plan) > 0, is_opencl(_i));
    frame frames[] = {frame_create(context, 3), frame_create(context, 4), frame_create(context, 5)};
    kiln_counters before = counters_of(context);
    ck_assert(before.placements > 0 && before.allocations > 0);
    ck_assert(!is_opencl(_i) || (driver_waits > 0 && driver_allocations > 0 && driver_builds > 0));
    driver_waits = driver_allocations = driver_builds = driver_launches = 0;
    frame_start(&frames[0], plan);
    frame_start(&frames[1], plan);
    ck_assert_int_eq(driver_waits, 0);
    frame_start(&frames[2], plan);
    ck_assert(kiln_has_passed(plan, frames[0].fence));
    ASSERT_OK(kiln_wait(plan, frames[2].fence));
    kiln_counters after = counters_of(context);
    ck_assert_uint_eq(after.placements, before.placements);
    ck_assert_uint_eq(after.allocations, before.allocations);
    ck_assert_int_eq(driver_allocations + driver_builds, 0);
    ck_assert_int_eq(driver_launches > 0, is_opencl(_i));
    for (int i = 0; i < 3; i++) frame_check(&frames[i]);
    kiln_free_plan(plan);
    close_backend(context, _i);
}

TEST_EACH(plans, arrays_and_examples_can_be_replayed, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_plan *plan = record_mixed_work(context);
    frame example = frame_create(context, 1), fresh = frame_create(context, 6);
    kiln_scope *s = kiln_begin(context);
    void *backing;
    kiln_array input = tensor_give(s, &fresh.input, FORM_TRANSPOSED, &backing), outputs[OUTPUTS];
    ASSERT_OK(kiln_replay_arrays(s, plan, &input, outputs));
    ASSERT_OK(kiln_replay(plan, (const void *[]){NULL}, example.outputs, NULL));
    for (int i = 0; i < OUTPUTS; i++)
        kiln_read(s, outputs[i], fresh.outputs[i], tensor_bytes(&fresh.expected[i]));
    ASSERT_OK(kiln_end(s));
    free(backing);
    frame_check(&example);
    frame_check(&fresh);
    kiln_close(context); /* which frees the plan */
}

/* The chain is long enough to be computed early, in pieces. */
TEST_EACH(plans, an_output_may_overwrite_an_input, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    int32_t *values = calloc(COUNT, sizeof *values);
    kiln_plan *plan = kiln_record(s);
    kiln_array x = kiln_flip(
                   s, kiln_plan_input(s, plan, kiln_zeros(s, KILN_I32, KILN_SHAPE(COUNT))), 0),
               y = kiln_copy(s, x);
    for (int i = 0; i < (is_opencl(_i) ? 2 : 200); i++) kiln_replace(s, &y, kiln_add(s, y, x));
    ASSERT_OK(kiln_finish_recording(s, plan, 2, (kiln_array[]){y, kiln_slice(s, y, 0, 0, 0, 1)}));
    ASSERT_OK(kiln_end(s));
    for (int i = 0; i < COUNT; i++) values[i] = i;
    ASSERT_OK(kiln_replay(plan, (const void *[]){values}, (void *[]){values, values}, NULL));
    for (int i = 0; i < COUNT; i++)
        if (values[i] != (COUNT - 1 - i) * (is_opencl(_i) ? 3 : 201))
            ck_abort_msg("element %d is %d", i, values[i]);
    free(values);
    kiln_free_plan(plan);
    close_backend(context, _i);
}

static int compare_keys(const void *a, const void *b) {
    return (*(const int32_t *)a > *(const int32_t *)b) -
           (*(const int32_t *)a < *(const int32_t *)b);
}

/* Equal segments, then one that is nearly all, then offsets that decrease, then random ones. */
TEST_EACH(plans, a_segmented_sort_follows_its_offsets, BACKEND_COUNT) {
    enum { KEYS = 30011, SEGMENTS = 200, BAD_ROUND = 2 };
    static int32_t keys[KEYS], sorted[KEYS];
    int64_t offsets[SEGMENTS + 1] = {0};
    generator source = {_i};
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    kiln_plan *plan = kiln_record(s);
    kiln_array inputs[2];
    inputs[0] = kiln_plan_input(s, plan, kiln_from(s, keys, KILN_I32, KILN_SHAPE(KEYS)));
    inputs[1] = kiln_plan_input(s, plan, kiln_from(s, offsets, KILN_I64, KILN_SHAPE(SEGMENTS + 1)));
    ASSERT_OK(kiln_finish_recording(
        s, plan, 1, (kiln_array[]){kiln_call(s, "segmented_sort", 2, inputs, 0, NULL)}));
    ASSERT_OK(kiln_end(s));
    uint64_t allocations = counters_of(context).allocations;
    for (int round = 0, launches = -1; round < 4; round++) {
        for (int i = 0; i < KEYS; i++) keys[i] = (int32_t)random_bits(&source);
        for (int i = 1; i <= SEGMENTS; i++)
            offsets[i] = round == 0   ? KEYS / SEGMENTS * i
                         : round == 1 ? KEYS - SEGMENTS + i
                                      : offsets[i - 1] + random_below(&source, KEYS / SEGMENTS);
        if (round == BAD_ROUND) offsets[9] = KEYS;
        kiln_fence fence;
        driver_waits = driver_launches = 0;
        ASSERT_OK(kiln_replay(plan, (const void *[]){keys, offsets}, (void *[]){sorted}, &fence));
        ck_assert(driver_waits == 0 && (launches < 0 || driver_launches == launches));
        launches = driver_launches;
        ck_assert_int_eq(kiln_wait(plan, fence), round == BAD_ROUND ? KILN_ERROR_VALUE : KILN_OK);
        if (round == BAD_ROUND) continue;
        for (int i = 0; i < SEGMENTS; i++)
            qsort(keys + offsets[i], offsets[i + 1] - offsets[i], sizeof *keys, compare_keys);
        ck_assert(!memcmp(keys, sorted, sizeof keys));
    }
    ck_assert_uint_eq(counters_of(context).allocations, allocations);
    kiln_free_plan(plan);
    close_backend(context, _i);
}

/* eig has several results, and on OpenCL it is a host step. */
TEST_EACH(plans, host_steps_are_replayed, 2) {
    kiln_context *context = open_backend(_i ? OPENCL_DISCRETE : CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_plan *plan = kiln_record(s);
    kiln_array matrix = kiln_plan_input(s, plan, kiln_ones(s, KILN_F32, KILN_SHAPE(2, 2)));
    kiln_array values = kiln_call(s, "eig", 1, &matrix, 0, NULL);
    ASSERT_OK(
        kiln_finish_recording(s, plan, 1, (kiln_array[]){kiln_max(s, kiln_real(s, values), 0)}));
    float largest;
    ASSERT_OK(
        kiln_replay(plan, (const void *[]){(float[]){2, 1, 1, 2}}, (void *[]){&largest}, NULL));
    ck_assert_float_eq_tol(largest, 3, 1e-5);
    ck_assert_uint_eq(counters_of(context).host_steps, _i ? 3 : 0);
    kiln_close(context);
}

TEST(plans, misuse_is_named) {
    kiln_context *context = open_backend(CPU_AVX2);
    float data[4] = {0};
#define REFUSES(statement, status, text)                            \
    do {                                                            \
        kiln_scope *s = kiln_begin(context);                        \
        kiln_plan *plan = kiln_record(s);                           \
        kiln_array example = kiln_ones(s, KILN_F32, KILN_SHAPE(3)), \
                   x = kiln_plan_input(s, plan, example);           \
        statement;                                                  \
        ASSERT_FAILS(kiln_end(s), KILN_ERROR_##status, text);       \
        kiln_free_plan(plan);                                       \
    } while (0)
#define FINISH kiln_finish_recording(s, plan, 1, &x)
    REFUSES(kiln_read(s, kiln_neg(s, x), data, 3 * sizeof *data), UNSUPPORTED, "a plan's inputs");
    REFUSES(kiln_call(s, "argwhere", 1, &x, 0, NULL), UNSUPPORTED, "a plan's inputs");
    REFUSES(kiln_plan_input(s, plan, x), ARGUMENT, "itself being recorded");
    REFUSES(kiln_add(s, x, kiln_plan_input(s, kiln_record(s), example)), ARGUMENT,
            "two recordings");
    REFUSES(kiln_replay_arrays(s, plan, &example, &x), ARGUMENT, "unfinished");
    REFUSES((FINISH, FINISH), ARGUMENT, "no longer being recorded");
    REFUSES((FINISH, kiln_replay_arrays(s, plan, (kiln_array[]){kiln_sum(s, example, 0)}, &x)),
            SHAPE, "recorded as f32 [3]");
    kiln_scope *s = kiln_begin(context);
    kiln_plan *plan = kiln_record(s);
    kiln_array x = kiln_plan_input(s, plan, kiln_ones(s, KILN_F32, KILN_SHAPE(3)));
    ASSERT_OK(FINISH);
    ASSERT_FAILS(kiln_replay(plan, (const void *[]){(char *)data + 1}, (void *[]){data}, NULL),
                 KILN_ERROR_ARGUMENT, "aligned");
    ASSERT_FAILS(kiln_replay(NULL, NULL, NULL, NULL), KILN_ERROR_ARGUMENT,
                 "replay: the plan is NULL");
    kiln_close(context);
}

TEST(plans, plan_rows_are_checked) {
    assert_row_is_checked("Graph_chain_1000_plain");
    assert_row_is_checked("Graph_stages_1000_plain");
}
