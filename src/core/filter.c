#include "src/core/filter.h"

const task_kind separable_task = {.name = "separable", .takes_any_data = true},
                correlate1d_task = {.name = "correlate1d"},
                correlate_frames_task = {.name = "correlate_frames"};

fitness offer_running_sums(const device *target, const task *separable) {
    (void)target;
    if (!is_box(separable_of(separable))) return DECLINES;
    return separable_tap_count(separable_of(separable)) > RUNNING_SUM_TAPS ? PREFERRED : ABLE;
}
