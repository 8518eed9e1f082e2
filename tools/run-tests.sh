#!/bin/sh
# Usage: run-tests.sh BUILD [SUITE [CASE]]. Runs the suites side by side, one for each core.
set -eu

KILN_TEST_BUILD=$1
export KILN_TEST_BUILD
tests=$1/bin/kiln-tests
if [ -n "${3:-}" ]; then
    export CK_RUN_CASE="$3"
    exec "$tests"
fi
[ -n "${THOROUGH:-}" ] || echo "These are the everyday tests; THOROUGH=1 adds more types and sizes."
suites=${2:-$("$tests" --list)}
# Idle OpenMP threads sleep, and so leave the cores to the other suites.
export OMP_WAIT_POLICY=passive
# shellcheck disable=SC2016 # the inner shell expands these
echo "$suites" | tr " " "\n" | xargs -P "$(nproc)" -I{} sh -c \
    'output=$(CK_RUN_SUITE="$1" "$0" 2>&1); status=$?; echo "$output"; exit $status' "$tests" {}
