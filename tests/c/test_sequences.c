/* One context meets thousands of seeded calls of every kind, on a made-up machine, and each answer
 * is compared with GMP's or with affine arithmetic. Sizes crowd on both sides of the engine's
 * thresholds. Some calls are stopped, some are bad, and some meet an allocation that fails.
 *
 * Without arguments it runs alone. `test_sequences SEED CALLS` runs under mpirun, and prints the
 * plans that were made. All ranks draw the same calls. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "parexp.h"
#include "pretend.h"

enum { MOST_REQUESTS = 16400, MODULI = 24, POINTS = 5, SCALARS = 48, TABLES = 3, PRIMES = 4 };

#define PICK(...) pick((const size_t[]){__VA_ARGS__}, PX_COUNT(((const size_t[]){__VA_ARGS__})))

static px_rng rng;
static int rank, ranks = 1;
static size_t call_number;
static parexp_context *context;
static parexp_error error;

static size_t below(size_t bound) {
    return px_rng_next(&rng) % bound;
}

static bool one_in(size_t count) {
    return below(count) == 0;
}

static size_t pick(const size_t *choices, size_t count) {
    return choices[below(count)];
}

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "call %zu, rank %d: %s (%s)\n", call_number, rank, what, error.message);
        exit(1);
    }
}

/* ---- Operands ---- */

static size_t near(size_t threshold) {
    const size_t reach = PICK(1, 1, 1, 4, 9);
    const size_t raised = threshold + below(2 * reach + 1);
    return raised > reach ? raised - reach : 1;
}

static size_t usual_length(void) {
    return PICK(2, 16, 32, 64, 64, 64, 128, 128, 256, 256, 512, 1024);
}

/* Of exactly this length, and at times a run of ones or of zeros. */
static void draw_number(mpz_t r, size_t bits) {
    px_rng_exact_bits(r, &rng, bits);
    if (one_in(8)) {
        const size_t ones = below(2);
        mpz_ui_pow_ui(r, 2, bits - 1 + ones);
        mpz_sub_ui(r, r, ones);
    }
}

static void draw_modulus(mpz_t r, size_t bits) {
    draw_number(r, bits);
    mpz_setbit(r, 0);
    mpz_mul_2exp(r, r, one_in(6) ? PICK(1, 63, 64, 65) : 0);
}

typedef struct {
    const char *name, *subgroup;
    parexp_curve *handle;
    px_domain domain;
    parexp_point points[POINTS]; /* the generator, its negative, infinity and two others */
    px_value multiples[POINTS][SCALARS];
    bool known[POINTS][SCALARS];
} curve;

#define SMALL_BLS12                                                                                \
    "p=6783666130227539887\na=0\nb=9\ngx=1738907188041171532\ngy=561273880771830246\nn="           \
    "7448005913713\nh=910803"

/* Some share an equation, and some have a cofactor. */
static curve curves[] = {{.name = "p=97\na=2\nb=3\ngx=3\ngy=6"},
                         {.name = "p=97\na=2\nb=3\ngx=0\ngy=10"},
                         {.name = "secp112r2"},
                         {.name = SMALL_BLS12},
                         {.name = SMALL_BLS12, "assume"},
                         {.name = SMALL_BLS12, "check"},
                         {.name = "secp128r1"},
                         {.name = "secp160k1"},
                         {.name = "sect163k1"},
                         {.name = "sect113r1"},
                         {.name = "secp256r1"}};
static mpz_t moduli[MODULI], scalars[SCALARS];

static px_value value_of(const parexp_point *point) {
    return (px_value){{*point->x}, {*point->y}, point->infinity};
}

