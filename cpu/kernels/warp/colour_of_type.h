/* Template: colour conversions of pixels of type T, in their working type. It undefines T. */
#include "cpu/kernels/image/pixel_of_type.h"

#define COLOUR TYPED
#include "cl/common/colour.h"

INLINE void TYPED(convert_pixel)(colour_form form, const REAL *rule, T *target, const T *source) {
    REAL pixel[] = {source[0], source[form.source > 1], source[2 * (form.source > 1)]};
    TYPED(convert)(pixel, form.step, rule);
    target[0] = TYPED(round_any)(pixel[0]);
    if (form.channels == 1) return;
    target[1] = TYPED(round_any)(pixel[1]);
    target[2] = TYPED(round_any)(pixel[2]);
    if (form.channels == 4) target[3] = form.source == 4 ? source[3] : (T)rule[RULE_FULL_SCALE];
}

#define PLAIN_FORM(step, kind, channels)                                                   \
    case COLOUR_FORM(COLOUR_##step, kind, channels):                                       \
        if (COLOUR_##step == COLOUR_COPY && sizeof(T) <= 4) __builtin_unreachable();       \
        for (int64_t i = 0; i < count; i++) TYPED(convert_pixel)                           \
        ((colour_form){COLOUR_##step, kind, channels}, rule, (T *)target + i * (channels), \
         (const T *)source + i * (kind));                                                  \
        break;

static void TYPED(convert_row)(const colour_job *job, void *restrict target,
                               const void *restrict source, const void *chroma, int64_t count) {
    (void)chroma;
    REAL rule[RULE_LENGTH];
    memcpy(rule, &job->rule, sizeof rule);
    switch (COLOUR_FORM(job->form.step, job->form.source, job->form.channels)) {
        EACH_PLAIN_COLOUR_FORM(PLAIN_FORM)
    default: __builtin_unreachable();
    }
}

#undef T
