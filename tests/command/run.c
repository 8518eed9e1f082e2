/* kiln run, on files as other programs write them. */
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

#include <png.h>
#include <stdio.h>

static void write_npy(const char *path, int version, const char *header, const void *data,
                      size_t bytes) {
    char file[512] = "\x93NUMPY";
    size_t start = version == 1 ? 10 : 12, length = strlen(header);
    file[6] = (char)version;
    file[8] = (char)length;
    snprintf(file + start, sizeof file - start, "%s", header);
    memcpy(file + start + length, data, bytes);
    write_bytes(path, file, start + length + bytes);
}

#define HEADER(descr, order, shape) \
    "{'descr': '" descr "', 'fortran_order': " order ", 'shape': " shape ", }\n"

/* The file must be as NumPy saves it: a header of 128 bytes, and then the data. */
static void assert_npy(const char *path, const char *header, const void *data, size_t bytes) {
    char file[512], expected[129];
    FILE *stream = fopen(path, "rb");
    ck_assert_ptr_nonnull(stream);
    ck_assert_uint_eq(fread(file, 1, sizeof file, stream), 128 + bytes);
    fclose(stream);
    snprintf(expected, sizeof expected, "%-117.*s\n", (int)strlen(header) - 1, header);
    ck_assert_mem_eq(file, "\x93NUMPY\1\0\x76\0", 10);
    ck_assert_mem_eq(file + 10, expected, 118);
    ck_assert_mem_eq(file + 128, data, bytes);
}

static const int16_t matrix[] = {3, 1, 2, 6, 5, 260};

static void start(void) {
    enter_scratch_directory();
    write_npy("a.npy", 1, HEADER("<i2", "False", "(2, 3)"), matrix, sizeof matrix);
}

TEST(run, every_spelling_of_an_array_reads_the_same) {
    start();
    write_npy("columns.npy", 1, HEADER("<i2", "True", "(2, 3)"), (int16_t[]){3, 6, 1, 5, 2, 260},
              12);
    write_npy("big.npy", 2, HEADER(">i2", "False", "(2, 3)"), "\0\3\0\1\0\2\0\6\0\5\1\4", 12);
    write_npy("loose.NPY", 3, "{\"shape\":(2L,3L,),\"fortran_order\":False,\"descr\":\"=i2\"}  ",
              matrix, 12);
    ASSERT_SHELL("for f in columns.npy big.npy loose.NPY; do $KILN run copy $f -o $f.out.npy; done;"
                 "cat a.npy | $KILN run copy /dev/stdin -o b.npy && for f in *.out.npy; do cmp $f "
                 "b.npy; done | wc -c",
                 0, "0");
    assert_npy("b.npy", HEADER("<i2", "False", "(2, 3)"), matrix, sizeof matrix);
    assert_npy("loose.NPY.out.npy", HEADER("<i2", "False", "(2, 3)"), matrix, sizeof matrix);
    write_npy("complex.npy", 1, HEADER(">c8", "False", "()"), "\x3f\x80\0\0\x40\0\0\0", 8);
    ASSERT_SHELL("$KILN run conj complex.npy -o b.npy", 0, "");
    assert_npy("b.npy", HEADER("<c8", "False", "()"), (float[]){1, -2}, 8);
    write_npy("empty.npy", 1, HEADER("|b1", "False", "(0,)"), "", 0);
    ASSERT_SHELL("$KILN run logical_not empty.npy -o b.npy", 0, "");
    assert_npy("b.npy", HEADER("|b1", "False", "(0,)"), "", 0);
}

TEST(run, options_reach_the_op) {
    start();
    ASSERT_SHELL("$KILN run sum a.npy -o b.npy", 0, "");
    assert_npy("b.npy", HEADER("<i8", "False", "()"), (int64_t[]){277}, 8);
    ASSERT_SHELL("KILN_LOG=1 $KILN run sum a.npy --axis 0 --on opencl -o b.npy", 0, "on opencl:");
    assert_npy("b.npy", HEADER("<i8", "False", "(3,)"), (int64_t[]){9, 6, 262}, 24);
    ASSERT_SHELL("$KILN run sort a.npy --axis -1 --descending -o a.npy --time", 0, "median_ms=0.");
    assert_npy("a.npy", HEADER("<i2", "False", "(2, 3)"), (int16_t[]){3, 2, 1, 260, 6, 5}, 12);
    ASSERT_SHELL("$KILN run bilateral a.npy --radius=1 --sigma-space 2.5 --sigma-range 0.01 "
                 "--border WRAP -o b.npy && cmp a.npy b.npy",
                 0, "");
    ASSERT_SHELL("$KILN run --help", 0, "--sigma-space X");
}

