#include "solve/crt_forecast.h"

#include "base/rng.h"
#include "choose/check.h"
#include "solve/solver.h"

enum { RANKS_TRIED_PER_PRIME = 8 };

/* The method and time of `count` powers, each modulo its own number of this length. */
static bool predict(px_crt_forecast *r, px_solver *solver, px_method method, size_t bits,
                    size_t exponent_bits, size_t count, px_error *error) {
    px_domain residues;
    px_domain_init(&residues);
    px_rng rng = px_rng_make(1, bits);
    px_rng_exact_bits(residues.modulus, &rng, bits);
    mpz_setbit(residues.modulus, 0);
    const px_work work = {&px_modexp,           &residues,       .bits = exponent_bits,
                          .count = count,       .moduli = count, .moduli_recur = true,
                          .virtual_ranks = true};
    px_profile profile;
    px_finalists finalists = {0};
    bool ok = px_method_check(&method, solver->world, &work, error);
    px_method_complete(&method, &work, 1);
    ok = ok && px_measure(&profile, &solver->meter, &method, &work, error);
    profile.ranks.local.latency = r->message_seconds;
    if (ok && px_choose(&finalists, &profile, &method, &work, error)) {
        r->method = finalists.recipes->method;
        r->method.ranks = px_recipe_mpi_ranks(finalists.recipes);
        r->seconds = finalists.seconds[0];
    } else {
        ok = false;
    }
    px_finalists_free(&finalists);
    px_domain_clear(&residues);
    return ok;
}

bool px_forecast_crt(px_crt_forecast *r, px_solver *solver, const parexp_query *query,
                     size_t primes, const px_method *method, px_error *error) {
    const size_t exponent_bits = query->exponent_bits ? query->exponent_bits : query->bits;
    *r = (px_crt_forecast){.part_bits = px_ceil_div(query->bits, primes)};
    px_costs costs = {.message = query->message_seconds, .element_bytes = r->part_bits / 8};
    if (!query->message_given && solver->world->size > 1) {
        px_measure_messages(&costs, &solver->meter);
    }
    r->message_seconds = costs.message;
    px_method alone = *method;
    alone.ranks = 1;
    alone.cut_count = 0;
    px_name_copy(alone.schedule, "serial");
    px_method spread = *method;
    spread.ranks = method->ranks ? method->ranks : (int)primes * RANKS_TRIED_PER_PRIME;
    const size_t part_exponent = PX_MIN(exponent_bits, r->part_bits);
    bool ok = predict(r, solver, alone, query->bits, exponent_bits, 1, error);
    r->whole_seconds = r->seconds;
    ok = ok && predict(r, solver, alone, r->part_bits, part_exponent, primes, error);
    r->one_rank_seconds = r->seconds;
    return ok && predict(r, solver, spread, r->part_bits, part_exponent, primes, error);
}
