#include "src/core/device.h"

#include <stdlib.h>
#include <string.h>

typedef struct search {
    const device *owner;
    const task *task;
    const char *forced;
    const implementation *best;
    fitness best_fitness;
    const task_kind *kind;
} search;

/* Returns whether `best` is final. */
static bool search_list(search *self, const implementation *list) {
    for (const implementation *method = list; method->kind || method->included; method++) {
        if (method->included && search_list(self, method->included)) return true;
        if (method->kind != self->kind) continue;
        fitness offered = method->offer ? method->offer(self->owner, self->task) : PREFERRED;
        bool wins = self->forced ? offered != DECLINES && !strcmp(self->forced, method->name)
                                 : offered == PREFERRED;
        if (wins || offered > self->best_fitness) {
            self->best = method;
            self->best_fitness = offered;
        }
        if (wins) return true;
    }
    return false;
}

const implementation *device_choose(const device *self, const task *work_item, const char *forced) {
    search state = {self,     work_item,
                    forced,   NULL,
                    DECLINES, work_item->kind->family ? work_item->kind->family : work_item->kind};
    search_list(&state, self->implementations);
    return state.best;
}

struct attachment {
    const attachment_type *type;
    attachment *next;
    max_align_t state[];
};

void *device_attachment(device *self, const attachment_type *type) {
    for (attachment *first = self->attachments;;) {
        for (attachment *each = first; each; each = each->next)
            if (each->type == type) return each->state;
        attachment *added = calloc(1, sizeof *added + type->bytes);
        if (!added) return NULL;
        added->type = type;
        added->next = first;
        if (atomic_compare_exchange_strong(&self->attachments, &first, added)) return added->state;
        free(added);
    }
}

void device_detach_all(device *self) {
    for (attachment *each = atomic_exchange(&self->attachments, NULL), *next; each; each = next) {
        next = each->next;
        each->type->destroy(self, each->state);
        free(each);
    }
}
