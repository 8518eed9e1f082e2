/* The Phoronix profile, installed and run as the Phoronix Test Suite would, and the suite behind
 * it. */
#include "bench/row.h"
#include "tests/support/arrays.h"
#include "tests/support/scratch.h"

TEST(phoronix, the_suite_has_the_published_rows) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN bench --suite arrayfire --list | sort >ours && sed -n 's/.*Benchmark: "
                 "\\([^ ]*\\) .*/\\1/p' "
                 "$ROOT/bench/published/geforce-2017.csv | sort | diff - ours && wc -l <ours",
                 0, "305");
}

TEST(phoronix, the_profile_installs_and_its_templates_match_the_log) {
    enter_scratch_directory();
    ASSERT_SHELL("$ROOT/pts-profile/generate.sh $KILN 'user folder'", 0, "Installed");
    ASSERT_SHELL("xmllint --noout user*/test-*/local/*/*.xml && ! grep -r --include=*.xml @ user* "
                 "&& ln -s user*/test-profiles/local/* profile && "
                 "grep -c '<ResultsParser>' profile/results-definition.xml",
                 0, "305");
    ASSERT_SHELL(
        "mkdir home && cd home && HOME=$PWD sh ../profile/install.sh && cat install-exit-status", 0,
        "\n0\n");
    ASSERT_SHELL("cd home && HOME=$PWD LOG_FILE=log ./kiln --on cpu Sum_2D_u8 Transpose_u8 --quick "
                 "&& cat test-exit-status pts-footnote",
                 0, "0\ncpu: ");
    ASSERT_SHELL("sed -n 's|.*<OutputTemplate>\\(.*\\)#_RESULT_#<.*|^\\1[0-9][0-9.]*$|p' "
                 "profile/results-definition.xml | sed 's/\\[/./' >patterns && "
                 "grep -f patterns home/log | cut -d ' ' -f 2 | xargs",
                 0, "[Sum_2D_u8] [Transpose_u8]\n");
    ASSERT_SHELL("cd home && HOME=$PWD LOG_FILE=log ./kiln --on opencl:9 Sum_2D_u8; ! grep "
                 "'^result' log && cat test-exit-status",
                 0, "1\n");
}

TEST(phoronix, every_op_is_in_the_sweep_at_each_size) {
    for (sweep_seed = 1; sweep_seed < 20; sweep_seed++) {
        int count;
        const row *rows = all_rows(&count);
        for (int i = 0; kiln_op_at(i); i++) {
            int found = 0;
            for (const row *each = rows; each < rows + count; each++)
                found += !strcmp(each->op, kiln_op_at(i)->name) && row_is_in_suite(each, "sweep");
            ck_assert_msg(found == 3, "%s has %d rows in the sweep", kiln_op_at(i)->name, found);
        }
    }
}
