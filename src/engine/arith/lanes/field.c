#include "arith/lanes/field.h"

#include <inttypes.h>

#include "arith/lanes/numbers.h"

enum { SPARE_BITS = 4 }; /* 16U <= R */

/* Scratch for a conversion. */
typedef px_lane_element conversion_room[2];

static void set_digit(const px_lane_field *f, px_lane_element *r, size_t i, px_word digit) {
    for (size_t lane = 0; lane < f->arithmetic->width; lane++) {
        r->words[i * f->arithmetic->width + lane] = digit;
    }
}

/* r = the digits of 0 <= x < R, in every lane. */
static void broadcast(const px_lane_field *f, px_lane_element *r, const mpz_t x) {
    for (size_t i = 0; i < f->digits; i++) {
        set_digit(f, r, i, px_bits_at(x, i * PX_DIGIT_BITS, PX_DIGIT_BITS));
    }
}

/* r = the digits of x R^power mod p, in every lane. */
static void broadcast_scaled(const px_lane_field *f, px_lane_element *r, const mpz_t x,
                             size_t power) {
    mpz_t scaled;
    mpz_init(scaled);
    mpz_mul_2exp(scaled, x, power * f->digits * PX_DIGIT_BITS);
    mpz_mod(scaled, scaled, f->p);
    broadcast(f, r, scaled);
    mpz_clear(scaled);
}

/* True if the prime has this shape. Sets the digits that the shape's reduction multiplies by. */
static bool try_shape(px_lane_field *f, const px_prime_shape *shape) {
    const size_t bits = px_bit_length(f->p);
    f->digits = (size_t)shape->digits;
    if (bits + SPARE_BITS > f->digits * PX_DIGIT_BITS) {
        return false;
    }
    if (shape->form == PX_ANY_PRIME) {
        broadcast(f, &f->prime.modulus, f->p);
        return true;
    }
    int64_t borrow = 0;
    for (size_t i = 0; i < f->digits; i++) {
        const int64_t digit = shape->prime[i] - borrow;
        borrow = digit < 0;
        if (((px_word)digit & PX_DIGIT_MASK) !=
            px_bits_at(f->p, i * PX_DIGIT_BITS, PX_DIGIT_BITS)) {
            return false;
        }
        set_digit(f, &f->prime.modulus, i, (px_word)imaxabs(shape->prime[i]));
    }
    return true;
}

static void to_factors(const px_lane_field *f, px_lane_element *a) {
    f->arithmetic->to_factors(a->words, a->words, f->digits);
}

void px_lane_field_init(px_lane_field *f, const px_lane_arithmetic *arithmetic, const mpz_t p) {
    *f = (px_lane_field){.arithmetic = arithmetic, .ops = arithmetic->primes};
    mpz_init_set(f->p, p);
    mpz_init2(f->number, (mp_bitcnt_t)PX_PADDED_FIELD_DIGITS * GMP_NUMB_BITS);
    while (!try_shape(f, f->ops->shape)) {
        f->ops++;
    }

    px_lane_prime *prime = &f->prime;
    mpz_mul_2exp(f->number, p, f->digits * PX_DIGIT_BITS - SPARE_BITS - px_bit_length(p));
    broadcast(f, &prime->unit, f->number);
    broadcast(f, &prime->unit_factors, f->number);
    const px_word top = px_bits_at(f->number, (f->digits - 1) * PX_DIGIT_BITS, PX_DIGIT_BITS);
    set_digit(f, &prime->reciprocal, 0, (px_word)(((__uint128_t)1 << 84) / (top + 1)));
    set_digit(f, &prime->lift_limit, 0, 2 * top - (1 << 20));
    mpz_mul_2exp(f->number, f->number, 1);
    broadcast(f, &prime->twice_unit, f->number);
    set_digit(f, &prime->inverse, 0, px_digit_inverse(p));
    const unsigned mode = arithmetic->enter();
    to_factors(f, &prime->modulus);
    to_factors(f, &prime->inverse);
    to_factors(f, &prime->unit_factors);
    to_factors(f, &prime->reciprocal);
    arithmetic->leave(mode);

    mpz_set_ui(f->number, 1);
    broadcast(f, &f->integer_one, f->number);
    broadcast_scaled(f, &f->one, f->number, 1);
    broadcast_scaled(f, &f->r_squared, f->number, 2);

    px_fp_set_prime(&f->inverter, p);
    mpz_mul_2exp(f->number, f->number, 2 * f->digits * PX_DIGIT_BITS);
    mpz_mod(f->number, f->number, p);
    px_limbs_from_mpz(f->inverter.r_squared, f->inverter.limbs, f->number);
}

