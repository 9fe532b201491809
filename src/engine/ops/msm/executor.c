/* Rank 0 streams each column's terms to its first rank, which passes them down a binomial tree.
 * Every rank sums its tile, and the sums meet in a binomial tree over all the ranks. The executor
 * of a prepared set keeps the terms of its first call, and then gets only their scalars. */
#include "arith/curve/curve.h"
#include "arith/lanes/adders.h"
#include "base/clock.h"
#include "ops/msm/msm.h"

/* Terms travel in messages of this size, so that packing, sending and passing on overlap. */
enum { MESSAGE_BYTES = 32 << 10 };
/* Larger buffers are given back after a sum. */
enum { KEPT_BYTES = 24 << 20 };
static const double LONG_SECONDS = 0.01;

typedef struct {
    px_summer summer;    /* its group owns the adders and the sum */
    px_adder *adders[2]; /* the group's own, and that in lanes; each made when first needed */
    mp_limb_t *sum;      /* then a second element, and a flat value */
    px_status status;
} thread_state;

typedef struct {
    px_executor executor;
    px_scratch held[PX_MAX_THREADS]; /* each thread's prepared terms */
} msm_executor;

/* One rank's groups, adders and memory, which serve one call after another. */
typedef struct {
    px_world *world;
    px_executor *executor; /* of the call in progress */
    const px_msm_plan *plan;
    px_domain domain;
    px_method arithmetic; /* that the groups were made for, as the adders were for the lanes */
    char lanes[PX_NAME_SIZE];
    thread_state threads[PX_MAX_THREADS];
    px_scratch records, piece, counts;
    px_terms column; /* the count and the form of a column's terms, which it is told first */
} room;

static void drop_groups(room *r) {
    for (thread_state *t = r->threads; t < r->threads + PX_MAX_THREADS && t->summer.group; t++) {
        px_free(t->summer.group);
        t->adders[0] = t->adders[1] = NULL;
        t->summer.group = NULL;
        t->sum = NULL;
    }
}

static void set_domain(room *r, const px_domain *domain, const px_msm_recipe *recipe) {
    if (px_compare_groups(&r->domain, domain) != 0 ||
        !px_method_equal(&r->arithmetic, &recipe->arithmetic) ||
        strcmp(r->lanes, recipe->lanes) != 0) {
        drop_groups(r);
        px_domain_set(&r->domain, domain);
        r->arithmetic = recipe->arithmetic;
        px_name_copy(r->lanes, recipe->lanes);
    }
}

/* Gives a thread its group, and an adder if it `batches`, unless it has them. */
static bool equip(room *r, thread_state *t, bool batches, bool lanes, px_error *error) {
    px_summer *summer = &t->summer;
    summer->domain = &r->domain;
    summer->cancel = &r->world->cancel;
    if (!summer->group) {
        const px_group_config config = px_method_group(&r->arithmetic, NULL);
        if (!(summer->group = px_group_create(&r->domain, &config, error))) {
            return false;
        }
    }
    if (!t->sum) {
        t->sum = px_own(summer->group,
                        px_alloc_limbs(2 * summer->group->limbs + px_flat_limbs(&r->domain)));
    }
    if (batches && !t->adders[lanes]) {
        const px_lanes_kernel *kernel = lanes ? px_lanes_find(r->lanes) : NULL;
        t->adders[lanes] =
            px_own(summer->group, px_lane_adder_create(kernel, summer->group, &r->domain));
    }
    summer->adder = t->adders[lanes];
    return (t->sum && (summer->adder || !batches)) || px_no_memory(error);
}

static void clear_room(void *state) {
    room *r = state;
    drop_groups(r);
    for (size_t i = 0; i < PX_MAX_THREADS; i++) {
        px_summer_trim(&r->threads[i].summer, 0);
    }
    px_free(r->records.memory);
    px_free(r->piece.memory);
    px_free(r->counts.memory);
    px_domain_clear(&r->domain);
}

