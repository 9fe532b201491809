#include "bench/case.h"

#include <math.h>

#include "arith/curve/curve.h"
#include "base/rng.h"
#include "ops/power/choose.h"
#include "ops/power/power.h"

static bool check_density(const px_grid *grid, px_error *error) {
    if (grid->density == 0) {
        return true;
    }
    if (!(grid->density > 0 && grid->density <= 1)) {
        return px_bad_input(error, "--density must be above 0 and at most 1");
    }
    const char *recoding = grid->methods[0].recoding;
    bool fits = strcmp(recoding, "binary") == 0 || strcmp(recoding, "naf") == 0;
    for (size_t i = 1; i < grid->method_count; i++) {
        fits = fits && strcmp(grid->methods[i].recoding, recoding) == 0;
    }
    if (!fits) {
        return px_bad_input(error, "--density fixes the digits of one recoding, and every "
                                   "contender gets the same scalar; give --recoding binary or naf");
    }
    return grid->density <= 0.5 || strcmp(recoding, "naf") != 0 ||
           px_bad_input(error, "a NAF has no adjacent non-zero digits, so its --density is at most "
                               "1/2; use --recoding binary for more");
}

/* Cuts that do not fit a case are a mistake, and no combination to skip. They come last. */
static bool check_cuts(const px_grid *grid, px_error *error) {
    const px_method *method = &grid->methods[grid->method_count - 1];
    bool ok = px_method_check_ranges(method, error);
    for (size_t i = 0; ok && method->cut_count > 0 && i < grid->case_count; i++) {
        px_case c;
        px_case_init(&c, grid, i);
        ok = px_cuts_check(method, c.sample.bits, error);
        px_case_clear(&c);
    }
    return ok;
}

static bool check_exponent(const px_grid *grid, const px_variant *variant, px_error *error) {
    if (variant->exponent && grid->workload != &px_modexp) {
        return px_bad_input(error, "--exponent is for modexp");
    }
    if (variant->exponent && (grid->exponent_bits || grid->density > 0)) {
        return px_bad_input(
            error,
            "--exponent fixes the length and the digits; leave out --exponent-bits and --density");
    }
    return variant->exponent != PX_PRIVATE_EXPONENT ||
           (variant->operation->tasks_per_request && variant->size == 2) ||
           px_bad_input(error, "--exponent private is an RSA key's; add --primes 2");
}

static bool check_variant(const px_grid *grid, const px_variant *variant, px_error *error) {
    const px_workload *workload = grid->workload;
    const px_operation *operation = variant->operation;
    if (variant->distinct_moduli + variant->shared_base + (operation->bench_options != NULL) > 1) {
        return px_bad_input(
            error, "--%s and --%s are different kinds of work; give one of them in a run",
            operation->bench_options ? operation->bench_options->name : "bases shared",
            variant->distinct_moduli ? "moduli distinct" : "bases shared");
    }
    if (variant->distinct_moduli && (workload->on_curves || workload->no_exponent)) {
        return px_bad_input(error, "--moduli distinct is for modexp");
    }
    if (variant->shared_base && px_plain_operation(workload) != &px_power) {
        return px_bad_input(error, "--bases shared is for modexp and kp");
    }
    bool ok = check_exponent(grid, variant, error);
    for (size_t i = 0; ok && operation->check_sample && i < grid->case_count; i++) {
        ok = operation->check_sample(workload->on_curves ? px_domain_bits(&grid->curves[i])
                                                         : grid->bits[i],
                                     variant->size, grid->args, error);
    }
    return ok;
}

bool px_grid_check(const px_grid *grid, px_error *error) {
    if (grid->case_count == 0 || grid->method_count == 0 || grid->batch_count == 0) {
        return px_bad_input(error, "there is nothing to measure: a list is empty");
    }
    for (size_t i = 0; !grid->workload->on_curves && i < grid->case_count; i++) {
        if (grid->bits[i] < 2 || grid->bits[i] > PX_MAX_BITS) {
            return px_bad_input(error, "--bits must be between 2 and %d", PX_MAX_BITS);
        }
    }
    for (size_t i = 0; i < grid->batch_count; i++) {
        if (grid->batches[i] < 1 || grid->batches[i] > PX_MAX_BATCH) {
            return px_bad_input(error, "--batch must be between 1 and %d", PX_MAX_BATCH);
        }
    }
    if (grid->exponent_bits > PX_MAX_SCALAR_BITS) {
        return px_bad_input(error, "--exponent-bits must be at most %zu", PX_MAX_SCALAR_BITS);
    }
    for (size_t i = 0; i < grid->variant_count; i++) {
        if (!check_variant(grid, &grid->variants[i], error)) {
            return false;
        }
    }
    return check_density(grid, error) && check_cuts(grid, error);
}