void px_lane_field_clear(px_lane_field *f) {
    mpz_clears(f->p, f->number, NULL);
}

void px_lane_constant(const px_lane_field *f, px_lane_element *r, const mpz_t x) {
    broadcast_scaled(f, r, x, 1);
}

void px_lane_encode(const px_lane_field *f, px_lane_element *r, const mpz_srcptr *numbers) {
    conversion_room room;
    px_lanes_load(f->arithmetic, r->words, f->digits, numbers, (px_word *)room);
    px_lane_mul(f, r, r, &f->r_squared);
}

/* As px_lane_decode, but the factor R stays. */
static void store(const px_lane_field *f, const mpz_ptr *results, const px_lane_element *a) {
    conversion_room room;
    px_lanes_store(f->arithmetic, results, a->words, f->digits, f->p, 0, (px_word *)room);
}

void px_lane_decode(const px_lane_field *f, const mpz_ptr *results, const px_lane_element *a) {
    px_lane_element plain;
    px_lane_mul(f, &plain, a, &f->integer_one);
    store(f, results, &plain);
}

/* f->number = one lane of a, with its factor R. */
static void read_lane(px_lane_field *f, const px_lane_element *a, size_t lane) {
    mpz_ptr results[PX_MAX_WIDTH] = {0};
    results[lane] = f->number;
    store(f, results, a);
}

/* a = 1/a, or false if a lane is 0. Lanes that are 1, 2 and 4 apart multiply each other, until all
 * hold the product of all. */
static bool invert_across_lanes(px_lane_field *f, px_lane_element *a) {
    px_lane_element partners[3];
    const size_t width = f->arithmetic->width;
    size_t levels = 0;
    for (size_t apart = 1; apart < width; apart *= 2, levels++) {
        px_swap_lanes(partners[levels].words, a->words, f->digits * width, apart);
        px_lane_mul(f, a, a, &partners[levels]);
    }
    read_lane(f, a, 0);
    if (mpz_sgn(f->number) == 0) {
        return false;
    }
    mp_limb_t limbs[PX_MAX_FIELD_DIGITS];
    px_limbs_from_mpz(limbs, f->inverter.limbs, f->number);
    px_fp_invert(&f->inverter, limbs, limbs);
    px_limbs_to_mpz(f->number, limbs, f->inverter.limbs);
    broadcast(f, a, f->number);
    while (levels-- > 0) {
        px_lane_mul(f, a, a, &partners[levels]);
    }
    return true;
}

/* Montgomery's trick. False, with the elements unchanged, if a lane of one of them is 0. */
static bool invert_all(px_lane_field *f, px_lane_element *elements, size_t count,
                       px_lane_element *prefixes) {
    px_lane_copy(f, &prefixes[0], &elements[0]);
    for (size_t i = 1; i < count; i++) {
        px_lane_mul(f, &prefixes[i], &prefixes[i - 1], &elements[i]);
    }
    if (!invert_across_lanes(f, &prefixes[count - 1])) {
        return false;
    }
    for (size_t i = count - 1; i > 0; i--) {
        px_lane_element inverse;
        px_lane_mul(f, &inverse, &prefixes[i], &prefixes[i - 1]);
        px_lane_mul(f, &prefixes[i - 1], &prefixes[i], &elements[i]);
        px_lane_copy(f, &elements[i], &inverse);
    }
    px_lane_copy(f, &elements[0], &prefixes[0]);
    return true;
}

uint64_t px_lane_invert(px_lane_field *f, px_lane_element *elements, size_t count,
                        px_lane_element *scratch) {
    if (invert_all(f, elements, count, scratch)) {
        return 0;
    }
    const size_t width = f->arithmetic->width;
    uint64_t zeros = 0;
    for (size_t i = 0; i < count * width; i++) {
        read_lane(f, &elements[i / width], i % width);
        if (mpz_sgn(f->number) == 0) {
            zeros |= UINT64_C(1) << i;
            px_lane_select(f, &elements[i / width], &f->one, 1U << i % width);
        }
    }
    invert_all(f, elements, count, scratch);
    return zeros;
}
