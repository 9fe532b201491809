/* Intel's multi-buffer library: eight requests at once, with AVX-512 IFMA. It takes every modulus
 * anew in each call. Its only kP on an arbitrary point is ECDH, which gives x alone. */
#define BN_OPENSSL_DISABLE
#include <crypto_mb/cpu_features.h>
#include <crypto_mb/ec_nistp256.h>
#include <crypto_mb/ec_nistp384.h>
#include <crypto_mb/ec_nistp521.h>
#include <crypto_mb/ec_sm2.h>
#include <crypto_mb/exp.h>
#include <crypto_mb/version.h>
#include <stdlib.h>

#include "bench/libraries/adapter.h"

enum { LANES = 8 };
enum { BASE_X, BASE_Y, K, MODULUS, RESULT_X, RESULT_Y, NUMBERS };

typedef struct {
    const char *multiple_name, *generator_name;
    mbx_status (*multiple)(int8u *x[8], const int64u *const k[8], const int64u *const base_x[8],
                           const int64u *const base_y[8], const int64u *const base_z[8],
                           int8u *scratch);
    mbx_status (*generator)(int64u *x[8], int64u *y[8], int64u *z[8], const int64u *const k[8],
                            int8u *scratch);
} curve_calls;

static const curve_calls curves[] = {
    {"mbx_nistp256_ecdh_mb8", "mbx_nistp256_ecpublic_key_mb8", mbx_nistp256_ecdh_mb8,
     mbx_nistp256_ecpublic_key_mb8},
    {"mbx_nistp384_ecdh_mb8", "mbx_nistp384_ecpublic_key_mb8", mbx_nistp384_ecdh_mb8,
     mbx_nistp384_ecpublic_key_mb8},
    {"mbx_nistp521_ecdh_mb8", "mbx_nistp521_ecpublic_key_mb8", mbx_nistp521_ecdh_mb8,
     mbx_nistp521_ecpublic_key_mb8},
    {"mbx_sm2_ecdh_mb8", "mbx_sm2_ecpublic_key_mb8", mbx_sm2_ecdh_mb8, mbx_sm2_ecpublic_key_mb8}};

typedef struct {
    const curve_calls *curve; /* NULL for powers */
    bool generator;
    int bits, exponent_bits, scratch_size;
    size_t limbs;
    int64u *numbers; /* by request, then as the enum above */
    int8u *scratch;
    bool ok[];
} mb_state;

static const char *version(void) {
    static char text[48];
    const mbxVersion *library = mbx_getversion();
    snprintf(text, sizeof text, "%d.%d.%d", library->major, library->minor, library->patch);
    return text;
}

static int64u *number(const mb_state *state, size_t index, int which) {
    return state->numbers + (index * NUMBERS + (size_t)which) * state->limbs;
}

static void close_library(void *opened) {
    mb_state *state = opened;
    free(state->numbers);
    free(state->scratch);
    free(state);
}

static void load(void *opened, size_t index, const parexp_term *term) {
    const mb_state *state = opened;
    const mpz_srcptr values[] = {
        [BASE_X] = term->x, [BASE_Y] = term->y, [K] = term->k, [MODULUS] = term->modulus};
    for (int which = BASE_X; which <= MODULUS; which++) {
        to_limbs(number(state, index, which), state->limbs, values[which]);
    }
}

/* count <= LANES. The spare lanes repeat the last request. */
static void run(void *opened, size_t first, size_t count) {
    mb_state *state = opened;
    const int64u *in[RESULT_X][LANES];
    int64u *x[LANES];
    int64u *y[LANES];
    int8u *octets[LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t index = first + (lane < count ? lane : count - 1);
        for (int which = BASE_X; which <= MODULUS; which++) {
            in[which][lane] = number(state, index, which);
        }
        x[lane] = number(state, index, RESULT_X);
        y[lane] = number(state, index, RESULT_Y);
        octets[lane] = (int8u *)x[lane];
    }
    mbx_status status = 0;
    if (!state->curve) {
        status = mbx_exp_mb8(x, in[BASE_X], in[K], state->exponent_bits, in[MODULUS], state->bits,
                             state->scratch, state->scratch_size);
    } else if (state->generator) {
        status = state->curve->generator(x, y, NULL, in[K], NULL);
    } else {
        status = state->curve->multiple(octets, in[K], in[BASE_X], in[BASE_Y], NULL, NULL);
    }
    for (size_t lane = 0; lane < count; lane++) {
        state->ok[first + lane] = MBX_GET_STS(status, (int)lane) == MBX_STATUS_OK;
    }
}

/* Which sizes and processors the library takes shows only when it is called. */
static bool accepts(mb_state *state, const parexp_work *work) {
    mpz_t two;
    mpz_init_set_ui(two, 2);
    const parexp_term term = {state->curve ? work->gx : two, state->curve ? work->gy : two, false,
                              two, work->modulus};
    load(state, 0, &term);
    run(state, 0, 1);
    mpz_clear(two);
    return state->ok[0];
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    const bool powers = work->needs & PAREXP_MODEXP;
    const int curve = curve_index(work);
    const bool fits = powers ? mpz_odd_p(work->modulus) && work->exponent_bits <= work->bits &&
                                   mbx_exp_BufferSize((int)work->bits) > 0
                             : curve >= 0;
    if (!fits || work->batch == 1 || !mbx_is_crypto_mb_applicable(mbx_get_cpu_features())) {
        return NULL;
    }
    mb_state *state = calloc(1, sizeof *state + work->batch * sizeof(bool));
    if (!state) {
        return NULL;
    }
    state->curve = powers ? NULL : &curves[curve];
    state->generator = work->generator;
    state->bits = (int)work->bits;
    state->exponent_bits = (int)work->exponent_bits;
    state->limbs = limbs_for(work->bits);
    state->scratch_size = powers ? mbx_exp_BufferSize(state->bits) : 0;
    state->scratch = malloc((size_t)state->scratch_size + 1);
    state->numbers = calloc(work->batch * NUMBERS * state->limbs, sizeof(int64u));
    if (!state->scratch || !state->numbers || !accepts(state, work)) {
        close_library(state);
        return NULL;
    }
    *routine = (parexp_routine){"mbx_exp_mb8", .constant_time = true, .step = LANES};
    if (state->curve) {
        routine->name =
            work->generator ? curves[curve].generator_name : curves[curve].multiple_name;
        routine->x_only = !work->generator;
    }
    return state;
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    const mb_state *state = opened;
    if (state->curve && !state->generator) {
        mpz_import(result->x, (size_t)(state->bits + 7) / 8, 1, 1, 0, 0,
                   number(state, index, RESULT_X));
    } else {
        from_limbs(result->x, number(state, index, RESULT_X), state->limbs);
        from_limbs(result->y, number(state, index, RESULT_Y), state->limbs);
    }
    return state->ok[index];
}

const parexp_contender parexp_contender_entry =
    PX_ADAPTER("crypto_mb", PAREXP_MODEXP | PAREXP_PRIME_CURVES | PAREXP_DISTINCT_MODULI);
