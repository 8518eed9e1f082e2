/* Sums across a team of neighbouring items, whose size is a power of two. The host defines
 * HAS_TEAMS as 0 if every team is one item. */
#if HAS_TEAMS
/* Leaves the total in the first member's `sum`. Use it once, at a kernel's outermost scope. */
#define SUM_TEAM(type, sum, member, team)                                         \
    __local type shares[GROUP_SIZE];                                              \
    for (int item = get_local_id(0), reach = (team) / 2; reach > 0; reach /= 2) { \
        if ((member) >= reach && (member) < 2 * reach) shares[item] = (sum);      \
        barrier(CLK_LOCAL_MEM_FENCE);                                             \
        if ((member) < reach) (sum) += shares[item + reach];                      \
    }
#else
#define SUM_TEAM(type, sum, member, team)
#endif
