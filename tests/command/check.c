/* kiln check and kiln tune. */
#include "bench/row.h"
#include "src/cli/command.h"
#include "tests/support/arrays.h"
#include "tests/support/driver_calls.h"
#include "tests/support/scratch.h"

#include <stdlib.h>
#include <unistd.h>

/* In this process, where the driver can be sabotaged. The output goes to the file `said`. */
static int run_command(int (*command)(command_line *), char **words) {
    fflush(stdout);
    int console = dup(STDOUT_FILENO);
    ck_assert(freopen("said", "w", stdout));
    int status =
        command(&(command_line){.next = words, .options = backend_options(OPENCL_DISCRETE)});
    fflush(stdout);
    dup2(console, STDOUT_FILENO);
    return status;
}

TEST(check, every_op_passes_on_the_cpu) {
    enter_scratch_directory();
    ASSERT_SHELL("$KILN check --on cpu", 0, "passed, 0 failed and 0 were not checked");
    ASSERT_SHELL("KILN_ON=cpu $KILN check add | grep -c passed", 0, "1\n");
    ASSERT_SHELL("$KILN check plus", 2, "no op");
}

TEST(check, a_miscompiled_op_is_named_and_can_be_sent_to_the_cpu) {
    enter_scratch_directory();
    driver_sabotaged_text = "kernel void map";
    ck_assert_int_eq(run_command(command_check, (char *[]){"sin", NULL}), EXIT_FAILURE);
    ASSERT_SHELL("cat said", 0, "set KILN_CPU_OPS=sin\n");
    setenv("KILN_CPU_OPS", "sin,copy,repeat", 1);
    ck_assert_int_eq(run_command(command_check, (char *[]){"sin", NULL}), EXIT_SUCCESS);
}

TEST(check, tuning_leaves_out_a_choice_that_is_wrong) {
    enter_scratch_directory();
    setenv("KILN_CACHE_DIR", "cache", 1);
    ASSERT_SHELL("$KILN tune nothing", 2, "no parameter");
    ASSERT_SHELL("KILN_ON=opencl:9 $KILN tune --list", 1, "opencl:9");
    ASSERT_SHELL("$KILN tune --on cpu", 2, "only OpenCL");
    ASSERT_SHELL("$KILN tune fold_group --seconds 0", 0, "the time is up");
    driver_sabotaged_text = "kernel";
    ck_assert_int_eq(run_command(command_tune, (char *[]){"fold_group", NULL}), EXIT_SUCCESS);
    ASSERT_SHELL("cat said", 0, "fold_group = 64 is left out: wrong result");
    ASSERT_SHELL("cat cache/kiln-tuning/gpu* | xargs", 0, "kiln-tuning 1\n");
}

TEST(check, every_tunable_names_a_row) {
    kiln_context *context = open_backend(OPENCL_DISCRETE);
    kiln_tunable info;
    int count = 0;
    for (; kiln_describe_tunable(context, 1, count, &info) == KILN_OK; count++)
        ck_assert_msg(find_row(info.row), "there is no row %s", info.row);
    ck_assert_int_gt(count, 0);
    kiln_close(context);
}
