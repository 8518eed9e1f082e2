#include "tests/support/case_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TABLES = 512, MOST_ARGUMENTS = 8, TEXT_BYTES = 256, BATCH = 24, LARGE = 1 << 17 };

static struct {
    const op_case *rows;
    int count;
} tables[MOST_TABLES];
static int table_count;

void register_cases(const op_case *rows, int count) {
    if (table_count == MOST_TABLES) abort();
    tables[table_count].rows = rows;
    tables[table_count++].count = count;
}

bool some_case_covers(const char *op) {
    unsigned covered = 0;
    for (int i = 0; i < table_count; i++)
        for (const op_case *row = tables[i].rows; row < tables[i].rows + tables[i].count; row++)
            if (!strcmp(row->op, op)) covered |= row->only ? row->only : ~0U;
    return (covered & ONLY_CPU) == ONLY_CPU && covered & ONLY_OPENCL;
}

void fill_all_awkward(tensor *inputs, int count, generator *source) {
    for (int i = 0; i < count; i++) fill_awkward(&inputs[i], source);
}

/* The arguments point into `text`. */
static int split_arguments(const op_case *row, char *text, kiln_argument *arguments) {
    snprintf(text, TEXT_BYTES, "%s", row->arguments ? row->arguments : "");
    int count = 0;
    for (char *word; (word = strsep(&text, " ")) && *word; count++) {
        arguments[count].name = strsep(&word, "=");
        arguments[count].value = word;
    }
    return count;
}

const char *case_text(const op_case *row, const char *name) {
    static char text[TEXT_BYTES];
    kiln_argument arguments[MOST_ARGUMENTS];
    for (int i = split_arguments(row, text, arguments) - 1; i >= 0; i--)
        if (!strcmp(arguments[i].name, name)) return arguments[i].value;
    const kiln_op_info *op = kiln_find_op(row->op);
    for (int i = 0; i < op->parameter_count; i++)
        if (!strcmp(op->parameters[i].name, name)) return op->parameters[i].fallback;
    abort();
}

double case_number(const op_case *row, const char *name) {
    return strtod(case_text(row, name), NULL);
}

bool case_has(const op_case *row, const char *name, const char *value) {
    return !strcmp(case_text(row, name), value);
}

/* One row with one type. */
typedef struct trial {
    const op_case *row;
    kiln_dtype dtype;
    int input_count;
    tensor inputs[MOST_OPERANDS];
    void *backings[MOST_OPERANDS];
    expectation expected;
    bool large;
} trial;

static void trial_init(trial *self, const op_case *row, kiln_dtype dtype, uint64_t seed) {
    *self = (trial){.row = row, .dtype = dtype};
    for (const char *text = row->shapes; *text; text += strspn(text, " ")) {
        int64_t shape[KILN_MAX_RANK];
        int rank = 0;
        for (char *end; *text >= '0' && *text <= '9'; text = end + (*end == 'x'))
            shape[rank++] = strtoll(text, &end, 10);
        if (*text == '(') text += 2;
        self->inputs[self->input_count++] = tensor_create(dtype, rank, shape);
    }
    generator source = {seed};
    if (row->fill) row->fill(self->inputs, self->input_count, &source);
    for (int i = 0; i < self->input_count; i++) {
        if (!row->fill) fill_plain(&self->inputs[i], &source);
        self->large |= self->inputs[i].count > LARGE;
    }
    if (self->input_count == 0) self->inputs[0].dtype = dtype;
    self->expected = row->reference(row, self->inputs);
}

static void trial_free(trial *self) {
    for (int i = 0; i < self->input_count; i++) tensor_free(&self->inputs[i]);
    expectation_free(&self->expected);
}

static kiln_array trial_call(trial *self, kiln_scope *scope, form how) {
    kiln_array arrays[MOST_OPERANDS];
    for (int i = 0; i < self->input_count; i++)
        arrays[i] = tensor_give(scope, &self->inputs[i], how, &self->backings[i]);
    char text[TEXT_BYTES];
    kiln_argument arguments[MOST_ARGUMENTS];
    int count = split_arguments(self->row, text, arguments);
    for (int i = 0; i < count; i++)
        if (!strcmp(arguments[i].value, "$type")) arguments[i].value = kiln_dtype_name(self->dtype);
    kiln_array results[KILN_MAX_RESULTS];
    kiln_call_many(scope, self->row->op, self->input_count, arrays, count, arguments, results);
    return results[self->row->result];
}

static void trial_check(const trial *self, kiln_scope *scope, kiln_array result, form how,
                        backend which) {
    const op_case *row = self->row;
    char label[2 * TEXT_BYTES];
    snprintf(label, sizeof label, "%s(%s %s; %s) in form %d on %s", row->op,
             kiln_dtype_name(self->dtype), row->shapes, row->arguments ? row->arguments : "", how,
             backend_name(which));
    expectation_check(&self->expected, scope, result, label);
}

/* The log names every task's implementation. */
typedef struct sighting {
    char wanted[TEXT_BYTES];
    int count;
} sighting;

static void watch_log(void *user, const char *message) {
    ((sighting *)user)->count += strstr(message, ((sighting *)user)->wanted) != NULL;
}

/* The trials that this run could not take, which it reports. */
static int declined_count, oversized_count;

/* KILN_TEST_ELEMENTS holds a run to small inputs and windows, for an interpreter such as Oclgrind.
 */
