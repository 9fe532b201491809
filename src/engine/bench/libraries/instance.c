/* Calls into a library: from the engine's types to those of parexp_contender.h, and back. */
#include <stdatomic.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "base/clock.h"
#include "bench/libraries/built_in.h"

static const char *_Atomic running_contender;

const char *px_running_contender(void) {
    return running_contender;
}

void px_set_running_contender(const char *name) {
    atomic_store_explicit(&running_contender, name, memory_order_relaxed);
}

static void enter(const px_library *library) {
    if (library->origin == PX_CONTENDER) {
        px_set_running_contender(library->name);
    }
}

static void leave(const px_library *library) {
    if (library->origin == PX_CONTENDER) {
        px_set_running_contender(NULL);
    }
}

bool px_standard_curve(px_domain *standard, const px_domain *domain) {
    px_error error = {0};
    for (const px_named_curve *named = px_named_curves; named->name; named++) {
        if (named->kind == domain->kind && px_curve_lookup(standard, named->name, 0, &error) &&
            px_domain_compare(standard, domain) == 0) {
            return true;
        }
    }
    return false;
}

/* A workload that the contenders' interface does not know needs what no library offers. */
static unsigned needs_of(const px_library_work *work) {
    const unsigned curves =
        work->domain->kind == PX_PRIME_CURVE ? PAREXP_PRIME_CURVES : PAREXP_BINARY_CURVES;
    const unsigned needs = work->workload == &px_modexp   ? PAREXP_MODEXP
                           : work->workload == &px_kp     ? curves
                           : work->workload == &px_modmul ? PAREXP_MODMUL
                                                          : ~0U;
    return needs | (work->terms > 1 ? PAREXP_SUMS : 0) | (work->repeat > 1 ? PAREXP_CHAINS : 0) |
           (work->distinct_moduli ? PAREXP_DISTINCT_MODULI : 0);
}

static void describe_curve(parexp_work *offer, const px_domain *curve) {
    offer->a = curve->a;
    offer->b = curve->b;
    if (curve->has_generator) {
        offer->gx = curve->gx;
        offer->gy = curve->gy;
    }
    if (mpz_sgn(curve->order)) {
        offer->order = curve->order;
        offer->cofactor = curve->cofactor;
    }
}

static parexp_term term_of(const px_value *base, mpz_srcptr k, const px_domain *domain) {
    return (parexp_term){base->x, base->y, base->infinity, k, domain->modulus};
}

bool px_is_too_slow_without_buckets(const parexp_work *work) {
    const double limbs = (double)px_limbs_for(work->bits);
    const double products = (double)work->terms * (double)work->exponent_bits * (work->a ? 12 : 1);
    return work->terms > 64 && products * limbs * limbs > 3e9;
}

bool px_is_rsa_key(mpz_ptr public_exponent, mpz_srcptr exponent, const mpz_srcptr *factors,
                   size_t factor_count) {
    if (!exponent || factor_count != 2) {
        return false;
    }
    mpz_t units;
    mpz_init(units);
    mpz_sub_ui(units, factors[0], 1);
    mpz_sub_ui(public_exponent, factors[1], 1);
    mpz_mul(units, units, public_exponent);
    const bool invertible = mpz_invert(public_exponent, exponent, units);
    mpz_clear(units);
    return invertible && mpz_cmp(public_exponent, exponent) < 0 && mpz_size(public_exponent) == 1;
}

bool px_library_gets_parts(const px_library *library, const px_library_work *work) {
    mpz_t e;
    mpz_init(e);
    const bool has_rsa_call = strcmp(library->name, "openssl") == 0 &&
                              px_is_rsa_key(e, work->exponent, work->factors, work->factor_count);
    mpz_clear(e);
    return work->factors && px_is_library(library) && !has_rsa_call;
}

/* The multi-exponentiations or MSMs of a library that computes each term as a request of its own.
 */
struct px_termwise {
    px_domain domain;
    char name[128];
    size_t batch;
    struct {
        px_value value;
        bool given;
    } results[]; /* the batch, and then one term */
};

static void *open_state(px_instance *instance, const parexp_work *offer) {
    const px_library *library = instance->library;
    if (offer->needs & ~library->calls.supports) {
        return NULL;
    }
    enter(library);
    void *state = library->powmod ? px_gmp_open_with(library->powmod, offer, &instance->routine)
                                  : library->calls.open(offer, &instance->routine);
    leave(library);
    return state;
}

static void open_termwise(px_instance *instance, parexp_work offer, const px_domain *domain) {
    const size_t batch = offer.batch;
    offer.needs &= ~(unsigned)PAREXP_SUMS;
    offer.batch *= offer.terms;
    offer.terms = 1;
    instance->state = open_state(instance, &offer);
    struct px_termwise *t = instance->state && !instance->routine.x_only
                                ? px_alloc(1, sizeof *t + (batch + 1) * sizeof *t->results)
                                : NULL;
    if (!t) {
        px_instance_close(instance);
        return;
    }
    px_domain_init(&t->domain);
    px_domain_set(&t->domain, domain);
    t->batch = batch;
    for (size_t i = 0; i <= batch; i++) {
        px_value_init(&t->results[i].value);
    }
    snprintf(t->name, sizeof t->name, "%.100s, term by term",
             instance->routine.name ? instance->routine.name : "one call");
    instance->routine.name = t->name;
    instance->termwise = t;
}