static room *room_of(px_solver *solver, px_error *error) {
    room *r = px_kept_state(solver, sizeof *r, clear_room, error);
    if (r && !r->world) {
        r->world = solver->world;
        px_domain_init(&r->domain);
    }
    return r;
}

/* The room, for one call of an executor. */
static room *enter(px_executor *executor, px_error *error) {
    room *r = room_of(executor->solver, error);
    if (r) {
        r->executor = executor;
        r->plan = &((const px_msm_recipe *)executor->candidate.recipe)->plan;
    }
    return r;
}

px_adder *px_msm_adder(px_solver *solver, const px_domain *domain, const px_msm_recipe *recipe,
                       bool lanes, px_error *error) {
    room *r = room_of(solver, error);
    if (r) {
        set_domain(r, domain, recipe);
    }
    return r && equip(r, r->threads, true, lanes, error) ? r->threads->summer.adder : NULL;
}

/* ---- One rank's tile ---- */

static size_t kept_bytes(const room *r) {
    return r->plan->rounds > 1 ? (size_t)4 * KEPT_BYTES : KEPT_BYTES;
}

static void sum_share(void *context, int index) {
    room *r = context;
    const size_t threads = (size_t)r->plan->threads;
    const size_t parts = (size_t)r->plan->bit_parts;
    const size_t part = (size_t)r->world->rank % parts;
    px_terms terms = r->column;
    const px_range own = px_part_of((px_range){0, terms.count}, (size_t)index, threads);
    terms.count = own.to - own.from;
    terms.records = (mp_limb_t *)r->records.memory + own.from * px_record_limbs(&terms);
    terms.low = px_msm_cut(r->plan, (int)part);
    terms.high = part + 1 < parts ? px_msm_cut(r->plan, (int)part + 1) : SIZE_MAX;
    terms.unchecked = px_part_of((px_range){0, terms.count}, part, parts);
    terms.held = &((msm_executor *)r->executor)->held[index];
    thread_state *thread = &r->threads[index];
    thread->status = px_msm_tile(&thread->summer, thread->sum, &terms, &r->plan->method);
    px_summer_trim(&thread->summer, kept_bytes(r));
}

