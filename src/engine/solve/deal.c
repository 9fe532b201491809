/* Requests of many domains: rank r takes every r-th, and solves its hand by itself. */
#include "curve/packing.h"
#include "solve/crew.h"

typedef struct {
    px_workload workload;
    px_method method;
    size_t count;
} hand;

static void send_hand(px_solver *solver, const px_problem *problem, const size_t *order, int rank,
                      int ranks) {
    const hand header = {problem->workload, problem->method,
                         px_ceil_div(problem->count - (size_t)rank, (size_t)ranks)};
    px_packet packet = {0};
    px_put(&packet, &header, sizeof header);
    const px_domain *previous = NULL;
    for (size_t i = (size_t)rank; i < problem->count; i += (size_t)ranks) {
        const px_request *request = &problem->requests[order[i]];
        const bool changes = !previous || px_domain_compare(previous, request->domain) != 0;
        px_put(&packet, &changes, sizeof changes);
        if (changes) {
            px_put_domain(&packet, request->domain);
        }
        previous = request->domain;
        px_put_value(&packet, &request->base);
        px_put_number(&packet, request->k);
    }
    px_crew_order(solver, rank, (px_order){.action = PX_ORDER_DEAL});
    px_packet_send(&packet, &solver->world->fastest, rank);
    px_packet_free(&packet);
}

static bool collect(px_solver *solver, const px_problem *problem, const size_t *order, int rank,
                    int ranks, px_error *error) {
    px_packet packet;
    px_packet_recv(&packet, &solver->world->fastest, rank);
    px_get(&packet, error, sizeof *error);
    const bool ok = packet.failed ? px_no_memory(error) : error->status == PX_OK;
    for (size_t i = (size_t)rank; ok && i < problem->count; i += (size_t)ranks) {
        px_get_value(&packet, &problem->results[order[i]]);
    }
    px_packet_free(&packet);
    return ok;
}

bool px_deal(px_solver *solver, const px_problem *problem, const size_t *order, int ranks,
             px_error *error) {
    px_problem alone = *problem;
    alone.method.ranks = 1;
    const size_t count = px_ceil_div(problem->count, (size_t)ranks);
    size_t *own = px_alloc(count, sizeof *own);
    if (!own) {
        return px_no_memory(error);
    }
    px_solver_say(solver, false, "dealing %zu requests to %d ranks", problem->count, ranks);
    /* Destroying a shared job sends orders, which a rank with a hand would not take. */
    px_crew_destroy(solver, solver->latest);
    solver->latest = NULL;
    for (int rank = 1; rank < ranks; rank++) {
        send_hand(solver, &alone, order, rank, ranks);
    }
    for (size_t i = 0; i < count; i++) {
        own[i] = order[i * (size_t)ranks];
    }
    bool ok = px_solve_sorted(solver, &alone, own, count, error);
    px_solver_rest(solver);
    for (int rank = 1; rank < ranks; rank++) {
        px_error theirs;
        if (!collect(solver, problem, order, rank, ranks, &theirs) && ok) {
            *error = theirs;
            ok = false;
        }
    }
    px_free(own);
    return ok;
}

/* Reads the hand's requests, solves them and writes the error or the results. */
static void play(px_solver *solver, const hand *header, px_packet *in, px_packet *out) {
    const size_t count = header->count;
    px_domain *domains = px_alloc(count, sizeof *domains);
    px_request *requests = px_alloc(count, sizeof *requests);
    px_value *results = px_alloc(count, sizeof *results);
    size_t *order = px_alloc(count, sizeof *order);
    out->failed = in->failed || !domains || !requests || !results || !order;
    const size_t held = out->failed ? 0 : count;
    for (size_t i = 0; i < held; i++) {
        bool changes = false;
        px_get(in, &changes, sizeof changes);
        px_domain_init(&domains[i]);
        if (changes) {
            px_get_domain(in, &domains[i]);
        }
        px_request_init(&requests[i], changes || i == 0 ? &domains[i] : requests[i - 1].domain);
        px_get_value(in, &requests[i].base);
        px_get_number(in, requests[i].k);
        px_value_init(&results[i]);
        order[i] = i;
    }
    const px_problem problem = {header->workload, header->method, requests, results, held};
    px_error error = {0};
    px_solve_sorted(solver, &problem, order, held, &error);
    px_put(out, &error, sizeof error);
    for (size_t i = 0; i < held; i++) {
        px_put_value(out, &results[i]);
        px_value_clear(&results[i]);
        px_request_clear(&requests[i]);
        px_domain_clear(&domains[i]);
    }
    px_free(domains);
    px_free(requests);
    px_free(results);
    px_free(order);
}

void px_deal_serve(px_solver *solver) {
    px_packet in;
    px_packet out = {0};
    hand header;
    px_packet_recv(&in, &solver->world->fastest, 0);
    px_get(&in, &header, sizeof header);
    play(solver, &header, &in, &out);
    px_solver_rest(solver);
    px_packet_send(&out, &solver->world->fastest, 0);
    px_packet_free(&in);
    px_packet_free(&out);
}