static void open_curve(curve *c) {
    c->handle = strchr(c->name, '=') ? parexp_curve_parse(c->name, &error)
                                     : parexp_curve_open(c->name, 0, &error);
    parexp_curve *whole = c->handle;
    c->handle = parexp_curve_restrict(whole, c->subgroup, &error);
    parexp_curve_close(whole);
    require(c->handle, "a curve was refused");
    parexp_curve_info info;
    parexp_curve_describe(&info, c->handle);
    c->domain = (px_domain){info.binary ? PX_BINARY_CURVE : PX_PRIME_CURVE,
                            .modulus = {*info.modulus}, .a = {*info.a}, .b = {*info.b}};
    mpz_inits(c->domain.order, c->domain.cofactor, NULL);
    if (c->subgroup) { /* the random points are then multiplied by it */
        mpz_set(c->domain.cofactor, info.cofactor);
    }
    for (size_t i = 0; i < POINTS; i++) {
        px_value point;
        px_value_init(&point);
        if (i > 2) {
            px_point_random(&point, &c->domain, &rng);
        } else {
            mpz_set(point.x, info.gx);
            mpz_set(point.y, info.gy);
        }
        if (i == 1) {
            px_point_negate(&point, &c->domain, &point);
        }
        c->points[i] = (parexp_point){{*point.x}, {*point.y}, i == 2};
    }
}

static const px_value *multiple_of(curve *c, size_t point, size_t scalar) {
    px_value *multiple = &c->multiples[point][scalar];
    if (!c->known[point][scalar]) {
        const px_value base = value_of(&c->points[point]);
        px_value_init(multiple);
        px_point_multiply(multiple, &c->domain, &base, scalars[scalar]);
        c->known[point][scalar] = true;
    }
    return multiple;
}

/* The scalars come in runs of eight, each around one length. */
static void draw_operands(void) {
    for (size_t i = 0; i < MODULI; i++) {
        mpz_init(moduli[i]);
        draw_modulus(moduli[i],
                     i == 0 ? 1 : near(i <= 5 ? (size_t)16384 >> i : 64 * PICK(1, 1, 2, 3, 4)));
    }
    for (size_t i = 0; i < SCALARS; i++) {
        mpz_init(scalars[i]);
        draw_number(scalars[i], near((const size_t[]){4, 64, 112, 128, 256, 512}[i / 8]));
        mpz_mul_si(scalars[i], scalars[i], i == 0 ? 0 : one_in(6) ? -1 : 1);
    }
    for (size_t i = 0; i < PX_COUNT(curves); i++) {
        open_curve(&curves[i]);
    }
}

/* ---- What a call is like. Several calls in a row have the same shape, with new numbers. ---- */

typedef enum { POWERS, CRT, PRODUCT, MULTIPLES, SUM } kind;

typedef struct {
    parexp_table *handle;
    mpz_t base;
    size_t modulus, point, bits;
    curve *curve; /* NULL for powers */
} table;

static table tables[TABLES];

static struct {
    kind kind;
    table *table; /* NULL without one */
    size_t count, bits, modulus, scalar_run;
    size_t terms; /* usually in each of a batch of sums; 0 for a single sum */
    curve *curve;
    bool mixed_lengths, mixed_domains, new_moduli, one_base;
    bool local, prepared; /* of sums */
    parexp_table *set;    /* of prepared terms; it stays until a later shape needs another */
    bool has_set;         /* for this shape, so its bases stay */
    parexp_method method;
    mpz_t primes[PRIMES], product;
    size_t prime_count;
} shape;

static const char *one_of(const char *const *names, size_t count) {
    return names[below(count)];
}
#define ONE_OF(...) one_of((const char *[]){__VA_ARGS__}, PX_COUNT(((const char *[]){__VA_ARGS__})))

static parexp_method draw_method(void) {
    parexp_method method = {.ranks = one_in(4) ? 1 + (int)below((size_t)ranks) : 0};
    method.threads = (ranks <= 2 || method.ranks == 1) && one_in(4) ? 2 : 0;
    if (one_in(8) && (shape.kind == PRODUCT || shape.kind == SUM)) {
        method.schedule = ONE_OF("serial", "terms", "windows", "tiles", "auto");
        method.recoding = ONE_OF("straus", "batched-straus", "pippenger", "auto");
    } else if (one_in(8) && shape.kind != PRODUCT && shape.kind != SUM) {
        method.schedule = ONE_OF("serial", "uniform", "uniform-gather", "balanced", "pipeline",
                                 "concurrent", "paired", "per-request", "grouped");
    }
    return method;
}

