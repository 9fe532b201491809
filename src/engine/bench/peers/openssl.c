/* OpenSSL's libcrypto, with every context made beforehand. */
#include "bench/peers/peers.h"

#ifdef PX_HAVE_OPENSSL
#include <openssl/crypto.h>
#include <openssl/err.h>

#include "bench/peers/openssl_types.h"

typedef struct {
    BIGNUM *base, *k;
    EC_POINT *point;
    BIGNUM *x, *y; /* the result */
    bool infinity;
    bool ok;
} openssl_slot;

typedef bool routine_function(px_peer_state *state, openssl_slot *slot, size_t repeat);

struct px_peer_state {
    routine_function *routine;
    BN_CTX *context;
    BIGNUM *modulus;
    BN_MONT_CTX *montgomery; /* for an odd modulus */
    EC_GROUP *group;
    EC_POINT *products[2];
    size_t count;
    openssl_slot slots[];
};

static const char *version(void) {
#if OPENSSL_VERSION_NUMBER >= 0x30000000L
    return OpenSSL_version(OPENSSL_VERSION_STRING);
#else
    return OpenSSL_version(OPENSSL_VERSION);
#endif
}

static bool power(px_peer_state *state, openssl_slot *slot, size_t repeat) {
    bool ok = true;
    const BIGNUM *base = slot->base;
    for (size_t i = 0; ok && i < repeat; i++, base = slot->x) {
        ok = state->montgomery ? BN_mod_exp_mont(slot->y, base, slot->k, state->modulus,
                                                 state->context, state->montgomery)
                               : BN_mod_exp(slot->y, base, slot->k, state->modulus, state->context);
        BN_swap(slot->x, slot->y);
    }
    return ok;
}

/* With the factor alone in Montgomery form, every product comes out in plain form. */
static bool montgomery_product(px_peer_state *state, openssl_slot *slot, size_t repeat) {
    bool ok = BN_to_montgomery(slot->y, slot->k, state->montgomery, state->context);
    const BIGNUM *base = slot->base;
    for (size_t i = 0; ok && i < repeat; i++, base = slot->x) {
        ok = BN_mod_mul_montgomery(slot->x, base, slot->y, state->montgomery, state->context);
    }
    return ok;
}

static bool plain_product(px_peer_state *state, openssl_slot *slot, size_t repeat) {
    bool ok = true;
    const BIGNUM *base = slot->base;
    for (size_t i = 0; ok && i < repeat; i++, base = slot->x) {
        ok = BN_mod_mul(slot->x, base, slot->k, state->modulus, state->context);
    }
    return ok;
}

static bool multiple(px_peer_state *state, openssl_slot *slot, size_t repeat) {
    bool ok = true;
    const EC_POINT *base = slot->point;
    for (size_t i = 0; ok && i < repeat; i++) {
        EC_POINT *product = state->products[i % 2];
        ok = EC_POINT_mul(state->group, product, NULL, base, slot->k, state->context);
        slot->infinity = EC_POINT_is_at_infinity(state->group, product);
        ok = ok && (slot->infinity || EC_POINT_get_affine_coordinates(
                                          state->group, product, slot->x, slot->y, state->context));
        base = product;
    }
    return ok;
}

static bool open_residues(px_peer_state *state, px_workload workload, const px_domain *domain,
                          const char **routine) {
    const bool odd = mpz_odd_p(domain->modulus);
    if (workload == PX_MODEXP) {
        state->routine = power;
        *routine = odd ? "BN_mod_exp_mont" : "BN_mod_exp";
    } else {
        state->routine = odd ? montgomery_product : plain_product;
        *routine = odd ? "BN_mod_mul_montgomery" : "BN_mod_mul";
    }
    state->modulus = BN_new();
    state->montgomery = odd ? BN_MONT_CTX_new() : NULL;
    return px_bignum_from_mpz(state->modulus, domain->modulus) &&
           (!odd || (state->montgomery &&
                     BN_MONT_CTX_set(state->montgomery, state->modulus, state->context)));
}

