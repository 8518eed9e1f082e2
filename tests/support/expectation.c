/* Comparing a result with what a reference expects. */
#include "tests/support/case_table.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

expectation expectation_create(kiln_dtype dtype, int rank, const int64_t *shape) {
    expectation self = {.form = tensor_create(dtype, rank, shape)};
    tensor_free(&self.form);
    self.values = calloc(self.form.count + 1, sizeof *self.values);
    self.tolerances = calloc(self.form.count + 1, sizeof *self.tolerances);
    if (!self.values || !self.tolerances) abort();
    return self;
}

void expectation_free(expectation *self) {
    free(self->values);
    free(self->tolerances);
}

static bool part_matches(const expectation *self, long double actual, long double expected,
                         long double tolerance) {
    if (isnan(actual) || isnan(expected)) return isnan(actual) && isnan(expected);
    if (actual == expected) return !self->signed_zeros || !signbit(actual) == !signbit(expected);
    if (isinf(actual))
        return actual == type_round(self->form.dtype, expected + copysignl(tolerance, expected));
    return fabsl(actual - expected) <= tolerance;
}

void expectation_check(const expectation *self, kiln_scope *scope, kiln_array array,
                       const char *label) {
    ck_assert_msg(kiln_scope_status(scope) == KILN_OK, "%s: %s", label, kiln_last_error());
    tensor actual = tensor_read(scope, array);
    ck_assert_msg(actual.dtype == self->form.dtype, "%s: the result is %s, not %s", label,
                  kiln_dtype_name(actual.dtype), kiln_dtype_name(self->form.dtype));
    ck_assert_msg(actual.rank == self->form.rank &&
                      !memcmp(actual.shape, self->form.shape, sizeof actual.shape),
                  "%s: the result has the wrong shape", label);
    bool two_parts = type_in(actual.dtype, COMPLEX_TYPES | KEY_TYPES);
    for (int64_t i = 0; i < actual.count; i++) {
        number got = tensor_get(&actual, i), wanted = self->values[i];
        if (part_matches(self, creall(got), creall(wanted), self->tolerances[i]) &&
            (!two_parts || part_matches(self, cimagl(got), cimagl(wanted), self->tolerances[i])))
            continue;
        ck_abort_msg("%s: element %" PRId64 " is (%.21Lg, %Lg), not (%.21Lg, %Lg) within %Lg",
                     label, i, creall(got), cimagl(got), creall(wanted), cimagl(wanted),
                     self->tolerances[i]);
    }
    tensor_free(&actual);
}
