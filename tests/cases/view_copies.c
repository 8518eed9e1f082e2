/* Copies between layouts, byte for byte against a walk over every index. Buffers end where their
 * elements do, so the sanitizers see any stray access, and gaps in a target must stay untouched. */
#include "tests/support/arrays.h"
#include "tests/support/bench_rows.h"
#include <stdlib.h>

/* Strides count elements. A target with no strides is packed. */
typedef struct copy_case {
    int rank;
    int64_t shape[4], source[4], target[4];
} copy_case;

typedef struct buffer {
    unsigned char *bytes;
    int64_t length, first, strides[4];
} buffer;

static buffer make_buffer(const copy_case *copy, const int64_t *strides, int64_t size,
                          uint64_t seed) {
    buffer self = {.length = size};
    for (int axis = 0; axis < copy->rank; axis++) {
        int64_t reach = (copy->shape[axis] - 1) * (self.strides[axis] = strides[axis] * size);
        self.length += llabs(reach);
        if (reach < 0) self.first -= reach;
    }
    self.bytes = malloc(self.length);
    generator source = {seed};
    for (int64_t i = 0; i < self.length; i += 8)
        memcpy(self.bytes + i, &(uint64_t){random_bits(&source)},
               self.length - i < 8 ? self.length - i : 8);
    return self;
}

static void copy_plainly(const copy_case *copy, int axis, const buffer *from, int64_t source,
                         const buffer *to, int64_t target, int64_t size) {
    if (axis == copy->rank) {
        memcpy(to->bytes + target, from->bytes + source, size);
        return;
    }
    for (int64_t i = 0; i < copy->shape[axis]; i++)
        copy_plainly(copy, axis + 1, from, source + i * from->strides[axis], to,
                     target + i * to->strides[axis], size);
}

/* With `fused`, the copy passes through the interpreter as x | x. */
static void check_copy(kiln_context *context, copy_case copy, kiln_dtype dtype, bool fused) {
    int64_t size = (int64_t)kiln_dtype_size(dtype), stride = 1;
    bool packed = copy.target[0] == 0;
    for (int axis = copy.rank - 1; packed && axis >= 0; stride *= copy.shape[axis--])
        copy.target[axis] = stride;
    buffer from = make_buffer(&copy, copy.source, size, 1),
           to = make_buffer(&copy, copy.target, size, 2),
           wanted = make_buffer(&copy, copy.target, size, 2);
    copy_plainly(&copy, 0, &from, from.first, &wanted, wanted.first, size);
    kiln_scope *s = kiln_begin(context);
    kiln_array x =
        kiln_borrow(s, from.bytes + from.first, dtype, copy.rank, copy.shape, from.strides);
    ASSERT_OK(kiln_read_strided(s, fused ? kiln_bitwise_or(s, x, x) : kiln_copy(s, x),
                                to.bytes + to.first, to.strides));
    ASSERT_OK(kiln_end(s));
    ck_assert_msg(!memcmp(to.bytes, wanted.bytes, to.length), "%s, shape %ld %ld, strides %ld %ld",
                  kiln_dtype_name(dtype), copy.shape[0], copy.shape[1], copy.source[0],
                  copy.source[1]);
    free(from.bytes);
    free(to.bytes);
    free(wanted.bytes);
}

static const kiln_dtype sizes[] = {KILN_U8, KILN_U16, KILN_U32, KILN_U64, KILN_U128};

static const copy_case transposes[] = {
    {2, {131, 67}, {1, 131}},
    {2, {9, 1100}, {-1, 10}},
    {3, {33, 3, 70}, {1, -2400, 34}},
    {4, {2, 3, 17, 40}, {5000, 0, 1, -17}},
};

TEST_EACH(copies, every_pattern_of_short_rows, CPU_BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    for (int i = 0; i < 5; i++)
        for (int64_t columns = 1; columns <= 5; columns++)
            for (int64_t row = -6; row <= 6; row++)
                for (int64_t column = -2; column <= 4; column++)
                    check_copy(
                        context,
                        (copy_case){2, {70 + row, columns}, {row, column == 4 ? 99 : column}},
                        sizes[i], false);
    for (int64_t columns = 2; columns < 600; columns += 1 + columns / 8)
        check_copy(context, (copy_case){2, {9, columns}, {-601, 1}, {columns + 1, 1}}, KILN_U8,
                   false);
    close_backend(context, _i);
}