static void write_png(const char *path, png_uint_32 format, const void *pixels,
                      const void *palette) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = 2,
                       .height = 1,
                       .format = format,
                       .colormap_entries = 2};
    ck_assert(png_image_write_to_file(&image, path, 0, pixels, 0, palette));
}

TEST(run, png_keeps_its_samples) {
    start();
    const uint8_t colours[] = {1, 2, 3, 250, 251, 252};
    write_png("rgb.png", PNG_FORMAT_RGB, colours, NULL);
    write_png("palette.png", PNG_FORMAT_RGB_COLORMAP, "\0\1", colours);
    write_png("deep.png", PNG_FORMAT_LINEAR_Y, (uint16_t[]){258, 65000}, NULL);
    ASSERT_SHELL("$KILN run copy palette.png -o b.npy", 0, "");
    assert_npy("b.npy", HEADER("|u1", "False", "(1, 2, 3)"), colours, 6);
    ASSERT_SHELL("$KILN run resize rgb.png --height 2 --width 1 --method nearest -o b.PNG && $KILN "
                 "run copy b.PNG -o b.npy",
                 0, "");
    assert_npy("b.npy", HEADER("|u1", "False", "(2, 1, 3)"),
               (uint8_t[]){250, 251, 252, 250, 251, 252}, 6);
    ASSERT_SHELL("$KILN run flip deep.png -o b.png && $KILN run copy b.png -o b.npy", 0, "");
    assert_npy("b.npy", HEADER("<u2", "False", "(1, 2)"), (uint16_t[]){65000, 258}, 4);
    ASSERT_SHELL("head -c 70 rgb.png >cut.png; $KILN run copy cut.png -o c.npy", 1,
                 "cut.png: the file is cut short");
}

TEST(run, bad_files_are_named_with_their_cause) {
    static const char *const files[][2] = {
        {HEADER("<i2", "False", "(2, 4)"), "cut short"},
        {HEADER("<U3", "False", "(1,)"), "type '<U3'"},
        {HEADER("<f16", "False", "()"), "type '<f16'"},
        {"{'descr': [('a', '<i2')], 'fortran_order': False, 'shape': (1,), }", "records"},
        {HEADER("<i2", "False", "(1,1,1,1,1,1,1,1,1)"), "more than 8 axes"},
        {HEADER("<i2", "False", "(-1,)"), "malformed"},
        {HEADER("<i2", "False", "(4294967296, 4294967296)"), "too large"},
        {HEADER("<i2", "False", "(0, 99999999999999999999)"), "limit"},
        {"{'descr': '<i2', 'shape': (1,)}", "malformed"},
        {"{'descr': '<i2", "malformed"},
    };
    start();
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        write_npy("bad.npy", 1, files[i][0], matrix, sizeof matrix);
        ASSERT_SHELL("$KILN run copy bad.npy -o b.npy", 1, files[i][1]);
        ck_assert_ptr_nonnull(strstr(shell_output, "bad.npy"));
    }
    ASSERT_SHELL("head -c 9 a.npy >bad.npy; $KILN run copy bad.npy -o b.npy", 1, "cut short");
    ASSERT_SHELL("echo 1,2 >bad.npy; $KILN run copy bad.npy -o b.npy", 1, "neither");
    ASSERT_SHELL("$KILN run copy absent.npy -o b.npy", 1, "absent.npy: No such file");
    ASSERT_SHELL("$KILN run copy . -o b.npy", 1, "directory");
    ASSERT_SHELL("echo *", 0, "a.npy bad.npy\n");
}

TEST(run, a_failure_leaves_the_old_output) {
    start();
    ASSERT_SHELL("echo old | tee b.npy >b.png; $KILN run matmul a.npy a.npy -o b.npy", 1,
                 "matmul:");
    ASSERT_SHELL("$KILN run copy a.npy -o b.png", 1, "PNG holds u8 or u16, not i16");
    ASSERT_SHELL(
        "trap '' XFSZ; ulimit -f 1; $KILN run broadcast_to a.npy --shape 9999,2,3 -o b.npy", 1,
        "cannot write b.npy");
    ASSERT_SHELL("$KILN run copy a.npy -o b.jpg", 2, ".npy or .png");
    ASSERT_SHELL("$KILN run add a.npy -o b.npy", 2, "takes 2 input files");
    ASSERT_SHELL("$KILN run sum a.npy --axes 0 -o b.npy", 2, "no option --axes");
    ASSERT_SHELL("$KILN run sum a.npy -o", 2, "needs a value");
    ASSERT_SHELL("$KILN run sum a.npy --time=false", 2, "takes no value");
    ASSERT_SHELL("$KILN run plus a.npy -o b.npy", 2, "no op");
    ASSERT_SHELL("echo *; cat b.npy b.png", 0, "a.npy b.npy b.png\nold\nold\n");
}
