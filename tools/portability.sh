#!/bin/sh
# Usage: portability.sh BUILD [PART...]
# Runs the GPU kernels' case table on other runtimes, and compiles them for three vendors' GPUs. With no
# part named it does them all. `install-packages.sh portability` gets the Debian ones; docs/portability.md
# says where the rest come from.
set -u
build=$1
shift
[ $# -gt 0 ] || set -- thorough small-groups rusticl intel oclgrind compilers

# SUITES narrows it. A suite with no table has nothing to run, so only those that have one are listed.
run_table() {
    CK_INCLUDE_TAGS=table "$@" tools/run-tests.sh "$build" "${SUITES:-$("$build/bin/kiln-tests" --list table)}"
}

# Once CLBlast has loaded the system's C++ runtime, Intel's vanishes unless its own came first.
on_intel() {
    env OCL_ICD_VENDORS="${INTEL_OPENCL:?set it to the prefix of the Intel CPU runtime}/etc/OpenCL/vendors" \
        LD_PRELOAD="$INTEL_OPENCL/lib/libstdc++.so.6" "$@"
}

# Oclgrind exits with 0 after findings, which name their kernel or itself, and crashes on valid code
# that has been optimised.
on_oclgrind() {
    KILN_TEST_ELEMENTS=${KILN_TEST_ELEMENTS:-2000} oclgrind --build-options -cl-opt-disable --data-races --uniform-writes --check-api \
        --max-wgsize 64 --local-mem-size 16384 "$@" >"$build/oclgrind.log" 2>&1
    passed=$?
    head -n 500 "$build/oclgrind.log"
    [ $passed = 0 ] && ! grep -qiE 'Kernel: |Oclgrind' "$build/oclgrind.log"
}

# The sources are those that each vendor's GPU would get for the published rows, and for every op.
compile_for_vendors() {
    rm -rf "$build/kernels"
    for vendor in nvidia amd intel; do
        mkdir -p "$build/kernels/$vendor"
        for command in check "bench --suite arrayfire --check-only"; do
            # shellcheck disable=SC2086 # a list of words
            KILN_CACHE_DIR='' KILN_TEST_VENDOR=$vendor KILN_TEST_SOURCES="$build/kernels/$vendor" \
                ${INTEL_OPENCL:+on_intel} "$build/bin/kiln" $command --on opencl >"$build/kernels/$vendor.log" ||
                { grep -i fail "$build/kernels/$vendor.log" && return 1; }
        done
    done
    python3 tools/compile_kernels.py "$build/kernels" >"$build/kernels/report.txt"
    compiled=$?
    cat "$build/kernels/report.txt"
    return $compiled
}

failed=
for part in "$@"; do
    echo "== $part"
    case $part in
    thorough) OCL_ICD_VENDORS=pocl.icd THOROUGH=1 tools/run-tests.sh "$build" "${SUITES:-}" ;;
    small-groups) run_table env OCL_ICD_VENDORS=pocl.icd KILN_TEST_GROUP=32 ;;
    rusticl) run_table env OCL_ICD_VENDORS=rusticl.icd RUSTICL_ENABLE=llvmpipe ;;
    intel) run_table on_intel ;;
    oclgrind) run_table on_oclgrind ;;
    compilers) compile_for_vendors ;;
    *) echo "There is no such part." && false ;;
    esac || failed="$failed $part"
done
[ -z "$failed" ] || { echo "Failed:$failed" >&2 && exit 1; }
