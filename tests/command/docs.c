/* The manual's code runs, and its generated pages are up to date. */
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

TEST(docs, its_code_compiles_and_runs) {
    enter_scratch_directory();
    ASSERT_SHELL("$ROOT/tests/docs/run.sh $ROOT $BUILD", 0, "tutorial-");
}

TEST(docs, make_docs_would_change_nothing) {
    enter_scratch_directory();
    ASSERT_SHELL("$BUILD/bin/op-table | diff - $ROOT/docs/ops.md && python3 "
                 "$ROOT/tools/reference.py reference && diff -r reference $ROOT/docs/reference",
                 0, "");
}
