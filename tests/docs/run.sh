#!/bin/sh
# Usage: run.sh ROOT BUILD. In the current folder, compiles and runs each block of C in the manual. A
# whole program must print the text block that follows it.
set -eu
awk 'FNR == 1 { page = FILENAME; sub(/.*\//, "", page); sub(/\.md$/, "", page); name = "" }
     /^```c$/ { name = page "-" FNR; file = name ".c"; next }
     /^```text$/ && name { file = name ".txt"; name = ""; next }
     /^```/ { file = ""; next }
     file { print >file }' "$1/README.md" "$1"/docs/*.md

for block in *.c; do
    name=${block%.c}
    if grep -q '^int main' "$block"; then
        cp "$block" program.src
    else
        printf '#include "setting.h"\nstatic int fragment(void) {\n#include "%s"\nreturn 0;\n}\n' "$block" >program.src
    fi
    # shellcheck disable=SC2086 # a list of flags
    cc ${KILN_TEST_CFLAGS:-} -O0 -std=c99 -pedantic -Wall -Wno-unused -Werror -I"$1/include" -I"$1/tests/docs" -x c program.src \
        -L"$2/lib" -lkiln -lOpenCL -lm -Wl,-rpath,"$2/lib" -o program
    ./program >printed || { echo "$name failed" && exit 1; }
    ! grep -q '^int main' "$block" || diff "$name.txt" printed
    echo "$name ran"
done
