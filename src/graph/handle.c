/* The table of array handles. Each slot is in its owner's list, or in the free list. */
#include "src/graph/context.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64, MOST_SLOTS = 1 << 30 };

static kiln_status grow(kiln_context *context) {
    uint32_t old = context->slot_capacity, capacity = old ? 2 * old : FIRST_CAPACITY;
    if (capacity > MOST_SLOTS) return FAIL(KILN_ERROR_SIZE, "over the limit of 2^30 live arrays");
    slot *slots = realloc(context->slots, capacity * sizeof *slots);
    if (!slots) return OUT_OF_MEMORY();
    for (uint32_t i = old; i < capacity; i++) {
        slots[i].generation = 0;
        slots[i].next = (i + 1) % capacity;
    }
    context->slots = slots;
    context->slot_capacity = capacity;
    context->free_slot = old ? old : 1;
    return KILN_OK;
}

static void attach(kiln_scope *owner, slot *entry) {
    slot *slots = owner->context->slots;
    entry->owner = owner;
    entry->previous = 0;
    entry->next = owner->first_slot;
    owner->first_slot = slots[entry->next].previous = entry - slots;
}

static void detach(slot *slots, const slot *entry) {
    if (entry->previous)
        slots[entry->previous].next = entry->next;
    else
        entry->owner->first_slot = entry->next;
    slots[entry->next].previous = entry->previous;
}

kiln_status handle_create(kiln_scope *owner, const array_view *array, kiln_array *handle) {
    kiln_context *context = owner->context;
    if (!context->free_slot) TRY(grow(context));
    if (++context->generation == 0) context->generation = 1;
    *handle = (kiln_array){context->free_slot, context->generation};
    slot *entry = &context->slots[handle->slot];
    context->free_slot = entry->next;
    entry->generation = handle->generation;
    entry->value = *array;
    attach(owner, entry);
    node_retain(array->node);
    array->node->handles++;
    context->machine.memory.counters.live_arrays++;
    return KILN_OK;
}

kiln_status handle_find(const kiln_context *context, kiln_array handle, slot **found) {
    if (handle.generation == 0)
        return FAIL(KILN_ERROR_HANDLE,
                    "the array handle is unset, or came from a call that failed");
    if (handle.slot >= context->slot_capacity ||
        context->slots[handle.slot].generation != handle.generation)
        return FAIL(KILN_ERROR_HANDLE,
                    "the array handle is stale: it was freed, or belongs to another context");
    *found = &context->slots[handle.slot];
    return KILN_OK;
}

void handle_move(kiln_scope *owner, slot *moved) {
    detach(owner->context->slots, moved);
    attach(owner, moved);
    moved->value.node->kept = true;
}

void handle_free(kiln_context *context, slot *freed) {
    detach(context->slots, freed);
    freed->generation = 0;
    freed->next = context->free_slot;
    context->free_slot = freed - context->slots;
    context->machine.memory.counters.live_arrays--;
    freed->value.node->handles--;
    node_release(context, freed->value.node);
}
