/* OpenSSL's libcrypto, with every context made beforehand. Which of its public calls is fastest
 * depends on its version, the processor and the size, so `open` times those that apply. */
#include "bench/libraries/built_in.h"

#ifdef PX_HAVE_OPENSSL
#define OPENSSL_SUPPRESS_DEPRECATED /* EC_GROUP_precompute_mult has no successor */
#include <math.h>
#include <openssl/crypto.h>
#include <openssl/err.h>

#include "base/clock.h"
#include "base/owner.h"
#include "base/rng.h"
#include "bench/libraries/openssl_types.h"

#ifndef OPENSSL_VERSION_STRING /* before 3.0 */
#define OPENSSL_VERSION_STRING OPENSSL_VERSION
#endif

#ifndef PX_OPENSSL_NAME
#define PX_OPENSSL_NAME "openssl"
#endif

enum { TRIALS = 3, TRIAL_EXPONENT_BITS = 1024, LONGEST_TRIAL_MODULUS = 8192 };

typedef struct {
    BIGNUM *base, *k, *modulus;
    EC_POINT *point;
    BIGNUM *x, *y; /* the result */
    bool infinity;
    bool ok;
} openssl_slot;

typedef struct openssl_state openssl_state;

/* Computes `about.step` requests, from this slot on. A request has a slot for each term, and leaves
 * its result in the first. */
typedef bool computation(openssl_state *state, openssl_slot *slot);

typedef struct {
    computation *compute;
    parexp_routine about;
    /* What some of the computations vary in. */
    __typeof__(BN_mod_exp_mont) *power; /* NULL for the call that suits an even modulus */
    computation *pair;                  /* multiplies two terms' powers, into the first one's x */
    bool zero_term;
} openssl_routine;

struct openssl_state {
    const openssl_routine *routine;
    BN_CTX *context;
    BN_CTX *pool;            /* owns the numbers of the state and its slots */
    BN_MONT_CTX *montgomery; /* for an odd modulus that all requests share */
    BIGNUM *key[RSA_PARTS];  /* if the requests are its private operations */
    BN_MONT_CTX *halves[2];  /* for its primes */
    EC_GROUP *group;
    EC_POINT *products[2];
    BIGNUM *zero;
    bool generator;
    size_t repeat, terms, count;
    const EC_POINT **point_list; /* room for the terms of an MSM, like scalar_list */
    const BIGNUM **scalar_list;
    openssl_slot slots[];
};

static const char *version(void) {
    return OpenSSL_version(OPENSSL_VERSION_STRING);
}

static bool power(openssl_state *state, openssl_slot *slot) {
    __typeof__(BN_mod_exp_mont) *call = state->routine->power;
    bool ok = true;
    const BIGNUM *base = slot->base;
    for (size_t i = 0; ok && i < state->repeat; i++, base = slot->x) {
        ok = call ? call(slot->y, base, slot->k, slot->modulus, state->context, state->montgomery)
                  : BN_mod_exp(slot->y, base, slot->k, slot->modulus, state->context);
        BN_swap(slot->x, slot->y);
    }
    return ok;
}

#if OPENSSL_VERSION_NUMBER < 0x30000000L /* which cannot compute two powers at once */
#define BN_mod_exp_mont_consttime_x2(r, a, k, m, montgomery, r2, a2, k2, m2, montgomery2, context) \
    (BN_mod_exp_mont_consttime(r, a, k, m, context, montgomery) &&                                 \
     BN_mod_exp_mont_consttime(r2, a2, k2, m2, context, montgomery2))
#endif

static bool two_powers(openssl_state *state, openssl_slot *slot) {
    openssl_slot *next = slot + 1;
    return BN_mod_exp_mont_consttime_x2(slot->x, slot->base, slot->k, slot->modulus,
                                        state->montgomery, next->x, next->base, next->k,
                                        next->modulus, state->montgomery, state->context);
}

/* The steps of RSA_private_decrypt, without its blinding and its check of the result, since parexp
 * does neither. The inverse is in Montgomery form. */
static bool private_operation(openssl_state *state, openssl_slot *slot) {
    BIGNUM *const *key = state->key;
    BN_CTX *context = state->context;
    BIGNUM *x = slot->x, *y = slot->y;
    return BN_mod(x, slot->base, key[RSA_P], context) &&
           BN_mod(y, slot->base, key[RSA_Q], context) &&
           BN_mod_exp_mont_consttime_x2(x, x, key[RSA_DP], key[RSA_P], state->halves[0], y, y,
                                        key[RSA_DQ], key[RSA_Q], state->halves[1], context) &&
           BN_mod_sub_quick(x, x, y, key[RSA_P]) &&
           BN_mod_mul_montgomery(x, x, key[RSA_Q_INVERSE], state->halves[0], context) &&
           BN_mul(x, x, key[RSA_Q], context) && BN_add(x, x, y);
}

