/* A modulus 2^s * o, with o odd, takes Montgomery's multiplication modulo o, plain products modulo
 * 2^s, and the Chinese remainder theorem.
 *
 * The exponent is read from its low end, two bits at a time, and each digit multiplies the bucket
 * of its value (Yao 1976). So only the squarings wait for each other, and no branch depends on a
 * bit. */
#include "arith/words/words.h"

#include "base/cpu.h"

enum { SCALAR_LANES = 8 }; /* enough to keep the multiplier busy */

/* ab / 2^64 mod m, for a or b below m. */
static inline uint64_t mul(uint64_t a, uint64_t b, uint64_t m, uint64_t inverse) {
    const __uint128_t product = (__uint128_t)a * b;
    const uint64_t high = (uint64_t)(product >> 64);
    const uint64_t multiple = (uint64_t)((__uint128_t)((uint64_t)product * inverse) * m >> 64);
    const uint64_t raised = high + m;
    return (high < multiple ? raised : high) - multiple;
}

/* r[i] = g[i]^e[i] mod m[i], for a few odd moduli side by side. */
static inline __attribute__((always_inline)) void odd_powers(size_t lanes, uint64_t *r,
                                                             const uint64_t *g, const uint64_t *e,
                                                             const uint64_t *m, unsigned bits) {
    uint64_t inverse[SCALAR_LANES], x[SCALAR_LANES], buckets[SCALAR_LANES][4];
    for (size_t i = 0; i < lanes; i++) {
        inverse[i] = px_limb_inverse(m[i]);
        x[i] = (uint64_t)(((__uint128_t)g[i] << 64) % m[i]);
        buckets[i][0] = buckets[i][2] = buckets[i][3] = -m[i] % m[i];
        buckets[i][1] = 1; /* the one factor that is not in Montgomery's form, nor is the result */
    }
    for (unsigned at = 0; at < bits; at += 2) {
        for (size_t i = 0; i < lanes; i++) {
            const uint64_t square = mul(x[i], x[i], m[i], inverse[i]);
            uint64_t *bucket = &buckets[i][e[i] >> at & 3];
            *bucket = mul(*bucket, x[i], m[i], inverse[i]);
            x[i] = mul(square, square, m[i], inverse[i]);
        }
    }
    for (size_t i = 0; i < lanes; i++) {
        const uint64_t once = mul(buckets[i][1], buckets[i][3], m[i], inverse[i]);
        const uint64_t twice = mul(buckets[i][2], buckets[i][3], m[i], inverse[i]);
        r[i] = mul(once, mul(twice, twice, m[i], inverse[i]), m[i], inverse[i]);
    }
}

static uint64_t odd_part(uint64_t m) {
    return m >> __builtin_ctzll(m);
}

static unsigned length_of(uint64_t exponent) {
    return 64 - (unsigned)__builtin_clzll(exponent | 1);
}

/* g^e mod m, from the same power modulo m's odd part. */
static uint64_t complete(uint64_t power, uint64_t g, uint64_t e, uint64_t m) {
    if (m % 2 != 0) {
        return power;
    }
    const unsigned twos = (unsigned)__builtin_ctzll(m);
    const uint64_t mask = ((uint64_t)1 << twos) - 1;
    uint64_t low = 1;
    /* Modulo 2^s, an odd base's order divides 2^(s - 1), and an even base's powers end in 0. */
    for (e = g % 2 != 0 ? e & mask >> 1 : PX_MIN(e, twos); e > 0; e >>= 1, g *= g) {
        low *= 1 + (e & 1) * (g - 1);
    }
    return power + odd_part(m) * ((low - power) * px_limb_inverse(odd_part(m)) & mask);
}

uint64_t px_word_power(uint64_t base, uint64_t exponent, uint64_t modulus) {
    const uint64_t odd = odd_part(modulus);
    uint64_t power = 0;
    odd_powers(1, &power, &base, &exponent, &odd, length_of(exponent));
    return complete(power, base, exponent, modulus);
}

/* Euclid's algorithm. Up to alternating signs, a is u times g, and b is v times g. */
bool px_word_invert(uint64_t *g, uint64_t modulus) {
    uint64_t a = modulus, b = *g % modulus, u = 0, v = 1;
    bool negative = true;
    for (; b > 0; negative = !negative) {
        const uint64_t remainder = a % b, factor = u + a / b * v;
        a = b, b = remainder;
        u = v, v = factor;
    }
    *g = negative ? modulus - u : u;
    return a == 1;
}

static void odd_block(uint64_t *results, const px_word_block *block, const uint64_t *odd,
                      size_t count, unsigned bits, unsigned features) {
#if defined(__x86_64__)
    if ((features & PX_CPU_IFMA) && count > SCALAR_LANES) {
        px_odd_word_powers_ifma(results, block, odd, bits);
        return;
    }
#endif
    (void)features;
    for (size_t i = 0; i < count; i += SCALAR_LANES) {
        odd_powers(SCALAR_LANES, results + i, block->bases + i, block->exponents + i, odd + i,
                   bits);
    }
}

void px_word_powers(uint64_t *results, const px_word_block *block, size_t count,
                    unsigned features) {
    if (count <= 2) {
        for (size_t i = 0; i < count; i++) {
            results[i] = px_word_power(block->bases[i], block->exponents[i], block->moduli[i]);
        }
        return;
    }
    uint64_t odd[PX_WORD_BLOCK];
    uint64_t set_bits = 0;
    for (size_t i = 0; i < PX_WORD_BLOCK; i++) {
        odd[i] = odd_part(block->moduli[i]);
        set_bits |= block->exponents[i];
    }
    odd_block(results, block, odd, count, length_of(set_bits), features);
    for (size_t i = 0; i < count; i++) {
        results[i] = complete(results[i], block->bases[i], block->exponents[i], block->moduli[i]);
    }
}
