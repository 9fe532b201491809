/* The constants of the transforms. */
#include "arith/field/ntt/cyclic.h"

#include "base/limits.h"

_Static_assert(PX_MAX_BITS / GMP_NUMB_BITS <= 1 << 14, "coefficients must fit the three primes");

mp_limb_t px_ntt_power(mp_limb_t base, mp_limb_t exponent, mp_limb_t p) {
    mp_limb_t power = 1;
    for (; exponent > 0; exponent /= 2, base = px_ntt_mul(base, base, p)) {
        power = exponent % 2 ? px_ntt_mul(power, base, p) : power;
    }
    return power;
}

void px_ntt_primes_init(px_ntt_prime *primes, const px_ntt_ops *ops, size_t longest,
                        mp_limb_t *room) {
    /* The three largest primes of their kind. */
    static const px_ntt_prime constants[PX_NTT_PRIMES] = {
        {.p = 0xfffffffa0001, .root = 0xd89c2bca4dcb},
        {.p = 0xfffffff00001, .root = 0xbfcee0d8c1ce},
        {.p = 0xffffffde0001, .root = 0xb76e4fd6db46}};
    for (size_t i = 0; i < PX_NTT_PRIMES; i++, room += longest) {
        primes[i] = (px_ntt_prime){constants[i].p, constants[i].root, room, room + longest / 2};
        ops->make_twiddles(&primes[i], longest / 2);
    }
}

px_ntt_length px_ntt_length_for(const px_ntt_prime *primes, const px_ntt_ops *ops, size_t length) {
    px_ntt_length made = {.length = length};
    for (size_t i = 0; i < PX_NTT_PRIMES; i++) {
        const mp_limb_t p = primes[i].p;
        mp_limb_t place[PX_NTT_PRIMES] = {1}; /* what each digit is worth */
        for (size_t j = 0; j < i; j++) {
            place[j + 1] = px_ntt_mul(place[j], primes[j].p, p);
        }
        const mp_limb_t per_length = px_ntt_power(px_ntt_mul(place[i], length, p), p - 2, p);
        for (size_t j = 0; j < i; j++) {
            made.weight[i][j] = px_ntt_mul(px_ntt_mul(p - place[j], length, p), per_length, p);
        }
        made.weight[i][i] = px_ntt_mul(per_length, (mp_limb_t)1 << ops->product_shift, p);
    }
    return made;
}
