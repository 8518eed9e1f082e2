#!/bin/sh
# ./go bench [ARGUMENTS]   installs what is missing, builds, and runs `kiln bench`
# ./go test                the same for the tests
set -eu
cd "$(dirname "$0")"

case ${1:-} in
bench)
    tools/install-packages.sh
    make -s -j"$(nproc)"
    exec build/bin/kiln "$@"
    ;;
test)
    tools/install-packages.sh test
    exec make -s -j"$(nproc)" test
    ;;
*)
    echo "usage: ./go bench [ARGUMENTS] | ./go test" >&2
    exit 2
    ;;
esac