static bool open_curve(px_peer_state *state, const px_domain *domain, const char **routine) {
    state->routine = multiple;
    *routine = "EC_POINT_mul";
    state->group = px_openssl_group(domain, state->context);
    for (size_t i = 0; state->group && i < PX_COUNT(state->products); i++) {
        state->products[i] = EC_POINT_new(state->group);
    }
    return state->products[0] && state->products[1];
}

static bool open_slots(px_peer_state *state) {
    for (openssl_slot *slot = state->slots; slot < state->slots + state->count; slot++) {
        *slot = (openssl_slot){.base = BN_new(), .k = BN_new(), .x = BN_new(), .y = BN_new()};
        slot->point = state->group ? EC_POINT_new(state->group) : NULL;
        if (!slot->base || !slot->k || !slot->x || !slot->y || (state->group && !slot->point)) {
            return false;
        }
    }
    return true;
}

static void close_peer(px_peer_state *state) {
    for (openssl_slot *slot = state->slots; slot < state->slots + state->count; slot++) {
        BN_free(slot->base);
        BN_free(slot->k);
        BN_free(slot->x);
        BN_free(slot->y);
        EC_POINT_free(slot->point);
    }
    EC_POINT_free(state->products[0]);
    EC_POINT_free(state->products[1]);
    EC_GROUP_free(state->group);
    BN_MONT_CTX_free(state->montgomery);
    BN_free(state->modulus);
    BN_CTX_free(state->context);
    ERR_clear_error();
    px_free(state);
}

static px_peer_state *open_peer(px_workload workload, const px_domain *domain, size_t slots,
                                const char **routine, bool *constant_time) {
    px_peer_state *state = px_alloc(1, sizeof *state + slots * sizeof(openssl_slot));
    if (!state) {
        return NULL;
    }
    state->count = slots;
    state->context = BN_CTX_new();
    if (!state->context ||
        !(workload == PX_KP ? open_curve(state, domain, routine)
                            : open_residues(state, workload, domain, routine)) ||
        !open_slots(state)) {
        close_peer(state);
        return NULL;
    }
    /* One scalar times one point takes a constant-time path if the order is known, and wNAF if it
     * is not. The BN routines are variable-time unless an operand has BN_FLG_CONSTTIME. */
    *constant_time = state->group && !BN_is_zero(EC_GROUP_get0_order(state->group));
    return state;
}

static bool load_point(px_peer_state *state, openssl_slot *slot, const px_value *point) {
    if (point->infinity) {
        return EC_POINT_set_to_infinity(state->group, slot->point);
    }
    return px_bignum_from_mpz(slot->x, point->x) && px_bignum_from_mpz(slot->y, point->y) &&
           EC_POINT_set_affine_coordinates(state->group, slot->point, slot->x, slot->y,
                                           state->context);
}

static void load(px_peer_state *state, size_t slot, const px_request *request) {
    openssl_slot *own = &state->slots[slot];
    own->ok = px_bignum_from_mpz(own->k, request->k) &&
              (state->group ? load_point(state, own, &request->base)
                            : px_bignum_from_mpz(own->base, request->base.x));
}

static void run(px_peer_state *state, size_t slot, size_t repeat) {
    openssl_slot *own = &state->slots[slot];
    own->ok = own->ok && state->routine(state, own, repeat);
}

static bool fetch(px_peer_state *state, size_t slot, px_value *result) {
    const openssl_slot *own = &state->slots[slot];
    mpz_set_ui(result->x, 0);
    mpz_set_ui(result->y, 0);
    result->infinity = own->infinity;
    if (!own->ok || own->infinity) {
        return own->ok;
    }
    return px_bignum_to_mpz(result->x, own->x) &&
           (!state->group || px_bignum_to_mpz(result->y, own->y));
}

const px_peer px_openssl_peer = {"openssl", version, open_peer, load, run, fetch, close_peer};
#endif
