/* The installed library, as another program meets it. */
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

TEST(install, the_libraries_export_only_kiln_names) {
    enter_scratch_directory();
    ASSERT_SHELL("(nm -D --defined-only $BUILD/lib/libkiln.so; nm -g --defined-only "
                 "$BUILD/lib/libkiln.a) | awk 'NF == 3 {print $3}' >names;"
                 "grep -v '^kiln_' names; grep -cx kiln_add names",
                 0, "2");
    ck_assert_str_eq(shell_output, "2\n");
}

TEST(install, programs_in_c99_and_cxx_build_against_it) {
    enter_scratch_directory();
    ASSERT_SHELL(
        "MAKEFLAGS= make -s -o all -C \"$ROOT\" BUILD=\"$BUILD\" PREFIX=\"$PWD/usr\" install", 0,
        "");
    ASSERT_SHELL("export PKG_CONFIG_PATH=usr/lib/pkgconfig LD_LIBRARY_PATH=usr/lib; "
                 "flags=\"$KILN_TEST_CFLAGS -Wall -Wextra -pedantic -Werror\";"
                 "cp \"$ROOT/examples/energy.c\" . && cc $flags -std=c99 energy.c $(pkg-config "
                 "--cflags --libs kiln) -o c &&"
                 "c++ $flags -std=c++11 -x c++ energy.c $(pkg-config --cflags --libs kiln) -o cxx "
                 "&& ./c && ./cxx && usr/bin/kiln version",
                 0, "14 77\n14 77\nkiln " KILN_VERSION);
}
