#!/bin/sh
# Usage: generate.sh KILN FOLDER
# Writes the profile and its suites into a Phoronix Test Suite user folder. A template's line with
# @ROW@ is repeated for each row that the command lists, so the two cannot drift apart.
set -eu
kiln=$1 folder=$2 templates=$(dirname "$0")
rows=$("$kiln" bench --suite arrayfire --list)
version=$("$kiln" version | cut -d ' ' -f 2)

expand() {
    ROWS=$rows awk -v version="$version" -v suite="${2:-}" -v benchmark="${3:-}" '
        BEGIN { count = split(ENVIRON["ROWS"], names, "\n") }
        { gsub(/@VERSION@/, version); gsub(/@SUITE@/, suite); gsub(/@BENCHMARK@/, benchmark) }
        /@ROW@/ { for (i = 1; i <= count; i++) { line = $0; gsub(/@ROW@/, names[i], line); print line }; next }
        { print }' "$templates/$1"
}

profile=$folder/test-profiles/local/kiln-1.0.0
suites=$folder/test-suites/local
mkdir -p "$profile" "$suites/kiln-core" "$suites/kiln-everything"
cp "$templates/install.sh" "$templates/run.sh" "$profile"
cp "$kiln" "$profile/kiln-command"
expand test-definition.xml >"$profile/test-definition.xml"
expand results-definition.xml >"$profile/results-definition.xml"
expand suite-definition.xml core Core >"$suites/kiln-core/suite-definition.xml"
expand suite-definition.xml arrayfire Everything >"$suites/kiln-everything/suite-definition.xml"
echo "Installed in $folder. Next: phoronix-test-suite force-install local/kiln, then benchmark local/kiln-core"
