#include "cpu/indexing/methods.h"

const implementation cpu_indexing_implementations[] = {
    {&gather_task, "picks", NULL, cpu_run_picks},
    {&scatter_task, "picks", NULL, cpu_run_picks},
    {&locate_task, "rows", NULL, cpu_run_locate},
    {&tally_task, "blocks", NULL, cpu_run_tally},
    {&expand_task, "blocks", NULL, cpu_run_expand},
    {&extreme_task, "keys", NULL, cpu_run_extreme},
    {&search_task, "guided", NULL, cpu_run_search},
    {&digitize_task, "guided", NULL, cpu_run_search},
    {&histogram_task, "parts", NULL, cpu_run_histogram},
    {&bincount_task, "parts", NULL, cpu_run_histogram},
    {0},
};
