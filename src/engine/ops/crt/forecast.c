/* `plan --primes`: one power by CRT, on any number of ranks, without running it. */
#include "io/text.h"
#include "ops/crt/factors.h"
#include "ops/power/choose.h"
#include "ops/power/power.h"

enum { RANKS_TRIED_PER_PRIME = 8 };

/* The method and time of `count` powers, each modulo its own number of this length. */
static bool predict(px_candidate *best, px_solver *solver, const px_plan_request *r,
                    px_method method, size_t bits, size_t count, double message_seconds,
                    px_error *error) {
    PX_DOMAIN(residues);
    px_sample_modulus(residues.modulus, bits);
    const size_t exponent_bits =
        count > 1 ? PX_MIN(r->query.exponent_bits, bits) : r->query.exponent_bits;
    const px_work work = {&px_modexp,           &residues,       .bits = exponent_bits,
                          .count = count,       .moduli = count, .moduli_recur = true,
                          .virtual_ranks = true};
    px_profile profile;
    PX_SCOPED(px_finalists, finalists);
    bool ok = px_power_measure(&profile, solver, &method, &work, error);
    profile.ranks.local.latency = message_seconds;
    ok = ok && px_choose(&finalists, &profile, &method, &work, error);
    *best = *finalists.list;
    return ok;
}

bool px_print_crt_plan(px_solver *solver, const px_plan_request *r, px_error *error) {
    const size_t bits = r->query.bits;
    size_t primes = 0;
    if (!px_arg_size(&primes, r->args, "primes", 1, PX_MAX_PRIMES, error) ||
        !px_crt_check_sizes(bits, primes, r->args, error)) {
        return false;
    }
    const size_t part_bits = px_ceil_div(bits, primes);
    const double message = r->query.message_given
                               ? r->query.message_seconds
                               : px_arrival_seconds(px_measure_link(&solver->meter), part_bits / 8);
    px_method one_rank = r->method;
    one_rank.ranks = 1;
    one_rank.cut_count = 0;
    px_name_copy(one_rank.schedule, "serial");
    px_method spread = r->method;
    spread.ranks = spread.ranks ? spread.ranks : (int)primes * RANKS_TRIED_PER_PRIME;
    px_candidate whole, alone, best;
    if (!predict(&whole, solver, r, one_rank, bits, 1, message, error) ||
        !predict(&alone, solver, r, one_rank, part_bits, primes, message, error) ||
        !predict(&best, solver, r, spread, part_bits, primes, message, error)) {
        return false;
    }
    if (px_arg(r->args, "json")) {
        best.label.ranks = best.ranks;
        px_json json = px_plan_json(r, &best.label);
        px_json_integer(&json, "primes", primes);
        px_json_integer(&json, "part_bits", part_bits);
        px_json_number(&json, "message_seconds", message);
        px_json_number(&json, "predicted_seconds", best.seconds);
        px_json_number(&json, "predicted_speedup", alone.seconds / best.seconds);
        px_json_number(&json, "speedup_over_whole", whole.seconds / best.seconds);
        px_json_end(&json);
        return true;
    }
    fprintf(r->out, "modexp with a %zu-bit modulus, by CRT over %zu prime%s of %zu bits\n", bits,
            primes, primes == 1 ? "" : "s", part_bits);
    fprintf(r->out, "  method       %s\n", px_label_method(&best.label).text);
    fprintf(r->out, "  message      %s\n", px_duration(message).text);
    fprintf(r->out, "  ranks        %d\n", best.ranks);
    fprintf(r->out,
            "  predicted    %s, %.3f times CRT on one rank and %.3f times one rank without the "
            "factors (a model)\n",
            px_duration(best.seconds).text, alone.seconds / best.seconds,
            whole.seconds / best.seconds);
    return true;
}