/* With the factor alone in Montgomery form, every product comes out in plain form. */
static bool modmul(openssl_state *state, openssl_slot *slot) {
    BN_MONT_CTX *montgomery = state->montgomery;
    bool ok = !montgomery || BN_to_montgomery(slot->y, slot->k, montgomery, state->context);
    const BIGNUM *base = slot->base;
    for (size_t i = 0; ok && i < state->repeat; i++, base = slot->x) {
        ok = montgomery ? BN_mod_mul_montgomery(slot->x, base, slot->y, montgomery, state->context)
                        : BN_mod_mul(slot->x, base, slot->k, slot->modulus, state->context);
    }
    return ok;
}

static bool make_affine(openssl_state *state, openssl_slot *slot, const EC_POINT *point) {
    slot->infinity = EC_POINT_is_at_infinity(state->group, point);
    return slot->infinity ||
           EC_POINT_get_affine_coordinates(state->group, point, slot->x, slot->y, state->context);
}

/* EC_POINT_mul adds a multiple of the generator to a multiple of a point. With one term it runs in
 * constant time if the order is known. A second term with the scalar zero selects wNAF. */
static bool multiple(openssl_state *state, openssl_slot *slot) {
    const BIGNUM *zero = state->routine->zero_term ? state->zero : NULL;
    bool ok = true;
    const EC_POINT *base = slot->point;
    for (size_t i = 0; ok && i < state->repeat; i++) {
        EC_POINT *product = state->products[i % 2];
        ok = state->generator
                 ? EC_POINT_mul(state->group, product, slot->k, zero ? base : NULL, zero,
                                state->context)
                 : EC_POINT_mul(state->group, product, zero, base, slot->k, state->context);
        ok = ok && make_affine(state, slot, product);
        base = product;
    }
    return ok;
}

static bool multi_exp(openssl_state *state, openssl_slot *slot) {
    bool ok = true;
    for (size_t i = 0; ok && i < state->terms; i += 2) {
        ok = (i + 1 < state->terms ? state->routine->pair : power)(state, slot + i) &&
             (i == 0 || BN_mod_mul(slot->x, slot->x, slot[i].x, slot->modulus, state->context));
    }
    return ok;
}

static bool interleaved_pair(openssl_state *state, openssl_slot *slot) {
    return BN_mod_exp2_mont(slot->x, slot->base, slot->k, slot[1].base, slot[1].k, slot->modulus,
                            state->context, state->montgomery);
}

static bool parallel_pair(openssl_state *state, openssl_slot *slot) {
    return two_powers(state, slot) &&
           BN_mod_mul(slot->x, slot->x, slot[1].x, slot->modulus, state->context);
}

static bool msm(openssl_state *state, openssl_slot *slot) {
    for (size_t i = 0; i < state->terms; i++) {
        state->point_list[i] = slot[i].point;
        state->scalar_list[i] = slot[i].k;
    }
    return EC_POINTs_mul(state->group, state->products[0], NULL, state->terms, state->point_list,
                         state->scalar_list, state->context) &&
           make_affine(state, slot, state->products[0]);
}

#define VARIABLE_TIME(name) .about = {name, .step = 1}
#define CONSTANT_TIME(name) .about = {name, .constant_time = true, .step = 1}

/* Sets the state's routine to the first that can do the work, and returns how many can, from there
 * on. */
