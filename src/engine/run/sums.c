/* Rank 0 streams each column's terms to its first rank, which passes them down a binomial tree.
 * Every rank sums its tile, and the sums meet in a binomial tree over all the ranks. */
#include "run/sums.h"

#include <string.h>

#include "arith/lanes/adders.h"
#include "choose/recipe.h"
#include "ranks/orders.h"
#include "ranks/packing.h"

/* Terms travel in messages of this size, so that packing, sending and passing on overlap. */
enum { MESSAGE_BYTES = 32 << 10 };
/* Larger buffers are given back after a sum. */
enum { KEPT_BYTES = 24 << 20 };
static const double LONG_SECONDS = 0.01;

/* What a column is told before its terms. Pointer-free. */
typedef struct {
    px_sum_arithmetic arithmetic;
    px_sum_plan plan;
    size_t count, flat_limbs, scalar_limbs;
} column_header;

typedef struct {
    px_summer summer;
    px_adder *adders[2]; /* the group's own, and that in lanes; each made when first needed */
    mp_limb_t *sum;      /* then a second element, and a flat value */
    px_status status;
} thread_state;

struct px_sum_runner {
    px_world *world;
    px_team_pool *pool;
    px_domain domain, received;
    px_sum_arithmetic arithmetic;
    thread_state threads[PX_MAX_THREADS];
    px_scratch records, piece;
    column_header header; /* of this rank's column */
};

static void drop_group(thread_state *thread) {
    px_adder_destroy(thread->adders[0]);
    px_adder_destroy(thread->adders[1]);
    px_group_destroy(thread->summer.group);
    px_free(thread->sum);
    thread->adders[0] = thread->adders[1] = NULL;
    thread->summer.group = NULL;
    thread->sum = NULL;
}

static void set_domain(px_sum_runner *r, const px_domain *domain,
                       const px_sum_arithmetic *arithmetic) {
    if (px_domain_compare(&r->domain, domain) != 0 ||
        mpz_cmp(r->domain.order, domain->order) != 0 ||
        memcmp(&r->arithmetic, arithmetic, sizeof *arithmetic) != 0) {
        for (size_t i = 0; i < PX_MAX_THREADS && r->threads[i].summer.group; i++) {
            drop_group(&r->threads[i]);
        }
        px_domain_set(&r->domain, domain);
        r->arithmetic = *arithmetic;
    }
}

static bool make_group(px_sum_runner *r, thread_state *thread, px_error *error) {
    const px_sum_arithmetic *names = &r->arithmetic;
    px_summer *summer = &thread->summer;
    summer->domain = &r->domain;
    summer->cancel = &r->world->cancel;
    if (!summer->group) {
        const px_group_config config = {.kernel = px_kernel_find(names->kernel),
                                        .coords = *names->coords ? names->coords : NULL,
                                        .generic = names->generic};
        summer->group = px_group_create(&r->domain, &config, error);
    }
    if (summer->group && !thread->sum) {
        thread->sum = px_alloc_limbs(2 * summer->group->limbs + px_flat_limbs(&r->domain));
    }
    return summer->group && (thread->sum || px_no_memory(error));
}

static bool make_adder(px_sum_runner *r, thread_state *thread, bool lanes, px_error *error) {
    if (!thread->adders[lanes]) {
        thread->adders[lanes] = px_lane_adder_create(
            lanes ? px_lanes_find(r->arithmetic.lanes) : NULL, thread->summer.group, &r->domain);
    }
    thread->summer.adder = thread->adders[lanes];
    return thread->summer.adder || px_no_memory(error);
}

px_adder *px_sum_runner_adder(px_sum_runner *runner, const px_domain *domain,
                              const px_sum_arithmetic *arithmetic, bool lanes, px_error *error) {
    set_domain(runner, domain, arithmetic);
    return make_group(runner, runner->threads, error) &&
                   make_adder(runner, runner->threads, lanes, error)
               ? runner->threads->summer.adder
               : NULL;
}

static size_t record_limbs(const column_header *header) {
    return header->flat_limbs + header->scalar_limbs + 1;
}

/* Terms are packed this many at a time: a message's worth, or one long term. */
static size_t piece_terms(const column_header *header) {
    return PX_MAX(MESSAGE_BYTES / (record_limbs(header) * sizeof(mp_limb_t)), 1);
}

/* ---- One rank's tile ---- */

static void sum_share(void *context, int index) {
    px_sum_runner *r = context;
    const column_header *h = &r->header;
    const size_t threads = (size_t)h->plan.threads;
    const size_t parts = (size_t)h->plan.bit_parts;
    const size_t part = (size_t)r->world->rank % parts;
    const size_t first = h->count * (size_t)index / threads;
    const size_t count = h->count * ((size_t)index + 1) / threads - first;
    const px_terms terms = {.records = (mp_limb_t *)r->records.memory + first * record_limbs(h),
                            .count = count,
                            .flat_limbs = h->flat_limbs,
                            .scalar_limbs = h->scalar_limbs,
                            .low = px_sum_cut(&h->plan, (int)part),
                            .high =
                                part + 1 < parts ? px_sum_cut(&h->plan, (int)part + 1) : SIZE_MAX,
                            .check_first = count * part / parts,
                            .check_end = count * (part + 1) / parts};
    thread_state *thread = &r->threads[index];
    thread->status = px_sum(&thread->summer, thread->sum, &terms, &h->plan.method);
    px_summer_trim(&thread->summer, h->plan.rounds > 1 ? (size_t)4 * KEPT_BYTES : KEPT_BYTES);
}

