#include "survey/trial.h"

#include <string.h>

#include "base/clock.h"
#include "bench/peer.h"
#include "curve/curve.h"
#include "solve/forecast.h"

enum { FLIP_PERIOD = 16, FLIPPED_BIT = 3 };

/* Requests last 0.1 ms or less, so that some run undisturbed even on a busy machine. */
const px_trial_spec px_trial_specs[PX_TRIALS] = {
    {"modexp-1024", NULL, 1024, 160, "window", 4, NULL, "montgomery-adx", "montgomery"},
    {"modexp-2048", NULL, 2048, 64, "window", 3, NULL, "fold-fma", "barrett"},
    {"kp-secp256r1", "secp256r1", 0, 0, "wnaf", 5, "jacobian", "fixed-adx", "fixed"},
    {"kp-sect163k1", "sect163k1", 0, 0, "wnaf", 4, "lopez-dahab", "gf2m-clmul", "gf2m"},
};

static bool kernel_available(const char *name) {
    px_choice choice;
    for (size_t i = 0; px_choice_at(&choice, PX_AXIS_KERNEL, i); i++) {
        if (strcmp(choice.name, name) == 0) {
            return choice.available;
        }
    }
    return false;
}

/* Nothing is left to `auto`, which could choose differently on a noisy core. */
static bool choose_method(px_method *method, const px_trial_spec *spec, px_error *error) {
    const char *kernel = kernel_available(spec->kernel) ? spec->kernel : spec->generic;
    *method = (px_method){.window = spec->window, .ranks = 1, .threads = 1};
    return px_method_set(method, PX_AXIS_SCHEDULE, "serial", error) &&
           px_method_set(method, PX_AXIS_RECODING, spec->recoding, error) &&
           px_method_set(method, PX_AXIS_KERNEL, kernel, error) &&
           px_method_set(method, PX_AXIS_COORDS, spec->coords, error);
}

static bool draw_inputs(px_trial *trial, uint64_t seed, px_error *error) {
    const px_trial_spec *spec = trial->spec;
    px_domain *domain = &trial->domain;
    px_rng rng = px_rng_make(seed, (uint64_t)(spec - px_trial_specs));
    if (!spec->curve) {
        px_rng_exact_bits(domain->modulus, &rng, spec->bits);
        mpz_setbit(domain->modulus, 0);
    } else if (!px_curve_lookup(domain, spec->curve, seed, error)) {
        return false;
    }
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        px_request *request = &trial->requests[i];
        if (spec->curve) {
            px_point_random(&request->base, domain, &rng);
            px_rng_exact_bits(request->k, &rng, px_bit_length(domain->order) - 1);
        } else {
            px_rng_below(request->base.x, &rng, domain->modulus);
            px_rng_exact_bits(request->k, &rng, spec->exponent_bits);
        }
    }
    return true;
}

static void take_faults(px_trial *trial, const px_survey_plan *plan, int rank) {
    for (const px_fault *fault = plan->faults; fault < plan->faults + plan->fault_count; fault++) {
        if (fault->rank == rank) {
            trial->flips[PX_BY_ENGINE] |= fault->kind == PX_FAULT_WRONG;
            trial->flips[PX_BY_LIBRARY] |= fault->kind == PX_FAULT_LIBRARY;
            trial->slowdown += fault->percent / 100;
        }
    }
}

/* The request as an implementation gets it: under an injected fault, now and then one bit off. */
static const px_request *handed_to(px_trial *trial, px_answerer by, size_t input) {
    const px_request *request = &trial->requests[input];
    if (!trial->flips[by] || input % FLIP_PERIOD != 1) {
        return request;
    }
    px_value_set(&trial->flipped.base, &request->base);
    mpz_set(trial->flipped.k, request->k);
    mpz_combit(trial->flipped.k, FLIPPED_BIT);
    return &trial->flipped;
}

/* A faulty core's result may be too long for the flat form; it then becomes all ones. */
static void keep_result(const px_trial *trial, mp_limb_t *flat) {
    const size_t room = mpz_size(trial->domain.modulus);
    if (mpz_size(trial->result.x) > room || mpz_size(trial->result.y) > room) {
        memset(flat, 0xff, trial->limbs * sizeof *flat);
    } else {
        px_flatten(flat, &trial->domain, &trial->result);
    }
}