static size_t find_routines(openssl_state *state, const parexp_work *work) {
    static const openssl_routine powers[] = {
        {power, VARIABLE_TIME("BN_mod_exp")},
        {power, VARIABLE_TIME("BN_mod_exp_mont"), BN_mod_exp_mont},
        {power, CONSTANT_TIME("BN_mod_exp_mont_consttime"), BN_mod_exp_mont_consttime},
        {two_powers,
         {"BN_mod_exp_mont_consttime_x2", .constant_time = true, .step = 2},
         .power = BN_mod_exp_mont_consttime}};
    static const openssl_routine modmuls[] = {{modmul, VARIABLE_TIME("BN_mod_mul")},
                                              {modmul, VARIABLE_TIME("BN_mod_mul_montgomery")}};
    static const openssl_routine multiples[] = {
        {multiple, VARIABLE_TIME("EC_POINT_mul")},
        {multiple, CONSTANT_TIME("EC_POINT_mul")},
        {multiple, VARIABLE_TIME("EC_POINT_mul with a zero term"), .zero_term = true}};
    static const openssl_routine many_terms[] = {
        {msm, VARIABLE_TIME("EC_POINTs_mul")},
        {multi_exp, VARIABLE_TIME("BN_mod_exp2_mont"), BN_mod_exp_mont, interleaved_pair},
        {multi_exp, CONSTANT_TIME("BN_mod_exp_mont_consttime_x2"), BN_mod_exp_mont, parallel_pair}};
    static const openssl_routine rsa = {private_operation,
                                        CONSTANT_TIME("BN_mod_exp_mont_consttime_x2, by CRT")};
    const bool has_pairs = OPENSSL_VERSION_NUMBER >= 0x30000000L &&
                           (work->bits == 1024 || work->bits == 1536 || work->bits == 2048);
    size_t rivals = 0;
    if (*state->key) {
        state->routine = &rsa;
    } else if (work->terms > 1) {
        state->routine = &many_terms[!state->group];
        rivals = !state->group && has_pairs;
    } else if (state->group) {
        const bool has_order = !BN_is_zero(EC_GROUP_get0_order(state->group));
        state->routine = &multiples[has_order];
        rivals = has_order && work->gx && (work->needs & PAREXP_PRIME_CURVES);
    } else if (work->needs & PAREXP_MODMUL) {
        state->routine = &modmuls[state->montgomery != NULL];
    } else {
        const bool odd = mpz_odd_p(work->modulus);
        const bool pairs = has_pairs && work->batch > 1 && work->repeat == 1;
        state->routine = &powers[odd];
        rivals = odd && work->bits > 1 && work->bits <= LONGEST_TRIAL_MODULUS ? 1 + pairs : 0;
    }
    return 1 + rivals;
}

static bool load_point(openssl_state *state, openssl_slot *slot, const parexp_term *term) {
    if (term->infinity) {
        return EC_POINT_set_to_infinity(state->group, slot->point);
    }
    return px_bignum(slot->x, term->x) && px_bignum(slot->y, term->y) &&
           EC_POINT_set_affine_coordinates(state->group, slot->point, slot->x, slot->y,
                                           state->context);
}

static void load(void *opened, size_t index, const parexp_term *term) {
    openssl_state *state = opened;
    openssl_slot *slot = &state->slots[index];
    slot->ok =
        px_bignum(slot->k, term->k) &&
        (state->group ? load_point(state, slot, term)
                      : px_bignum(slot->base, term->x) && px_bignum(slot->modulus, term->modulus));
}

static void load_trial(openssl_state *state, const parexp_work *work) {
    px_rng rng = px_rng_make(1, 0);
    PX_INTEGERS(x, k);
    px_rng_below(x, &rng, work->modulus);
    const size_t most = work->bits <= 2048 ? work->bits : TRIAL_EXPONENT_BITS;
    px_rng_exact_bits(k, &rng, PX_MAX(1, PX_MIN(work->exponent_bits, most)));
    const parexp_term term = {state->group ? work->gx : x, work->gy, false, k, work->modulus};
    for (size_t i = 0; i < PX_MIN(state->count, 2); i++) {
        load(state, i, &term);
    }
}

static void choose_routine(openssl_state *state, const parexp_work *work) {
    const size_t count = find_routines(state, work);
    if (count == 1) {
        return;
    }
    const openssl_routine *first = state->routine;
    const openssl_routine *best = first;
    load_trial(state, work);
    state->terms = PX_MIN(work->terms, 2);
    double least = INFINITY;
    for (size_t i = 0; i < TRIALS * count; i++) {
        state->routine = first + i % count;
        const double start = px_real_seconds();
        const bool ok = state->routine->compute(state, state->slots);
        const double seconds = (px_real_seconds() - start) / (double)state->routine->about.step;
        if (ok && seconds < least) {
            least = seconds;
            best = state->routine;
        }
    }
    state->routine = best;
    state->terms = work->terms;
}

static bool open_key(openssl_state *state, const parexp_work *work) {
    BIGNUM **key = state->key;
    PX_INTEGERS(part);
    bool ok = true;
    for (int i = 0; ok && i < RSA_PARTS; i++) {
        get_rsa_part(part, work, i);
        ok = (key[i] = px_bignum(BN_CTX_get(state->pool), part)) &&
             (i > RSA_Q || ((state->halves[i] = BN_MONT_CTX_new()) &&
                            BN_MONT_CTX_set(state->halves[i], key[i], state->context)));
    }
    return ok &&
           BN_to_montgomery(key[RSA_Q_INVERSE], key[RSA_Q_INVERSE], *state->halves, state->context);
}

