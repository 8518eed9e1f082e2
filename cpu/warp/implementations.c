#include "cpu/warp/methods.h"

const implementation cpu_warp_implementations[] = {
    {&warp_task, "patches", NULL, cpu_run_warp},
    {&colour_task, "rows", NULL, cpu_run_colour},
    {0},
};
