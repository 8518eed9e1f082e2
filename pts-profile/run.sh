#!/bin/sh
# Runs `kiln bench`, and logs a line in microseconds for each row that was checked and timed.
rm -f rows.csv
./kiln-command bench "$@" --csv rows.csv >"$LOG_FILE" 2>&1
status=$?
sed '/^$/q' "$LOG_FILE" | paste -s -d ' ' - >~/pts-footnote
LC_ALL=C awk -F, '$2 == "timed" { printf "result [%s] %.3f\n", $1, $4 * 1000 }' rows.csv >>"$LOG_FILE"
echo "$status" >~/test-exit-status
