/* Rank 0 streams each column's terms to its first rank, which passes them down a binomial tree.
 * Every rank sums its tile, and the sums meet in a binomial tree over all the ranks. */
#include "arith/curve/curve.h"
#include "arith/lanes/adders.h"
#include "base/clock.h"
#include "ops/msm/msm.h"
#include "ranks/packing.h"

/* Terms travel in messages of this size, so that packing, sending and passing on overlap. */
enum { MESSAGE_BYTES = 32 << 10 };
/* Larger buffers are given back after a sum. */
enum { KEPT_BYTES = 24 << 20 };
static const double LONG_SECONDS = 0.01;

/* What a column is told before its terms. */
typedef struct {
    size_t count, flat_limbs, scalar_limbs;
} column_header;

typedef struct {
    px_summer summer;
    px_adder *adders[2]; /* the group's own, and that in lanes; each made when first needed */
    mp_limb_t *sum;      /* then a second element, and a flat value */
    px_status status;
} thread_state;

/* One rank's groups, adders and memory, which serve one call after another. */
typedef struct {
    px_solver *solver;
    px_executor *executor; /* of the call in progress */
    const px_msm_plan *plan;
    px_domain domain, received;
    px_msm_arithmetic arithmetic;
    thread_state threads[PX_MAX_THREADS];
    px_scratch records, piece;
    column_header header; /* of this rank's column */
} room;

static void drop_group(thread_state *thread) {
    px_adder_destroy(thread->adders[0]);
    px_adder_destroy(thread->adders[1]);
    px_group_destroy(thread->summer.group);
    px_free(thread->sum);
    thread->adders[0] = thread->adders[1] = NULL;
    thread->summer.group = NULL;
    thread->sum = NULL;
}

static void set_domain(room *r, const px_domain *domain, const px_msm_arithmetic *arithmetic) {
    if (px_compare_groups(&r->domain, domain) != 0 ||
        memcmp(&r->arithmetic, arithmetic, sizeof *arithmetic) != 0) {
        for (size_t i = 0; i < PX_MAX_THREADS && r->threads[i].summer.group; i++) {
            drop_group(&r->threads[i]);
        }
        px_domain_set(&r->domain, domain);
        r->arithmetic = *arithmetic;
    }
}

