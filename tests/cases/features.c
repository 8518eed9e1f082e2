/* The case table's rows for the detectors and matching. */
#include "tests/cases/features_reference.h"

#include <math.h>

/* Blocks of a few shades, so that scores tie, with noise on some. Every type holds the values. */
static void fill_blocks(tensor *image, int count, generator *source) {
    (void)count;
    int64_t width = image->shape[1 + (image->rank == 4)];
    for (int64_t i = 0; i < image->count; i++) {
        generator block = {(uint64_t)(i / width / 5 * 1009 + i % width / 7)};
        int64_t shade = random_below(&block, 4), is_noisy = random_below(&block, 3) == 0;
        tensor_set(image, i, 25 * shade + is_noisy * random_below(source, 50));
    }
}

static void fill_spoilt(tensor *image, int count, generator *source) {
    (void)count;
    fill_plain(image, source);
    for (int i = 0; i < 30; i++)
        tensor_set(image, random_below(source, image->count),
                   i % 3 == 0   ? NAN
                   : i % 3 == 1 ? INFINITY
                                : -INFINITY);
}

/* Descriptors with few bits, so that distances tie, and counts from -1 to beyond the rows. */
static void fill_counted(tensor *inputs, int count, generator *source) {
    for (int side = 0; side < 2; side++)
        for (int64_t i = 0; i < inputs[side].count; i++)
            tensor_set(&inputs[side], i, random_below(source, 8) == 0);
    for (int side = 2; side < count; side++) {
        tensor counts = tensor_create(KILN_I64, inputs[side].rank, inputs[side].shape);
        const int64_t choices[] = {inputs[side - 2].shape[inputs[side - 2].rank - 2] * 2 / 3, 1,
                                   1000, -1};
        for (int64_t i = 0; i < counts.count; i++)
            tensor_set(&counts, i, choices[(i + side % 2 * 2 * (i > 0)) % 4]);
        tensor_free(&inputs[side]);
        inputs[side] = counts;
    }
}

/* The greatest distance that there can be. */
static void fill_opposite(tensor *inputs, int count, generator *source) {
    (void)count, (void)source;
    for (int64_t i = 0; i < inputs->count; i++) tensor_set(inputs, i, 255);
}

/* Every backend must give the baseline's bits. Other tests show that those are right. */
static expectation baseline_orb(const op_case *row, const tensor *image) {
    kiln_context *context = open_backend(CPU_BASELINE);
    kiln_scope *s = kiln_begin(context);
    kiln_orb_options options = {case_number(row, "white"), case_number(row, "threshold"),
                                case_number(row, "scale_step"), (int)case_number(row, "levels")};
    kiln_array results[3];
    kiln_orb(s, kiln_from(s, image->data, image->dtype, image->rank, image->shape),
             (int64_t)case_number(row, "max_points"), &options, &results[0], &results[1],
             &results[2]);
    tensor found = tensor_read(s, results[row->result]);
    expectation result = expectation_create(found.dtype, found.rank, found.shape);
    bool any = false;
    for (int64_t i = 0; i < found.count; i++)
        any |= (result.values[i] = tensor_get(&found, i)) != 0;
    ck_assert(any);
    tensor_free(&found);
    ASSERT_OK(kiln_end(s));
    close_backend(context, CPU_BASELINE);
    return result;
}

enum { BYTES = TYPE(U8), FLOATS = TYPE(F32), BOTH = BYTES | FLOATS, AS_CPU = 1 << OPENCL_SHARED };

#define FAST(types, shape, arguments, ...) \
    { "fast", types, shape, arguments, fast_reference, __VA_ARGS__ }
#define ORB(types, shape, arguments, ...) \
    { "orb", types, shape, arguments, baseline_orb, __VA_ARGS__ }
#define MATCH(shapes, ...) \
    { "match_hamming", BYTES, shapes, NULL, match_reference, __VA_ARGS__ }
#define EACH_RESULT(ROW, ...) \
    ROW(__VA_ARGS__, .result = 0), ROW(__VA_ARGS__, .result = 1), ROW(__VA_ARGS__, .result = 2)
#define ARC(length)                                                                        \
    FAST(BOTH, "31x90", "threshold=0 suppress=false arc=" #length, NULL, .only = ONLY_CPU, \
         .result = length % 2)

