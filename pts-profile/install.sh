#!/bin/sh
# The Phoronix Test Suite runs this in the test's own folder. generate.sh put the command beside it.
set -eu
echo 1 >~/install-exit-status

cp "$(dirname "$0")/kiln-command" kiln-command
cp "$(dirname "$0")/run.sh" kiln
chmod +x kiln-command kiln
./kiln-command version
echo 0 >~/install-exit-status
