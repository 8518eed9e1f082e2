#include "cpu/features/methods.h"

const implementation cpu_features_implementations[] = {
    {&fast_task, "sifted", NULL, cpu_run_fast},
    {&orb_task, "sifted", NULL, cpu_run_orb},
    {&match_task, "lanes", NULL, cpu_run_match},
    {0},
};