/* Leaves the tile's sum with the first thread. */
static bool sum_tile(px_sum_runner *r, px_error *error) {
    const px_sum_plan *plan = &r->header.plan;
    for (int i = 0; i < plan->threads; i++) {
        if (!make_group(r, &r->threads[i], error) ||
            (plan->method.algorithm != PX_STRAUS &&
             !make_adder(r, &r->threads[i], plan->lanes, error))) {
            return false;
        }
    }
    if (plan->threads > 1) {
        px_team *team = px_pool_team(r->pool, plan->threads, error);
        if (!team) {
            return false;
        }
        px_team_run(team, sum_share, r);
    } else {
        sum_share(r, 0);
    }
    px_group *group = r->threads->summer.group;
    for (int i = 0; i < plan->threads; i++) {
        if (r->threads[i].status != PX_OK) {
            return r->threads[i].status == PX_FAILED
                       ? px_no_memory(error)
                       : px_bad_input(error, "a point is not on the curve");
        }
        if (i > 0) {
            group->ops->add(group, r->threads->sum, r->threads->sum, r->threads[i].sum);
        }
    }
    return true;
}

/* Sums this rank's tile if all is `ok` so far, adds those of its subtree, and sends that up. */
static bool finish(px_sum_runner *r, bool ok, px_error *error) {
    const px_comm *comm = &r->world->fastest;
    const int ranks = px_sum_ranks(&r->header.plan);
    const int span = px_subtree_span(comm->rank, ranks);
    ok = ok && sum_tile(r, error);
    px_scratch_trim(&r->records, KEPT_BYTES);
    px_scratch_trim(&r->piece, KEPT_BYTES);
    px_group *group = r->threads->summer.group;
    mp_limb_t *sum = r->threads->sum;
    px_packet packet = {0};
    for (int step = 1; step < span && comm->rank + step < ranks; step *= 2) {
        bool sound = false;
        px_packet_recv(&packet, comm, comm->rank + step);
        px_get(&packet, &sound, sizeof sound);
        if (ok && sound) {
            px_get(&packet, sum + group->limbs, group->limbs * sizeof *sum);
            group->ops->add(group, sum, sum, sum + group->limbs);
        } else if (ok) {
            px_get(&packet, error, sizeof *error);
            ok = packet.failed && px_no_memory(error);
        }
        px_packet_free(&packet);
    }
    if (comm->rank > 0) {
        px_put(&packet, &ok, sizeof ok);
        px_put(&packet, ok ? (void *)sum : error, ok ? group->limbs * sizeof *sum : sizeof *error);
        px_packet_send(&packet, comm, comm->rank - span);
        px_packet_free(&packet);
    }
    r->world->cancel.long_run = false;
    return ok;
}

/* ---- Terms on their way to a column ---- */

/* The ranks that one rank sends a column's data to. */
typedef struct {
    const px_comm *comm;
    int ranks[32];
    int count;
} receivers;

static receivers children_in_column(const px_comm *comm, int bit_parts) {
    receivers to = {comm, {0}, 0};
    const int part = comm->rank % bit_parts;
    for (int step = px_subtree_span(part, bit_parts) / 2; step > 0; step /= 2) {
        if (part + step < bit_parts) {
            to.ranks[to.count++] = comm->rank + step;
        }
    }
    return to;
}

static void send_header(const receivers *to, const column_header *header, const px_packet *domain) {
    for (int i = 0; i < to->count; i++) {
        px_send(to->comm, to->ranks[i], header, sizeof *header);
        px_packet_send(domain, to->comm, to->ranks[i]);
    }
}

/* Passes one piece on, after receiving it if `from` is a rank. Without memory, `piece` is NULL. */
static void relay_piece(const receivers *to, int from, mp_limb_t *piece, size_t limbs) {
    for (size_t at = 0; at < limbs * sizeof *piece; at += MESSAGE_BYTES) {
        char discarded[MESSAGE_BYTES];
        char *message = piece ? (char *)piece + at : discarded;
        const size_t bytes = PX_MIN(limbs * sizeof *piece - at, MESSAGE_BYTES);
        if (from >= 0) {
            px_recv(to->comm, from, message, bytes);
        }
        for (int i = 0; i < to->count; i++) {
            px_send(to->comm, to->ranks[i], message, bytes);
        }
    }
}