static void draw_factors(void) {
    shape.prime_count = 1 + below(PRIMES);
    const size_t bits = PICK(2, 32, 64, 64, 128, 256);
    mpz_set_ui(shape.product, 1);
    for (size_t i = 0; i < shape.prime_count; i++) {
        draw_number(shape.primes[i], near(bits));
        mpz_nextprime(shape.primes[i], shape.primes[i]);
        if (i > 0 && one_in(6)) {
            mpz_set(shape.primes[i], shape.primes[0]);
        }
        mpz_mul(shape.product, shape.product, shape.primes[i]);
    }
}

static void draw_shape(void) {
    shape.table = one_in(5) ? &tables[below(TABLES)] : NULL;
    shape.kind = (kind)PICK(POWERS, POWERS, POWERS, CRT, PRODUCT, MULTIPLES, MULTIPLES, SUM);
    shape.count = one_in(4) ? 1 : PICK(2, 2, 4, 4, 8, 8, 16, 32, 64, 128) + below(3) - 1;
    shape.bits = usual_length();
    shape.modulus = below(MODULI);
    shape.curve = &curves[below(PX_COUNT(curves))];
    shape.scalar_run = 8 * below(SCALARS / 8);
    shape.mixed_lengths = one_in(4);
    shape.mixed_domains = one_in(4);
    shape.new_moduli = one_in(3);
    shape.one_base = one_in(4);
    shape.method = draw_method();
    shape.terms = 0;
    shape.local = shape.prepared = shape.has_set = false;
    if (one_in(30)) { /* many requests, or one that does not fit a message, on short numbers */
        shape.count = one_in(5) ? 1 : PICK(0, 512, 512, 1024, 1024, 16384) + below(3);
        shape.bits = shape.count == 1 ? 32768 : 32;
        shape.modulus = MODULI - 1 - below(8);
        shape.curve = curves;
        shape.mixed_lengths = shape.mixed_domains = false;
    }
    if (shape.table && shape.table->handle) {
        shape.kind = shape.table->curve ? MULTIPLES : POWERS;
        shape.curve = shape.table->curve;
        shape.modulus = shape.table->modulus;
        shape.bits = one_in(4) ? shape.bits : shape.table->bits;
        shape.count = PX_MIN(shape.count, 1025);
        shape.mixed_domains = shape.new_moduli = false;
    } else {
        shape.table = NULL;
    }
    if (shape.kind < MULTIPLES && mpz_size(moduli[shape.modulus]) > 20) {
        shape.count = PX_MIN(shape.count, 1 + shape.count % 9);
        shape.bits = PX_MIN(shape.bits, 64);
        shape.mixed_lengths = false;
        shape.method.threads = ranks <= 2 ? 2 : 0;
    }
    if (shape.kind == PRODUCT || shape.kind == SUM) {
        shape.mixed_domains = false;
        shape.terms = one_in(2) ? PICK(1, 2, 2, 3, 8) : 0;
        shape.prepared = one_in(3);
        shape.local = one_in(3) && (shape.prepared || !shape.terms);
        shape.count -= shape.prepared && shape.terms ? shape.count % shape.terms : 0;
        shape.new_moduli &= !shape.prepared;
        shape.method.ranks *= !shape.local;
    } else if (shape.kind == CRT) {
        draw_factors();
    }
}

/* ---- One call's numbers ---- */

static struct {
    mpz_t bases[MOST_REQUESTS], exponents[MOST_REQUESTS], own_moduli[MOST_REQUESTS];
    parexp_point results[MOST_REQUESTS]; /* a residue is the x */
    parexp_power powers[MOST_REQUESTS];
    parexp_multiple multiples[MOST_REQUESTS];
    struct {
        curve *curve;
        size_t point, scalar;
    } drawn[MOST_REQUESTS];
    mpz_srcptr base_list[MOST_REQUESTS], k_list[MOST_REQUESTS];
    const parexp_point *point_list[MOST_REQUESTS];
    mpz_ptr result_list[MOST_REQUESTS];
    size_t counts[MOST_REQUESTS], results_wanted; /* the terms of each result */
} in;

