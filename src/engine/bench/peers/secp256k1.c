/* libsecp256k1. Its quickest public way to multiply an arbitrary point is the public-key tweak,
 * which runs wNAF with the GLV endomorphism and leaves an affine point. */
#include "bench/peers/peers.h"

#ifdef PX_HAVE_SECP256K1
#include <secp256k1.h>
#include <string.h>

#include "curve/curve.h"

#ifndef PX_SECP256K1_VERSION
#define PX_SECP256K1_VERSION "unknown" /* the library has no call that tells */
#endif

enum { WIDTH = 32, POINT_OCTETS = 1 + 2 * WIDTH };

typedef struct {
    secp256k1_pubkey base, result;
    unsigned char k[WIDTH];
    bool infinity; /* which the library cannot represent */
    bool ok;
} secp256k1_slot;

struct px_peer_state {
    secp256k1_context *context;
    px_domain curve;
    secp256k1_slot slots[];
};

static const char *version(void) {
    return PX_SECP256K1_VERSION;
}

static void close_peer(px_peer_state *state) {
    if (state->context) {
        secp256k1_context_destroy(state->context);
    }
    px_domain_clear(&state->curve);
    px_free(state);
}

static px_peer_state *open_peer(px_workload workload, const px_domain *domain, size_t slots,
                                const char **routine, bool *constant_time) {
    px_peer_state *state = px_alloc(1, sizeof *state + slots * sizeof(secp256k1_slot));
    if (!state) {
        return NULL;
    }
    px_error error = {0};
    px_domain_init(&state->curve);
    if (workload == PX_KP && px_curve_lookup(&state->curve, "secp256k1", 0, &error) &&
        px_domain_compare(&state->curve, domain) == 0) {
        state->context = secp256k1_context_create(SECP256K1_CONTEXT_VERIFY);
    }
    if (!state->context) {
        close_peer(state);
        return NULL;
    }
    *routine = "secp256k1_ec_pubkey_tweak_mul";
    *constant_time = false;
    return state;
}

/* 0 <= x < 2^256. */
static void write_octets(unsigned char *octets, const mpz_t x) {
    memset(octets, 0, WIDTH);
    mpz_export(octets, NULL, 1, WIDTH, 1, 0, x);
}

static void load(px_peer_state *state, size_t slot, const px_request *request) {
    secp256k1_slot *own = &state->slots[slot];
    mpz_t k;
    mpz_init(k);
    mpz_mod(k, request->k, state->curve.order);
    write_octets(own->k, k);
    own->infinity = request->base.infinity || mpz_sgn(k) == 0;
    mpz_clear(k);

    unsigned char octets[POINT_OCTETS] = {SECP256K1_TAG_PUBKEY_UNCOMPRESSED};
    write_octets(octets + 1, request->base.x);
    write_octets(octets + 1 + WIDTH, request->base.y);
    own->ok = own->infinity ||
              secp256k1_ec_pubkey_parse(state->context, &own->base, octets, sizeof octets);
}

static void run(px_peer_state *state, size_t slot, size_t repeat) {
    secp256k1_slot *own = &state->slots[slot];
    own->result = own->base;
    for (size_t i = 0; own->ok && !own->infinity && i < repeat; i++) {
        own->ok = secp256k1_ec_pubkey_tweak_mul(state->context, &own->result, own->k);
    }
}

static bool fetch(px_peer_state *state, size_t slot, px_value *result) {
    const secp256k1_slot *own = &state->slots[slot];
    unsigned char octets[POINT_OCTETS] = {0};
    size_t length = own->infinity ? 1 : sizeof octets;
    px_error error = {0};
    return own->ok &&
           (own->infinity ||
            secp256k1_ec_pubkey_serialize(state->context, octets, &length, &own->result,
                                          SECP256K1_EC_UNCOMPRESSED)) &&
           px_point_decode(result, &state->curve, octets, length, &error);
}

const px_peer px_secp256k1_peer = {"libsecp256k1", version,   open_peer, load, run,
                                   fetch,          close_peer};
#endif