static bool make_group(room *r, thread_state *thread, px_error *error) {
    const px_msm_arithmetic *names = &r->arithmetic;
    px_summer *summer = &thread->summer;
    summer->domain = &r->domain;
    summer->cancel = &r->solver->world->cancel;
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

static bool make_adder(room *r, thread_state *thread, bool lanes, px_error *error) {
    if (!thread->adders[lanes]) {
        thread->adders[lanes] = px_lane_adder_create(
            lanes ? px_lanes_find(r->arithmetic.lanes) : NULL, thread->summer.group, &r->domain);
    }
    thread->summer.adder = thread->adders[lanes];
    return thread->summer.adder || px_no_memory(error);
}

static void clear_room(void *state) {
    room *r = state;
    for (size_t i = 0; i < PX_MAX_THREADS; i++) {
        drop_group(&r->threads[i]);
        px_summer_trim(&r->threads[i].summer, 0);
    }
    px_scratch_trim(&r->records, 0);
    px_scratch_trim(&r->piece, 0);
    px_domain_clear(&r->domain);
    px_domain_clear(&r->received);
}

static room *room_of(px_solver *solver, px_error *error) {
    static const px_state_type type = {sizeof(room), clear_room};
    room *r = px_kept_state(solver, &type, error);
    if (r && !r->solver) {
        r->solver = solver;
        px_domain_init(&r->domain);
        px_domain_init(&r->received);
    }
    return r;
}

/* The room, for one call of an executor. */
static room *enter(px_executor *executor, px_error *error) {
    room *r = room_of(executor->solver, error);
    if (r) {
        r->executor = executor;
        r->plan = &((const px_msm_recipe *)executor->candidate.recipe)->plan;
        r->solver->world->cancel.long_run = r->plan->seconds > LONG_SECONDS;
    }
    return r;
}

px_adder *px_msm_adder(px_solver *solver, const px_domain *domain,
                       const px_msm_arithmetic *arithmetic, bool lanes, px_error *error) {
    room *r = room_of(solver, error);
    if (r) {
        set_domain(r, domain, arithmetic);
    }
    return r && make_group(r, r->threads, error) && make_adder(r, r->threads, lanes, error)
               ? r->threads->summer.adder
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
    room *r = context;
    const column_header *h = &r->header;
    const size_t threads = (size_t)r->plan->threads;
    const size_t parts = (size_t)r->plan->bit_parts;
    const size_t part = (size_t)r->solver->world->rank % parts;
    const size_t first = h->count * (size_t)index / threads;
    const size_t count = h->count * ((size_t)index + 1) / threads - first;
    const px_terms terms = {.records = (mp_limb_t *)r->records.memory + first * record_limbs(h),
                            .count = count,
                            .flat_limbs = h->flat_limbs,
                            .scalar_limbs = h->scalar_limbs,
                            .low = px_msm_cut(r->plan, (int)part),
                            .high =
                                part + 1 < parts ? px_msm_cut(r->plan, (int)part + 1) : SIZE_MAX,
                            .check_first = count * part / parts,
                            .check_end = count * (part + 1) / parts};
    thread_state *thread = &r->threads[index];
    thread->status = px_msm_tile(&thread->summer, thread->sum, &terms, &r->plan->method);
    px_summer_trim(&thread->summer, r->plan->rounds > 1 ? (size_t)4 * KEPT_BYTES : KEPT_BYTES);
}

/* Leaves the tile's sum with the first thread. */
static bool sum_tile(room *r, px_error *error) {
    const px_msm_plan *plan = r->plan;
    for (int i = 0; i < plan->threads; i++) {
        if (!make_group(r, &r->threads[i], error) ||
            (plan->method.algorithm != PX_STRAUS &&
             !make_adder(r, &r->threads[i], plan->lanes, error))) {
            return false;
        }
    }
    const double start = r->executor->timed ? px_now() : 0;
    if (plan->threads > 1) {
        px_team_run(r->executor->team, sum_share, r);
    } else {
        sum_share(r, 0);
    }
    if (r->executor->timed && r->header.count > 0) {
        px_executor_note(r->executor, 0, px_now() - start, (double)r->header.count);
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
static bool finish(room *r, bool ok, px_error *error) {
    const px_comm *comm = &r->solver->world->fastest;
    const int ranks = px_msm_ranks(r->plan);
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
    r->solver->world->cancel.long_run = false;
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

static void serve(px_executor *executor, const px_order *order) {
    (void)order;
    px_error error = {0};
    room *r = enter(executor, &error); /* it has been there since the executor was built */
    const px_comm *comm = &r->solver->world->fastest;
    const int bit_parts = r->plan->bit_parts;
    const int part = comm->rank % bit_parts;
    const int from = part ? comm->rank - px_subtree_span(part, bit_parts) : 0;
    const receivers to = children_in_column(comm, bit_parts);
    column_header *h = &r->header;
    px_packet domain;
    px_recv(comm, from, h, sizeof *h);
    px_packet_recv(&domain, comm, from);
    send_header(&to, h, &domain);

    const size_t limbs = record_limbs(h);
    mp_limb_t *records = px_scratch_reserve(&r->records, h->count, limbs * sizeof *records);
    for (size_t first = 0; first < h->count; first += piece_terms(h)) {
        relay_piece(&to, from, records ? records + first * limbs : NULL,
                    PX_MIN(h->count - first, piece_terms(h)) * limbs);
    }
    if (part == 0) {
        px_send(comm, 0, &(char){0}, 1);
    }
    const bool ok = (records && !domain.failed) || px_no_memory(&error);
    if (ok) {
        px_get_domain(&domain, &r->received);
        set_domain(r, &r->received,
                   &((const px_msm_recipe *)executor->candidate.recipe)->arithmetic);
    }
    px_packet_free(&domain);
    finish(r, ok, &error);
}

/* On rank 0, whose header has the column's count. It keeps the terms of column 0. */
static void feed_column(room *r, const px_msm_call *call, int column, const px_packet *domain) {
    const px_comm *comm = &r->solver->world->fastest;
    const column_header *h = &r->header;
    const int head = column * r->plan->bit_parts;
    px_object_order(&r->executor->object, head, head + r->plan->bit_parts,
                    (px_order){.action = PX_FIRST_OWN_ACTION});
    const receivers to =
        column ? (receivers){comm, {head}, 1} : children_in_column(comm, r->plan->bit_parts);
    send_header(&to, h, domain);
    for (size_t first = 0; first < h->count; first += piece_terms(h)) {
        const size_t count = PX_MIN(h->count - first, piece_terms(h));
        mp_limb_t *piece =
            column ? r->piece.memory : (mp_limb_t *)r->records.memory + first * record_limbs(h);
        call->pack(call->context, piece, count);
        relay_piece(&to, -1, piece, count * record_limbs(h));
    }
}

typedef struct {
    px_executor executor;
    size_t *counts; /* of each column's terms in the round in progress */
} msm;

/* Sets the call's scratch to the sum of its next `count` terms. */
static bool run_round(msm *m, const px_msm_call *call, size_t count, px_error *error) {
    room *r = enter(&m->executor, error);
    if (!r) {
        return false;
    }
    const px_msm_plan *plan = r->plan;
    column_header *h = &r->header;
    *h = (column_header){0, px_flat_limbs(call->domain), call->scalar_limbs};
    const size_t bytes = record_limbs(h) * sizeof(mp_limb_t);
    px_msm_deal(m->counts, plan, count, m->executor.paces);
    if (!px_scratch_reserve(&r->records, m->counts[0], bytes) ||
        (plan->columns > 1 && !px_scratch_reserve(&r->piece, piece_terms(h), bytes))) {
        return px_no_memory(error);
    }
    px_packet domain = {0};
    if (px_msm_ranks(plan) > 1) {
        px_put_domain(&domain, call->domain);
    }
    for (int column = plan->columns - 1; column >= 0; column--) {
        h->count = m->counts[column];
        feed_column(r, call, column, &domain);
        /* Waits until the column before has its terms. With more columns in flight they would share
         * the link, and none would start early. */
        if (column + 1 < plan->columns) {
            px_recv(&r->solver->world->fastest, (column + 1) * plan->bit_parts, &(char){0}, 1);
        }
    }
    px_packet_free(&domain);
    set_domain(r, call->domain, &((const px_msm_recipe *)m->executor.candidate.recipe)->arithmetic);
    if (!finish(r, true, error)) {
        return false;
    }
    px_group *group = r->threads->summer.group;
    mp_limb_t *flat = r->threads->sum + 2 * group->limbs;
    group->ops->store(group, flat, r->threads->sum);
    px_unflatten(call->scratch, call->domain, flat);
    return px_solver_goes_on(r->solver, error);
}

static bool run(px_executor *executor, void *argument, px_error *error) {
    const px_msm_call *call = argument;
    const px_msm_recipe *recipe = executor->candidate.recipe;
    for (size_t left = call->count, rounds = recipe->plan.rounds; left > 0; rounds--) {
        const size_t count = px_ceil_div(left, rounds);
        left -= count;
        if (!run_round((msm *)executor, call, count, error)) {
            return false;
        }
        px_value_combine(call->total, call->domain, call->total, call->scratch);
    }
    return true;
}

static bool build(px_executor *executor, const px_value *base, px_error *error) {
    (void)base;
    msm *m = (msm *)executor;
    m->counts = px_alloc((size_t)executor->object.ranks, sizeof *m->counts);
    return (m->counts || px_no_memory(error)) && room_of(executor->solver, error);
}

static void clear(px_executor *executor) {
    px_free(((msm *)executor)->counts);
}

static void describe(const px_executor *executor, const char *what, char *text, size_t size) {
    const px_candidate *c = &executor->candidate;
    const px_msm_plan *plan = &((const px_msm_recipe *)c->recipe)->plan;
    snprintf(text, size,
             "%s for %s of %zu terms on %zu bits: schedule %s, recoding %s, window %d, kernel "
             "%s; %d ranks x %d, as %d parts of the terms by %d of the bits; predicted %.1f us",
             what, executor->domain.kind == PX_RESIDUES ? "a multi-exponentiation" : "an MSM",
             plan->count, px_domain_bits(&executor->domain), c->label.schedule, c->label.recoding,
             c->label.window, c->label.kernel, c->ranks, c->team, plan->columns, plan->bit_parts,
             1e6 * plan->seconds);
}

static void write_plan(const px_candidate *candidate, size_t batch, px_json *json) {
    (void)batch;
    const px_msm_plan *plan = &((const px_msm_recipe *)candidate->recipe)->plan;
    px_json_integer(json, "term_parts", plan->columns);
    px_json_integer(json, "bit_parts", plan->bit_parts);
    px_json_bool(json, "endomorphism", plan->method.split);
    px_json_number(json, "predicted_seconds", plan->seconds);
}

const px_executor_type px_msm_executor = {
    .object = PX_EXECUTOR,
    .size = sizeof(msm),
    .choose = px_msm_choose,
    .run = run,
    .build = build,
    .serve = serve,
    .clear = clear,
    .describe = describe,
    .write_plan = write_plan,
};
