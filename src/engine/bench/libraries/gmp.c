/* GMP's own exponentiation, and its product followed by a division. A contender in the short form
 * runs here too, with its function in place of mpz_powm. */
#include "bench/libraries/built_in.h"

typedef struct {
    mpz_t base, k, modulus, result;
} gmp_slot;

typedef struct {
    px_powmod_function *powmod; /* NULL for modmul */
    mpz_t scratch;
    size_t repeat, count;
    gmp_slot slots[];
} gmp_state;

static const char *version(void) {
    return gmp_version;
}

void *px_gmp_open_with(px_powmod_function *powmod, const parexp_work *work,
                       parexp_routine *routine) {
    gmp_state *state = px_alloc(1, sizeof *state + work->batch * sizeof(gmp_slot));
    if (!state) {
        return NULL;
    }
    const size_t room = GMP_NUMB_BITS * (mpz_size(work->modulus) + 1);
    state->powmod = powmod;
    state->repeat = work->repeat;
    state->count = work->batch;
    mpz_init2(state->scratch, 2 * room);
    for (gmp_slot *slot = state->slots; slot < state->slots + state->count; slot++) {
        mpz_inits(slot->base, slot->k, slot->modulus, NULL);
        mpz_init2(slot->result, room);
    }
    *routine = (parexp_routine){"parexp_contender_powmod", .step = 1};
    return state;
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    const bool powers = work->needs & PAREXP_MODEXP;
    void *state = px_gmp_open_with(powers ? mpz_powm : NULL, work, routine);
    routine->name = powers ? "mpz_powm" : "mpz_mul and mpz_tdiv_r";
    return state;
}

static void load(void *opened, size_t index, const parexp_term *term) {
    gmp_slot *slot = &((gmp_state *)opened)->slots[index];
    mpz_set(slot->base, term->x);
    mpz_set(slot->k, term->k);
    mpz_set(slot->modulus, term->modulus);
}

static void run(void *opened, size_t first, size_t count) {
    gmp_state *state = opened;
    for (gmp_slot *slot = state->slots + first; count-- > 0; slot++) {
        mpz_srcptr base = slot->base;
        for (size_t i = 0; i < state->repeat; i++, base = slot->result) {
            if (state->powmod) {
                state->powmod(state->scratch, base, slot->k, slot->modulus);
                mpz_swap(slot->result, state->scratch);
            } else {
                mpz_mul(state->scratch, base, slot->k);
                mpz_tdiv_r(slot->result, state->scratch, slot->modulus);
            }
        }
    }
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    mpz_set(result->x, ((gmp_state *)opened)->slots[index].result);
    return true;
}

static void close_library(void *opened) {
    gmp_state *state = opened;
    for (gmp_slot *slot = state->slots; slot < state->slots + state->count; slot++) {
        mpz_clears(slot->base, slot->k, slot->modulus, slot->result, NULL);
    }
    mpz_clear(state->scratch);
    px_free(state);
}

const parexp_contender px_gmp_library =
    PX_ADAPTER("gmp", PAREXP_MODEXP | PAREXP_MODMUL | PAREXP_CHAINS | PAREXP_DISTINCT_MODULI);