static bool on_curves(void) {
    return shape.kind >= MULTIPLES;
}

static void draw_counts(void) {
    const bool combines = shape.kind == PRODUCT || shape.kind == SUM;
    in.results_wanted = combines && !shape.terms;
    in.counts[0] = shape.count;
    for (size_t left = in.results_wanted ? 0 : shape.count; left > 0;) {
        const bool unusual =
            shape.mixed_lengths && !shape.prepared && in.results_wanted < shape.count && one_in(8);
        const size_t count = !combines ? 1 : unusual ? PICK(0, 1, 5, 64, 65) : shape.terms;
        in.counts[in.results_wanted] = PX_MIN(count, left);
        left -= in.counts[in.results_wanted++];
    }
}

static size_t set_size(void) {
    return shape.terms && shape.count ? shape.terms : shape.count;
}

static bool repeats_a_base(size_t i) {
    return shape.prepared && (shape.has_set || i >= set_size());
}

static void draw_power(size_t i) {
    mpz_srcptr modulus = moduli[shape.mixed_domains ? 4 + below(MODULI - 4) : shape.modulus];
    if (shape.kind == CRT) {
        modulus = shape.product;
    } else if (shape.new_moduli && i > 0 && (shape.kind == PRODUCT || shape.one_base)) {
        modulus = in.own_moduli[0];
    } else if (shape.new_moduli) {
        draw_modulus(in.own_moduli[i], near(px_bit_length(modulus)));
        modulus = in.own_moduli[i];
    }
    const size_t period = PX_MAX(shape.terms, 1);
    if (repeats_a_base(i)) {
        mpz_set(in.bases[i], in.bases[i % set_size()]);
    } else if (shape.table || (shape.one_base && i >= period && i % period != 2)) {
        mpz_set(in.bases[i], shape.table ? shape.table->base : in.bases[i % period]);
    } else if (!shape.one_base || one_in(4)) {
        draw_number(in.bases[i], near(px_bit_length(modulus)));
        mpz_mul_si(in.bases[i], in.bases[i], (long)PICK(1, 2, 2, 2, 2, 2, 2, 0) - 1);
    }
    draw_number(in.exponents[i], near(shape.mixed_lengths ? usual_length() : shape.bits));
    const bool negative = one_in(8) && mpz_invert(in.results[i].x, in.bases[i], modulus);
    mpz_mul_si(in.exponents[i], in.exponents[i], negative ? -1 : !one_in(40));
    in.powers[i] = (parexp_power){in.results[i].x, in.bases[i], in.exponents[i], modulus};
    in.base_list[i] = in.bases[i];
    in.k_list[i] = in.exponents[i];
}

static void draw_multiple(size_t i) {
    curve *c = shape.mixed_domains ? &curves[below(PX_COUNT(curves))] : shape.curve;
    const size_t point = repeats_a_base(i) ? in.drawn[i % set_size()].point
                         : shape.table     ? shape.table->point
                         : shape.one_base  ? (shape.modulus + i % PX_MAX(shape.terms, 1)) % 2 * 3
                                           : below(POINTS);
    const size_t scalar = shape.mixed_lengths ? below(SCALARS) : shape.scalar_run + below(8);
    in.drawn[i].curve = c;
    in.drawn[i].point = point;
    in.drawn[i].scalar = scalar;
    in.k_list[i] = scalars[scalar];
    in.point_list[i] = point == 0 && one_in(2) ? NULL : &c->points[point];
    in.multiples[i] =
        (parexp_multiple){&in.results[i], c->handle, scalars[scalar], in.point_list[i]};
}

