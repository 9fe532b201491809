/* The latest libsecp256k1, by the variable-time calls that it keeps to itself. So its source is
 * compiled here, from a package in which every name has a prefix. */
#include <stdlib.h>

#include <secp256k1.c> /* NOLINT(bugprone-suspicious-include) */

#include "bench/libraries/adapter.h"

#define S(name) rustsecp256k1_v0_14_##name

enum { WIDTH = 32, SCRATCH_PER_TERM = 1024, LEAST_SCRATCH = 1 << 20 };

typedef struct {
    S(ge) point, result; /* a request's result is with its first term */
    S(scalar) k;
} secp_term;

typedef struct {
    size_t terms;
    bool generator;
    S(ecmult_gen_context) comb;
    S(scratch) scratch; /* its memory follows the terms */
    secp_term slots[];
} secp_state;

static const char *version(void) {
    return SECP256K1_VERSION;
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    const size_t count = work->batch * work->terms;
    const size_t scratch = LEAST_SCRATCH + SCRATCH_PER_TERM * work->terms;
    const bool fits =
        strcmp(work->curve, "secp256k1") == 0 && work->exponent_bits <= (size_t)8 * WIDTH;
    secp_state *state =
        fits ? calloc(1, sizeof *state + count * sizeof(secp_term) + scratch) : NULL;
    if (state) {
        S(hash_ctx) hash;
        S(hash_ctx_init)(&hash);
        *state = (secp_state){work->terms, work->generator,
                              .scratch = {"scratch", state->slots + count, 0, scratch}};
        S(ecmult_gen_context_build)(&state->comb, &hash);
        *routine = (parexp_routine){work->terms > 1   ? "secp256k1_ecmult_multi_var"
                                    : work->generator ? "secp256k1_ecmult_gen_gej"
                                                      : "secp256k1_ecmult",
                                    .step = 1};
    }
    return state;
}

static const unsigned char *octets_of(unsigned char *octets, mpz_srcptr x) {
    return mpz_export(memset(octets, 0, WIDTH), NULL, 1, WIDTH, 1, 0, x);
}

static void load(void *opened, size_t index, const parexp_term *term) {
    secp_term *slot = &((secp_state *)opened)->slots[index];
    unsigned char octets[WIDTH];
    S(fe_set_b32_mod)(&slot->point.x, octets_of(octets, term->x));
    S(fe_set_b32_mod)(&slot->point.y, octets_of(octets, term->y));
    S(scalar_set_b32)(&slot->k, octets_of(octets, term->k), NULL);
    slot->point.infinity = term->infinity;
}

static int give_term(S(scalar) * k, S(ge) * point, size_t index, void *terms) {
    *k = ((const secp_term *)terms)[index].k;
    *point = ((const secp_term *)terms)[index].point;
    return 1;
}

static void run(void *opened, size_t first, size_t count) {
    secp_state *state = opened;
    for (secp_term *slot = state->slots + first * state->terms; count-- > 0; slot += state->terms) {
        S(gej) base, sum;
        S(gej_set_ge)(&base, &slot->point);
        if (state->terms > 1) {
            S(ecmult_multi_var)
            (&default_error_callback, &state->scratch, &sum, NULL, give_term, slot, state->terms);
        } else if (state->generator) {
            S(ecmult_gen_gej)(&state->comb, &sum, &slot->k);
        } else {
            S(ecmult)(&sum, &base, &slot->k, NULL);
        }
        S(ge_set_gej_var)(&slot->result, &sum);
    }
}

static void read_coordinate(mpz_ptr r, S(fe) x) {
    unsigned char octets[WIDTH];
    S(fe_normalize_var)(&x);
    S(fe_get_b32)(octets, &x);
    mpz_import(r, 1, 1, WIDTH, 1, 0, octets);
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    const secp_state *state = opened;
    const S(ge) *point = &state->slots[index * state->terms].result;
    read_coordinate(result->x, point->x);
    read_coordinate(result->y, point->y);
    result->infinity = point->infinity;
    return true;
}

#define close_library free

const parexp_contender parexp_contender_entry =
    PX_ADAPTER("secp256k1-internal", PAREXP_PRIME_CURVES | PAREXP_SUMS);
