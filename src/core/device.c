#include "src/core/device.h"

#include <string.h>

const implementation *device_choose(const device *self, const task *work_item, const char *forced) {
    const implementation *best = NULL;
    fitness best_fitness = DECLINES;
    for (const implementation *const *family = self->families; *family; family++) {
        for (const implementation *method = *family; method->name; method++) {
            if (method->op != work_item->op) continue;
            fitness offered = method->offer ? method->offer(self, work_item) : PREFERRED;
            if (forced ? offered != DECLINES && !strcmp(forced, method->name)
                       : offered == PREFERRED)
                return method;
            if (offered > best_fitness) {
                best = method;
                best_fitness = offered;
            }
        }
    }
    return best;
}
