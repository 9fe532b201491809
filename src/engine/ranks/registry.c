#include "ranks/registry.h"

enum { CREATE = -1, DESTROY = -2 };

void px_object_order(const px_object *object, int first, int end, px_order order) {
    order.kind = PX_ORDER_OBJECT;
    order.job = object->id;
    for (int rank = PX_MAX(first, 1); rank < end; rank++) {
        px_order_send(object->registry->world, rank, order);
    }
}

/* The link that points to the object, or else the list's end. */
static px_object **find(px_registry *registry, size_t id) {
    px_object **link = &registry->objects;
    while (*link && (*link)->id != id) {
        link = &(*link)->next;
    }
    return link;
}

px_object *px_object_find(px_registry *registry, size_t id) {
    return *find(registry, id);
}

/* A rank may have failed to make its part. */
static void free_part(px_object **link) {
    px_object *object = *link;
    if (object) {
        *link = object->next;
        px_free(object);
    }
}

/* A part that is not whole is listed too, until rank 0 has heard of that. */
static bool build_part(const px_object *head, px_packet *description, px_error *error) {
    bool ok = false;
    px_object *object =
        description->failed ? NULL : head->type->build(head, description, &ok, error);
    px_packet_free(description);
    if (!object) {
        return px_no_memory(error);
    }
    object->next = head->registry->objects;
    head->registry->objects = object;
    return ok;
}

px_object *px_object_create(px_registry *registry, const px_object_type *type, int ranks,
                            px_packet *description, px_error *error) {
    const px_comm *comm = &registry->world->fastest;
    px_object head = {registry, type, ++registry->last_id, .ranks = ranks};
    size_t index = 0;
    while (registry->types[index] != type) {
        index++;
    }
    px_object_order(&head, 1, ranks,
                    (px_order){.action = CREATE, .count = (size_t)ranks, .repeat = index});
    for (int rank = ranks - 1; rank > 0; rank--) { /* the last may have the most to build */
        px_packet_send(description, comm, rank);
    }
    if (px_verdict(comm, ranks, build_part(&head, description, error), error)) {
        return registry->objects;
    }
    px_object_destroy(&head);
    return NULL;
}

void px_object_destroy(void *object) {
    const px_object *head = object;
    if (head) {
        px_object_order(head, 1, head->registry->closing ? 1 : head->ranks,
                        (px_order){.action = DESTROY});
        free_part(find(head->registry, head->id));
    }
}

void px_registry_serve(px_registry *registry, const px_order *order) {
    const px_comm *comm = &registry->world->fastest;
    px_object **link = find(registry, order->job);
    if (order->action == CREATE) {
        const px_object head = {registry, registry->types[order->repeat], order->job,
                                .ranks = (int)order->count};
        px_error error = {0};
        px_packet description;
        px_packet_recv(&description, comm, 0);
        px_verdict(comm, head.ranks, build_part(&head, &description, &error), &error);
    } else if (order->action == DESTROY) {
        free_part(link);
    } else if (*link) { /* always: an object that one rank failed to build gets no more orders */
        (*link)->type->serve(*link, order);
    }
}

void px_registry_add(px_registry *registry, const px_object_type *type) {
    registry->types[registry->type_count++] = type;
}

void px_registry_clear(px_registry *registry) {
    while (registry->objects) {
        free_part(&registry->objects);
    }
}
