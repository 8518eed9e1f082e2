/* Template: gathers and blends floats of type T in one pass. */
#define REAL TYPED(vector)
#define BLEND(name) TYPED(blend_##name)
#define MULTIPLY_ADD TYPED(multiply_add)
#define MASK JOIN(vector_, TRAIT(UNSIGNED))
#define CHOOSE(condition, a, b) \
    (REAL)(((MASK)(condition) & (MASK)(a)) | (~(MASK)(condition) & (MASK)(b)))
#include "cl/common/blend.h"

static void TYPED(blend_steps)(const gather_plan *given, char *target, const char *row,
                               const char *ahead, const char *weights) {
    const gather_plan self = *given;
    const u32 shift = self.reach * sizeof(T) / WORD_BYTES;
    for (int64_t i = 0; i < self.step_count; i++) {
        gather_step step = self.steps[i];
        const u8 *order = self.orders + i * PERMUTED_WORDS;
        prefetch_window(ahead, step);
        REAL first = (REAL)permute_words(row + step.source, order, 0);
        REAL second = (REAL)permute_words(row + step.source, order, shift);
        TYPED(store)
        (target + step.target, BLEND(any)(first, second, TYPED(load)(weights + step.target)));
    }
}

#undef REAL
#undef BLEND
#undef MULTIPLY_ADD
#undef MASK
#undef CHOOSE
