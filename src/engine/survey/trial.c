#include "survey/trial.h"

#include <math.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "base/clock.h"
#include "base/cpu.h"
#include "bench/libraries/oracle.h"

enum { FLIP_PERIOD = 16, FLIPPED_BIT = 3, PHI_SAMPLES = 16, PHI_CHAIN = 16 };

/* Requests last 0.1 ms or less, so that some run undisturbed even on a busy machine. A row's
 * position and sizes decide its inputs, and stored surveys vote on their answers: only append. */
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
    }
    return true;
}

/* Fills `given` for one implementation. Under a fault, a bit of some inputs' scalars is flipped. */
static void give_requests(px_trial *trial, bool faulty) {
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        px_value_set(&trial->given[i].base, &trial->requests[i].base);
        mpz_set(trial->given[i].k, trial->requests[i].k);
        if (faulty && i % FLIP_PERIOD == 1) {
            mpz_combit(trial->given[i].k, FLIPPED_BIT);
        }
    }
}

static size_t scalar_bits(const px_trial *trial) {
    return px_bit_length(trial->requests[0].k);
}

static bool allocate(px_trial *trial, px_error *error) {
    trial->limbs = px_flat_limbs(&trial->domain);
    trial->scalar_limbs = px_limbs_for(scalar_bits(trial));
    trial->bases = px_alloc_limbs(PX_TRIAL_INPUTS * trial->limbs);
    trial->scalars = px_alloc_limbs(PX_TRIAL_INPUTS * trial->scalar_limbs);
    trial->answers = px_alloc_limbs(px_trial_answer_limbs(trial));
    trial->agreed = px_alloc_limbs(PX_TRIAL_INPUTS * trial->limbs);
    trial->latest = px_alloc_limbs(trial->spec->batch * trial->limbs);
    return (trial->bases && trial->scalars && trial->answers && trial->agreed && trial->latest) ||
           px_no_memory(error);
}

static bool open_group(px_trial *trial, const px_kernel *kernel, px_error *error) {
    const px_trial_spec *spec = trial->spec;
    const px_group_config config = {.kernel = kernel, .coords = spec->coords};
    trial->group = px_group_create(&trial->domain, &config, error);
    if (!trial->group) {
        return false;
    }
    trial->elements = px_alloc_limbs(2 * trial->group->limbs);
    return (trial->elements &&
            px_multiplier_init(&trial->multiplier, trial->group, px_recoding_find(spec->recoding),
                               scalar_bits(trial), spec->window)) ||
           px_no_memory(error);
}

static bool open_kernel(px_trial *trial, px_error *error) {
    const unsigned lacking = ~px_cpu_features();
    for (const char *const *name = trial->spec->kernels;; name++) {
        trial->kernel = *name;
        for (const px_lanes_kernel *const *lanes = px_lanes_kernels; *lanes; lanes++) {
            if (strcmp((*lanes)->name, *name) == 0 && !((*lanes)->features & lacking)) {
                trial->lanes = px_lanes_create(*lanes, &trial->domain, error);
                return trial->lanes != NULL;
            }
        }
        const px_kernel *kernel = px_kernel_find(*name);
        if (kernel && !(kernel->features & lacking)) {
            return open_group(trial, kernel, error);
        }
    }
}

/* A faulty core's result may be too long for the flat form; it then becomes all ones. */
static void flatten_result(const px_trial *trial, mp_limb_t *flat, const px_value *result) {
    const size_t room = mpz_size(trial->domain.modulus);
    if (mpz_size(result->x) > room || mpz_size(result->y) > room) {
        memset(flat, 0xff, trial->limbs * sizeof *flat);
    } else {
        px_flatten(flat, &trial->domain, result);
    }
}

static void compute_in_group(px_trial *trial, mp_limb_t *answer, size_t input) {
    px_group *group = trial->group;
    mp_limb_t *base = trial->elements;
    mp_limb_t *multiple = base + group->limbs;
    group->ops->load(group, base, trial->bases + input * trial->limbs);
    px_multiplier_take(&trial->multiplier, trial->scalars + input * trial->scalar_limbs,
                       trial->scalar_limbs);
    px_multiply(&trial->multiplier, multiple, base, 0, scalar_bits(trial), 0, trial->spec->window);
    group->ops->store(group, answer, multiple);
}

/* Sound lanes leave out none of these requests. One that is left out keeps the answer 0. */
static void compute_in_lanes(px_trial *trial, size_t first) {
    const px_request *requests[PX_TRIAL_BATCH];
    px_value *results[PX_TRIAL_BATCH];
    for (size_t i = 0; i < PX_TRIAL_BATCH; i++) {
        requests[i] = &trial->given[first + i];
        results[i] = &trial->results[i];
        mpz_set_ui(results[i]->x, 0);
    }
    px_lanes_run(trial->lanes, results, requests, PX_TRIAL_BATCH);
    for (size_t i = 0; i < PX_TRIAL_BATCH; i++) {
        flatten_result(trial, trial->latest + i * trial->limbs, results[i]);
    }
}