static void serve(void *context, const px_order *order) {
    px_sum_runner *r = context;
    const px_comm *comm = &r->world->fastest;
    const int bit_parts = (int)order->count;
    const int part = comm->rank % bit_parts;
    const int from = part ? comm->rank - px_subtree_span(part, bit_parts) : 0;
    const receivers to = children_in_column(comm, bit_parts);
    column_header *h = &r->header;
    px_packet domain;
    px_recv(comm, from, h, sizeof *h);
    px_packet_recv(&domain, comm, from);
    send_header(&to, h, &domain);
    r->world->cancel.long_run = h->plan.seconds > LONG_SECONDS;

    const size_t limbs = record_limbs(h);
    mp_limb_t *records = px_scratch_reserve(&r->records, h->count, limbs * sizeof *records);
    for (size_t first = 0; first < h->count; first += piece_terms(h)) {
        relay_piece(&to, from, records ? records + first * limbs : NULL,
                    PX_MIN(h->count - first, piece_terms(h)) * limbs);
    }
    if (part == 0) {
        px_send(comm, 0, &(char){0}, 1);
    }
    px_error error = {0};
    const bool ok = (records && !domain.failed) || px_no_memory(&error);
    if (ok) {
        px_get_domain(&domain, &r->received);
        set_domain(r, &r->received, &h->arithmetic);
    }
    px_packet_free(&domain);
    finish(r, ok, &error);
}

/* On rank 0, whose header has the column's count. It keeps the terms of column 0. */
static void feed_column(px_sum_runner *r, const px_sum_round *round, int column,
                        const px_packet *domain) {
    const px_comm *comm = &r->world->fastest;
    const column_header *h = &r->header;
    const int head = column * h->plan.bit_parts;
    for (int rank = PX_MAX(head, 1); rank < head + h->plan.bit_parts; rank++) {
        px_order_send(r->world, rank,
                      (px_order){.kind = PX_ORDER_SUM, .count = (size_t)h->plan.bit_parts});
    }
    const receivers to =
        column ? (receivers){comm, {head}, 1} : children_in_column(comm, h->plan.bit_parts);
    send_header(&to, h, domain);
    for (size_t first = 0; first < h->count; first += piece_terms(h)) {
        const size_t count = PX_MIN(h->count - first, piece_terms(h));
        mp_limb_t *piece =
            column ? r->piece.memory : (mp_limb_t *)r->records.memory + first * record_limbs(h);
        round->pack(round->context, piece, count);
        relay_piece(&to, -1, piece, count * record_limbs(h));
    }
}

bool px_sum_run(px_sum_runner *r, px_value *result, const px_sum_round *round, px_error *error) {
    const px_sum_plan *plan = round->plan;
    column_header *h = &r->header;
    *h = (column_header){*round->arithmetic, *plan, 0, px_flat_limbs(round->domain),
                         round->scalar_limbs};
    const size_t bytes = record_limbs(h) * sizeof(mp_limb_t);
    const size_t own = round->count - px_sum_terms_before(plan, round->count, plan->columns - 1);
    if (!px_scratch_reserve(&r->records, own, bytes) ||
        (plan->columns > 1 && !px_scratch_reserve(&r->piece, piece_terms(h), bytes))) {
        return px_no_memory(error);
    }
    px_packet domain = {0};
    if (px_sum_ranks(plan) > 1) {
        px_put_domain(&domain, round->domain);
    }
    r->world->cancel.long_run = plan->seconds > LONG_SECONDS;
    for (int served = 0; served < plan->columns; served++) {
        const int column = plan->columns - 1 - served;
        h->count = px_sum_terms_before(plan, round->count, served + 1) -
                   px_sum_terms_before(plan, round->count, served);
        feed_column(r, round, column, &domain);
        /* Waits until the column before has its terms. With more columns in flight they would share
         * the link, and none would start early. */
        if (served > 0) {
            px_recv(&r->world->fastest, (column + 1) * plan->bit_parts, &(char){0}, 1);
        }
    }
    px_packet_free(&domain);
    set_domain(r, round->domain, round->arithmetic);
    if (!finish(r, true, error)) {
        return false;
    }
    px_group *group = r->threads->summer.group;
    mp_limb_t *flat = r->threads->sum + 2 * group->limbs;
    group->ops->store(group, flat, r->threads->sum);
    px_unflatten(result, round->domain, flat);
    return true;
}

px_sum_runner *px_sum_runner_create(px_world *world, px_team_pool *pool) {
    px_sum_runner *r = px_alloc(1, sizeof *r);
    if (r) {
        r->world = world;
        r->pool = pool;
        px_domain_init(&r->domain);
        px_domain_init(&r->received);
        px_orders_handle(world, PX_ORDER_SUM, serve, r);
    }
    return r;
}

void px_sum_runner_destroy(px_sum_runner *r) {
    if (!r) {
        return;
    }
    for (size_t i = 0; i < PX_MAX_THREADS; i++) {
        drop_group(&r->threads[i]);
        px_summer_trim(&r->threads[i].summer, 0);
    }
    px_scratch_trim(&r->records, 0);
    px_scratch_trim(&r->piece, 0);
    px_domain_clear(&r->domain);
    px_domain_clear(&r->received);
    px_free(r);
}
