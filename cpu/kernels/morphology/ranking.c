/* Median filters by ranks, with a team of one. */
#include "cpu/kernels/morphology/kernels.h"

#define DIGIT_BITS 8
#define TEAM_MEMORY
#define TEAM_BARRIER (void)0

#define T u8
#include "cl/common/median_ranks.h"
#undef T
#define T u16
#include "cl/common/median_ranks.h"
#undef T
#define T u32
#include "cl/common/median_ranks.h"
#undef T
#define T u64
#include "cl/common/median_ranks.h"

#define DEFINE_TILE(type)                                                                       \
    static void tile_##type(const median_plan *given, int64_t tile, const void *input,          \
                            void *output, void *scratch) {                                      \
        const median_plan plan = *given;                                                        \
        u32 counts[2 * DIGITS], *words = scratch;                                               \
        median_team team = {0, 1, counts, words, words + plan.room};                            \
        filter_tile_##type(&plan, &team, tile, input, output, (type *)(words + 2 * plan.room)); \
    }
DEFINE_TILE(u8)
DEFINE_TILE(u16)
DEFINE_TILE(u32)
DEFINE_TILE(u64)

const ranking_table ISA_SYMBOL(median_ranking) = {{tile_u8, tile_u16, tile_u32, tile_u64}};