/* Each type and arc is a build, so OpenCL takes arcs of 9 in u8 and of 12 in f32. */
static const op_case fast_rows[] = {
    EACH_RESULT(FAST, BYTES, "37x71", NULL, fill_blocks),
    EACH_RESULT(FAST, BYTES, "3x21x40x1", "suppress=false max_points=90", fill_blocks),
    FAST(BYTES, "70x39x1", "threshold=24.9 max_points=7", fill_blocks, .only = ONLY_CPU),
    FAST(BYTES, "7x7", "threshold=0", NULL, .result = 1),
    FAST(BYTES, "300x8", "threshold=5"),
    FAST(BYTES, "9x300", "threshold=255", NULL, .result = 2),
    FAST(BYTES, "150x530", "suppress=false max_points=30000"),
    FAST(BYTES, "150x530", "suppress=false max_points=2500"),
    FAST(BYTES, "200x530", "suppress=false max_points=20000", NULL, .only = ONLY_CPU),
    FAST(BYTES, "330x517", "max_points=40", fill_blocks),
    FAST(BYTES, "6x100x130x1", "max_points=200", fill_blocks, .only = ONLY_CPU),
    FAST(FLOATS, "40x67", "threshold=0.1 arc=12", fill_spoilt),
    FAST(FLOATS, "40x67", "threshold=0.1 arc=12 suppress=false", fill_spoilt, .result = 1),
    FAST(FLOATS, "190x290", "threshold=0 max_points=300", NULL, .only = ONLY_CPU),
    FAST(FLOATS, "190x290", "threshold=0 suppress=false max_points=60000", NULL, .only = ONLY_CPU),
    FAST(FLOATS, "30x11", "threshold=0.3", NULL, .only = ONLY_CPU),
    FAST(REAL_TYPES, "23x45", NULL, fill_blocks, .only = ONLY_CPU),
    ARC(10),
    ARC(11),
    ARC(12),
    ARC(13),
    ARC(14),
    ARC(15),
    ARC(16),
    EACH_RESULT(FAST, BYTES, "2x6x50x1", "max_points=3", NULL, .only = ONLY_CPU),
    EACH_RESULT(FAST, BYTES, "0x9x9x1", "max_points=3", NULL, .only = ONLY_CPU),
    EACH_RESULT(FAST, BYTES, "9x9", "max_points=0", NULL, .only = ONLY_CPU),
};
CASE_TABLE(features, fast_rows)

static const op_case orb_rows[] = {
    {"orb", BYTES, "90x131", "levels=1 max_points=30", orb_reference},
    {"orb", REAL_TYPES, "45x60", "levels=1 max_points=50", orb_reference, fill_blocks,
     .only = ONLY_CPU},
    {"orb", BYTES, "32x99", "max_points=4", orb_reference, .only = ONLY_CPU},
    EACH_RESULT(ORB, BYTES, "50x59", "max_points=24", fill_blocks),
    EACH_RESULT(ORB, BYTES, "3x97x141x1", "max_points=400 levels=16 scale_step=1.1", fill_blocks),
    ORB(BYTES, "139x1101", "max_points=3 scale_step=2", NULL, .result = 1),
    ORB(BYTES, "341x403", "max_points=2000 scale_step=1.7", NULL, .result = 1),
    ORB(BYTES, "70x70", "scale_step=1.001 levels=3 max_points=60", fill_blocks),
    ORB(FLOATS, "60x75", "white=1 threshold=0.05 max_points=40", fill_spoilt, .result = 1,
        .only = ONLY_CPU | AS_CPU),
};
CASE_TABLE(features, orb_rows)

static const op_case match_rows[] = {
    MATCH("37x32 41x32"),
    MATCH("37x32 41x32", NULL, .result = 1),
    MATCH("300x32 1100x32", fill_counted),
    MATCH("1x64 3000x64"),
    MATCH("18x61 20x61", NULL, .result = 1, .only = ONLY_CPU | AS_CPU),
    MATCH("18x60 20x60", NULL, .result = 1),
    MATCH("9x12 1x12", NULL, .result = 1),
    MATCH("2x4 270000x4", fill_counted),
    MATCH("10x1024 19x1024", fill_opposite, .result = 1, .only = ONLY_CPU),
    MATCH("2x1024 19x1024"),
    MATCH("4x21x8 4x150x8 4 4", fill_counted),
    MATCH("21x8 4x30x8 () 4", fill_counted, .result = 1),
    MATCH("3x21x5 1x30x5 3", fill_counted, .only = ONLY_CPU),
    MATCH("5x32 0x32", NULL, .only = ONLY_CPU),
    MATCH("5x32 0x32", NULL, .only = ONLY_CPU, .result = 1),
    MATCH("0x32 5x32", NULL, .only = ONLY_CPU),
};
CASE_TABLE(features, match_rows)
