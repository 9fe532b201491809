/* Objects of several allocations, which one px_free releases. All memory here is from px_alloc. */
#ifndef PX_OWNER_H
#define PX_OWNER_H

#include <stddef.h>

#include "base/error.h"

/* Returns `part`, which px_free(owner) will now release too. Either may be NULL: without an owner
 * the part is released at once, and without a part the owner becomes incomplete. So a constructor
 * can gather all its parts, and then check once. */
void *px_own(void *owner, void *part);
/* Returns the owner, or releases it and returns NULL if it is incomplete. Takes NULL too. */
void *px_if_complete(void *owner);
/* Has px_free call `clear` first, for contents that are not from px_alloc. Returns the memory,
 * which may be NULL. */
void *px_on_free(void *memory, void (*clear)(void *memory));
/* A zeroed object with such a `clear`, which may be NULL. If out of memory, it sets the error. */
void *px_new(size_t bytes, void (*clear)(void *memory), px_error *error);

/* For px_alloc and px_free: what precedes each allocation, and the release of all that it holds. */
typedef struct {
    void *block;
    size_t count;            /* of its items */
    void *parts, *next_part; /* the first part that it owns, and its owner's next */
    void (*clear)(void *memory);
    bool incomplete;
} px_allocation;

static inline px_allocation *px_allocation_of(void *memory) {
    return (px_allocation *)memory - 1;
}

static inline size_t px_count_of(void *array) {
    return array ? px_allocation_of(array)->count : 0;
}

void px_free_contents(void *memory);

/* Marks a local whose address is given to this function as its scope ends. */
#define PX_AT_EXIT(function) __attribute__((cleanup(function)))
/* Declares a local that starts as zeros, and that its type's _free then releases. */
#define PX_SCOPED(type, name) PX_AT_EXIT(type##_free) type name = {0}
/* Marks a local pointer for px_free. */
#define PX_OWNED PX_AT_EXIT(px_free_at)
void px_free_at(void *pointer);

#endif
