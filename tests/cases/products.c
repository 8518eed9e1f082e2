/* Rows of the case table: einsum, its special cases, and functions of matrices. */
#include "tests/cases/products_terms.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Loops over every value of every letter, in subscripts with an arrow and no ellipsis. A size of 1
 * broadcasts. */
static expectation sum_over_letters(const char *text, const tensor *inputs, bool conjugates) {
    int64_t sizes[128] = {0}, at[128] = {0}, shape[KILN_MAX_RANK], total = 1;
    const char *output = strchr(text, '>') + 1;
    char letters[64] = "";
    for (int i = 0, axis = 0, operand = 0; text[i] != '-'; i++, axis++) {
        if (text[i] == ',') operand++, axis = -1;
        if (!isalpha(text[i])) continue;
        if (!strchr(letters, text[i])) letters[strlen(letters)] = text[i], sizes[(int)text[i]] = 1;
        if (inputs[operand].shape[axis] != 1) sizes[(int)text[i]] = inputs[operand].shape[axis];
    }
    for (int i = 0; letters[i]; i++) total *= sizes[(int)letters[i]];
    for (int i = 0; output[i]; i++) shape[i] = sizes[(int)output[i]];
    expectation expected = expectation_create(inputs->dtype, (int)strlen(output), shape);
    term *sums = calloc(expected.form.count + 1, sizeof *sums);
    ck_assert_ptr_nonnull(sums);
    for (int64_t step = 0; step < total; step++) {
        for (int64_t i = 0, rest = step; letters[i]; rest /= sizes[(int)letters[i++]])
            at[(int)letters[i]] = rest % sizes[(int)letters[i]];
        term product = term_of_number(1);
        const tensor *operand = inputs;
        for (const char *next = text; next < output - 1; next++, operand++) {
            int64_t index = 0;
            for (int axis = 0; isalpha(*next); next++, axis++)
                index = index * operand->shape[axis] + at[(int)*next] % operand->shape[axis];
            number value = tensor_get(operand, index);
            product = term_times(
                product, term_of_number(conjugates && operand == inputs ? conjl(value) : value));
        }
        int64_t index = 0;
        for (int i = 0; output[i]; i++) index = index * shape[i] + at[(int)output[i]];
        sums[index] = term_plus(sums[index], product);
    }
    for (int64_t i = 0; i < expected.form.count; i++) expect_term(&expected, i, sums[i], 8);
    free(sums);
    return expected;
}

/* op, shapes, arguments, what they mean in plain subscripts, and backends. These ops have no
 * kernels of their own, so OpenCL runs one row of each. */
