/* Printing. The expected texts are NumPy's. */
#include "tests/cases/manipulation_rules.h"
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"
#include <locale.h>
#include <math.h>

static void assert_text(kiln_scope *s, kiln_array array, const kiln_print_options *options,
                        const char *expected) {
    char text[1024];
    size_t length = kiln_format(s, array, options, text, sizeof text);
    ASSERT_OK(kiln_scope_status(s));
    ck_assert_str_eq(text, expected);
    ck_assert_uint_eq(length, strlen(expected));
}

TEST(print, each_kind_of_element_lines_up) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    assert_text(s, vector_of(s, KILN_BOOL, VALUES(1, 0)), NULL, "[ True False]");
    assert_text(s, vector_of(s, KILN_I8, VALUES(-128, 7)), NULL, "[-128    7]");
    assert_text(s, vector_of(s, KILN_U64, VALUES(UINT64_MAX)), NULL, "[18446744073709551615]");
    assert_text(s, kiln_from(s, (uint64_t[]){0, 1UL << 63}, KILN_I128, 0, NULL), NULL,
                "-170141183460469231731687303715884105728");
    assert_text(s, vector_of(s, KILN_F16, VALUES(0.1, 2)), NULL, "[0.1 2. ]");
    assert_text(s, vector_of(s, KILN_F32, VALUES(0.1, -12.25, 3)), NULL, "[  0.1  -12.25   3.  ]");
    assert_text(s, vector_of(s, KILN_F64, VALUES(1, NAN, -INFINITY)), NULL, "[  1.  nan -inf]");
    assert_text(s, vector_of(s, KILN_F64, VALUES(1.5, -1e100)), NULL, "[ 1.5e+000 -1.0e+100]");
    assert_text(s, kiln_from(s, (float[]){1, 2.5F, -3, -4}, KILN_C64, KILN_SHAPE(2)), NULL,
                "[ 1.+2.5j -3.-4.j ]");
    kiln_array third = vector_of(s, KILN_F64, VALUES(1.0L / 3));
    assert_text(s, third, NULL, "[0.33333333]");
    assert_text(s, third, &(kiln_print_options){.precision = 2}, "[0.33]");
    assert_text(s, kiln_zeros(s, KILN_F32, KILN_SHAPE(2, 0)), NULL, "[]");
    assert_text(s, kiln_scalar(s, 2.5), NULL, "2.5");
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

TEST(print, axes_nest_and_rows_wrap) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_arange(s, 0, 8, 1, KILN_I32);
    assert_text(s, kiln_transpose(s, kiln_reshape(s, x, KILN_SHAPE(2, 2, 2))), NULL,
                "[[[0 4]\n  [2 6]]\n\n [[1 5]\n  [3 7]]]");
    assert_text(s, x, &(kiln_print_options){.line_width = 11}, "[0 1 2 3 4\n 5 6 7]");
    kiln_array deep =
        kiln_reshape(s, kiln_arange(s, 0, 27, 1, KILN_U8), KILN_SHAPE(1, 1, 1, 1, 1, 3, 3, 3));
    assert_text(s, deep, &(kiln_print_options){.threshold = 9, .edge_items = 1},
                "[[[[[[[[ 0 ...  2]\n       ...\n       [ 6 ...  8]]\n\n      ...\n\n"
                "      [[18 ... 20]\n       ...\n       [24 ... 26]]]]]]]]");
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}

/* The whole sum would take 4 TB. */
TEST_EACH(print, a_summary_computes_only_what_it_shows, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    kiln_scope *s = kiln_begin(context);
    kiln_array row = kiln_arange(s, 0, 1e6, 1, KILN_F32);
    assert_text(s, kiln_sub(s, row, kiln_expand_dims(s, row, 1)),
                &(kiln_print_options){.edge_items = 1},
                "[[      0. ...  999999.]\n ...\n [-999999. ...       0.]]");
    ASSERT_OK(kiln_end(s));
    close_backend(context, _i);
}

TEST(print, buffers_and_files_get_the_text) {
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *outer = kiln_begin(context);
    kiln_array x = vector_of(outer, KILN_F32, VALUES(1.5, 2.5));
    char text[32] = "untouched";
    ck_assert_uint_eq(kiln_format(outer, x, NULL, NULL, 0), 9);
    ck_assert_uint_eq(kiln_format(outer, x, NULL, text, 4), 9);
    ck_assert_mem_eq(text, "[1.\0uched", 9);
    FILE *file = fmemopen(text, sizeof text, "w");
    ASSERT_OK(kiln_print(outer, x, NULL, file));
    fclose(file);
    ck_assert_str_eq(text, "[1.5 2.5]\n");
    file = fmemopen(text, sizeof text, "r");
    ASSERT_REFUSED(kiln_print(s, x, NULL, file), KILN_ERROR_ARGUMENT, "could not be written");
    fclose(file);
    ASSERT_REFUSED(kiln_print(s, x, NULL, NULL), KILN_ERROR_ARGUMENT, "NULL");
    ASSERT_REFUSED(kiln_format(s, x, NULL, NULL, 1), KILN_ERROR_ARGUMENT, "NULL");
    ASSERT_REFUSED(kiln_format(s, x, &(kiln_print_options){.precision = 18}, text, sizeof text),
                   KILN_ERROR_ARGUMENT, "precision");
    ck_assert_str_eq(text, "");
    ASSERT_OK(kiln_end(outer));
    close_backend(context, CPU_AVX2);
}

TEST(print, a_decimal_comma_locale_changes_nothing) {
    enter_scratch_directory();
    ASSERT_SHELL("localedef -i de_DE -f ISO-8859-1 ./comma", 0, "");
    setenv("LOCPATH", ".", 1);
    ck_assert(setlocale(LC_NUMERIC, "comma"));
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    assert_text(s, vector_of(s, KILN_F32, VALUES(0.1, 2)), NULL, "[0.1 2. ]");
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_AVX2);
}
