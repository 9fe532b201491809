/* Objects that live on the first few ranks. Rank 0 makes and destroys them, and the other ranks
 * follow its orders. Every rank builds its own part from one description. */
#ifndef PX_REGISTRY_H
#define PX_REGISTRY_H

#include "ranks/orders.h"
#include "ranks/packet.h"

typedef struct px_object px_object;
typedef struct px_registry px_registry;

typedef struct {
    /* Returns this rank's part, for px_free, or else NULL. It sets *ok if the part is whole. */
    px_object *(*build)(const px_object *head, px_packet *description, bool *ok, px_error *error);
    void (*serve)(px_object *object, const px_order *order);
} px_object_type;

/* The first member of an object's own state. */
struct px_object {
    px_registry *registry;
    const px_object_type *type;
    size_t id; /* the same on every rank */
    int ranks;
    px_object *next;
};

enum { PX_MAX_OBJECT_TYPES = 16 };

/* Start from {.world = world}. It must stay in place. */
struct px_registry {
    px_world *world;
    const px_object_type *types[PX_MAX_OBJECT_TYPES];
    size_t type_count, last_id;
    px_object *objects; /* a list */
    bool closing;       /* every rank now frees its own parts, so no orders go out */
};

/* On every rank, which must add the same types in the same order. */
void px_registry_add(px_registry *registry, const px_object_type *type);
void px_registry_clear(px_registry *registry);

px_object *px_object_find(px_registry *registry, size_t id); /* NULL if there is none */

/* On the other ranks: carries out a PX_ORDER_OBJECT. */
void px_registry_serve(px_registry *registry, const px_order *order);

/* The rest run on rank 0, while the other ranks serve its orders. */

/* Makes the object on all of its ranks or on none, and frees the description. */
px_object *px_object_create(px_registry *registry, const px_object_type *type, int ranks,
                            px_packet *description, px_error *error);
void px_object_destroy(void *object); /* takes NULL too */

/* Makes the ranks from `first` to before `end`, other than 0, serve an order whose action is >= 0.
 */
void px_object_order(const px_object *object, int first, int end, px_order order);

#endif
