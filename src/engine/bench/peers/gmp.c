/* GMP's own exponentiation, and its product followed by a division. */
#include "bench/peers/peers.h"

typedef struct {
    mpz_t base, k, result;
} gmp_slot;

struct px_peer_state {
    px_workload workload;
    mpz_t modulus, product;
    size_t count;
    gmp_slot slots[];
};

static const char *version(void) {
    return gmp_version;
}

static px_peer_state *open_peer(px_workload workload, const px_domain *domain, size_t slots,
                                const char **routine, bool *constant_time) {
    if (workload == PX_KP) {
        return NULL;
    }
    px_peer_state *state = px_alloc(1, sizeof *state + slots * sizeof(gmp_slot));
    if (!state) {
        return NULL;
    }
    const size_t room = GMP_NUMB_BITS * (mpz_size(domain->modulus) + 1);
    state->workload = workload;
    state->count = slots;
    mpz_init_set(state->modulus, domain->modulus);
    mpz_init2(state->product, 2 * room);
    for (size_t i = 0; i < slots; i++) {
        mpz_inits(state->slots[i].base, state->slots[i].k, NULL);
        mpz_init2(state->slots[i].result, room);
    }
    *routine = workload == PX_MODEXP ? "mpz_powm" : "mpz_mul and mpz_tdiv_r";
    *constant_time = false;
    return state;
}

static void load(px_peer_state *state, size_t slot, const px_request *request) {
    mpz_set(state->slots[slot].base, request->base.x);
    mpz_set(state->slots[slot].k, request->k);
}

static void run(px_peer_state *state, size_t slot, size_t repeat) {
    gmp_slot *own = &state->slots[slot];
    mpz_srcptr base = own->base;
    for (size_t i = 0; i < repeat; i++, base = own->result) {
        if (state->workload == PX_MODEXP) {
            mpz_powm(own->result, base, own->k, state->modulus);
        } else {
            mpz_mul(state->product, base, own->k);
            mpz_tdiv_r(own->result, state->product, state->modulus);
        }
    }
}

static bool fetch(px_peer_state *state, size_t slot, px_value *result) {
    mpz_set(result->x, state->slots[slot].result);
    mpz_set_ui(result->y, 0);
    result->infinity = false;
    return true;
}

static void close_peer(px_peer_state *state) {
    for (size_t i = 0; i < state->count; i++) {
        mpz_clears(state->slots[i].base, state->slots[i].k, state->slots[i].result, NULL);
    }
    mpz_clears(state->modulus, state->product, NULL);
    px_free(state);
}

const px_peer px_gmp_peer = {"gmp", version, open_peer, load, run, fetch, close_peer};
