/* Calls into a library: from the engine's types to those of parexp_contender.h, and back. */

#include "arith/curve/curve.h"
#include "base/clock.h"
#include "bench/libraries/built_in.h"

/* Brackets every call into a library. */
static void set_running(const px_instance *instance, bool running) {
    if (instance->library->origin == PX_CONTENDER) {
        px_set_running_contender(running ? instance->library->name : NULL);
    }
}

bool px_standard_curve(px_domain *standard, const px_domain *domain) {
    px_error error = {0};
    for (const px_named_curve *named = px_named_curves; named->name; named++) {
        if (px_named_kind(named) == domain->kind &&
            px_curve_lookup(standard, named->name, 0, &error) &&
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
    offer->gx = curve->has_generator ? curve->gx : NULL;
    offer->gy = curve->has_generator ? curve->gy : NULL;
    offer->order = mpz_sgn(curve->order) ? curve->order : NULL;
    offer->cofactor = mpz_sgn(curve->order) ? curve->cofactor : NULL;
}

static parexp_term term_of(const px_value *base, mpz_srcptr k, const px_domain *domain) {
    return (parexp_term){base->x, base->y, base->infinity, k, domain->modulus};
}

bool px_library_gets_parts(const px_library *library, const px_library_work *work) {
    const unsigned known = px_library_bit(library->name);
    return work->factors && px_is_library(library) &&
           !(known && px_known_libraries[__builtin_ctz(known)].rsa &&
             is_rsa(work->exponent, work->factors, work->factor_count));
}

/* The MSMs or multi-exponentiations of a library that computes each term as a request. */
struct px_termwise {
    const px_domain *domain;
    char name[128];
    size_t given;     /* the results before the first that failed */
    px_value *values; /* one term, and then the results; they own this */
};

static void open_state(px_instance *instance, const px_library_work *work,
                       const parexp_work *offer) {
    const px_library *library = instance->library;
    parexp_routine *routine = &instance->routine;
    set_running(instance, true);
    instance->state = library->build    ? px_build_open(library, work, offer, routine)
                      : library->powmod ? px_gmp_open_with(library->powmod, offer, routine)
                                        : library->calls.open(offer, routine);
    set_running(instance, false);
}

static void open_termwise(px_instance *instance, const px_library_work *work, parexp_work offer) {
    offer.needs &= ~(unsigned)PAREXP_SUMS;
    offer.batch *= offer.terms;
    offer.terms = 1;
    open_state(instance, work, &offer);
    px_value *values =
        instance->state && !instance->routine.x_only ? px_alloc_values(1 + work->batch) : NULL;
    struct px_termwise *t = px_own(values, px_alloc(1, sizeof *t));
    if (!px_if_complete(values)) {
        px_instance_close(instance);
        return;
    }
    *t = (struct px_termwise){work->domain, .values = values};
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
    *instance = (px_instance){library, library->calls, .terms = offer.terms};
    const unsigned lacks = offer.needs & ~library->calls.supports;
    if (lacks & ~(unsigned)PAREXP_SUMS) {
        return false;
    }
    PX_DOMAIN(standard);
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
    if (!lacks) {
        open_state(instance, work, &offer);
    } else if (!library->calls.collective &&
               (library->origin == PX_CONTENDER || !is_too_slow_without_buckets(&offer))) {
        open_termwise(instance, work, offer);
    }
    return instance->state != NULL;
}

void px_instance_close(px_instance *instance) {
    if (instance->state) {
        set_running(instance, true);
        instance->calls.close(instance->state);
        set_running(instance, false);
    }
    px_free(instance->termwise ? instance->termwise->values : NULL);
    *instance = (px_instance){0};
}

void px_instance_load(const px_instance *instance, size_t index, const px_request *request) {
    const parexp_term term = term_of(&request->base, request->k, request->domain);
    set_running(instance, true);
    instance->calls.load(instance->state, index, &term);
    set_running(instance, false);
}

static double run_steps(const px_instance *instance, size_t count, double start) {
    const size_t step = instance->routine.step ? instance->routine.step : count;
    double waits = 0;
    set_running(instance, true);
    for (size_t first = 0; first < count; first += step) {
        const size_t length = PX_MIN(step, count - first);
        instance->calls.run(instance->state, first, length);
        waits += (double)length * (px_now() - start);
    }
    set_running(instance, false);
    return waits;
}

static bool fetch_one(const px_instance *instance, size_t index, px_value *result) {
    parexp_result found = {result->x, result->y, false};
    mpz_set_ui(result->x, 0);
    mpz_set_ui(result->y, 0);
    set_running(instance, true);
    const bool ok = instance->calls.fetch(instance->state, index, &found);
    set_running(instance, false);
    result->infinity = found.infinity;
    return ok;
}

static bool add_up_terms(const px_instance *instance, size_t index) {
    struct px_termwise *t = instance->termwise;
    px_value *total = &t->values[1 + index];
    px_value *term = t->values;
    /* A wrong point would not be safe to add. */
    const bool trusted =
        t->domain->kind == PX_RESIDUES || instance->library->origin != PX_CONTENDER;
    bool given = fetch_one(instance, index * instance->terms, total);
    for (size_t j = 1; given && j < instance->terms; j++) {
        given = fetch_one(instance, index * instance->terms + j, term) &&
                (trusted || (px_point_check(t->domain, term, &(px_error){0}) &&
                             px_point_check(t->domain, total, &(px_error){0})));
        if (given) {
            px_value_combine(total, t->domain, total, term);
        }
    }
    return given;
}

double px_instance_run(const px_instance *instance, size_t count, double start) {
    struct px_termwise *t = instance->termwise;
    if (!t) {
        return run_steps(instance, count, start);
    }
    run_steps(instance, count * instance->terms, start);
    for (t->given = 0; t->given < count && add_up_terms(instance, t->given);) {
        t->given++;
    }
    return (double)count * (px_now() - start);
}

bool px_instance_fetch(const px_instance *instance, size_t index, px_value *result) {
    const struct px_termwise *t = instance->termwise;
    if (!t) {
        return fetch_one(instance, index, result);
    }
    px_value_set(result, &t->values[1 + index]);
    return index < t->given;
}
