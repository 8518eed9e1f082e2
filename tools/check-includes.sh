#!/bin/sh
# Checks that includes point the way that docs/architecture.md says.
set -u
status=0

# A folder, what it may include besides itself, and the files that are exempt.
allow() {
    if grep -rnE '^#include "' "$1" | grep -vE "^(${3:-none})" | grep -vE "#include \"($1|$2)"; then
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
allow src/graph 'host/schedule|host/memory|src/core|cl/common' 'src/graph/(context|interop)\.c'
allow src/ops 'src/graph|src/core|cl/common'
allow src/cli 'bench|src/core/output_file'
allow bench 'src/cli|examples|key_types'
exit $status