/* Where a rank's own terms start. The shares are unequal, and some are empty. */
static size_t share_start(int of) {
    const size_t skew = shape.modulus % 3;
    return !shape.local ? (of > rank) * set_size()
           : skew == 0  ? set_size() * (size_t)(of * of) / (size_t)(ranks * ranks)
                        : PX_MIN(set_size(), set_size() * skew * (size_t)of / (size_t)ranks);
}

static parexp_status prepare_set(size_t first, size_t count) {
    const size_t hints = shape.modulus + shape.count;
    parexp_prepared_options options = {hints % 5 ? shape.bits : 0,
                                       (const size_t[]){0, 1, 8}[hints % 3],
                                       hints % 4 ? 1 << 18 : 1 << 10, shape.local, shape.method};
    options.exponent_bits = on_curves() && hints % 2 ? 0 : options.exponent_bits;
    options.method.schedule = hints % 7 < 3 ? "terms" : NULL;
    options.method.recoding = NULL;
    (hints % 2 ? parexp_table_close : parexp_table_abandon)(shape.set);
    shape.set = on_curves() ? parexp_prepare_points(context, shape.curve->handle,
                                                    in.point_list + first, count, &options, &error)
                            : parexp_prepare_bases(context, in.base_list + first, count,
                                                   moduli[shape.modulus], &options, &error);
    shape.has_set = shape.set != NULL;
    return error.status;
}

static parexp_status make_held_call(void) {
    static mpz_srcptr own[MOST_REQUESTS];
    const size_t first = share_start(rank), count = share_start(rank + 1) - first;
    for (size_t i = 0; i < in.results_wanted * count; i++) {
        own[i] = in.k_list[i / count * set_size() + first + i % count];
    }
    if (!shape.prepared) {
        return on_curves()
                   ? parexp_multi_scalar_mult_local(context, in.results, shape.curve->handle, own,
                                                    in.point_list + first, count, &shape.method,
                                                    &error)
                   : parexp_multi_powmod_local(
                         context, in.results->x, in.base_list + first, own, count,
                         shape.count ? in.powers->modulus : moduli[shape.modulus], &shape.method,
                         &error);
    }
    if (!shape.has_set && prepare_set(first, count) != PAREXP_OK) {
        return error.status;
    }
    return on_curves() ? parexp_table_multi_scalar_mult_batch(shape.set, in.results, own, count,
                                                              in.results_wanted, &error)
                       : parexp_table_multi_powmod_batch(shape.set, in.result_list, own, count,
                                                         in.results_wanted, &error);
}

static parexp_status make_call(void) {
    if (shape.local || shape.prepared) {
        return make_held_call();
    }
    const size_t count = shape.count;
    const parexp_method *method = &shape.method;
    const mpz_srcptr factors[] = {shape.primes[0], shape.primes[1], shape.primes[2],
                                  shape.primes[3]};
    if (shape.table) {
        parexp_table *handle = shape.table->handle;
        return on_curves()
                   ? parexp_table_scalar_mult_batch(handle, in.results, in.k_list, count, &error)
                   : parexp_table_powmod_batch(handle, in.result_list, in.k_list, count, &error);
    }
    const mpz_srcptr modulus = count ? in.powers->modulus : moduli[shape.modulus];
    if (shape.terms) {
        return on_curves()
                   ? parexp_multi_scalar_mult_batch(context, in.results, shape.curve->handle,
                                                    in.k_list, in.point_list, in.counts,
                                                    in.results_wanted, method, &error)
                   : parexp_multi_powmod_batch(context, in.result_list, in.base_list, in.k_list,
                                               in.counts, in.results_wanted, modulus, method,
                                               &error);
    }
    switch (shape.kind) {
    case POWERS:
        return parexp_powmod_batch(context, in.powers, count, method, &error);
    case CRT:
        return parexp_powmod_crt_batch(context, in.powers, count, factors, shape.prime_count,
                                       method, &error);
    case PRODUCT:
        return parexp_multi_powmod(context, in.results->x, in.base_list, in.k_list, count, modulus,
                                   method, &error);
    case MULTIPLES:
        return parexp_scalar_mult_batch(context, in.multiples, count, method, &error);
    default:
        return parexp_multi_scalar_mult(context, in.results, shape.curve->handle, in.k_list,
                                        in.point_list, count, method, &error);
    }
}

