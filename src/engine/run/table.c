#include "run/table.h"

#include "base/clock.h"
#include "ranks/orders.h"
#include "ranks/packing.h"

enum { CREATE, RUN, DESTROY }; /* the actions of an order */

/* A wait that may be longer than this must poll for a reason to stop. */
static const double LONG_SECONDS = 0.02;

static int threads_of(const px_table_recipe *recipe) {
    return recipe->on_threads ? px_table_ranks(&recipe->plan) : 1;
}

/* Sends the order to those of the first `processors` that are other ranks. */
static void order(const px_base_table *table, int processors, px_order order) {
    order.kind = PX_ORDER_TABLE;
    order.job = table->id;
    for (int rank = table->recipe.on_threads ? 1 : processors; --rank > 0;) {
        px_order_send(table->runner->world, rank, order);
    }
}

static void free_table(px_base_table *table) {
    px_base_table **link = &table->runner->tables;
    while (*link != table) {
        link = &(*link)->next;
    }
    *link = table->next;
    for (int i = 0; table->slices && i < threads_of(&table->recipe); i++) {
        px_slice_clear(&table->slices[i]);
    }
    px_free(table->slices);
    px_mesh_destroy(table->mesh);
    px_domain_clear(&table->domain);
    px_free(table);
}

typedef struct {
    px_base_table *table;
    const px_value *base;
    px_error *error; /* these two are the first member's */
    bool ok;
} construction;

static void build_on_thread(void *argument, int member) {
    construction *c = argument;
    px_base_table *table = c->table;
    const px_comm comm = px_mesh_comm(table->mesh, member);
    px_error own;
    px_error *error = member == 0 ? c->error : &own;
    const bool ok = px_slice_build(&table->slices[member], &table->recipe, &table->domain, c->base,
                                   comm, &table->runner->world->cancel, error);
    if (member == 0) {
        c->ok = px_verdicts_collect(&comm, comm.size, ok, error);
    } else {
        px_verdict_send(&comm, ok, error);
    }
}

static bool build_slices(px_base_table *table, const px_value *base, px_error *error) {
    px_world *world = table->runner->world;
    const int threads = threads_of(&table->recipe);
    table->slices = px_alloc((size_t)threads, sizeof *table->slices);
    if (!table->slices) {
        return px_no_memory(error);
    }
    if (threads == 1) {
        return px_slice_build(table->slices, &table->recipe, &table->domain, base, world->fastest,
                              &world->cancel, error);
    }
    table->team = px_pool_team(table->runner->pool, threads, error);
    table->mesh =
        table->team ? px_mesh_create(threads, px_team_crowded(table->team), &world->cancel) : NULL;
    if (!table->mesh) {
        return table->team && px_no_memory(error);
    }
    construction c = {table, base, error, false};
    px_team_run(table->team, build_on_thread, &c);
    return c.ok;
}

/* Makes the table on this rank, and lists it in the runner. */
static px_base_table *build(const px_base_table *draft, const px_domain *domain,
                            const px_value *base, px_error *error) {
    px_table_runner *runner = draft->runner;
    runner->world->cancel.long_run = draft->recipe.plan.build_seconds > LONG_SECONDS;
    px_base_table *table = px_alloc(1, sizeof *table);
    if (!table) {
        (void)px_no_memory(error);
        return NULL;
    }
    *table = *draft;
    table->next = runner->tables;
    runner->tables = table;
    px_domain_init(&table->domain);
    px_domain_set(&table->domain, domain);
    if (!build_slices(table, base, error)) {
        free_table(table);
        return NULL;
    }
    return table;
}

px_base_table *px_base_table_create(px_table_runner *runner, const px_table_recipe *recipe,
                                    const px_domain *domain, const px_value *base,
                                    px_error *error) {
    const double start = px_now();
    const px_comm *comm = &runner->world->fastest;
    const int ranks = px_table_ranks(&recipe->plan) / threads_of(recipe);
    const px_base_table draft = {runner, ++runner->last_id, .recipe = *recipe};
    if (ranks > 1) {
        px_packet packet = {0};
        px_put(&packet, recipe, sizeof *recipe);
        px_put_domain(&packet, domain);
        px_put_value(&packet, base);
        order(&draft, ranks, (px_order){.action = CREATE});
        for (int rank = ranks; --rank > 0;) {
            px_packet_send(&packet, comm, rank);
        }
        px_packet_free(&packet);
    }
    px_base_table *table = build(&draft, domain, base, error);
    if (px_verdicts_collect(comm, ranks, table != NULL, error) && table) {
        table->build_seconds = px_now() - start;
        return table;
    }
    order(&draft, ranks, (px_order){.action = DESTROY});
    if (table) {
        free_table(table);
    }
    return NULL;
}

static void serve_create(px_table_runner *runner, size_t id) {
    const px_comm *comm = &runner->world->fastest;
    px_base_table draft = {runner, .id = id};
    px_error error = {0};
    px_packet packet;
    px_domain domain;
    px_value base;
    px_domain_init(&domain);
    px_value_init(&base);
    px_packet_recv(&packet, comm, 0);
    px_get(&packet, &draft.recipe, sizeof draft.recipe);
    px_get_domain(&packet, &domain);
    px_get_value(&packet, &base);
    const bool ok =
        (!packet.failed || px_no_memory(&error)) && build(&draft, &domain, &base, &error) != NULL;
    px_verdict_send(comm, ok, &error);
    px_value_clear(&base);
    px_domain_clear(&domain);
    px_packet_free(&packet);
}

void px_base_table_destroy(px_base_table *table) {
    if (table) {
        order(table, px_table_ranks(&table->recipe.plan), (px_order){.action = DESTROY});
        free_table(table);
    }
}

typedef struct {
    px_base_table *table;
    const px_table_call *call;
} run;

static void run_on_thread(void *argument, int member) {
    const run *r = argument;
    if (member < px_table_callees(&r->table->recipe.plan, r->call->count)) {
        px_slice_run(&r->table->slices[member], r->call);
    }
}

static void take_part(px_base_table *table, const px_table_call *call) {
    const px_table_plan *plan = &table->recipe.plan;
    const double additions = (double)call->count * (double)plan->comb.bits;
    table->runner->world->cancel.long_run = additions * plan->costs.add > LONG_SECONDS;
    if (table->team && px_table_callees(plan, call->count) > 1) {
        px_team_run(table->team, run_on_thread, &(run){table, call});
    } else {
        px_slice_run(table->slices, call);
    }
}

void px_base_table_run(px_base_table *table, const px_table_call *call) {
    order(table, px_table_callees(&table->recipe.plan, call->count),
          (px_order){.action = RUN, .count = call->count});
    take_part(table, call);
}

static void serve_order(void *context, const px_order *order) {
    px_table_runner *runner = context;
    px_base_table *table = runner->tables;
    while (table && table->id != order->job) {
        table = table->next;
    }
    if (order->action == CREATE) {
        serve_create(runner, order->job);
    } else if (table && order->action == DESTROY) { /* this rank may have failed to make it */
        free_table(table);
    } else if (table) {
        take_part(table, &(px_table_call){.count = order->count});
    }
}

void px_table_runner_init(px_table_runner *runner, px_world *world, px_team_pool *pool) {
    *runner = (px_table_runner){.world = world, .pool = pool};
    px_orders_handle(world, PX_ORDER_TABLE, serve_order, runner);
}

void px_table_runner_clear(px_table_runner *runner) {
    while (runner->tables) {
        free_table(runner->tables);
    }
}
