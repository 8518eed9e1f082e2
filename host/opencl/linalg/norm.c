/* The launcher of cl/linalg/norm.cl. */
#include "host/opencl/linalg/norm.h"

#include "host/opencl/launch.h"

/* A member of a team takes at least two vectors of four. */
enum { GROUP_SIZE = 256, CPU_GROUP_SIZE = 32, LEAST_SHARE = 8 };

kiln_status opencl_norm(device *base, const task *work_item) {
    opencl_device *self = as_opencl(base);
    norm_rows rows = norm_rows_of_task(work_item);
    bool has_teams = !opencl_is_cpu(self);
    int64_t group_size = power_of_two_below(
        min64(has_teams ? GROUP_SIZE : CPU_GROUP_SIZE, (int64_t)self->group_limit));
    int team_bits =
        has_teams
            ? __builtin_ctzll(power_of_two_below(clamp64(rows.length / LEAST_SHARE, 1, group_size)))
            : 0;
    definitions text;
    definitions_init(&text);
    define_type(&text, "T", work_item->outputs[0].dtype);
    define_integer(&text, "GROUP_SIZE", group_size);
    define_integer(&text, "HAS_TEAMS", has_teams);
    launch request = {"cl/linalg/norm.cl",
                      "norms",
                      &text,
                      {divide_up(rows.blocks << team_bits, group_size)},
                      {group_size}};
    return opencl_launch(self, &request,
                         ARGUMENTS(ARGUMENT(rows), ARGUMENT(work_item->inputs[0].memory),
                                   ARGUMENT(work_item->outputs[0].memory), ARGUMENT(team_bits)));
}
