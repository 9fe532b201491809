/* libsecp256k1. Its quickest public way to multiply an arbitrary point is the public-key tweak,
 * which runs wNAF with the GLV endomorphism and leaves an affine point. */
#include "bench/libraries/built_in.h"

#ifdef PX_HAVE_SECP256K1
#include <secp256k1.h>
#include <string.h>

enum { WIDTH = 32, POINT_OCTETS = 1 + 2 * WIDTH };

typedef struct {
    secp256k1_pubkey base, result;
    unsigned char k[WIDTH];
    bool infinity; /* which the library cannot represent */
    bool ok;
} secp256k1_slot;

typedef struct {
    secp256k1_context *context;
    mpz_t order;
    size_t repeat;
    bool generator;
    secp256k1_slot slots[];
} secp256k1_state;

static const char *version(void) {
    return PX_SECP256K1_VERSION; /* from the build, since the library has no call that tells */
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    if (strcmp(work->curve, "secp256k1") != 0) {
        return NULL;
    }
    secp256k1_state *state = px_alloc(1, sizeof *state + work->batch * sizeof(secp256k1_slot));
    if (state) {
        const unsigned for_tweaks = SECP256K1_CONTEXT_VERIFY; /* older versions need both flags */
        state->context = secp256k1_context_create(for_tweaks | SECP256K1_CONTEXT_SIGN);
        mpz_init_set(state->order, work->order);
        state->repeat = work->repeat;
        state->generator = work->generator && work->repeat == 1;
        *routine = (parexp_routine){state->generator ? "secp256k1_ec_pubkey_create"
                                                     : "secp256k1_ec_pubkey_tweak_mul",
                                    .constant_time = state->generator, .step = 1};
    }
    return state;
}

static void close_library(void *opened) {
    secp256k1_state *state = opened;
    secp256k1_context_destroy(state->context);
    mpz_clear(state->order);
    px_free(state);
}

/* 0 <= x < 2^256. */
static void write_octets(unsigned char *octets, const mpz_t x) {
    memset(octets, 0, WIDTH);
    mpz_export(octets, NULL, 1, WIDTH, 1, 0, x);
}

static void load(void *opened, size_t index, const parexp_term *term) {
    secp256k1_state *state = opened;
    secp256k1_slot *slot = &state->slots[index];
    PX_INTEGERS(k);
    mpz_mod(k, term->k, state->order);
    write_octets(slot->k, k);
    slot->infinity = term->infinity || mpz_sgn(k) == 0;

    unsigned char octets[POINT_OCTETS] = {SECP256K1_TAG_PUBKEY_UNCOMPRESSED};
    write_octets(octets + 1, term->x);
    write_octets(octets + 1 + WIDTH, term->y);
    slot->ok = slot->infinity ||
               secp256k1_ec_pubkey_parse(state->context, &slot->base, octets, sizeof octets);
}

static void run(void *opened, size_t first, size_t count) {
    secp256k1_state *state = opened;
    for (secp256k1_slot *slot = state->slots + first; count-- > 0; slot++) {
        slot->result = slot->base;
        for (size_t i = 0; slot->ok && !slot->infinity && i < state->repeat; i++) {
            slot->ok = state->generator
                           ? secp256k1_ec_pubkey_create(state->context, &slot->result, slot->k)
                           : secp256k1_ec_pubkey_tweak_mul(state->context, &slot->result, slot->k);
        }
    }
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    const secp256k1_state *state = opened;
    const secp256k1_slot *slot = &state->slots[index];
    unsigned char octets[POINT_OCTETS] = {0};
    size_t length = sizeof octets;
    result->infinity = slot->infinity;
    const bool ok =
        slot->ok &&
        (slot->infinity || secp256k1_ec_pubkey_serialize(state->context, octets, &length,
                                                         &slot->result, SECP256K1_EC_UNCOMPRESSED));
    mpz_import(result->x, 1, 1, WIDTH, 1, 0, octets + 1);
    mpz_import(result->y, 1, 1, WIDTH, 1, 0, octets + 1 + WIDTH);
    return ok;
}

const parexp_contender px_secp256k1_library =
    PX_ADAPTER("libsecp256k1", PAREXP_PRIME_CURVES | PAREXP_CHAINS);
#endif