bool px_instance_open(px_instance *instance, const px_library *library,
                      const px_library_work *work) {
    const px_domain *domain = work->domain;
    parexp_work offer = {.size = sizeof offer,
                         .needs = needs_of(work),
                         .batch = work->batch,
                         .terms = PX_MAX(work->terms, 1),
                         .factors = work->factors,
                         .factor_count = work->factor_count,
                         .exponent = work->exponent,
                         .repeat = work->repeat,
                         .bits = px_domain_bits(domain),
                         .exponent_bits = work->exponent_bits,
                         .modulus = domain->modulus,
                         .curve = "",
                         .communicator = work->communicator};
    *instance = (px_instance){.library = library, .terms = offer.terms};
    if (offer.needs & ~library->calls.supports & ~(unsigned)PAREXP_SUMS) {
        return false;
    }
    px_domain standard;
    px_domain_init(&standard);
    const bool is_standard = px_standard_curve(&standard, domain);
    if (work->workload == &px_kp) {
        describe_curve(&offer, is_standard ? &standard : domain);
        offer.curve = is_standard ? standard.name : "";
    }
    parexp_term base;
    if (work->fixed_base) {
        base = term_of(work->fixed_base, NULL, domain);
        offer.fixed_base = &base;
        offer.generator =
            is_standard && mpz_cmp(base.x, standard.gx) == 0 && mpz_cmp(base.y, standard.gy) == 0;
    }
    instance->state = library->build ? px_build_open(library, work, &offer, &instance->routine)
                                     : open_state(instance, &offer);
    if ((offer.needs & ~library->calls.supports) && !library->calls.collective &&
        (library->origin == PX_CONTENDER || !px_is_too_slow_without_buckets(&offer))) {
        open_termwise(instance, offer, domain);
    }
    px_domain_clear(&standard);
    return instance->state != NULL;
}

void px_instance_close(px_instance *instance) {
    if (instance->state) {
        enter(instance->library);
        instance->library->calls.close(instance->state);
        leave(instance->library);
        instance->state = NULL;
    }
    struct px_termwise *t = instance->termwise;
    if (t) {
        for (size_t i = 0; i <= t->batch; i++) {
            px_value_clear(&t->results[i].value);
        }
        px_domain_clear(&t->domain);
        px_free(t);
        instance->termwise = NULL;
    }
}

void px_instance_load(const px_instance *instance, size_t index, const px_request *request) {
    const parexp_term term = term_of(&request->base, request->k, request->domain);
    enter(instance->library);
    instance->library->calls.load(instance->state, index, &term);
    leave(instance->library);
}

static double run_steps(const px_instance *instance, size_t count, double start) {
    const size_t step = instance->routine.step ? instance->routine.step : count;
    double waits = 0;
    enter(instance->library);
    for (size_t first = 0; first < count; first += step) {
        const size_t length = PX_MIN(step, count - first);
        instance->library->calls.run(instance->state, first, length);
        waits += (double)length * (px_now() - start);
    }
    leave(instance->library);
    return waits;
}

static bool fetch_one(const px_instance *instance, size_t index, px_value *result) {
    parexp_result found = {result->x, result->y, false};
    mpz_set_ui(result->x, 0);
    mpz_set_ui(result->y, 0);
    enter(instance->library);
    const bool ok = instance->library->calls.fetch(instance->state, index, &found);
    leave(instance->library);
    result->infinity = found.infinity;
    return ok;
}

double px_instance_run(const px_instance *instance, size_t count, double start) {
    struct px_termwise *t = instance->termwise;
    if (!t) {
        return run_steps(instance, count, start);
    }
    run_steps(instance, count * instance->terms, start);
    px_value *term = &t->results[t->batch].value;
    for (size_t i = 0; i < count; i++) {
        px_value *total = &t->results[i].value;
        bool given = fetch_one(instance, i * instance->terms, total);
        for (size_t j = 1; given && j < instance->terms; j++) {
            /* A wrong point would not be safe to add. */
            given = fetch_one(instance, i * instance->terms + j, term) &&
                    (t->domain.kind == PX_RESIDUES || instance->library->origin != PX_CONTENDER ||
                     (px_point_check(&t->domain, term, &(px_error){0}) &&
                      px_point_check(&t->domain, total, &(px_error){0})));
            if (given) {
                px_value_combine(total, &t->domain, total, term);
            }
        }
        t->results[i].given = given;
    }
    return (double)count * (px_now() - start);
}

bool px_instance_fetch(const px_instance *instance, size_t index, px_value *result) {
    const struct px_termwise *t = instance->termwise;
    if (!t) {
        return fetch_one(instance, index, result);
    }
    px_value_set(result, &t->results[index].value);
    return t->results[index].given;
}