px_method px_grid_method(const px_grid *grid, size_t index) {
    px_method method = grid->methods[index];
    const px_recoding *recoding = px_recoding_find(method.recoding);
    const px_kernel *kernel = px_kernel_find(method.kernel);
    if (recoding && !recoding->min_window) {
        method.window = 0;
    }
    if (kernel && !kernel->takes_arity) {
        method.arity = 0;
    }
    return method;
}

/* Whether the name alone says which curve this is, as a standard or a random curve's does. */
static bool named_for_its_parameters(const px_domain *curve, uint64_t seed) {
    px_domain named;
    px_error unknown = {0};
    px_domain_init(&named);
    const bool same = px_curve_lookup(&named, curve->name, seed, &unknown) &&
                      px_domain_compare(curve, &named) == 0;
    px_domain_clear(&named);
    return same;
}

/* A digest of the field and the equation. Records keep it, so it must never change. It is written
 * in consonants, which no spreadsheet takes for a number or a date. */
static void write_curve_id(char id[PX_CURVE_ID_SIZE], const px_domain *curve) {
    static const char letters[] = "bcdfghjkmnpqrstvwxz";
    const mpz_srcptr parameters[] = {curve->modulus, curve->a, curve->b};
    uint64_t digest = curve->kind == PX_BINARY_CURVE;
    for (size_t i = 0; i < PX_COUNT(parameters); i++) {
        for (size_t bit = px_bit_length(parameters[i]); bit-- > 0;) {
            px_rng rng = px_rng_make(digest, 2 * i + (size_t)mpz_tstbit(parameters[i], bit));
            digest = px_rng_next(&rng);
        }
    }
    for (size_t i = 0; i + 1 < PX_CURVE_ID_SIZE; i++, digest /= sizeof letters - 1) {
        id[i] = letters[digest % (sizeof letters - 1)];
    }
}

void px_case_init(px_case *c, const px_grid *grid, size_t index) {
    *c = (px_case){.grid = grid};
    c->sample = (px_sample){grid->workload, .args = grid->args, .terms = 1};
    c->variant.operation = px_plain_operation(grid->workload);
    mpz_init(c->exponent);
    px_value_init(&c->sample.base);
    px_domain_init(&c->sample.domain);
    if (grid->workload->on_curves) {
        px_domain_set(&c->sample.domain, &grid->curves[index]);
        px_name_copy(c->name, *c->sample.domain.name ? c->sample.domain.name : "custom");
        if (!named_for_its_parameters(&c->sample.domain, grid->seed)) {
            write_curve_id(c->curve_id, &c->sample.domain);
        }
    } else {
        px_rng rng = px_rng_make(grid->seed, grid->bits[index]);
        px_rng_exact_bits(c->sample.domain.modulus, &rng, grid->bits[index]);
        mpz_setbit(c->sample.domain.modulus, 0);
        snprintf(c->name, sizeof c->name, "%zu", grid->bits[index]);
    }
    c->sample.bits = grid->exponent_bits ? grid->exponent_bits : px_scalar_bits(&c->sample.domain);
    if (grid->workload->no_exponent) {
        c->sample.bits = 0;
    }
}

/* False if 65537 has no inverse for the case's two primes. */
static bool find_private_exponent(px_case *c) {
    mpz_t units;
    mpz_init(units);
    mpz_sub(units, c->sample.domain.modulus, c->sample.factors[0]);
    mpz_sub(units, units, c->sample.factors[1]);
    mpz_add_ui(units, units, 1);
    mpz_set_ui(c->exponent, 65537);
    const bool found = mpz_invert(c->exponent, c->exponent, units);
    mpz_clear(units);
    return found;
}

static void release_sample(px_case *c) {
    if (c->sample.handle) {
        c->variant.operation->release(c->sample.handle);
    }
    c->sample.handle = NULL;
}

bool px_case_vary(px_case *c, const px_variant *variant, px_error *error) {
    px_sample *sample = &c->sample;
    c->variant = *variant;
    sample->size = variant->size;
    sample->one_base = variant->shared_base && sample->domain.has_generator;
    mpz_set(sample->base.x, sample->domain.gx);
    mpz_set(sample->base.y, sample->domain.gy);
    const bool private = variant->exponent == PX_PRIVATE_EXPONENT;
    if (variant->exponent && !private) {
        mpz_set_ui(c->exponent, variant->exponent);
        sample->bits = px_bit_length(c->exponent);
    }
    px_rng rng = px_rng_make(c->grid->seed, ~(uint64_t)px_domain_bits(&sample->domain));
    for (; variant->operation->open_sample; rng = px_rng_make(rng.state, 0)) {
        const bool ok = variant->operation->open_sample(sample, rng, error);
        if (!ok || !private || find_private_exponent(c)) {
            return ok;
        }
        release_sample(c);
    }
    return true;
}

void px_case_clear(px_case *c) {
    release_sample(c);
    mpz_clear(c->exponent);
    px_value_clear(&c->sample.base);
    px_domain_clear(&c->sample.domain);
}

