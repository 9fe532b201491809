#include "base/owner.h"

#include "base/limbs.h"

void *px_own(void *owner, void *part) {
    if (!owner) {
        px_free(part);
        return NULL;
    }
    if (part) {
        px_allocation_of(part)->next_part = px_allocation_of(owner)->parts;
        px_allocation_of(owner)->parts = part;
    }
    px_allocation_of(owner)->incomplete |= !part;
    return part;
}

void *px_if_complete(void *owner) {
    return owner && px_allocation_of(owner)->incomplete ? px_own(NULL, owner) : owner;
}

void *px_on_free(void *memory, void (*clear)(void *memory)) {
    if (memory) {
        px_allocation_of(memory)->clear = clear;
    }
    return memory;
}

void *px_new(size_t bytes, void (*clear)(void *memory), px_error *error) {
    void *memory = px_on_free(px_alloc(1, bytes), clear);
    return memory || px_no_memory(error) ? memory : NULL;
}

void px_free_contents(void *memory) {
    px_allocation *own = px_allocation_of(memory);
    if (own->clear) {
        own->clear(memory);
    }
    for (void *part = own->parts; part; part = own->parts) {
        own->parts = px_allocation_of(part)->next_part;
        px_free(part);
    }
}

void px_free_at(void *pointer) {
    px_free(*(void **)pointer);
}
