#include "survey/core/trial.h"

#include <math.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "base/clock.h"
#include "base/cpu.h"
#include "bench/libraries/library.h"
#include "tune/profile.h"

enum { FLIP_PERIOD = 16, PHI_SAMPLES = 16, PHI_CHAIN = 16 };

/* Requests last 0.1 ms or less, so that some run undisturbed even on a busy machine. A row's
 * position and sizes decide its inputs, and stored surveys vote on their answers: only append.
 * No value may be longer than PX_TRIAL_LIMBS. */
const px_trial_spec px_trial_specs[PX_TRIALS] = {
    {"modexp-1024", NULL, 1024, 160, "window", 4, NULL, 1, {"montgomery-adx", "montgomery"}},
    {"modexp-2048", NULL, 2048, 64, "window", 3, NULL, 1, {"fold-fma", "barrett"}},
    {"kp-secp256r1", "secp256r1", 0, 0, "wnaf", 5, "jacobian", 1, {"fixed-adx", "fixed"}},
    {"kp-sect163k1", "sect163k1", 0, 0, "wnaf", 4, "lopez-dahab", 1, {"gf2m-clmul", "gf2m"}},
    {"modexp-3072", NULL, 3072, 48, "window", 3, NULL, 1, {"fold-ifma", "fold-fma", "barrett"}},
    {"batch-1024",
     NULL,
     1024,
     48,
     "window",
     3,
     NULL,
     PX_TRIAL_BATCH,
     {"lanes-ifma", "lanes-avx2", "montgomery"}},
};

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
        px_flatten(trial->bases[i].limbs, domain, &request->base);
        px_limbs_from_mpz(trial->scalars[i].limbs, PX_TRIAL_LIMBS, request->k);
    }
    return true;
}

static size_t scalar_bits(const px_trial *trial) {
    return px_bit_length(trial->requests[0].k);
}

static bool open_group(px_trial *trial, const px_kernel *kernel, px_error *error) {
    const px_trial_spec *spec = trial->spec;
    const px_group_config config = {.kernel = kernel, .coords = spec->coords};
    trial->group = px_group_create(&trial->domain, &config, error);
    if (!trial->group) {
        return false;
    }
    trial->elements = px_own(trial->group, px_alloc_limbs(2 * trial->group->limbs));
    return (trial->elements &&
            px_multiplier_init(&trial->multiplier, trial->group, px_recoding_find(spec->recoding),
                               scalar_bits(trial), spec->window)) ||
           px_no_memory(error);
}

static bool open_kernel(px_trial *trial, px_error *error) {
    const unsigned lacking = ~px_cpu_features();
    for (const char *const *name = trial->spec->kernels;; name++) {
        snprintf(trial->report.kernel, PX_NAME_SIZE, "%s", *name);
        const px_lanes_kernel *lanes = px_lanes_find(*name);
        if (lanes && !(lanes->features & lacking)) {
            trial->lanes = px_lanes_create(lanes, &trial->domain, NULL, error);
            return trial->lanes != NULL;
        }
        const px_kernel *kernel = px_kernel_find(*name);
        if (kernel && !(kernel->features & lacking)) {
            return open_group(trial, kernel, error);
        }
    }
}

/* A faulty core's result may be too long for the flat form; it then becomes all ones. */
static void flatten_result(const px_trial *trial, px_trial_value *flat, const px_value *result) {
    const size_t room = mpz_size(trial->domain.modulus);
    if (mpz_size(result->x) > room || mpz_size(result->y) > room) {
        memset(flat, 0xff, px_flat_limbs(&trial->domain) * sizeof(mp_limb_t));
    } else {
        px_flatten(flat->limbs, &trial->domain, result);
    }
}

/* Under an injected fault, a bit flips in the answers to some inputs. */
static void inject(px_trial_value *answer, size_t input, bool faulty) {
    answer->limbs[0] ^= faulty && input % FLIP_PERIOD == 1;
}

static void compute_in_group(px_trial *trial, size_t first) {
    px_group *group = trial->group;
    mp_limb_t *base = trial->elements;
    mp_limb_t *result = base + group->limbs;
    const size_t bits = scalar_bits(trial);
    for (size_t i = 0; i < trial->spec->batch; i++) {
        group->ops->load(group, base, trial->bases[first + i].limbs);
        px_multiplier_take(&trial->multiplier, trial->scalars[first + i].limbs, px_limbs_for(bits));
        px_multiply(&trial->multiplier, result, base, 0, bits, 0, trial->spec->window);
        group->ops->store(group, trial->latest[i].limbs, result);
    }
}

