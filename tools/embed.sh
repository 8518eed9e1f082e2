#!/bin/sh
# Prints a C file that holds the given files as the table embedded_files.
set -eu

echo '#include "host/opencl/source.h"'
echo 'const embedded_file embedded_files[] = {'
for path in "$@"; do
    echo "{\"$path\", (const char *)(const unsigned char[]){"
    od -An -v -tu1 "$path" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0}};'
