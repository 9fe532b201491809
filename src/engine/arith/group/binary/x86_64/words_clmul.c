#include "arith/group/binary/words.h"
#include "arith/group/binary/x86_64/clmul.h"

static inline TARGET px_double_word word_product(mp_limb_t a, mp_limb_t b) {
    const one_lane product = CLMUL((one_lane){a}, 0, (one_lane){b}, 0);
    return (px_double_word)product[1] << 64 | product[0];
}

#define WORDS px_words_clmul
#include "arith/group/binary/words_template.h"