static bool is_oversized(const op_case *row) {
    const char *limit = getenv("KILN_TEST_ELEMENTS");
    const char *radius = row->arguments ? strstr(row->arguments, "radius=") : NULL;
    int64_t side = radius ? 2 * strtoll(radius + strlen("radius="), NULL, 10) + 1 : 0;
    int64_t count = 1, most = side * side;
    for (char *text = (char *)row->shapes; limit && *text; text += *text != '\0') {
        count *= strtoll(text, &text, 10);
        most = count > most ? count : most;
        if (*text != 'x') count = 1;
    }
    return limit && most > strtoll(limit, NULL, 10);
}

static bool pinned_device_has_fp64(kiln_context *context) {
    kiln_device_info info = {.in_use = false};
    for (int i = 0; !info.in_use; i++) ASSERT_OK(kiln_describe_device(context, i, &info));
    return info.has_fp64;
}

/* Without fp64, a device must refuse work that needs it. Work that is f32 throughout may not be. */
static bool is_declined(kiln_context *context, trial *self) {
    kiln_scope *scope = kiln_begin(context);
    kiln_array result = trial_call(self, scope, FORM_PACKED);
    kiln_eval(scope, 1, &result);
    bool declined = kiln_end(scope) == KILN_ERROR_UNSUPPORTED &&
                    strstr(kiln_last_error(), "no double precision");
    bool single = self->expected.form.dtype == KILN_F32;
    for (int i = 0; i < self->input_count; i++) {
        free(self->backings[i]);
        single &= self->inputs[i].dtype == KILN_F32;
    }
    ck_assert_msg(!declined || !single, "%s needs fp64 for f32 work", self->row->op);
    if (declined) trial_free(self);
    declined_count += declined;
    return declined;
}

/* On the CPU, odd forms are computed straight into the reader's memory. */
static void run_batch(kiln_context *context, trial *trials, int count, backend which) {
    for (form how = 0; how < FORM_COUNT; how++) {
        kiln_scope *scope = kiln_begin(context);
        trial *chosen[BATCH];
        kiln_array results[BATCH];
        int size = 0;
        for (trial *next = trials; next < trials + count; next++) {
            if (how != FORM_PACKED && (next->large || (is_opencl(which) && !next->row->all_forms)))
                continue;
            chosen[size] = next;
            results[size++] = trial_call(next, scope, how);
        }
        if (is_opencl(which) || how % 2 == 0) kiln_eval(scope, size, results);
        for (int i = 0; i < size; i++) trial_check(chosen[i], scope, results[i], how, which);
        ASSERT_OK(kiln_end(scope));
        for (int i = 0; i < size; i++)
            for (int j = 0; j < chosen[i]->input_count; j++) free(chosen[i]->backings[j]);
    }
    for (int i = 0; i < count; i++) trial_free(&trials[i]);
}

static unsigned types_to_run(const op_case *row, backend which) {
    if (!is_opencl(which) || (which == OPENCL_DISCRETE && run_is_thorough())) return row->types;
    unsigned everyday = row->types & (TYPE(U8) | TYPE(F32) | TYPE(C64));
    return everyday ? everyday : 1U << (31 - __builtin_clz(row->types));
}

static void run_rows(kiln_context *context, const op_case *rows, int count, bool forced,
                     backend which) {
    trial trials[BATCH];
    bool has_fp64 = pinned_device_has_fp64(context);
    for (kiln_dtype dtype = 0; kiln_dtype_name(dtype); dtype++) {
        int size = 0;
        for (const op_case *row = rows; row < rows + count; row++) {
            if (!type_in(dtype, types_to_run(row, which)) ||
                (row->only && !(row->only >> which & 1U)) || (row->implementation && !forced) ||
                is_oversized(row))
                continue;
            trial_init(&trials[size], row, dtype, (uint64_t)(row - rows) * 100 + dtype);
            if (!has_fp64 && is_declined(context, &trials[size])) continue;
            if (++size < BATCH && !trials[size - 1].large) continue;
            run_batch(context, trials, size, which);
            size = 0;
        }
        run_batch(context, trials, size, which);
    }
}

static void close_table_backend(kiln_context *context, backend which) {
    if (declined_count + oversized_count > 0 && counters_of(context).opencl_tasks == 0)
        close_clean(context);
    else
        close_backend(context, which);
}

static void run_forced(const op_case *row, kiln_options options, backend which) {
    sighting seen = {.count = 0};
    snprintf(seen.wanted, sizeof seen.wanted, "(%s) on", row->implementation);
    options.test.implementation = row->implementation;
    options.log = watch_log;
    options.log_user = &seen;
    kiln_context *context = open_with(&options);
    int declined_before = declined_count;
    run_rows(context, row, 1, true, which);
    seen.count += declined_count - declined_before;
    ck_assert_msg(seen.count >= __builtin_popcount(types_to_run(row, which)),
                  "%s(%s): %s did not run for every type on %s", row->op, row->shapes,
                  row->implementation, backend_name(which));
    close_table_backend(context, which);
}

void run_cases(const op_case *rows, int count, const kiln_options *options, backend which) {
    bool any_unforced = false;
    for (const op_case *row = rows; row < rows + count; row++) {
        if (row->only && !(row->only >> which & 1U)) continue;
        if (is_oversized(row))
            oversized_count++;
        else if (row->implementation)
            run_forced(row, *options, which);
        else
            any_unforced = true;
    }
    if (any_unforced) {
        kiln_context *context = open_with(options);
        run_rows(context, rows, count, false, which);
        close_table_backend(context, which);
    }
    if (declined_count + oversized_count > 0)
        printf("note: from %s on, %d trials need fp64, which the device lacks, and %d rows are "
               "over KILN_TEST_ELEMENTS\n",
               rows->op, declined_count, oversized_count);
}