/* Leaves the tile's sum with the first thread. */
static bool sum_tile(room *r, px_error *error) {
    const px_msm_plan *plan = r->plan;
    for (int i = 0; i < plan->threads; i++) {
        if (!equip(r, &r->threads[i], plan->method.algorithm != PX_STRAUS, plan->lanes, error)) {
            return false;
        }
    }
    const double start = r->executor->timed ? px_now() : 0;
    px_team_run(plan->threads > 1 ? r->executor->team : NULL, sum_share, r);
    if (r->executor->timed && r->column.count > 0) {
        px_executor_note(r->executor, 0, px_now() - start, (double)r->column.count);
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

static void put_sum(void *argument, px_packet *packet) {
    const thread_state *t = argument;
    px_put(packet, t->sum, t->summer.group->limbs * sizeof *t->sum);
}

static bool add_sum(void *argument, px_packet *packet, int from, px_error *error) {
    (void)from;
    (void)error;
    const thread_state *t = argument;
    px_group *group = t->summer.group;
    px_get(packet, t->sum + group->limbs, group->limbs * sizeof *t->sum);
    group->ops->add(group, t->sum, t->sum, t->sum + group->limbs);
    return true;
}

/* Sums this rank's tile if all is `ok` so far, adds those of its subtree, and sends that up. */
static bool finish(room *r, bool ok, px_error *error) {
    ok = ok && sum_tile(r, error);
    px_scratch_trim(&r->records, kept_bytes(r));
    px_scratch_trim(&r->piece, KEPT_BYTES);
    ok = px_reduce(&r->world->fastest, px_msm_ranks(r->plan), ok, put_sum, add_sum, r->threads,
                   error);
    r->world->cancel.long_run = false;
    return ok;
}

/* ---- Terms on their way to a column ---- */

/* Where a rank gets a column's data from, and where it sends them. */
typedef struct {
    const px_comm *comm;
    int from; /* -1 on rank 0 */
    int to[32];
    int count;
} route;

static route route_of(const px_comm *comm, int column, int bit_parts) {
    const int part = comm->rank % bit_parts;
    const int span = px_subtree_span(part, bit_parts);
    if (comm->rank == 0 && column > 0) {
        return (route){comm, -1, {column * bit_parts}, 1};
    }
    route way = {comm, .from = comm->rank == 0 ? -1 : part ? comm->rank - span : 0};
    for (int step = span / 2; step > 0; step /= 2) {
        if (part + step < bit_parts) {
            way.to[way.count++] = comm->rank + step;
        }
    }
    return way;
}

/* Receives the data, unless this is rank 0, and passes them on. Without memory, `data` is NULL. */
static void relay(const route *way, void *data, size_t length) {
    for (size_t at = 0; at < length; at += MESSAGE_BYTES) {
        char discarded[MESSAGE_BYTES];
        char *message = data ? (char *)data + at : discarded;
        const size_t bytes = PX_MIN(length - at, MESSAGE_BYTES);
        if (way->from >= 0) {
            px_recv(way->comm, way->from, message, bytes);
        }
        for (int i = 0; i < way->count; i++) {
            px_send(way->comm, way->to[i], message, bytes);
        }
    }
}

/* This rank's part in moving a column's domain and terms. Rank 0 has the call, the domain and
 * r->column, and keeps the terms only of column 0. False if this rank had no room for them. */
static bool stream_column(room *r, px_msm_call *call, int column, px_packet *domain) {
    const route way = route_of(&r->world->fastest, column, r->plan->bit_parts);
    relay(&way, &r->column, sizeof r->column);
    if (!call && !r->plan->method.copies) {
        px_packet_recv(domain, way.comm, way.from);
    }
    for (int i = 0; !r->plan->method.copies && i < way.count; i++) {
        px_packet_send(domain, way.comm, way.to[i]);
    }
    const size_t bytes = px_record_limbs(&r->column) * sizeof(mp_limb_t);
    const size_t together = PX_MAX(MESSAGE_BYTES / bytes, 1);
    char *records =
        call ? r->records.memory : px_scratch_reserve(&r->records, r->column.count, bytes);
    for (size_t first = 0; first < r->column.count; first += together) {
        const size_t count = PX_MIN(r->column.count - first, together);
        void *piece = call && column ? r->piece.memory : records ? records + first * bytes : NULL;
        if (call) {
            call->pack(call, piece, count);
        }
        relay(&way, piece, count * bytes);
    }
    return records != NULL;
}

static void serve(px_executor *executor, const px_order *order) {
    px_error error = {0};
    room *r = enter(executor, &error); /* it has been there since the executor was built */
    r->world->cancel.long_run = order->count;
    PX_SCOPED(px_packet, domain);
    const bool ok = (stream_column(r, NULL, 0, &domain) && !domain.failed) || px_no_memory(&error);
    if (r->world->rank % r->plan->bit_parts == 0) {
        px_send(&r->world->fastest, 0, &(char){0}, 1);
    }
    if (ok && !r->plan->method.copies) { /* the modulus may differ from call to call */
        px_get_domain(&domain, &executor->domain);
    }
    if (ok) {
        set_domain(r, &executor->domain, executor->candidate.recipe);
    }
    finish(r, ok, &error);
}

/* Adds the call's next `count` terms to its total. */
static bool run_round(room *r, px_msm_call *call, size_t count, px_error *error) {
    const px_msm_plan *plan = r->plan;
    r->column = call->form;
    const bool is_long =
        plan->seconds + (r->column.flat_limbs > 0) * plan->build_seconds > LONG_SECONDS;
    r->world->cancel.long_run = is_long;
    const size_t bytes = px_record_limbs(&r->column) * sizeof(mp_limb_t);
    size_t *counts = px_scratch_reserve(&r->counts, (size_t)r->world->size, sizeof *counts);
    if (counts) {
        px_msm_deal(counts, plan, count, r->executor->paces);
    }
    if (!counts || !px_scratch_reserve(&r->records, counts[0], bytes) ||
        (plan->columns > 1 && !px_scratch_reserve(&r->piece, PX_MAX(MESSAGE_BYTES, bytes), 1))) {
        return px_no_memory(error);
    }
    PX_SCOPED(px_packet, domain);
    if (px_msm_ranks(plan) > 1 && !plan->method.copies) {
        px_put_domain(&domain, call->work.domain);
    }
    for (int column = plan->columns - 1; column >= 0; column--) {
        const int next_head = (column + 1) * plan->bit_parts;
        px_object_order(&r->executor->object, column * plan->bit_parts, next_head,
                        (px_order){.action = PX_FIRST_OWN_ACTION, .count = is_long});
        r->column.count = counts[column];
        stream_column(r, call, column, &domain);
        /* Waits until the column before has its terms. With more columns in flight they would share
         * the link, and none would start early. */
        if (column + 1 < plan->columns) {
            px_recv(&r->world->fastest, next_head, &(char){0}, 1);
        }
    }
    set_domain(r, call->work.domain, r->executor->candidate.recipe);
    if (!finish(r, true, error) || !px_solver_goes_on(r->executor->solver, error)) {
        return false;
    }
    px_group *group = r->threads->summer.group;
    mp_limb_t *flat = r->threads->sum + 2 * group->limbs;
    group->ops->store(group, flat, r->threads->sum);
    px_unflatten(&call->value, call->work.domain, flat);
    px_value_combine(call->total, call->work.domain, call->total, &call->value);
    return true;
}

static bool run(px_executor *executor, void *argument, px_error *error) {
    px_msm_call *call = argument;
    room *r = enter(executor, error);
    bool ok = r != NULL;
    for (size_t left = call->work.count, round = 0; ok && left > 0; round++) {
        const size_t count = px_ceil_div(left, r->plan->rounds - round);
        left -= count;
        ok = run_round(r, call, count, error);
    }
    return ok;
}

static bool choose(px_finalists *finalists, px_solver *solver, const px_method *method,
                   const px_work *work, px_error *error) {
    return px_msm_choose(finalists, solver, method, work, NULL, error);
}

static bool build(px_executor *executor, const px_value *base, px_error *error) {
    (void)base;
    return room_of(executor->solver, error) != NULL;
}

static void clear(px_executor *executor) {
    for (size_t i = 0; i < PX_MAX_THREADS; i++) {
        px_free(((msm_executor *)executor)->held[i].memory);
    }
}

static void describe(const px_executor *executor, const char *what, char *text, size_t size) {
    const px_candidate *c = &executor->candidate;
    const px_msm_plan *plan = &((const px_msm_recipe *)c->recipe)->plan;
    snprintf(text, size,
             "%s for %s of %zu %sterms on %zu bits: schedule %s, recoding %s, window %d, kernel "
             "%s; %d ranks x %d, as %d parts of the terms by %d of the bits; predicted %.1f us",
             what, executor->domain.kind == PX_RESIDUES ? "a multi-exponentiation" : "an MSM",
             plan->count, plan->method.copies ? "prepared " : "", px_domain_bits(&executor->domain),
             c->label.schedule, c->label.recoding, c->label.window, c->label.kernel, c->ranks,
             c->team, plan->columns, plan->bit_parts, 1e6 * plan->seconds);
}

const px_executor_type px_msm_executor = {
    .object = PX_EXECUTOR,
    .size = sizeof(msm_executor),
    .choose = choose,
    .run = run,
    .build = build,
    .serve = serve,
    .clear = clear,
    .describe = describe,
    .write_plan = px_write_msm_plan,
    .note = px_note_msm,
};