static bool open_residues(openssl_state *state, const parexp_work *work) {
    if (mpz_even_p(work->modulus) || (work->needs & PAREXP_DISTINCT_MODULI)) {
        return true;
    }
    if (is_rsa(work->exponent, work->factors, work->factor_count) && work->repeat == 1) {
        return open_key(state, work);
    }
    state->montgomery = BN_MONT_CTX_new();
    const BIGNUM *modulus = px_bignum(BN_CTX_get(state->pool), work->modulus);
    return state->montgomery && modulus &&
           BN_MONT_CTX_set(state->montgomery, modulus, state->context);
}

static bool open_curve(openssl_state *state, const parexp_work *work) {
    state->group = px_openssl_group(work, state->pool);
    state->zero = BN_CTX_get(state->pool);
    state->generator = work->generator && work->repeat == 1;
    for (size_t i = 0; state->group && i < PX_COUNT(state->products); i++) {
        state->products[i] = EC_POINT_new(state->group);
    }
    return state->zero && state->products[0] && state->products[1] &&
           (!state->generator || EC_GROUP_have_precompute_mult(state->group) ||
            EC_GROUP_precompute_mult(state->group, state->context));
}

static bool open_slots(openssl_state *state) {
    for (openssl_slot *slot = state->slots; slot < state->slots + state->count; slot++) {
        BIGNUM **numbers[] = {&slot->base, &slot->k, &slot->modulus, &slot->x, &slot->y};
        for (size_t i = 0; i < PX_COUNT(numbers); i++) {
            *numbers[i] = BN_CTX_get(state->pool); /* after one failure, all fail */
        }
        slot->point = state->group ? EC_POINT_new(state->group) : NULL;
        if (!slot->y || (state->group && !slot->point)) {
            return false;
        }
    }
    return true;
}

static void close_library(void *opened) {
    openssl_state *state = opened;
    for (openssl_slot *slot = state->slots; slot < state->slots + state->count; slot++) {
        EC_POINT_free(slot->point);
    }
    EC_POINT_free(state->products[0]);
    EC_POINT_free(state->products[1]);
    EC_GROUP_free(state->group);
    BN_MONT_CTX_free(state->halves[0]);
    BN_MONT_CTX_free(state->halves[1]);
    BN_MONT_CTX_free(state->montgomery);
    BN_CTX_free(state->pool);
    BN_CTX_free(state->context);
    ERR_clear_error();
    px_free(state);
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    const size_t count = work->batch * work->terms;
    const bool declined = work->terms > 1 && (is_too_slow_without_buckets(work) ||
                                              (!work->a && mpz_even_p(work->modulus)));
    openssl_state *state =
        declined ? NULL : px_alloc(1, sizeof *state + count * sizeof(openssl_slot));
    if (!state) {
        return NULL;
    }
    state->count = count;
    state->terms = work->terms;
    state->point_list = (const EC_POINT **)px_own(state, px_alloc(work->terms, sizeof(void *)));
    state->scalar_list = (const BIGNUM **)px_own(state, px_alloc(work->terms, sizeof(void *)));
    state->repeat = work->repeat;
    state->context = BN_CTX_new();
    state->pool = BN_CTX_new();
    if (state->pool) {
        BN_CTX_start(state->pool);
    }
    if (!state->context || !state->pool || !state->point_list || !state->scalar_list ||
        !(work->a ? open_curve : open_residues)(state, work) || !open_slots(state)) {
        close_library(state);
        return NULL;
    }
    choose_routine(state, work);
    *routine = state->routine->about;
    return state;
}

static void run(void *opened, size_t first, size_t count) {
    openssl_state *state = opened;
    openssl_slot *slot = &state->slots[first * state->terms];
    bool ok = slot[0].ok && slot[count - 1].ok;
    /* The last request of an odd batch has no partner. */
    ok = ok && (count < state->routine->about.step ? power : state->routine->compute)(state, slot);
    slot[0].ok = slot[count - 1].ok = ok;
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    const openssl_state *state = opened;
    const openssl_slot *slot = &state->slots[index * state->terms];
    result->infinity = slot->infinity;
    if (!slot->ok || slot->infinity) {
        return slot->ok;
    }
    return px_bignum_to_mpz(result->x, slot->x) &&
           (!state->group || px_bignum_to_mpz(result->y, slot->y));
}

const parexp_contender px_openssl_library = PX_ADAPTER(
    PX_OPENSSL_NAME, PAREXP_MODEXP | PAREXP_MODMUL | PAREXP_PRIME_CURVES | PAREXP_BINARY_CURVES |
                         PAREXP_CHAINS | PAREXP_DISTINCT_MODULI | PAREXP_SUMS);
#endif
