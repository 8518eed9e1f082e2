/* The installed library, as another program meets it. */
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

#include <stdlib.h>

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
    ASSERT_SHELL("printf '#include <kiln/kiln.h>\\n#include <kiln/opencl.h>\\n' >both.c && "
                 "flags='-Iusr/include -Wall -Wextra -pedantic -Werror -fsyntax-only' && "
                 "cc $flags -std=c99 both.c && c++ $flags -std=c++11 -x c++ both.c && readelf -d "
                 "usr/lib/libkiln.so",
                 0, "soname: [libkiln.so.0]");
    ASSERT_SHELL(
        "export PKG_CONFIG_PATH=usr/lib/pkgconfig; cc $KILN_TEST_CFLAGS energy.c $(pkg-config "
        "--cflags --libs --static kiln | sed s/-lkiln/-l:libkiln.a/) -o static && ./static",
        0, "14 77");
}

TEST(install, cmake_finds_a_staged_install_and_uninstall_leaves_no_file) {
    enter_scratch_directory();
    setenv("MAKEFLAGS", "", 1);
    ASSERT_SHELL("make -s -o all -C \"$ROOT\" BUILD=\"$BUILD\" DESTDIR=\"$PWD/a stage\" "
                 "PREFIX=/opt/kiln install && grep '^.TH' a*/opt/kiln/share/man/man1/kiln.1",
                 0, KILN_VERSION);
    ASSERT_SHELL("printf 'cmake_minimum_required(VERSION 3.10)\\nproject(p C)\\nfind_package(Kiln "
                 "0.1 REQUIRED)\\nadd_executable(energy %s)\\n"
                 "target_link_libraries(energy Kiln::kiln)\\n' \"$ROOT/examples/energy.c\" "
                 ">CMakeLists.txt && "
                 "CFLAGS=$KILN_TEST_CFLAGS cmake -B made -DCMAKE_PREFIX_PATH=\"$PWD/a "
                 "stage/opt/kiln\" && cmake --build made && made/energy",
                 0, "14 77");
    ASSERT_SHELL("make -s -C \"$ROOT\" DESTDIR=\"$PWD/a stage\" PREFIX=/opt/kiln uninstall && find "
                 "a* ! -type d | wc -l",
                 0, "0\n");
    ck_assert_str_eq(shell_output, "0\n");
}
