#include "arith/lanes/field.h"

#include <inttypes.h>

#include "arith/lanes/numbers.h"

enum { SPARE_BITS = 4 }; /* 16U <= R */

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

void px_lane_constant(const px_lane_field *f, px_lane_element *r, const mpz_t x) {
    mpz_t p;
    PX_LANE_INTEGER(scaled);
    mpz_mul_2exp(scaled, x, f->digits * PX_DIGIT_BITS);
    mpz_mod(scaled, scaled, mpz_roinit_n(p, f->inverter.p, (mp_size_t)f->inverter.limbs));
    broadcast(f, r, scaled);
}

/* True if the prime has this shape. Sets the digits that the shape's reduction multiplies by. */
static bool try_shape(px_lane_field *f, const mpz_t p, const px_prime_shape *shape) {
    const size_t bits = px_bit_length(p);
    f->digits = (size_t)shape->digits;
    if (bits + SPARE_BITS > f->digits * PX_DIGIT_BITS) {
        return false;
    }
    if (shape->form == PX_ANY_PRIME) {
        broadcast(f, &f->prime.modulus, p);
        return true;
    }
    int64_t borrow = 0;
    for (size_t i = 0; i < f->digits; i++) {
        const int64_t digit = shape->prime[i] - borrow;
        borrow = digit < 0;
        if (((px_word)digit & PX_DIGIT_MASK) != px_bits_at(p, i * PX_DIGIT_BITS, PX_DIGIT_BITS)) {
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
    while (!try_shape(f, p, f->ops->shape)) {
        f->ops++;
    }

    px_lane_prime *prime = &f->prime;
    PX_LANE_INTEGER(number);
    mpz_mul_2exp(number, p, f->digits * PX_DIGIT_BITS - SPARE_BITS - px_bit_length(p));
    broadcast(f, &prime->unit, number);
    broadcast(f, &prime->unit_factors, number);
    const px_word top = px_bits_at(number, (f->digits - 1) * PX_DIGIT_BITS, PX_DIGIT_BITS);
    set_digit(f, &prime->reciprocal, 0, (px_word)(((__uint128_t)1 << 84) / (top + 1)));
    set_digit(f, &prime->lift_limit, 0, 2 * top - (1 << 20));
    mpz_mul_2exp(number, number, 1);
    broadcast(f, &prime->twice_unit, number);
    set_digit(f, &prime->inverse, 0, px_digit_inverse(p));
    mpz_mul_ui(number, p, px_digit_inverse(p));
    mpz_cdiv_q_2exp(number, number, PX_DIGIT_BITS);
    broadcast(f, &prime->shifted, number);
    const unsigned mode = arithmetic->enter();
    to_factors(f, &prime->shifted);
    to_factors(f, &prime->modulus);
    to_factors(f, &prime->inverse);
    to_factors(f, &prime->unit_factors);
    to_factors(f, &prime->reciprocal);
    arithmetic->leave(mode);

    px_fp_set_prime(&f->inverter, p);
    px_digits_split(f->prime_digits, f->digits, f->inverter.p, f->inverter.limbs);
    mpz_set_ui(number, 1);
    broadcast(f, &f->integer_one, number);
    px_lane_constant(f, &f->one, number);
    mpz_mul_2exp(number, number, 2 * f->digits * PX_DIGIT_BITS);
    mpz_mod(number, number, p);
    broadcast(f, &f->r_squared, number);
    px_limbs_from_mpz(f->inverter.r_squared, f->inverter.limbs, number);
}

void px_lane_encode(const px_lane_field *f, px_lane_element *r, const mpz_srcptr *numbers) {
    px_lane_rows room;
    px_lanes_load(f->arithmetic, r->words, f->digits, numbers, (px_word *)room);
    px_lane_mul(f, r, r, &f->r_squared);
}

void px_lane_decode(const px_lane_field *f, px_lane_rows rows, const px_lane_element *a) {
    px_lane_element plain;
    px_lane_mul(f, &plain, a, &f->integer_one);
    px_lanes_store(f->arithmetic, (px_word *)rows, plain.words, f->digits);
}

mp_limb_t *px_lane_value(const px_lane_field *f, px_lane_rows rows, size_t lane) {
    return px_stored_lane(f->arithmetic, (px_word *)rows, f->digits, lane, f->inverter.p,
                          f->inverter.limbs);
}

/* A product with the integer 1 is below 2^52 p, so its
 * lowest digit tells which multiple of p it would have to be. */
unsigned px_lane_zeros(const px_lane_field *f, const px_lane_element *a) {
    const size_t width = f->arithmetic->width;
    px_lane_element small;
    px_lane_mul(f, &small, a, &f->integer_one);
    unsigned zeros = 0;
    for (size_t lane = 0; lane < width; lane++) {
        const px_word times = small.words[lane] * -f->inverter.minus_inverse & PX_DIGIT_MASK;
        __uint128_t multiple = 0;
        size_t i = 0;
        for (; i < f->digits; i++, multiple >>= PX_DIGIT_BITS) {
            multiple += (__uint128_t)times * f->prime_digits[i];
            if (small.words[i * width + lane] != ((px_word)multiple & PX_DIGIT_MASK)) {
                break;
            }
        }
        zeros |= (unsigned)(i == f->digits && multiple == 0) << lane;
    }
    return zeros;
}

/* a = 1/a, or false if a lane is 0. Lanes that are 1, 2 and 4 apart multiply each other, until all
 * hold the product of all. */
static bool invert_across_lanes(const px_lane_field *f, px_lane_element *a) {
    px_lane_element partners[3];
    const size_t width = f->arithmetic->width;
    size_t levels = 0;
    for (size_t apart = 1; apart < width; apart *= 2, levels++) {
        f->arithmetic->swap_lanes(partners[levels].words, a->words, f->digits, apart);
        px_lane_mul(f, a, a, &partners[levels]);
    }
    px_lane_rows rows;
    px_lanes_store(f->arithmetic, (px_word *)rows, a->words, f->digits);
    mp_limb_t *product = px_lane_value(f, rows, 0); /* with its factor R */
    if (mpn_zero_p(product, (mp_size_t)f->inverter.limbs)) {
        return false;
    }
    px_fp_invert(&f->inverter, product, product);
    mpz_t view;
    broadcast(f, a, mpz_roinit_n(view, product, (mp_size_t)f->inverter.limbs));
    while (levels-- > 0) {
        px_lane_mul(f, a, a, &partners[levels]);
    }
    return true;
}

/* Montgomery's trick. False, with the elements unchanged, if a lane of one of them is 0. */
static bool invert_all(const px_lane_field *f, px_lane_element *elements, size_t count,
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

uint64_t px_lane_invert(const px_lane_field *f, px_lane_element *elements, size_t count,
                        px_lane_element *scratch) {
    if (invert_all(f, elements, count, scratch)) {
        return 0;
    }
    uint64_t zeros = 0;
    for (size_t i = 0; i < count; i++) {
        const unsigned mask = px_lane_zeros(f, &elements[i]);
        zeros |= (uint64_t)mask << i * f->arithmetic->width;
        px_lane_select(f, &elements[i], &f->one, mask);
    }
    invert_all(f, elements, count, scratch);
    return zeros;
}
