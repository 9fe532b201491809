#include "bench/case.h"

#include <math.h>

#include "arith/curve/curve.h"
#include "arith/recode/recode.h"

size_t px_grid_scalar_bits(const px_grid *grid, size_t index) {
    if (grid->workload->no_exponent) {
        return 0;
    }
    const size_t usual =
        grid->curves ? px_scalar_bits(&grid->curves[index]) : grid->bits.items[index];
    return grid->exponent_bits ? grid->exponent_bits : usual;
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
    px_error unknown = {0};
    PX_DOMAIN(named);
    return px_curve_lookup(&named, curve->name, seed, &unknown) &&
           px_domain_compare(curve, &named) == 0;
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

static void set_domain(px_case *c, size_t index) {
    const px_grid *grid = c->grid;
    px_domain *domain = &c->sample.domain;
    if (grid->curves) {
        px_domain_set(domain, &grid->curves[index]);
        px_name_copy(c->name, *domain->name ? domain->name : "custom");
        if (!named_for_its_parameters(domain, grid->seed)) {
            write_curve_id(c->curve_id, domain);
        }
    } else {
        px_rng rng = px_rng_make(grid->seed, grid->bits.items[index]);
        px_rng_exact_bits(domain->modulus, &rng, grid->bits.items[index]);
        if (c->variant.special_modulus) {
            mpz_set_ui(domain->modulus, 27);
            mpz_mul_2exp(domain->modulus, domain->modulus, grid->bits.items[index]);
            mpz_tdiv_q_2exp(domain->modulus, domain->modulus, 5);
        }
        mpz_setbit(domain->modulus, 0);
        snprintf(c->name, sizeof c->name, "%zu", grid->bits.items[index]);
    }
}

/* False if 65537 has no inverse for the case's two primes. */
static bool find_private_exponent(px_case *c) {
    PX_INTEGERS(units);
    mpz_sub(units, c->sample.domain.modulus, c->sample.factors[0]);
    mpz_sub(units, units, c->sample.factors[1]);
    mpz_add_ui(units, units, 1);
    mpz_set_ui(c->exponent, 65537);
    return mpz_invert(c->exponent, c->exponent, units);
}

static void release_sample(px_case *c) {
    px_free(c->sample.handle);
    c->sample.handle = NULL;
}

bool px_case_open(px_case *c, const px_grid *grid, size_t index, const px_variant *variant,
                  px_error *error) {
    *c = (px_case){.grid = grid, .variant = *variant};
    px_sample *sample = &c->sample;
    *sample = (px_sample){grid->workload,     .size = variant->size,
                          .args = grid->args, .bits = px_grid_scalar_bits(grid, index),
                          variant->prepared,  variant->local};
    sample->terms = variant->operation->combines ? variant->size : 1;
    mpz_init(c->exponent);
    px_value_init(&sample->base);
    px_domain_init(&sample->domain);
    set_domain(c, index);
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

void px_case_close(px_case *c) {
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
    PX_INTEGERS(minus);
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
}

static px_rng stream_of(const px_case *c, uint64_t round, size_t index) {
    px_rng rng = px_rng_make(c->grid->seed ^ mpz_getlimbn(c->sample.domain.modulus, 0), round);
    return px_rng_make(px_rng_next(&rng), index);
}

px_rng px_case_bases(const px_case *c, size_t index) {
    return stream_of(c, UINT64_MAX - 1, c->variant.prepared ? 0 : index);
}

static void draw_scalar(mpz_t k, const px_case *c, px_rng *rng) {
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
        draw_scalar(request->k, c, &rng);
    }
}

static void draw_terms(px_request *terms, const px_case *c, size_t index, px_rng rng) {
    if (!terms->domain) {
        c->variant.operation->draw_bases(&c->sample, terms, px_case_bases(c, index));
    }
    for (size_t i = 0; i < c->sample.terms; i++) {
        terms[i].domain = &c->sample.domain;
        draw_scalar(terms[i].k, c, &rng);
    }
}

void px_case_draw(px_request *terms, px_domain *distinct, const px_case *c, uint64_t round,
                  size_t index) {
    enum { MOST_TRIES = 1000 };
    const px_workload *spec = c->grid->workload;
    const px_domain *domain = &c->sample.domain;
    px_rng rng = stream_of(c, round, index);
    if (c->variant.operation->draw_bases) {
        draw_terms(terms, c, index, rng);
        return;
    }
    if (c->variant.distinct_moduli) {
        px_rng_exact_bits(distinct->modulus, &rng, px_domain_bits(domain));
        mpz_setbit(distinct->modulus, 0);
        domain = distinct;
    }
    draw_any(terms, c, domain, rng);
    /* A workload of the user's may refuse some requests, so those are drawn again. */
    px_error error;
    for (uint64_t i = 0; !spec->reduce && i < MOST_TRIES && !spec->check(terms, &error); i++) {
        draw_any(terms, c, domain, px_rng_make(rng.state, i));
    }
}