static void check_powers(void) {
    const parexp_power *p = in.powers;
    mpz_t power, product;
    mpz_inits(power, product, NULL);
    for (size_t i = 0; i < in.results_wanted; i++) {
        const mpz_srcptr modulus = shape.count ? p->modulus : moduli[shape.modulus];
        mpz_set_ui(product, mpz_cmp_ui(modulus, 1) > 0);
        for (const parexp_power *end = p + in.counts[i]; p < end; p++) {
            mpz_powm(power, p->base, p->exponent, modulus);
            mpz_mul(product, product, power);
            mpz_mod(product, product, modulus);
        }
        require(mpz_cmp(product, in.results[i].x) == 0, "a wrong power or product");
    }
    mpz_clears(power, product, NULL);
}

static void check_multiples(void) {
    px_value sum;
    px_value_init(&sum);
    for (size_t i = 0, term = 0; i < in.results_wanted; i++) {
        sum.infinity = true;
        for (const size_t end = term + in.counts[i]; term < end; term++) {
            curve *c = in.drawn[term].curve;
            px_point_add(&sum, &c->domain, &sum,
                         multiple_of(c, in.drawn[term].point, in.drawn[term].scalar));
        }
        const px_value found = value_of(&in.results[i]);
        require(px_value_equal(&found, &sum), "a wrong multiple or sum");
    }
    px_value_clear(&sum);
}

/* ---- Mishaps ---- */

static size_t polls_left;
static uint64_t statuses; /* a digest, which must be the same on every rank */
static size_t outcomes[PAREXP_STOPPED + 1];

static bool is_time_to_stop(void *data) {
    (void)data;
    return pretend.eager_polling && polls_left-- == 0;
}

/* Makes one rank stop the next call, or fail one of its allocations. Returns the status that the
 * call may then have. */
static parexp_status arrange_mishap(bool allocates) {
    const bool here = (int)below((size_t)ranks) == rank;
    const size_t when = below(PICK(2, 4, 8, 16, 32, 64, 128, 256));
    if (one_in(allocates ? 2 : 12)) {
        pretend.failing = here ? 1 + (long)when : 0;
        return PAREXP_FAILED;
    }
    pretend.eager_polling = one_in(12);
    polls_left = here ? when / 8 : SIZE_MAX;
    return pretend.eager_polling ? PAREXP_STOPPED : PAREXP_OK;
}

static bool succeeded(parexp_status status, parexp_status allowed) {
    pretend.failing = 0;
    pretend.eager_polling = false;
    require(status == PAREXP_OK || status == allowed, "an unexpected status");
    statuses = statuses * 31 + status;
    outcomes[status]++;
    return status == PAREXP_OK;
}

/* Spoils one request, and expects a refusal that counts it. */
static void make_bad_call(void) {
    const size_t bad = below(shape.prepared && shape.terms ? shape.terms : shape.count);
    size_t request = 0, term = bad;
    while (term >= in.counts[request]) {
        term -= in.counts[request++];
    }
    char place[64];
    int holder = 0;
    while (shape.local && share_start(holder + 1) <= bad) {
        holder++;
    }
    const size_t skipped = shape.local ? share_start(holder) : 0;
    if (shape.local && ranks > 1 && (on_curves() || in.results_wanted == 1)) {
        snprintf(place, sizeof place, "rank %d: term %zu: ", holder, bad - skipped);
    } else if (shape.terms && in.results_wanted > 1 && !(shape.prepared && on_curves())) {
        snprintf(place, sizeof place, "request %zu: term %zu: ", request, term - skipped);
    } else {
        snprintf(place, sizeof place, " %zu: ", bad);
    }
    static parexp_point off;
    if (on_curves()) {
        off = (parexp_point){{*in.drawn[bad].curve->points[0].x}, {*moduli[4]}, false};
        in.multiples[bad].point = in.point_list[bad] = &off;
    } else {
        mpz_set_ui(in.bases[bad], 0);
        mpz_set_si(in.exponents[bad], -1);
    }
    shape.has_set = false;
    require(!succeeded(make_call(), PAREXP_BAD_INPUT), "a bad request was taken");
    require(strstr(error.message, place), "the refusal does not name the bad request");
    require(error.index == (ptrdiff_t)(strstr(place, "request") ? request : bad - skipped),
            "the refusal has another index");
    shape.has_set = false;
}

