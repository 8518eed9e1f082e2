#include "cpu/filter/methods.h"

const implementation cpu_filter_implementations[] = {
    {&separable_task, "short_sums", cpu_offer_short_sums, cpu_run_short_sums},
    {&separable_task, "running", offer_running_sums, cpu_run_box},
    {&separable_task, "one_pass", NULL, cpu_run_separable},
    {&correlate1d_task, "direct", NULL, cpu_run_correlate1d},
    {&correlate_frames_task, "fft", NULL, cpu_run_frames},
    {0},
};
