/* The kP that AWS-LC runs on P-256, P-384 and P-521: the assembly of s2n-bignum, called directly.
 * It needs BMI2 and ADX. The generator goes through EC_POINT_mul, which has tables for it. */
#include <stdint.h>
#include <stdlib.h>

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <s2n-bignum.h>

#include "bench/libraries/adapter.h"

#include <cpuid.h>

enum { MOST_LIMBS = 9 };

/* Points are x and then y. */
typedef void multiple_function(uint64_t *result, const uint64_t *k, const uint64_t *point);

typedef struct {
    uint64_t point[2 * MOST_LIMBS], k[MOST_LIMBS], result[2 * MOST_LIMBS];
} aws_slot;

typedef struct {
    multiple_function *multiple;
    size_t limbs;
    const EC_GROUP *group;
    EC_POINT *product; /* NULL unless the base is the generator */
    BIGNUM *x, *y;
    aws_slot slots[];
} aws_state;

static const char *version(void) {
    return AWS_LC_VERSION;
}

static void p384_multiple(uint64_t *result, const uint64_t *k, const uint64_t *point) {
    enum { N = 6 };
    static const uint64_t one[N] = {1};
    uint64_t base[3 * N];
    uint64_t product[3 * N];
    uint64_t inverse[N];
    uint64_t power[N];
    bignum_tomont_p384(base, point);
    bignum_tomont_p384(base + N, point + N);
    bignum_tomont_p384(base + 2 * N, one);
    p384_montjscalarmul(product, k, base);
    bignum_montinv_p384(inverse, product + 2 * N);
    bignum_montsqr_p384(power, inverse);
    bignum_demont_p384(power, power); /* so that the products leave Montgomery form */
    bignum_montmul_p384(result, product, power);
    bignum_montmul_p384(power, power, inverse);
    bignum_montmul_p384(result + N, product + N, power);
}

static void p521_multiple(uint64_t *result, const uint64_t *k, const uint64_t *point) {
    enum { N = 9 };
    uint64_t base[3 * N] = {[2 * N] = 1};
    uint64_t product[3 * N];
    uint64_t inverse[N];
    uint64_t square[N];
    uint64_t cube[N];
    memcpy(base, point, 2 * N * sizeof *base);
    p521_jscalarmul(product, k, base);
    bignum_inv_p521(inverse, product + 2 * N);
    bignum_sqr_p521(square, inverse);
    bignum_mul_p521(cube, square, inverse);
    bignum_mul_p521(result, product, square);
    bignum_mul_p521(result + N, product + N, cube);
}

static bool has_instructions(void) {
    unsigned registers[4] = {0};
    __get_cpuid_count(7, 0, &registers[0], &registers[1], &registers[2], &registers[3]);
    return (registers[1] & bit_BMI2) && (registers[1] & bit_ADX);
}

static void *open_library(const parexp_work *work, parexp_routine *routine) {
    static const struct {
        const char *name;
        multiple_function *multiple;
        const EC_GROUP *(*group)(void);
    } curves[] = {{"p256_scalarmul", p256_scalarmul, EC_group_p256},
                  {"p384_montjscalarmul", p384_multiple, EC_group_p384},
                  {"p521_jscalarmul", p521_multiple, EC_group_p521}};
    const int curve = curve_index(work);
    if (curve < 0 || curve > 2 || !has_instructions()) {
        return NULL;
    }
    aws_state *state = calloc(1, sizeof *state + work->batch * sizeof(aws_slot));
    if (state) {
        const EC_GROUP *group = curves[curve].group();
        *state = (aws_state){curves[curve].multiple,
                             limbs_for(work->bits),
                             group,
                             work->generator ? EC_POINT_new(group) : NULL,
                             BN_new(),
                             BN_new()};
        *routine = (parexp_routine){state->product ? "EC_POINT_mul" : curves[curve].name,
                                    .constant_time = true, .step = 1};
    }
    return state;
}

static void load(void *opened, size_t index, const parexp_term *term) {
    aws_state *state = opened;
    aws_slot *slot = &state->slots[index];
    to_limbs(slot->point, state->limbs, term->x);
    to_limbs(slot->point + state->limbs, state->limbs, term->y);
    to_limbs(slot->k, state->limbs, term->k);
}

static bool multiply_generator(const aws_state *state, aws_slot *slot) {
    const size_t bytes = state->limbs * LIMB_BYTES;
    return state->product && BN_le2bn((const uint8_t *)slot->k, bytes, state->x) &&
           EC_POINT_mul(state->group, state->product, state->x, NULL, NULL, NULL) &&
           EC_POINT_get_affine_coordinates(state->group, state->product, state->x, state->y,
                                           NULL) &&
           BN_bn2le_padded((uint8_t *)slot->result, bytes, state->x) &&
           BN_bn2le_padded((uint8_t *)slot->result + bytes, bytes, state->y);
}

static void run(void *opened, size_t first, size_t count) {
    aws_state *state = opened;
    for (aws_slot *slot = state->slots + first; count-- > 0; slot++) {
        if (!multiply_generator(state, slot)) {
            state->multiple(slot->result, slot->k, slot->point);
        }
    }
}

/* The library gives infinity as (0, 0), which is on none of the curves. */
static bool fetch(void *opened, size_t index, parexp_result *result) {
    const aws_state *state = opened;
    from_limbs(result->x, state->slots[index].result, state->limbs);
    from_limbs(result->y, state->slots[index].result + state->limbs, state->limbs);
    result->infinity = mpz_sgn(result->x) == 0 && mpz_sgn(result->y) == 0;
    return true;
}

static void close_library(void *opened) {
    aws_state *state = opened;
    EC_POINT_free(state->product);
    BN_free(state->x);
    BN_free(state->y);
    free(state);
}

const parexp_contender parexp_contender_entry = PX_ADAPTER("aws-lc", PAREXP_PRIME_CURVES);
