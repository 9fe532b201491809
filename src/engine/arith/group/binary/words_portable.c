/* Carry-less products from integer ones. */
#include "arith/group/binary/words.h"

/* Keeping every fifth bit of each operand leaves room for the carries: a column sums at most 13
 * bits, and its lowest bit is the carry-less sum. */
static px_double_word word_product(mp_limb_t a, mp_limb_t b) {
    const mp_limb_t fifths = 0x1084210842108421U;
    const px_double_word columns = (px_double_word)(fifths << 1) << 64 | fifths;
    px_double_word product = 0;
#pragma GCC unroll 5
    for (int k = 0; k < 5; k++) {
        px_double_word sum = 0;
#pragma GCC unroll 5
        for (int i = 0; i < 5; i++) {
            sum ^= (px_double_word)(a & fifths << i) * (b & fifths << (k + 5 - i) % 5);
        }
        product |= sum & columns << k;
    }
    return product;
}

#define TARGET
#define WORDS px_words_portable
#include "arith/group/binary/words_template.h"