/* Sound lanes leave out none of these requests. One that is left out keeps the answer 0. */
static void compute_in_lanes(px_trial *trial, size_t first) {
    const px_request *requests[PX_TRIAL_BATCH];
    px_value *results[PX_TRIAL_BATCH];
    for (size_t i = 0; i < PX_TRIAL_BATCH; i++) {
        requests[i] = &trial->requests[first + i];
        results[i] = &trial->results[i];
        mpz_set_ui(results[i]->x, 0);
    }
    px_lanes_run(trial->lanes, results, requests, PX_TRIAL_BATCH);
    for (size_t i = 0; i < PX_TRIAL_BATCH; i++) {
        flatten_result(trial, &trial->latest[i], results[i]);
    }
}

double px_trial_run(px_trial *trial, size_t first) {
    const double start = px_now();
    (trial->lanes ? compute_in_lanes : compute_in_group)(trial, first);
    double end = px_now();
    for (const double due = end + trial->faults.slowdown * (end - start); end < due;) {
        end = px_now();
    }
    for (size_t i = 0; i < trial->spec->batch; i++) {
        inject(&trial->latest[i], first + i, trial->faults.wrong_engine);
    }
    return (end - start) / (double)trial->spec->batch;
}

static double measure_phi(px_trial *trial) {
    px_group *group = trial->group;
    mp_limb_t *base = trial->elements;
    mp_limb_t *sum = base + group->limbs;
    group->ops->load(group, base, trial->bases[0].limbs);
    px_element_copy(group, sum, base);
    double doublings = INFINITY;
    double additions = INFINITY;
    for (int sample = 0; sample < PHI_SAMPLES; sample++) {
        const double start = px_now();
        group->ops->dbl(group, sum, sum, PHI_CHAIN);
        const double middle = px_now();
        for (int i = 0; i < PHI_CHAIN; i++) {
            group->ops->add_prepared(group, sum, sum, base);
        }
        additions = fmin(additions, px_now() - middle);
        doublings = fmin(doublings, middle - start);
    }
    return additions / fmax(doublings, 1e-9);
}

static void answer_by_engine(px_trial *trial, px_ballot *ballots) {
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        if (i % trial->spec->batch == 0) {
            px_trial_run(trial, i);
        }
        ballots[i].by[PX_BY_ENGINE] = trial->latest[i % trial->spec->batch];
    }
}

/* OpenSSL, if it was built in. GMP is less independent, since the portable kernels are built on its
 * multiplication, and other libraries use the vector units that are under test. */
static void answer_by_library(px_trial *trial, px_ballot *ballots) {
    const px_library *library = px_library_find("openssl");
    const px_library_work work = {trial->spec->curve ? &px_kp : &px_modexp, &trial->domain,
                                  .batch = 1, .repeat = 1,
                                  .exponent_bits = px_scalar_bits(&trial->domain)};
    PX_AT_EXIT(px_instance_close) px_instance instance = {0};
    const bool opened = library && px_instance_open(&instance, library, &work);
    snprintf(trial->report.library, PX_NAME_SIZE, "%s",
             opened               ? library->name
             : trial->spec->curve ? "affine"
                                  : "gmp");
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        if (opened) {
            px_instance_load(&instance, 0, &trial->requests[i]);
            px_instance_run(&instance, 1, 0);
        } else {
            px_reference(trial->results, work.workload, &trial->requests[i], 1);
        }
        /* An error of the library leaves the answer 0, which loses the vote. */
        if (!opened || px_instance_fetch(&instance, 0, trial->results)) {
            flatten_result(trial, &ballots[i].by[PX_BY_LIBRARY], trial->results);
        }
        inject(&ballots[i].by[PX_BY_LIBRARY], i, trial->faults.wrong_library);
    }
}

bool px_trial_open(px_trial *trial, px_ballot ballots[PX_TRIAL_INPUTS], const px_trial_spec *spec,
                   uint64_t seed, px_core_faults faults, px_error *error) {
    trial->spec = spec;
    trial->faults = faults;
    px_domain_init(&trial->domain);
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        px_request_init(&trial->requests[i], &trial->domain);
        px_value_init(&trial->results[i]);
    }
    if (!draw_inputs(trial, seed, error) || !open_kernel(trial, error)) {
        return false;
    }
    answer_by_library(trial, ballots);
    answer_by_engine(trial, ballots);
    trial->report.phi = trial->lanes ? NAN : measure_phi(trial);
    return true;
}

void px_trial_close(px_trial *trial) {
    if (!trial->spec) {
        return;
    }
    px_multiplier_clear(&trial->multiplier);
    px_free(trial->lanes);
    px_free(trial->group);
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        px_request_clear(&trial->requests[i]);
        px_value_clear(&trial->results[i]);
    }
    px_domain_clear(&trial->domain);
}