#define CONTRACTIONS(X)                                                                           \
    X(einsum, "7x9 9x5", "subscripts=ij,jk->ik", "ij,jk->ik", NOT_SHARED)                         \
    X(einsum, "7x9 9x5", "subscripts=kj,ji", "kj,ji->ik", ONLY_CPU)                               \
    X(einsum, "7x9", "subscripts=aB", "aB->Ba", ONLY_CPU)                                         \
    X(einsum, "6x6", "subscripts=ii", "ii->", ONLY_CPU)                                           \
    X(einsum, "4x3x4", "subscripts=iji->ij", "iji->ij", ONLY_CPU)                                 \
    X(einsum, "3x4x5x5 5x2", "subscripts=abii,ic->cb", "abii,ic->cb", ONLY_CPU)                   \
    X(einsum, "2x1x4x5 3x5x6", "subscripts=...ij,...jk", "abij,bjk->abik", ONLY_CPU)              \
    X(einsum, "4x2x3x5 5x3", "subscripts=i...j,j...->i...", "iabj,jb->iab", ONLY_CPU)             \
    X(einsum, "4x1 6x5", "subscripts=ij,jk->ik", "ij,jk->ik", ONLY_CPU)                           \
    X(einsum, "4x5x3 5x6x3", "subscripts=ijb,jkb->ikb", "ijb,jkb->ikb", ONLY_CPU)                 \
    X(einsum, "3x4x5x2 2x6x4x3", "subscripts=abcd,debf->faec", "abcd,debf->faec", ONLY_CPU)       \
    X(einsum, "5 5x6 6", "subscripts=i,ij,j", "i,ij,j->", ONLY_CPU)                               \
    X(einsum, "5 5 5", "subscripts=i,i,i->i", "i,i,i->i", ONLY_CPU)                               \
    X(einsum, "5x2 5x3 5x4", "subscripts=ia,ib,ic->abc", "ia,ib,ic->abc", ONLY_CPU)               \
    X(einsum, "() 3x4", "subscripts=,ij->ji", ",ij->ji", ONLY_CPU)                                \
    X(einsum, "2x3 3x4 4x2 2x3 3x2 2x3", "subscripts=ab,bc,cd,de,ef,fg", "ab,bc,cd,de,ef,fg->ag", \
      ONLY_CPU)                                                                                   \
    X(einsum, "2x2x2x2x2x2x2x3 2x2x2x2x2x2x3x2", "subscripts=abcdefgi,abcdefih",                  \
      "abcdefgi,abcdefih->gh", ONLY_CPU)                                                          \
    X(einsum, "3x0 0x4", "subscripts=ij,jk", "ij,jk->ik", ONLY_CPU)                               \
    X(einsum, "0x3 3", "subscripts=ij,j", "ij,j->i", ONLY_CPU)                                    \
    X(dot, "301 301", NULL, "i,i->", ONLY_CPU)                                                    \
    X(dot, "2x3x7 4x7x5", NULL, "abi,cid->abcd", NOT_SHARED)                                      \
    X(dot, "3x7 7", NULL, "ai,i->a", ONLY_CPU)                                                    \
    X(dot, "() 3x2", NULL, ",ab->ab", ONLY_CPU)                                                   \
    X(einsum, "2x67x65 2x67x3", "subscripts=bji,bjk->bik", "bji,bjk->bik", ONLY_CPU)              \
    X(vecdot, "3x5x131 5x131", NULL, "ijk,jk->ij", ONLY_CPU)                                      \
    X(vecdot, "4x1x9 3x9", NULL, "abi,bi->ab", ONLY_CPU)                                          \
    X(vecdot, "9x4 9x4", "axis=0", "ia,ia->a", NOT_SHARED)                                        \
    X(outer, "7 9", NULL, "i,j->ij", NOT_SHARED)                                                  \
    X(tensordot, "3x4x5 4x5x6", NULL, "aij,ijb->ab", NOT_SHARED)                                  \
    X(tensordot, "3x2 4", "axes=0", "ab,c->abc", ONLY_CPU)                                        \
    X(tensordot, "3x4x5 5x6x3", "left_axes=0,-1 right_axes=2,0", "iaj,jbi->ab", ONLY_CPU)

static const op_case contractions[];

static expectation contraction_reference(const op_case *row, const tensor *inputs) {
#define MEANING(op, shapes, arguments, meaning, where) meaning,
    static const char *const meanings[] = {CONTRACTIONS(MEANING)};
    return sum_over_letters(meanings[row - contractions], inputs, !strcmp(row->op, "vecdot"));
}