bool px_case_work(px_work *work, const px_case *c, size_t batch, px_error *error) {
    const size_t most_limbs = (size_t)1 << 24; /* 128 MB of requests in each contender */
    const px_domain *domain = &c->sample.domain;
    *work = (px_work){.workload = c->grid->workload,
                      .domain = domain,
                      .bits = PX_MAX(c->sample.bits, 1),
                      .count = batch,
                      .moduli = c->variant.distinct_moduli ? batch : 0,
                      .density = c->grid->density};
    if (mpz_sgn(domain->order) && c->sample.bits > px_bit_length(domain->order)) {
        return px_bad_input(error, "--exponent-bits %zu is longer than this curve's order, of %zu",
                            c->sample.bits, px_bit_length(domain->order));
    }
    if (c->sample.terms > 1) {
        return batch * c->sample.terms <= PX_MAX_TIMED_TERMS ||
               px_bad_input(
                   error, "a --batch of %zu with %zu terms each is more than the limit of %d terms",
                   batch, c->sample.terms, PX_MAX_TIMED_TERMS);
    }
    return batch == 1 ||
           batch * (2 * px_flat_limbs(domain) + px_limbs_for(c->sample.bits)) <= most_limbs ||
           px_bad_input(error,
                        "a --batch of %zu at this size needs more than 128 MB; use a "
                        "smaller one",
                        batch);
}

/* A scalar of `bits` digits, the top one 1, of which this share are not zero. In a NAF, each
 * lower non-zero digit has a random sign and takes the zero above it along. */
static void draw_sparse(mpz_t k, px_rng *rng, size_t bits, double density, bool naf) {
    const size_t weight = (size_t)PX_MAX(1, llround(density * (double)bits));
    size_t left = PX_MIN(weight - 1, (bits - 1) / (naf ? 2 : 1));
    mpz_t minus;
    mpz_init(minus);
    mpz_set_ui(k, 0);
    mpz_setbit(k, bits - 1);
    for (size_t slots = bits - 1 - (naf ? left : 0), position = 0; left > 0; slots--, position++) {
        if (px_rng_next(rng) % slots < left) {
            mpz_setbit(naf && px_rng_next(rng) % 2 ? minus : k, position);
            position += naf;
            left--;
        }
    }
    mpz_sub(k, k, minus);
    mpz_clear(minus);
}

px_rng px_case_stream(const px_case *c, uint64_t round, size_t index) {
    px_rng rng = px_rng_make(c->grid->seed ^ mpz_getlimbn(c->sample.domain.modulus, 0), round);
    return px_rng_make(px_rng_next(&rng), index);
}

void px_case_draw_scalar(mpz_t k, const px_case *c, px_rng *rng) {
    const px_grid *grid = c->grid;
    if (c->variant.exponent) {
        mpz_set(k, c->exponent);
    } else if (grid->density > 0) {
        draw_sparse(k, rng, c->sample.bits, grid->density,
                    strcmp(grid->methods[0].recoding, "naf") == 0);
    } else if (c->sample.bits == px_bit_length(c->sample.domain.order)) {
        px_rng_below(k, rng, c->sample.domain.order);
    } else {
        px_rng_exact_bits(k, rng, c->sample.bits);
    }
}

static void draw_any(px_request *request, const px_case *c, const px_domain *domain, px_rng rng) {
    const px_grid *grid = c->grid;
    request->domain = domain;
    if (c->sample.one_base) {
        px_value_set(&request->base, &c->sample.base);
    } else if (grid->workload->on_curves) {
        px_point_random(&request->base, domain, &rng);
    } else {
        px_rng_below(request->base.x, &rng, domain->modulus);
    }
    if (grid->workload->no_exponent) {
        px_rng_below(request->k, &rng, domain->modulus);
    } else {
        px_case_draw_scalar(request->k, c, &rng);
    }
}

/* A workload of the user's may refuse some requests, so those are drawn again. */
static void draw(px_request *request, const px_case *c, const px_domain *domain, px_rng rng) {
    enum { MOST_TRIES = 1000 };
    const px_workload *spec = c->grid->workload;
    px_error error;
    draw_any(request, c, domain, rng);
    for (uint64_t i = 0; !spec->reduce && i < MOST_TRIES && !spec->check(request, &error); i++) {
        draw_any(request, c, domain, px_rng_make(rng.state, i));
    }
}

void px_case_draw(px_request *request, const px_case *c, uint64_t round, size_t index) {
    draw(request, c, &c->sample.domain, px_case_stream(c, round, index));
}

void px_case_draw_distinct(px_request *request, px_domain *domain, const px_case *c, uint64_t round,
                           size_t index) {
    px_rng rng = px_case_stream(c, round, index);
    px_rng_exact_bits(domain->modulus, &rng, px_domain_bits(&c->sample.domain));
    mpz_setbit(domain->modulus, 0);
    draw(request, c, domain, rng);
}
