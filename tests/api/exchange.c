/* DLPack and .npy through the API. tests/command/run.c has the spellings of .npy. */
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

#include <dlpack/dlpack.h>
#include <stdlib.h>

static void count_deletion(DLManagedTensor *self) { ++*(int *)self->manager_ctx; }

TEST(exchange, a_transposed_tensor_goes_round_with_no_copy) {
    float data[] = {9, 1, 2, 3, 4, 5, 6};
    int deletions = 0;
    DLManagedTensor given = {
        {data, {kDLCPU}, 2, {kDLFloat, 32, 1}, (int64_t[]){3, 2}, (int64_t[]){1, 3}, sizeof(float)},
        &deletions,
        count_deletion};
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array x = kiln_from_dlpack(s, &given);
    assert_values(s, x, KILN_F32, VALUES(1, 4, 2, 5, 3, 6));
    DLManagedTensor *lent = kiln_to_dlpack(s, x);
    ck_assert(lent->dl_tensor.data == data + 1 && lent->dl_tensor.strides[1] == 3 &&
              lent->dl_tensor.shape[0] == 3);
    kiln_close(context);
    ck_assert_int_eq(deletions, 0);
    lent->deleter(lent);
    ck_assert_int_eq(deletions, 1);
}

TEST_EACH(exchange, a_result_outlives_its_context_or_comes_back_to_it, 2) {
    kiln_context *context = open_backend(_i ? OPENCL_DISCRETE : CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    float data[] = {1, 2};
    kiln_array x = kiln_borrow(s, data, KILN_F32, KILN_SHAPE(2), NULL);
    DLManagedTensor *negated = kiln_to_dlpack(s, kiln_neg(s, x)), *copied = kiln_to_dlpack(s, x);
    ck_assert_ptr_ne(copied->dl_tensor.data, data);
    assert_values(s, kiln_from_dlpack(s, copied), KILN_F32, VALUES(1, 2));
    ASSERT_OK(kiln_end(s));
    kiln_close(context);
    const float *values = negated->dl_tensor.data;
    ck_assert(values[0] == -1 && values[1] == -2);
    negated->deleter(negated);
}

TEST(exchange, a_refused_tensor_is_still_deleted_once) {
    int deletions = 0;
    DLManagedTensor given = {
        {&deletions, {kDLCPU}, 0, {kDLBfloat, 16, 1}}, &deletions, count_deletion};
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_from_dlpack(s, &given);
    ASSERT_FAILS(kiln_scope_status(s), KILN_ERROR_TYPE, "no type for code 4");
    kiln_from_dlpack(s, &given);
    ck_assert_int_eq(deletions, 2);
    kiln_close(context);
}

TEST(exchange, npy_files_are_saved_and_loaded) {
    enter_scratch_directory();
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    ASSERT_OK(kiln_save_npy(s, kiln_flip(s, vector_of(s, KILN_I16, VALUES(1, 2, 3)), 0), "a.npy"));
    assert_values(s, kiln_load_npy(s, "a.npy"), KILN_I16, VALUES(3, 2, 1));
    ASSERT_FAILS(kiln_save_npy(s, filled(s, KILN_U128, 1, 0), "a.npy"), KILN_ERROR_TYPE, "no type");
    s = kiln_begin(context);
    assert_values(s, kiln_load_npy(s, "a.npy"), KILN_I16, VALUES(3, 2, 1));
    kiln_load_npy(s, "b.npy");
    ASSERT_FAILS(kiln_end(s), KILN_ERROR_FILE, "b.npy: No such file");
    kiln_close(context);
}

TEST(exchange, a_mutated_npy_file_gives_an_array_or_an_error) {
    static const char letters[] = "(),:'{}0123456789 <>|fiucbTrueFalsL-\0\xff";
    kiln_context *context = open_with(&(kiln_options){.on = "cpu", .memory_budget = 1 << 26});
    kiln_scope *s = kiln_begin(context);
    char clean[256] = "", file[sizeof clean];
    FILE *stream = fmemopen(clean, sizeof clean, "w");
    ASSERT_OK(
        kiln_write_npy(s, kiln_reshape(s, filled(s, KILN_F32, 6, 1), KILN_SHAPE(2, 3)), stream));
    fclose(stream);
    ASSERT_OK(kiln_end(s));
    generator source = {3};
    int loaded = 0, rounds = 30000;
    for (int round = 0; round < rounds; round++) {
        memcpy(file, clean, sizeof file);
        for (int64_t changes = 1 + random_below(&source, 4); changes > 0; changes--) {
            int64_t place = random_below(&source, 80);
            if (round % 2) memmove(file + place + 1, file + place, 100 - place);
            file[place] = letters[random_below(&source, sizeof letters)];
        }
        stream =
            fmemopen(file, round % 5 ? sizeof file : 1 + (size_t)random_below(&source, 160), "r");
        s = kiln_begin(context);
        kiln_array array = kiln_read_npy(s, stream);
        if (kiln_scope_status(s) == KILN_OK && ++loaded)
            ASSERT_OK(kiln_eval(s, 1, (kiln_array[]){kiln_copy(s, array)}));
        kiln_end(s);
        fclose(stream);
    }
    ck_assert(loaded > 100 && loaded < rounds / 2);
    close_clean(context);
}