bool px_trial_run(px_trial *trial, size_t input, double *seconds, px_error *error) {
    const px_problem problem = {trial->workload, trial->method,
                                handed_to(trial, PX_BY_ENGINE, input), &trial->result, 1};
    const double start = px_now();
    if (!px_solve(trial->solver, &problem, error)) {
        return false;
    }
    double end = px_now();
    for (const double due = end + trial->slowdown * (end - start); end < due;) {
        end = px_now();
    }
    *seconds = end - start;
    keep_result(trial, trial->latest);
    return true;
}

static bool answer_by_engine(px_trial *trial, px_error *error) {
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        double seconds;
        if (!px_trial_run(trial, i, &seconds, error)) {
            return false;
        }
        mpn_copyi(trial->answers + px_trial_answer(trial, PX_BY_ENGINE, i), trial->latest,
                  (mp_size_t)trial->limbs);
    }
    return true;
}

/* GMP is the last resort, because the portable kernels are built on its products. */
static const px_peer *open_peer(const px_trial *trial, px_peer_state **state) {
    for (const px_peer *const *peer = px_peers; *peer; peer++) {
        const char *routine;
        bool constant_time;
        if (strcmp((*peer)->name, "gmp") == 0) {
            continue;
        }
        *state = (*peer)->open(trial->workload, &trial->domain, 1, &routine, &constant_time);
        if (*state) {
            return *peer;
        }
    }
    return NULL;
}

static void answer_by_library(px_trial *trial) {
    px_peer_state *state = NULL;
    const px_peer *peer = open_peer(trial, &state);
    trial->library = peer ? peer->name : trial->spec->curve ? "affine" : "gmp";
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        const px_request *request = handed_to(trial, PX_BY_LIBRARY, i);
        if (peer) {
            peer->load(state, 0, request);
            peer->run(state, 0, 1);
        } else {
            px_reference(&trial->result, trial->workload, request, 1);
        }
        /* An error of the library leaves the answer 0, which loses the vote. */
        if (!peer || peer->fetch(state, 0, &trial->result)) {
            keep_result(trial, trial->answers + px_trial_answer(trial, PX_BY_LIBRARY, i));
        }
    }
    if (peer) {
        peer->close(state);
    }
}

static bool measure_phi(px_trial *trial, px_error *error) {
    const px_forecast_query query = {.curve = trial->spec->curve ? &trial->domain : NULL,
                                     .bits = trial->spec->bits,
                                     .method = trial->method};
    px_forecast forecast = {0};
    const bool ok = px_forecast_make(&forecast, trial->solver, &query, error);
    trial->phi = forecast.phi;
    px_forecast_free(&forecast);
    return ok;
}

static bool allocate(px_trial *trial, px_error *error) {
    trial->limbs = px_flat_limbs(&trial->domain);
    trial->answers = px_alloc_limbs(px_trial_answer_limbs(trial));
    trial->agreed = px_alloc_limbs(PX_TRIAL_INPUTS * trial->limbs);
    trial->latest = px_alloc_limbs(trial->limbs);
    if (!trial->answers || !trial->agreed || !trial->latest) {
        return px_no_memory(error);
    }
    trial->alone = px_world_alone(error);
    trial->solver = trial->alone ? px_solver_open(trial->alone, error) : NULL;
    return trial->solver != NULL;
}

bool px_trial_open(px_trial *trial, const px_trial_spec *spec, const px_survey_plan *plan, int rank,
                   px_error *error) {
    trial->spec = spec;
    trial->workload = spec->curve ? PX_KP : PX_MODEXP;
    px_domain_init(&trial->domain);
    px_value_init(&trial->result);
    px_request_init(&trial->flipped, &trial->domain);
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        px_request_init(&trial->requests[i], &trial->domain);
    }
    take_faults(trial, plan, rank);
    if (!choose_method(&trial->method, spec, error) || !draw_inputs(trial, plan->seed, error) ||
        !allocate(trial, error) || !measure_phi(trial, error)) {
        return false;
    }
    answer_by_library(trial);
    return answer_by_engine(trial, error);
}

void px_trial_close(px_trial *trial) {
    if (!trial->spec) {
        return;
    }
    px_solver_close(trial->solver);
    px_world_close(trial->alone);
    px_free(trial->answers);
    px_free(trial->agreed);
    px_free(trial->latest);
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        px_request_clear(&trial->requests[i]);
    }
    px_request_clear(&trial->flipped);
    px_value_clear(&trial->result);
    px_domain_clear(&trial->domain);
}
