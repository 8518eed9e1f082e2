/* Scopes: their lifetime, their sticky error and the ownership of arrays. */
#include "src/graph/context.h"

#include <kiln/array.h>
#include <stdio.h>
#include <stdlib.h>

void scope_init(kiln_scope *scope, kiln_context *context, kiln_scope *parent) {
    scope->context = context;
    scope->parent = parent;
    scope->status = KILN_OK;
    scope->pinned = parent ? parent->pinned : AUTOMATIC;
    scope->warms_up = false;
    scope->first_slot = 0;
    scope->latest.method = NULL;
    list_init(&scope->sibling);
    list_init(&scope->children);
    list_init(&scope->loans);
}

static void stick(kiln_scope *scope, kiln_status status, const char *message) {
    if (scope->status != KILN_OK) return;
    scope->status = status;
    snprintf(scope->message, sizeof scope->message, "%s", message);
}

kiln_status kiln_scope_status(const kiln_scope *scope) {
    if (!scope)
        return FAIL(KILN_ERROR_ARGUMENT, "the scope is NULL: it had no context, or memory ran out");
    if (!scope->parent) return FAIL(KILN_ERROR_HANDLE, "the scope has already ended");
    return scope->status == KILN_OK ? KILN_OK : FAIL(scope->status, "%s", scope->message);
}

void context_unlock(kiln_context *context) {
    farewell *due = context->farewells;
    context->farewells = NULL;
    machine_unlock(&context->machine);
    for (farewell *next; due; due = next) {
        next = due->next;
        due->function(due->state);
        free(due);
    }
}

kiln_status scope_enter(kiln_scope *scope) {
    TRY(kiln_scope_status(scope));
    machine_lock(&scope->context->machine);
    return KILN_OK;
}

kiln_status scope_leave(kiln_scope *scope, const char *op, kiln_status status) {
    if (status != KILN_OK) {
        set_last_error("%s: %s", op, kiln_last_error());
        stick(scope, status, kiln_last_error());
    }
    context_unlock(scope->context);
    return status;
}

static kiln_scope *open_scope(kiln_scope *parent) {
    kiln_context *context = parent->context;
    machine_lock(&context->machine);
    kiln_scope *scope;
    if (list_is_empty(&context->ended_scopes)) {
        scope = malloc(sizeof *scope);
    } else {
        scope = CONTAINER_OF(context->ended_scopes.next, kiln_scope, sibling);
        list_remove(&scope->sibling);
    }
    if (scope) {
        scope_init(scope, context, parent);
        list_append(&parent->children, &scope->sibling);
        if (parent->status != KILN_OK) stick(scope, parent->status, parent->message);
    }
    machine_unlock(&context->machine);
    return scope;
}

kiln_scope *kiln_begin(kiln_context *context) {
    return context ? open_scope(&context->root) : NULL;
}

kiln_scope *kiln_nest(kiln_scope *parent) {
    return parent && parent->parent ? open_scope(parent) : NULL;
}

kiln_status loan_detach(kiln_context *context, node *borrower) {
    node_retain(borrower);
    while (borrower->storage.pins > 0) machine_wait(&context->machine);
    kiln_status status = storage_detach(&context->machine.memory, &borrower->storage);
    if (status == KILN_OK) node_end_loan(context, borrower);
    node_release(context, borrower);
    return status;
}

/* What is still borrowed here is needed by arrays that outlive the scope. */
static void end_loans(kiln_scope *scope) {
    while (!list_is_empty(&scope->loans)) {
        node *borrower = CONTAINER_OF(scope->loans.next, node, loan);
        node_retain(borrower);
        kiln_status status = loan_detach(scope->context, borrower);
        if (status != KILN_OK) {
            stick(scope, status, kiln_last_error());
            node_end_loan(scope->context, borrower);
            storage_clear(&scope->context->machine.memory, &borrower->storage);
        }
        node_release(scope->context, borrower);
    }
}

static void retire(kiln_scope *scope) {
    scope->parent = NULL;
    list_remove(&scope->sibling);
    list_append(&scope->context->ended_scopes, &scope->sibling);
}

static void free_arrays(kiln_scope *scope) {
    while (scope->first_slot)
        handle_free(scope->context, &scope->context->slots[scope->first_slot]);
    end_loans(scope);
}

/* Innermost first, without recursion, because scopes may nest to any depth. */
void scope_empty(kiln_scope *scope) {
    for (kiln_scope *current = scope;;) {
        while (!list_is_empty(&current->children))
            current = CONTAINER_OF(current->children.next, kiln_scope, sibling);
        free_arrays(current);
        if (current == scope) return;
        kiln_scope *parent = current->parent;
        retire(current);
        current = parent;
    }
}

kiln_status kiln_end(kiln_scope *scope) {
    if (!scope || !scope->parent) return kiln_scope_status(scope);
    machine_lock(&scope->context->machine);
    scope_empty(scope);
    kiln_status status = kiln_scope_status(scope);
    retire(scope);
    context_unlock(scope->context);
    return status;
}

/* An array that was meant for the enclosing scopes never arrived, so they fail too. */
static void fail_outwards(kiln_scope *scope, const kiln_scope *last) {
    for (kiln_scope *outer = scope; outer != last && outer->parent->parent;) {
        outer = outer->parent;
        stick(outer, scope->status, scope->message);
    }
}

static kiln_status keep(kiln_scope *scope, kiln_array array) {
    slot *entry;
    TRY(handle_find(scope->context, array, &entry));
    if (entry->owner == scope) handle_move(scope->parent, entry);
    return KILN_OK;
}

kiln_array kiln_keep(kiln_scope *scope, kiln_array array) {
    if (!scope || !scope->parent) return (kiln_array){0};
    if (scope_enter(scope) == KILN_OK && scope_leave(scope, "keep", keep(scope, array)) == KILN_OK)
        return array;
    fail_outwards(scope, scope->parent);
    return (kiln_array){0};
}

void kiln_drop(kiln_scope *scope, kiln_array array) {
    if (!scope || !scope->parent) return;
    machine_lock(&scope->context->machine);
    slot *entry;
    kiln_status status = handle_find(scope->context, array, &entry);
    if (status == KILN_OK) handle_free(scope->context, entry);
    scope_leave(scope, "drop", status);
}

static kiln_status replace(kiln_scope *scope, kiln_array *variable, kiln_array array,
                           kiln_scope **owner) {
    if (!variable) return FAIL(KILN_ERROR_ARGUMENT, "the variable is NULL");
    slot *old, *fresh;
    TRY(handle_find(scope->context, *variable, &old));
    *owner = old->owner;
    if (scope->status != KILN_OK) return KILN_OK;
    TRY(handle_find(scope->context, array, &fresh));
    if (fresh == old) return KILN_OK;
    handle_move(old->owner, fresh);
    handle_free(scope->context, old);
    *variable = array;
    return KILN_OK;
}

void kiln_replace(kiln_scope *scope, kiln_array *variable, kiln_array value) {
    if (!scope || !scope->parent) return;
    kiln_scope *owner = scope->parent;
    machine_lock(&scope->context->machine);
    scope_leave(scope, "replace", replace(scope, variable, value, &owner));
    if (scope->status != KILN_OK) fail_outwards(scope, owner);
}
