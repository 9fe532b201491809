#include "arith/field/digits.h"

#include <string.h>

enum { PAIR_BYTES = 2 * PX_DIGIT_BITS / 8 };

void px_digits_split(mp_limb_t *digits, size_t count, const mp_limb_t *x, size_t limbs) {
    size_t i = 0;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    /* Two digits are 13 bytes, which two overlapping words cover. */
    const size_t pairs = PX_MIN(count / 2, limbs * sizeof *x / PAIR_BYTES);
    for (const char *bytes = (const char *)x; i < 2 * pairs; i += 2, bytes += PAIR_BYTES) {
        mp_limb_t low;
        mp_limb_t high;
        memcpy(&low, bytes, sizeof low);
        memcpy(&high, bytes + PAIR_BYTES - sizeof high, sizeof high);
        digits[i] = low & PX_DIGIT_MAX;
        digits[i + 1] = high >> (GMP_NUMB_BITS - PX_DIGIT_BITS);
    }
#endif
    for (; i < count; i++) {
        digits[i] = px_word_at(x, limbs, i * PX_DIGIT_BITS) & PX_DIGIT_MAX;
    }
}

void px_digits_propagate(mp_limb_t *words, size_t count) {
    mp_limb_t carry = 0;
    for (size_t i = 0; i < count; i++) {
        carry += words[i];
        words[i] = carry & PX_DIGIT_MAX;
        carry >>= PX_DIGIT_BITS;
    }
}

void px_ifma_encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    mpn_copyi(field->scratch, x, field->value_limbs); /* r may be x */
    px_digits_split(r, field->limbs, field->scratch, field->value_limbs);
}

void px_ifma_decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    mp_limb_t *value = field->scratch;
    const size_t joined = px_join_signed(value, (const int64_t *)a, field->limbs, PX_DIGIT_BITS);
    const size_t limbs = px_used_limbs(value, joined, field->value_limbs);
    mpn_tdiv_qr(value + limbs, x, 0, value, limbs, field->modulus, field->value_limbs);
}
