/* The program cache. */
#include "src/core/disk_cache.h"
#include "src/graph/context.h"
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

#include <glob.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static kiln_context *open_cached(const char *directory) {
    return open_with(&(kiln_options){.on = "opencl", .cache_directory = directory});
}

/* Runs one kernel twice, closes the context, and returns how many programs came from source. */
static int builds_in(kiln_context *context) {
    kiln_scope *s = kiln_begin(context);
    assert_filled(s, kiln_mul(s, filled(s, KILN_F32, 3, 3), kiln_scalar(s, 0.5)), 1.5);
    assert_filled(s, kiln_mul(s, filled(s, KILN_F32, 2, 3), kiln_scalar(s, 0.25)), 0.75);
    ASSERT_OK(kiln_end(s));
    kiln_counters counters = counters_of(context);
    ck_assert_uint_eq(counters.programs_built + counters.programs_loaded, 1);
    close_backend(context, OPENCL_SHARED);
    return (int)counters.programs_built;
}

TEST(cache, processes_share_it_and_a_later_one_builds_nothing) {
    enter_scratch_directory();
    pid_t children[4];
    for (int i = 0; i < 4; i++)
        if ((children[i] = fork()) == 0) _exit(builds_in(open_cached("new/cache")) > 1);
    for (int i = 0; i < 4; i++) assert_child_succeeds(children[i]);
    ASSERT_SHELL("ls new/cache/kiln-programs | wc -l; stat -c %a new/cache/kiln-programs", 0,
                 "1\n700");
    ck_assert_int_eq(builds_in(open_cached("new/cache")), 0);
}

TEST(cache, a_damaged_entry_is_rebuilt) {
    static const char *const damages[] = {
        "truncate -s 1000 cache/*/*",
        "truncate -s 0 cache/*/*",
        "printf damage | dd of=\"$(echo cache/*/*)\" bs=1 seek=500 conv=notrunc",
    };
    enter_scratch_directory();
    ck_assert_int_eq(builds_in(open_cached("cache")), 1);
    for (size_t i = 0; i < sizeof damages / sizeof *damages; i++) {
        ASSERT_SHELL(damages[i], 0, "");
        ck_assert_int_eq(builds_in(open_cached("cache")), 1);
        ck_assert_int_eq(builds_in(open_cached("cache")), 0);
    }
}

TEST(cache, a_mutated_entry_is_a_miss) {
    enum { BINARY_BYTES = 200, ROOM = 2 * BINARY_BYTES, ROUNDS = 3000 };
    generator source = {8};
    unsigned char binary[BINARY_BYTES], entry[ROOM] = {0}, mutated[ROOM];
    for (int i = 0; i < BINARY_BYTES; i++) binary[i] = (unsigned char)random_bits(&source);
    const XXH128_hash_t key = disk_cache_key((const char *[]){"source", NULL});
    enter_scratch_directory();
    disk_cache_store(".", key, binary, sizeof binary);
    glob_t found;
    ck_assert_int_eq(glob("kiln-programs/*", 0, NULL, &found), 0);
    FILE *file = fopen(found.gl_pathv[0], "rb");
    ck_assert_ptr_nonnull(file);
    const size_t length = fread(entry, 1, sizeof entry, file);
    fclose(file);
    for (int round = 0; round < ROUNDS; round++) {
        size_t kept = random_below(&source, 3) ? length : (size_t)random_below(&source, ROOM),
               bytes;
        memcpy(mutated, entry, sizeof entry);
        for (int64_t flips = random_below(&source, 4); flips > 0; flips--)
            mutated[random_below(&source, (int64_t)length)] ^= 1U << random_below(&source, 8);
        write_bytes(found.gl_pathv[0], mutated, kept);
        unsigned char *loaded = disk_cache_load(".", key, &bytes);
        ck_assert_int_eq(loaded != NULL, kept == length && memcmp(mutated, entry, length) == 0);
        ck_assert(!loaded || (bytes == sizeof binary && memcmp(loaded, binary, bytes) == 0));
        free(loaded);
    }
    ck_assert_int_eq(truncate(found.gl_pathv[0], (off_t)1 << 36), 0);
    ck_assert_ptr_null(disk_cache_load(".", key, &(size_t){0}));
    globfree(&found);
}

TEST(cache, another_driver_or_other_options_miss) {
    enter_scratch_directory();
    ck_assert_int_eq(builds_in(open_cached("cache")), 1);
    kiln_context *context = open_cached("cache");
    memory_device(&context->machine.memory, context->machine.pinned)->driver[0] ^= 1;
    ck_assert_int_eq(builds_in(context), 1);
    ck_assert_int_eq(builds_in(open_with(&(kiln_options){
                         .on = "opencl", .cache_directory = "cache", .test.no_fp64 = true})),
                     1);
}

TEST(cache, an_unusable_or_public_directory_is_not_used) {
    enter_scratch_directory();
    ASSERT_SHELL("touch file; mkdir -p public/kiln-programs; chmod 777 public/kiln-programs", 0,
                 "");
    ck_assert_int_eq(builds_in(open_cached("file/cache")), 1);
    ck_assert_int_eq(builds_in(open_cached("public")), 1);
    ASSERT_SHELL("rmdir public/kiln-programs", 0, "");
    unsetenv("KILN_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    ck_assert_int_eq(builds_in(open_cached(NULL)), 1);
}

TEST(cache, old_entries_go_when_it_is_full_and_other_files_stay) {
    enter_scratch_directory();
    ASSERT_SHELL("mkdir -m 700 kiln-programs; cd kiln-programs; old=$(printf %032d 1); "
                 "new=$(printf %032d 2);"
                 "truncate -s 200M $old $new notes; touch -d 2001-01-01 $old notes; touch -d "
                 "2002-01-01 $new",
                 0, "");
    ck_assert_int_eq(builds_in(open_cached(".")), 1);
    ASSERT_SHELL("cd kiln-programs; test ! -e $(printf %032d 1) && ls $(printf %032d 2) notes "
                 ">/dev/null && ls | wc -l",
                 0, "3");
}

TEST(cache, a_decimal_comma_locale_changes_nothing) {
    enter_scratch_directory();
    ASSERT_SHELL("localedef -i de_DE -f ISO-8859-1 ./comma", 0, "");
    setenv("LOCPATH", ".", 1);
    ck_assert(setlocale(LC_NUMERIC, "comma"));
    ck_assert_int_eq(builds_in(open_cached("cache")), 1);
    kiln_context *context = open_backend(CPU_AVX2);
    kiln_scope *s = kiln_begin(context);
    kiln_array image = kiln_reshape(s, filled(s, KILN_U8, 4, 9), KILN_SHAPE(2, 2));
    assert_filled(
        s, kiln_call(s, "bilateral", 1, &image, 1, &(kiln_argument){"sigma_space", "0.5"}), 9);
    kiln_close(context);
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}