static void compute(px_trial *trial, size_t first) {
    if (trial->lanes) {
        compute_in_lanes(trial, first);
        return;
    }
    for (size_t i = 0; i < trial->spec->batch; i++) {
        compute_in_group(trial, trial->latest + i * trial->limbs, first + i);
    }
}

double px_trial_run(px_trial *trial, size_t first) {
    const double start = px_now();
    compute(trial, first);
    double end = px_now();
    for (const double due = end + trial->faults.slowdown * (end - start); end < due;) {
        end = px_now();
    }
    return (end - start) / (double)trial->spec->batch;
}

double px_trial_phi(px_trial *trial) {
    if (trial->lanes) {
        return NAN;
    }
    px_group *group = trial->group;
    mp_limb_t *base = trial->elements;
    mp_limb_t *sum = base + group->limbs;
    group->ops->load(group, base, trial->bases);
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

static void answer_by_engine(px_trial *trial) {
    give_requests(trial, trial->faults.wrong_engine);
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        const px_request *request = &trial->given[i];
        px_flatten(trial->bases + i * trial->limbs, &trial->domain, &request->base);
        px_limbs_from_mpz(trial->scalars + i * trial->scalar_limbs, trial->scalar_limbs,
                          request->k);
    }
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i += trial->spec->batch) {
        compute(trial, i);
        mpn_copyi(trial->answers + px_trial_answer(trial, PX_BY_ENGINE, i), trial->latest,
                  (mp_size_t)(trial->spec->batch * trial->limbs));
    }
}

/* OpenSSL, if it was built in. GMP is less independent, since the portable kernels are built on its
 * products, and other peers use the vector units that are under test. */
static const px_peer *open_peer(const px_trial *trial, px_instance *library) {
    const px_peer *peer = px_peer_find("openssl");
    const px_peer_work work = {trial->workload, &trial->domain, .batch = 1, .repeat = 1,
                               .exponent_bits = px_scalar_bits(&trial->domain)};
    return peer && px_instance_open(library, peer, &work) ? peer : NULL;
}

static void answer_by_library(px_trial *trial) {
    px_value result;
    px_value_init(&result);
    px_instance library = {0};
    const px_peer *peer = open_peer(trial, &library);
    trial->library = peer ? peer->name : trial->spec->curve ? "affine" : "gmp";
    give_requests(trial, trial->faults.wrong_library);
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        if (peer) {
            px_instance_load(&library, 0, &trial->given[i]);
            px_instance_run(&library, 1, 0);
        } else {
            px_reference(&result, trial->workload, &trial->given[i], 1);
        }
        /* An error of the library leaves the answer 0, which loses the vote. */
        if (!peer || px_instance_fetch(&library, 0, &result)) {
            flatten_result(trial, trial->answers + px_trial_answer(trial, PX_BY_LIBRARY, i),
                           &result);
        }
    }
    px_instance_close(&library);
    px_value_clear(&result);
}

bool px_trial_open(px_trial *trial, const px_trial_spec *spec, uint64_t seed, px_core_faults faults,
                   px_error *error) {
    trial->spec = spec;
    trial->workload = spec->curve ? &px_kp : &px_modexp;
    trial->faults = faults;
    px_domain_init(&trial->domain);
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        px_request_init(&trial->requests[i], &trial->domain);
        px_request_init(&trial->given[i], &trial->domain);
    }
    for (size_t i = 0; i < PX_TRIAL_BATCH; i++) {
        px_value_init(&trial->results[i]);
    }
    if (!draw_inputs(trial, seed, error) || !allocate(trial, error) || !open_kernel(trial, error)) {
        return false;
    }
    answer_by_library(trial);
    answer_by_engine(trial);
    return true;
}

void px_trial_close(px_trial *trial) {
    if (!trial->spec) {
        return;
    }
    px_multiplier_clear(&trial->multiplier);
    px_lanes_destroy(trial->lanes);
    px_group_destroy(trial->group);
    px_free(trial->bases);
    px_free(trial->scalars);
    px_free(trial->elements);
    px_free(trial->answers);
    px_free(trial->agreed);
    px_free(trial->latest);
    for (size_t i = 0; i < PX_TRIAL_INPUTS; i++) {
        px_request_clear(&trial->requests[i]);
        px_request_clear(&trial->given[i]);
    }
    for (size_t i = 0; i < PX_TRIAL_BATCH; i++) {
        px_value_clear(&trial->results[i]);
    }
    px_domain_clear(&trial->domain);
}