#define EVERYDAY (TYPE(F32) | TYPE(C128) | TYPE(I16))
#define CONTRACTION(op, shapes, arguments, meaning, where) \
    {#op, EVERYDAY, shapes, arguments, contraction_reference, .only = (where)},
static const op_case contractions[] = {CONTRACTIONS(CONTRACTION)};

CASE_TABLE(products, contractions)

static expectation einsum_reference(const op_case *row, const tensor *inputs) {
    return sum_over_letters(case_text(row, "subscripts"), inputs, false);
}

static expectation trace_reference(const op_case *row, const tensor *inputs) {
    kiln_dtype dtype = type_in(inputs->dtype, SIGNED_TYPES) ? KILN_I64 : inputs->dtype;
    expectation expected = expectation_create(dtype, inputs->rank - 2, inputs->shape);
    int64_t rows = inputs->shape[inputs->rank - 2], columns = inputs->shape[inputs->rank - 1];
    for (int64_t index = 0; index < expected.form.count; index++) {
        term sum = {0};
        for (int64_t i = 0; i < rows * columns; i++)
            if (i % columns - i / columns == (int64_t)case_number(row, "offset"))
                sum = term_plus(sum, term_at(inputs, index * rows * columns + i));
        expect_term(&expected, index, sum, 4);
    }
    return expected;
}

/* The first operand has the result's shape. */
static expectation cross_reference(const op_case *row, const tensor *inputs) {
    expectation expected = expectation_create(inputs->dtype, inputs->rank, inputs->shape);
    int axis = ((int)case_number(row, "axis") + inputs->rank) % inputs->rank;
    for (int64_t index = 0, at[KILN_MAX_RANK]; index < inputs->count; index++) {
        tensor_unravel(inputs, index, at);
        term parts[2][2];
        for (int later = 0; later < 2; later++) {
            at[axis] = (at[axis] + 1) % 3;
            for (int i = 0; i < 2; i++)
                parts[i][later] = term_at(&inputs[i], tensor_locate(&inputs[i], inputs->rank, at));
        }
        term behind = term_times(term_of_number(-1), term_times(parts[0][1], parts[1][0]));
        expect_term(&expected, index, term_plus(term_times(parts[0][0], parts[1][1]), behind), 4);
    }
    return expected;
}

static expectation power_reference(const op_case *row, const tensor *inputs) {
    expectation expected = expectation_create(inputs->dtype, inputs->rank, inputs->shape);
    int64_t side = inputs->shape[inputs->rank - 1];
    int exponent = (int)case_number(row, "exponent");
    for (int64_t start = 0; start < inputs->count; start += side) {
        term line[32] = {0};
        line[start / side % side] = term_of_number(1);
        for (int round = 0; round < exponent; round++) {
            term next[32] = {0};
            for (int64_t i = 0; i < side * side; i++)
                next[i % side] = term_plus(
                    next[i % side],
                    term_times(line[i / side], term_at(inputs, start - start % (side * side) + i)));
            memcpy(line, next, sizeof line);
        }
        for (int64_t i = 0; i < side; i++) expect_term(&expected, start + i, line[i], exponent);
    }
    return expected;
}

static const op_case matrix_functions[] = {
    {"einsum", NUMBER_TYPES | TYPE(BOOL), "3x2x2 2x4 4x3", "subscripts=ijs,jk,ki->i",
     einsum_reference, .only = ONLY_CPU},
    {"trace", EVERYDAY, "3x9x9", NULL, trace_reference, .only = NOT_SHARED},
    {"trace", EVERYDAY, "5x9", "offset=6", trace_reference, .only = ONLY_CPU},
    {"trace", EVERYDAY, "2x9x5", "offset=-2", trace_reference, .only = ONLY_CPU},
    {"trace", EVERYDAY, "2x4x5", "offset=-9223372036854775808", trace_reference, .only = ONLY_CPU},
    {"trace", EVERYDAY, "2x0x5", NULL, trace_reference, .only = ONLY_CPU},
    {"cross", EVERYDAY | TYPE(F16), "301x3 3", NULL, cross_reference, .only = NOT_SHARED},
    {"cross", EVERYDAY, "2x3x5 3x1", "axis=-2", cross_reference, .only = ONLY_CPU},
    {"cross", EVERYDAY, "37x3 37x3", NULL, cross_reference, .only = ONLY_CPU},
    {"cross", EVERYDAY, "2x3x37 2x3x37", "axis=1", cross_reference, .only = NOT_SHARED},
    {"cross", EVERYDAY, "3 3", "axis=0", cross_reference, .only = ONLY_CPU},
    {"cross", EVERYDAY, "0x3 3", NULL, cross_reference, .only = ONLY_CPU},
    {"matrix_power", EVERYDAY, "2x3x3", "exponent=0", power_reference, .only = ONLY_CPU},
    {"matrix_power", EVERYDAY, "4x4", "exponent=1", power_reference, .only = NOT_SHARED},
    {"matrix_power", EVERYDAY, "2x0x0", "exponent=0", power_reference, .only = ONLY_CPU},
    {"matrix_power", EVERYDAY, "5x3x3", "exponent=6", power_reference, .only = NOT_SHARED},
    {"matrix_power", EVERYDAY, "19x19", "exponent=5", power_reference, .only = ONLY_CPU},
};

CASE_TABLE(products, matrix_functions)
