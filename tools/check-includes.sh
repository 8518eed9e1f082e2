#!/bin/sh
# Checks that includes point the way that docs/architecture.md says.
set -u
cd "$(dirname "$0")/.." || exit 1
status=0

# The project's own headers can be named in angle brackets too.
directive='[[:space:]]*#[[:space:]]*include[[:space:]]*'
own="^$directive(\"|<(src|host|cpu|cl|bench|tests|examples)/)"

# A folder, what it may include besides itself, and a pattern for the lines that are exempt.
allow() {
    if grep -rnE "$own" "$1" | grep -vE "^(${3:-none})" |
        grep -vE ":${directive}[\"<]($1/|$2)[^.]*(\.[a-z]+)?[\">]"; then
        echo "$1 may include only: $2" >&2
        status=1
    fi
}

allow include none
allow cl none
allow src/core 'cl/.*\.h'
allow cpu 'src/core|cl/.*\.h'
allow host/opencl 'src/core|cl/'
allow host/memory 'src/core'
allow host/schedule 'host/memory|src/core'
allow src/graph 'host/schedule|host/memory|src/core|cl/common' \
    'src/graph/(context\.c:.*"(cpu|host/opencl)/backend|interop\.c:.*"host/opencl/interop)\.h"'
allow src/ops 'src/graph|src/core|cl/common'
allow src/cli 'bench|src/core/output_file'
allow bench 'src/cli|examples|key_types'
exit $status
