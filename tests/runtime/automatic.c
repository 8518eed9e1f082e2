/* The sweep's ops under auto with a GPU: surveyed, rehearsed in the background, and then run there.
 * Each costs builds, so a sample is run unless KILN_TEST_EVERY_OP is set. */
#include "bench/measure.h"
#include "tests/runtime/eager_gpu.h"

#include <stdlib.h>

TEST(automatic, ops_are_right_before_and_after_they_move) {
    int count, seen = 0, moved = 0, run = 0, stride = getenv("KILN_TEST_EVERY_OP") ? 1 : 37;
    bench_state state = {.context = open_eager_gpu(2), .checks_only = true};
    for (const row *each = all_rows(&count); count-- > 0; each++) {
        if (strstr(each->name, "Cached_") != each->name || seen++ % stride != 0) continue;
        uint64_t before = counters_of(state.context).opencl_tasks;
        for (int round = 0; round < 2; round++) {
            measurement result;
            measure_row(&state, each, &result);
            ck_assert_msg(result.outcome == OUTCOME_TIMED, "%s: %s", each->name, result.reason);
        }
        ck_assert_msg(counters_of(state.context).fallbacks == 0, "%s fell back", each->name);
        moved += counters_of(state.context).opencl_tasks > before;
        run++;
    }
    ck_assert_int_gt(moved, run / 2);
    bench_state_free(&state);
    close_clean(state.context);
}