static void run_call(bool first_of_shape) {
    draw_counts();
    for (size_t i = 0; i < shape.count; i++) {
        (on_curves() ? draw_multiple : draw_power)(i);
    }
    const bool may_be_bad = shape.count > 1 && !shape.table &&
                            (on_curves() || (!shape.new_moduli && shape.modulus > 0));
    if (one_in(40) && may_be_bad) {
        make_bad_call();
        return;
    }
    for (size_t i = 0; i < in.results_wanted; i++) {
        mpz_set_si(in.results[i].x, -1);
    }
    const parexp_status allowed = arrange_mishap(first_of_shape);
    if (!succeeded(make_call(), allowed)) {
        for (size_t i = 0; i < in.results_wanted; i++) {
            require(mpz_cmp_si(in.results[i].x, -1) == 0, "a failed call changed a result");
        }
        succeeded(make_call(), PAREXP_OK);
    }
    if (rank == 0) {
        (on_curves() ? check_multiples : check_powers)();
    }
}

static void replace_table(table *t) {
    (one_in(2) ? parexp_table_close : parexp_table_abandon)(t->handle);
    t->curve = one_in(2) ? &curves[below(PX_COUNT(curves))] : NULL;
    t->point = below(POINTS);
    t->modulus = below(MODULI);
    t->bits = near(usual_length());
    draw_number(t->base, near(px_bit_length(moduli[t->modulus])));
    const parexp_table_options options = {
        .exponent_bits = t->curve && one_in(2) ? 0 : t->bits,
        .requests = PICK(1, 8, 100, 1000),
        .batch = PICK(0, 1, 8, 64),
        .memory = PICK(1 << 17, 1 << 19),
        .threads = ranks == 1 && one_in(2) ? 2 : 0,
        .kind = one_in(8) ? ONE_OF("comb", "bgmw") : NULL,
        .split = one_in(4) ? ONE_OF("bits", "requests", "bits+requests") : NULL};
    const parexp_status allowed = arrange_mishap(true);
    t->handle = t->curve
                    ? parexp_table_open_point(context, t->curve->handle,
                                              &t->curve->points[t->point], &options, &error)
                    : parexp_table_open(context, t->base, moduli[t->modulus], &options, &error);
    const bool too_large = strstr(error.message, "no such table fits") != NULL;
    require(succeeded(error.status, too_large ? PAREXP_BAD_INPUT : allowed) == (t->handle != NULL),
            "the status and the handle disagree");
}

static void print_plan(void *data, bool warning, const char *line) {
    (void)data;
    const bool named = shape.method.schedule || shape.method.recoding;
    printf("%s: %s\n", warning ? "warning" : named && !shape.table ? "named" : "auto", line);
}

static void open_context(void) {
    for (long failing = 1; !context; failing++) {
        pretend.failing = rank == ranks - 1 ? failing : 0;
        context = ranks > 1 ? parexp_open(MPI_Comm_c2f(MPI_COMM_WORLD), &error)
                            : parexp_open_alone(&error);
        succeeded(error.status, PAREXP_FAILED);
    }
    pretend.ample_cores = true;
    parexp_stop_when(context, is_time_to_stop, NULL);
}

