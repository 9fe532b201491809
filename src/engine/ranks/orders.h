/* Rank 0 leads each collective call, and the other ranks carry out its orders. A rank without an
 * order sleeps. */
#ifndef PX_ORDERS_H
#define PX_ORDERS_H

#include "ranks/packet.h"
#include "ranks/world.h"

typedef enum { PX_ORDER_END, PX_ORDER_WAKE, PX_ORDER_MEASURE, PX_ORDER_OBJECT } px_order_kind;

typedef struct {
    px_order_kind kind;
    bool timed; /* the rank goes to sleep as soon as it has carried out this order */
    /* These mean what the receiver takes them to mean. */
    int action;
    size_t job, count, repeat;
} px_order;

/* On rank 0: makes a rank carry out an order. The two can then talk over world->fastest. */
void px_order_send(const px_world *world, int rank, px_order order);

/* On rank 0, around something that is timed. The first returns once the first `ranks` ranks are
 * awake, as they then stay for a moment after each order. The second sends them to sleep. */
void px_orders_wake(const px_world *world, int ranks);
void px_orders_rest(const px_world *world, int ranks);

/* On the other ranks: hands each order to `handler` until px_orders_end, and returns its verdict
 * and error. */
typedef void px_order_handler(void *context, const px_order *order);
bool px_orders_serve(px_world *world, px_order_handler *handler, void *context, px_error *error);

/* On rank 0: ends the call on every rank, and returns `ok`. */
bool px_orders_end(px_world *world, bool ok, px_error *error);

/* On each of the first `ranks` ranks: tells rank 0 whether an order succeeded, and if not, why.
 * On rank 0 it returns whether all did. */
bool px_verdict(const px_comm *comm, int ranks, bool ok, px_error *error);

/* On each of the first `ranks` ranks: joins their results in a binomial tree, or else their errors,
 * of which the lowest rank's is kept. Returns the verdict of this rank's subtree. */
typedef void px_result_writer(void *context, px_packet *packet);
typedef bool px_result_joiner(void *context, px_packet *packet, int from, px_error *error);
bool px_reduce(const px_comm *comm, int ranks, bool ok, px_result_writer *put,
               px_result_joiner *join, void *context, px_error *error);

#endif