TEST_EACH(copies, thin_transposes_and_stepped_lines, CPU_BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    for (int i = 0; i < 5; i++)
        for (int64_t few = 2; few < 40; few += 1 + few / 6) {
            int64_t many = 250 + few;
            const copy_case copies[] = {
                {2, {many, few}, {1, many}},        {2, {many, few}, {1, -many}, {few + 3, 1}},
                {2, {few, many}, {1, few}},         {2, {few, many}, {2, 2 * few - 1}},
                {2, {3, few}, {2 * few, 2}},        {2, {3, few}, {few, -1}},
                {2, {3, few}, {-2 * few, -2}},      {2, {few, few}, {1, 0}, {few + 1, 1}},
                {3, {many, 3, few}, {1, many, 999}}};
            for (int j = 0; j < 9; j++) check_copy(context, copies[j], sizes[i], false);
        }
    close_backend(context, _i);
}

TEST_EACH(copies, transposes_and_batches, CPU_BACKEND_COUNT) {
    static const copy_case others[] = {
        {3, {301, 3, 3}, {9, 1, 3}},      {4, {5, 40, 2, 2}, {-200, 4, -2, 1}},
        {3, {50, 60, 3}, {3, 150, 1}},    {2, {3, 5000}, {1, 3}},
        {2, {70, 90}, {90, 1}, {-1, 71}}, {2, {70, 90}, {1, 70}, {200, -2}},
    };
    kiln_context *context = open_backend(_i);
    for (int i = 0; i < 9; i++) {
        for (int j = 0; j < 4; j++) check_copy(context, transposes[j], sizes[i % 5], i >= 5);
        for (int j = 0; j < 6; j++) check_copy(context, others[j], sizes[i % 5], i >= 5);
    }
    close_backend(context, _i);
}

/* Each is over the size from which stores are streamed, and none has rows of whole cache lines. */
TEST_EACH(copies, streamed_pieces_join_up, CPU_BACKEND_COUNT) {
    static const copy_case streamed[] = {
        {2, {1601, 1501}, {1, 1601}}, {2, {2401, 1001}, {1003, 1}, {1002, 1}},
        {2, {9001, 258}, {-258, -1}}, {3, {301, 401, 21}, {21, 6321, 1}},
        {2, {700001, 2}, {4, 3}},     {3, {5, 20001, 17}, {340017, 1, 20001}},
    };
    kiln_context *context = open_backend(_i);
    for (int i = 0; i < 6; i++) {
        if (!run_is_thorough() && i % CPU_BACKEND_COUNT != _i) continue;
        check_copy(context, streamed[i], i == 4 ? KILN_U128 : KILN_U64, false);
        if (i != 4) check_copy(context, streamed[i], KILN_U64, true);
    }
    close_backend(context, _i);
}

static void count_transposes(void *count, const char *message) {
    *(int *)count += strstr(message, "(transpose) on") != NULL;
}

TEST_EACH(copies, opencl_transposes_through_local_memory, 3) {
    backend which = _i == 0 ? OPENCL_SHARED : OPENCL_DISCRETE;
    kiln_options options = backend_options(which);
    int seen = 0, expected = 0;
    options.log = count_transposes;
    options.log_user = &seen;
    if (_i == 2) options.test.max_group_size = 1;
    kiln_context *context = open_with(&options);
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 4 && (run_is_thorough() || i == 2 * _i); j++, expected++)
            check_copy(context, transposes[j], sizes[i], false);
    ck_assert_int_eq(seen, expected);
    close_backend(context, which);
}

TEST(copies, the_benchmark_checks_its_rows) {
    assert_row_is_checked("Transpose_509x401_f32");
    assert_row_is_checked("Random_Uniform_100003_f64");
    assert_row_is_checked("Random_Normal_1000003_f64");
    assert_row_is_checked("Random_Integers_3000017_i32");
}
