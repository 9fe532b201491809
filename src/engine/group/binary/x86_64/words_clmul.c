#include "group/binary/words.h"

#if defined(__x86_64__)
#include "group/binary/x86_64/clmul.h"

static inline TARGET px_double_word word_product(mp_limb_t a, mp_limb_t b) {
    const __m128i product = CLMUL(_mm_cvtsi64_si128(a), 0, _mm_cvtsi64_si128(b), 0);
    return (px_double_word)(mp_limb_t)product[1] << 64 | (mp_limb_t)product[0];
}

#define WORDS px_words_clmul
#include "group/binary/words_template.h"
#endif