static void run_sequence(size_t calls) {
    mpz_inits(shape.primes[0], shape.primes[1], shape.primes[2], shape.primes[3], shape.product,
              NULL);
    for (size_t i = 0; i < MOST_REQUESTS; i++) {
        in.result_list[i] = in.results[i].x;
        mpz_inits(in.bases[i], in.exponents[i], in.own_moduli[i], tables[i % TABLES].base, NULL);
        parexp_point_init(&in.results[i]);
    }
    /* Whether a mishap strikes may depend on the order in which ranks answer. Each shape has its
     * own random numbers, so that this does not change all the calls that follow. */
    for (uint64_t stream = 1; call_number < calls; stream++) {
        rng = px_rng_make(pretend.seed, stream);
        if (one_in(12)) {
            replace_table(&tables[below(TABLES)]);
        }
        if (one_in(60)) {
            parexp_set_table_memory(context, PICK(0, 1 << 12, 1 << 18, 1 << 18, 1 << 18));
        }
        parexp_set_verify(context, call_number % 7 ? 0 : 0.01, NULL);
        draw_shape();
        const size_t repeats = shape.count > 200 || shape.bits > 2000
                                   ? 2
                                   : PICK(1, 1, 2, 3, 6, shape.count < 10 ? 60 : 12);
        for (size_t i = 0; i < repeats; i++, call_number++) {
            /* Long and uneven times drive the races, and make the ranks' paces drift. */
            px_rng own = px_rng_make(px_rng_next(&rng), (uint64_t)rank);
            pretend.tick = i < 2 ? 0 : 1e-3 * (double)(1 + px_rng_next(&own) % 8);
            pretend.slowness = px_rng_next(&own) % 4 == 0;
            run_call(i == 0);
        }
        pretend.tick = 0;
    }
}

/* The last rank fails to change to a modulus whose elements are longer. Its group must not go on
 * with messages of two lengths. */
static void run_groups_short_of_memory(void) {
    shape.kind = POWERS;
    shape.table = NULL;
    shape.count = 2;
    shape.terms = 0;
    shape.local = shape.prepared = shape.has_set = false;
    shape.method = (parexp_method){.schedule = "grouped", .ranks = 4};
    draw_counts();
    for (size_t step = 0; step < 64; step++) {
        const size_t longest = 64 * (5 + step / 4);
        for (size_t i = 0; i < shape.count; i++) {
            px_rng_exact_bits(in.own_moduli[i], &rng, step % 4 == 2 ? longest - 63 : longest);
            mpz_setbit(in.own_moduli[i], 0);
            px_rng_exact_bits(in.bases[i], &rng, longest - 64);
            px_rng_exact_bits(in.exponents[i], &rng, 600);
            in.powers[i] =
                (parexp_power){in.results[i].x, in.bases[i], in.exponents[i], in.own_moduli[i]};
        }
        pretend.failing = rank == 3 && step % 4 == 3;
        if (succeeded(make_call(), PAREXP_FAILED) && rank == 0) {
            check_powers();
        }
    }
}

int main(int argc, char **argv) {
    const bool launched = argc == 3;
    if (launched) {
        int provided = 0;
        MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }
    pretend.seed = launched ? strtoull(argv[1], NULL, 10) : 2012;
    rng = px_rng_make(pretend.seed, 0);
    draw_operands();
    const long blocks_before = blocks_in_use();
    open_context();
    parexp_listen(context, launched ? print_plan : NULL, NULL);
    parexp_set_table_memory(context, 1 << 18);
    run_sequence(launched ? strtoull(argv[2], NULL, 10) : 1500);
    if (ranks >= 4) {
        run_groups_short_of_memory();
    }
    parexp_close(context);
    require(blocks_in_use() == blocks_before, "the context left memory behind");
    require(outcomes[PAREXP_FAILED] && outcomes[PAREXP_STOPPED] && outcomes[PAREXP_BAD_INPUT],
            "some mishap never happened");
    if (launched) {
        uint64_t first = statuses;
        MPI_Bcast(&first, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
        require(first == statuses, "the ranks had different statuses");
        MPI_Finalize();
    }
    return 0;
}
