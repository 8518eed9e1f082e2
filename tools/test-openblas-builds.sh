#!/bin/sh
# Usage: test-openblas-builds.sh BUILD SUITE...
# Runs built tests against each of Debian's builds of OpenBLAS. They are unpacked into a temporary
# directory, because installing one would switch the library of every program on the system.
set -eu

if [ $# -lt 2 ]; then
    echo "usage: $0 BUILD SUITE..." >&2
    exit 2
fi
build=$1
shift
unpacked=$(mktemp -d)
trap 'rm -rf "$unpacked"' EXIT

for variant in openmp pthread serial; do
    (cd "$unpacked" && apt-get -qq download "libopenblas0-$variant" &&
        dpkg -x "libopenblas0-$variant"_*.deb "$variant")
    libraries=$(dirname "$(find "$unpacked/$variant" -name libopenblas.so.0)")
    search=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    if ! LD_LIBRARY_PATH=$search ldd "$build/bin/kiln-tests" | grep -qF "$libraries/libopenblas"; then
        echo "$build/bin/kiln-tests does not load the $variant build" >&2
        exit 1
    fi
    echo "With OpenBLAS's $variant build:"
    LD_LIBRARY_PATH=$search "$(dirname "$0")/run-tests.sh" "$build" "$*"
done
