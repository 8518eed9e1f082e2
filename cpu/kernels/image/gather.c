/* Gathers elements of a row by permuting vectors. Each step takes as many of the next elements as
 * one window holds: a full vector for scales up to 2, and fewer as the image shrinks more. */
#include "cpu/kernels/image/intrinsics.h"
#include "cpu/kernels/image/kernels.h"

enum { WORD_BYTES = 4 };

/* How many of `positions` lie within `span` of each other, and the lowest of those. */
INLINE int64_t fit_window(const i32 *positions, int64_t most, int64_t span, int64_t *lowest) {
    i32 low = positions[0], high = low;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int64_t i = 0; i < most; i++) {
        low = positions[i] < low ? positions[i] : low;
        high = positions[i] > high ? positions[i] : high;
    }
    *lowest = low;
    if (high - low < span) return most;
    int64_t taken = 1, highest = *lowest = positions[0];
    for (; max64(highest, positions[taken]) - min64(*lowest, positions[taken]) < span; taken++) {
        *lowest = min64(*lowest, positions[taken]);
        highest = max64(highest, positions[taken]);
    }
    return taken;
}

INLINE void plan_steps(gather_plan *self, int64_t count, const i32 *positions, int64_t row_bytes,
                       int size) {
    const int units = size < WORD_BYTES ? size : size / WORD_BYTES;
    const int lanes = size < WORD_BYTES ? PERMUTED_BYTES : PERMUTED_WORDS, most = lanes / units;
    self->step_count = 0;
    for (int64_t done = 0, taken, start; done < count; done += taken) {
        taken = fit_window(positions + done, min64(most, count - done), 2 * most, &start);
        start = min64(start, row_bytes / size - 2 * most);
        u8 *restrict order = self->orders + self->step_count * lanes;
        memset(order, 0, lanes);
        for (int64_t i = 0; i < taken; i++)
            for (int unit = 0; unit < units; unit++)
                order[i * units + unit] = (u8)((positions[done + i] - (i32)start) * units + unit);
        self->steps[self->step_count++] = (gather_step){start * size, done * size};
    }
}

static void plan(gather_plan *self, int64_t count, const i32 *positions, int64_t row_bytes) {
    switch (self->element_bytes) {
    case 1: plan_steps(self, count, positions, row_bytes, 1); break;
    case 2: plan_steps(self, count, positions, row_bytes, 2); break;
    case 4: plan_steps(self, count, positions, row_bytes, 4); break;
    default: plan_steps(self, count, positions, row_bytes, 8);
    }
}

INLINE void prefetch_window(const char *ahead, gather_step step) {
    for (int line = 0; ahead && line < 2 * VECTOR_BYTES; line += CACHE_LINE)
        __builtin_prefetch(ahead + step.source + line, 0, 2);
}

static void run(const gather_plan *given, void *target, const void *row, const void *ahead) {
    const gather_plan self = *given;
    for (int64_t i = 0; i < self.step_count; i++) {
        gather_step step = self.steps[i];
        char *out = (char *)target + step.target;
        const char *window = (const char *)row + step.source;
        prefetch_window(ahead, step);
        if (self.element_bytes < WORD_BYTES)
            permute_bytes(out, window, self.orders + i * PERMUTED_BYTES);
        else
            store_u32(out, permute_words(window, self.orders + i * PERMUTED_WORDS));
    }
}

const gather_kernels ISA_SYMBOL(image_gather) = {plan, run};
