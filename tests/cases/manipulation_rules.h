/* References for ops that move elements: a rule gives the result's shape, and each element from its
 * index alone. */
#ifndef TESTS_CASES_MANIPULATION_RULES_H
#define TESTS_CASES_MANIPULATION_RULES_H

#include "tests/support/case_table.h"
#include <stdlib.h>

/* It may change `at`. */
typedef number element_rule(const op_case *row, const tensor *inputs, int64_t *at);

static inline expectation expect_by_rule(const op_case *row, const tensor *inputs,
                                         const tensor *like, element_rule *rule) {
    expectation expected = expectation_create(like->dtype, like->rank, like->shape);
    expected.signed_zeros = true;
    int64_t at[KILN_MAX_RANK + 1] = {0};
    for (int64_t index = 0; index < expected.form.count; index++) {
        tensor_unravel(&expected.form, index, at);
        expected.values[index] = rule(row, inputs, at);
    }
    return expected;
}

static inline number element_at(const tensor *input, const int64_t *at) {
    return tensor_get(input, tensor_locate(input, input->rank, at));
}

static inline int64_t case_integer(const op_case *row, const char *name) {
    return strtoll(case_text(row, name), NULL, 10);
}

static inline int case_axis(const op_case *row, const char *name, int rank) {
    return (int)(case_integer(row, name) + rank) % rank;
}

static inline int case_list(const op_case *row, const char *name, int64_t *list) {
    int count = 0;
    const char *text = case_text(row, name);
    for (char *end; *text; text = end + (*end == ',')) list[count++] = strtoll(text, &end, 10);
    return count;
}

/* Whether "axis", which may be a list or "all", names this one. */
static inline bool case_names_axis(const op_case *row, int axis, int rank) {
    if (case_has(row, "axis", "all")) return true;
    int64_t list[KILN_MAX_RANK];
    for (int i = case_list(row, "axis", list) - 1; i >= 0; i--)
        if ((list[i] + rank) % rank == axis) return true;
    return false;
}

static inline void list_insert_at(int64_t *list, int count, int place, int64_t value) {
    for (int i = count; i > place; i--) list[i] = list[i - 1];
    list[place] = value;
}

static inline int64_t list_remove_at(int64_t *list, int count, int place) {
    int64_t removed = list[place];
    for (int i = place; i + 1 < count; i++) list[i] = list[i + 1];
    return removed;
}

/* The call, which uses the scope `s`, fails in a scope of its own within `context`. */
#define ASSERT_REFUSED(call, status, text) ASSERT_SCOPE_FAILS(context, status, text, call)

#endif
