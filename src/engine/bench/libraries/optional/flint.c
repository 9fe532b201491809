/* FLINT's modular product, whose floating-point FFT overtakes GMP's on very long operands. A power
 * is a sliding window over that product, as FLINT's own fmpz_powm is from 70,000 bits up. */
#include <stdarg.h>
#include <stdlib.h>

#include "bench/libraries/adapter.h"

#include <mpn_extras.h>

enum { LEAST_BITS = 16384, MOST_WINDOW = 6 };

typedef struct {
    mpz_t base, k, modulus, result;
} flint_slot;

/* Residues and the modulus are shifted left until the modulus fills its top limb. */
typedef struct {
    bool powers, distinct_moduli;
    size_t repeat, count;
    mp_size_t n;
    ulong shift;
    int window;
    mp_ptr modulus, inverse, product, factor, table; /* parts of one allocation */
    flint_slot slots[];
} flint_state;

/* FLINT reports a fatal error through these. Its own can print each of its types, and would bring
 * the whole library with them. */
int flint_vprintf(const char *format, va_list arguments) {
    return vfprintf(stderr, format, arguments);
}

int flint_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = flint_vprintf(format, arguments);
    va_end(arguments);
    return length;
}

static const char *version(void) {
    return FLINT_VERSION;
}

static void shift_in(const flint_state *state, mp_ptr r, mpz_srcptr x) {
    to_limbs(r, (size_t)state->n, x);
    if (state->shift) {
        mpn_lshift(r, r, state->n, (unsigned)state->shift);
    }
}

static void set_modulus(flint_state *state, mpz_srcptr modulus) {
    shift_in(state, state->modulus, modulus);
    flint_mpn_preinvn(state->inverse, state->modulus, state->n);
}

static void multiply(const flint_state *state, mp_ptr r, mp_srcptr a, mp_srcptr b) {
    flint_mpn_mulmod_preinvn(r, a, b, state->n, state->modulus, state->inverse, state->shift);
}

/* Raises `product` to the power k >= 1. */
static void raise_to(const flint_state *state, mpz_srcptr k) {
    const mp_size_t n = state->n;
    mpn_copyi(state->table, state->product, n);
    if (state->window > 1) {
        multiply(state, state->factor, state->product, state->product);
    }
    for (long i = 1; i < 1L << (state->window - 1); i++) {
        multiply(state, state->table + i * n, state->table + (i - 1) * n, state->factor);
    }
    const long length = (long)mpz_sizeinbase(k, 2);
    for (long top = length - 1; top >= 0;) {
        long low = top;
        if (mpz_tstbit(k, top)) {
            low = (long)mpz_scan1(k, top >= state->window ? top + 1 - state->window : 0);
        }
        const bool first = top == length - 1;
        long digit = 0;
        for (; top >= low; top--) {
            digit = 2 * digit + mpz_tstbit(k, top);
            if (!first) {
                multiply(state, state->product, state->product, state->product);
            }
        }
        if (first) {
            mpn_copyi(state->product, state->table + digit / 2 * n, n);
        } else if (digit) {
            multiply(state, state->product, state->product, state->table + digit / 2 * n);
        }
    }
}

static void run(void *opened, size_t first, size_t count) {
    flint_state *state = opened;
    for (flint_slot *slot = state->slots + first; count-- > 0; slot++) {
        if (state->distinct_moduli) {
            set_modulus(state, slot->modulus);
        }
        shift_in(state, state->product, slot->base);
        if (!state->powers) {
            shift_in(state, state->factor, slot->k);
        }
        for (size_t i = 0; i < state->repeat; i++) {
            if (!state->powers) {
                multiply(state, state->product, state->product, state->factor);
            } else if (mpz_sgn(slot->k)) {
                raise_to(state, slot->k);
            } else {
                mpn_zero(state->product, state->n);
                state->product[0] = (mp_limb_t)1 << state->shift;
            }
        }
        from_limbs(slot->result, state->product, (size_t)state->n);
        mpz_tdiv_q_2exp(slot->result, slot->result, state->shift);
    }
}

/* The width with the fewest products: one for each entry of the table, and one for each window. */
static int best_window(size_t bits) {
    int width = 1;
    while (width < MOST_WINDOW &&
           (1U << width) + bits / (width + 2) < (1U << width) / 2 + bits / (width + 1)) {
        width++;
    }
    return width;
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    if (work->bits < LEAST_BITS || !__builtin_cpu_supports(BUILT_FOR) ||
        !__builtin_cpu_supports("fma")) {
        return NULL;
    }
    const size_t n = limbs_for(work->bits);
    flint_state *state = calloc(1, sizeof *state + work->batch * sizeof(flint_slot));
    mp_ptr limbs = calloc((4 + (1 << (MOST_WINDOW - 1))) * n, sizeof *limbs);
    if (!state || !limbs) {
        free(state);
        free(limbs);
        return NULL;
    }
    *state = (flint_state){.powers = work->needs & PAREXP_MODEXP,
                           .distinct_moduli = work->needs & PAREXP_DISTINCT_MODULI,
                           .repeat = work->repeat,
                           .count = work->batch,
                           .n = (mp_size_t)n,
                           .shift = 64 * n - work->bits,
                           .window = best_window(work->exponent_bits),
                           .modulus = limbs,
                           .inverse = limbs + n,
                           .product = limbs + 2 * n,
                           .factor = limbs + 3 * n,
                           .table = limbs + 4 * n};
    set_modulus(state, work->modulus);
    for (flint_slot *slot = state->slots; slot < state->slots + state->count; slot++) {
        mpz_inits(slot->base, slot->k, slot->modulus, slot->result, NULL);
    }
    *routine = (parexp_routine){"flint_mpn_mulmod_preinvn", .step = 1};
    return state;
}

static void load(void *opened, size_t index, const parexp_term *term) {
    flint_slot *slot = &((flint_state *)opened)->slots[index];
    mpz_set(slot->base, term->x);
    mpz_set(slot->k, term->k);
    mpz_set(slot->modulus, term->modulus);
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    mpz_set(result->x, ((flint_state *)opened)->slots[index].result);
    return true;
}

static void close_library(void *opened) {
    flint_state *state = opened;
    for (flint_slot *slot = state->slots; slot < state->slots + state->count; slot++) {
        mpz_clears(slot->base, slot->k, slot->modulus, slot->result, NULL);
    }
    free(state->modulus);
    free(state);
}

const parexp_contender parexp_contender_entry =
    PX_ADAPTER("flint", PAREXP_MODEXP | PAREXP_MODMUL | PAREXP_CHAINS | PAREXP_DISTINCT_MODULI);
