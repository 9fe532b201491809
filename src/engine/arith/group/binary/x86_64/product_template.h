/* Products and their reduction in one fixed field, included once for each register width. Every
 * 128-bit lane computes on its own. The including file defines VECTOR, INLINE, NAME (which
 * decorates what is defined here), and LANE_CLMUL and LANE_PICK from clmul.h. */

#define ELEMENT NAME(element)
#define WIDE NAME(wide)

typedef struct {
    VECTOR pairs[REGISTERS];
} ELEMENT;

/* The sum of terms[k] * t^(64k); neighbours overlap by a word. */
typedef struct {
    VECTOR terms[TERMS];
} WIDE;

INLINE void NAME(add)(const px_gf2m *f, ELEMENT *r, const ELEMENT *a, const ELEMENT *b) {
    (void)f;
    UNROLL
    for (int i = 0; i < REGISTERS; i++) {
        r->pairs[i] = a->pairs[i] ^ b->pairs[i];
    }
}

INLINE void NAME(clear)(const px_gf2m *f, WIDE *w) {
    (void)f;
    UNROLL
    for (int k = 0; k < TERMS; k++) {
        w->terms[k] = (VECTOR){0};
    }
}

/* Karatsuba's identity on every pair of words (Weimerskirch and Paar 2006): WORDS (WORDS + 1) / 2
 * products. Word i of both operands shares a lane, so one XOR forms both factors. */
INLINE void NAME(add_product)(const px_gf2m *f, WIDE *w, const ELEMENT *a, const ELEMENT *b) {
    (void)f;
    VECTOR both[WORDS];
    VECTOR diagonal[WORDS];
    VECTOR running = {0};
    UNROLL
    for (int k = 0; k + 1 < TERMS; k++) {
        if (k < WORDS) {
            both[k] = k % 2 ? LANE_PICK(a->pairs[k / 2], 1, b->pairs[k / 2], 1)
                            : LANE_PICK(a->pairs[k / 2], 0, b->pairs[k / 2], 0);
            diagonal[k] = LANE_CLMUL(both[k], 0, both[k], 1);
        }
        running ^= diagonal[k % WORDS]; /* the sum of those that term k's pairs involve */
        w->terms[k] ^= running;
        UNROLL
        for (int i = 0; i < WORDS; i++) {
            if (k - i < WORDS && i < k - i) {
                const VECTOR sums = both[i] ^ both[k - i];
                w->terms[k] ^= LANE_CLMUL(sums, 0, sums, 1);
            }
        }
    }
    w->terms[TERMS - 1] ^= diagonal[WORDS - 1];
}

INLINE void NAME(add_square)(const px_gf2m *f, WIDE *w, const ELEMENT *a) {
    (void)f;
    UNROLL
    for (int i = 0; i < WORDS; i++) {
        const VECTOR pair = a->pairs[i / 2];
        w->terms[2 * i] ^= i % 2 ? LANE_CLMUL(pair, 1, pair, 1) : LANE_CLMUL(pair, 0, pair, 0);
    }
}

/* Words k and k + 1 of the sum, for an even k. */
INLINE VECTOR NAME(gather)(const WIDE *w, int k) {
    const VECTOR zero = {0};
    const VECTOR below = k > 0 ? w->terms[k - 1] : zero;
    const VECTOR above = k + 1 < TERMS ? w->terms[k + 1] : zero;
    return w->terms[k] ^ LANE_PICK(below, 1, above, 0);
}

/* Each adds those of the words k and k + 1 that lie past WORDS, times the modulus's lower terms,
 * WORDS words further down. Shifts are quicker for two terms, and products for four. */
INLINE void NAME(fold_by_shifts)(WIDE *w, int k) {
    VECTOR pair = NAME(gather)(w, k);
    if (k < WORDS) {
        pair = LANE_PICK(pair, 1, (VECTOR){0}, 0);
        k++;
    }
    UNROLL
    for (int i = 1; i <= 2; i++) {
        const int shift = (int)exponents[i] + SLACK;
        w->terms[k - WORDS + shift / 64] ^= pair << shift % 64;
        w->terms[k - WORDS + shift / 64 + 1] ^= pair >> (64 - shift % 64);
    }
}

INLINE void NAME(fold_by_products)(WIDE *w, int k) {
    const VECTOR constant = (VECTOR){0} + (mp_limb_t)(tail() << SLACK);
    const VECTOR pair = NAME(gather)(w, k);
    const VECTOR earliest = k == TERMS - 1 ? w->terms[k] : pair;
    w->terms[k + 1 - WORDS] ^= LANE_CLMUL(earliest, 1, constant, 0);
    if (k >= WORDS) {
        w->terms[k - WORDS] ^= LANE_CLMUL(pair, 0, constant, 0);
    }
}

/* From the top down, because the highest words land on ones that are still to be folded. */
INLINE void NAME(reduce)(const px_gf2m *f, ELEMENT *r, WIDE *w) {
    (void)f;
    UNROLL
    for (int k = TERMS - 1; k + 1 >= WORDS; k -= 2) {
        if (exponents[2] == 0) {
            NAME(fold_by_shifts)(w, k);
        } else {
            NAME(fold_by_products)(w, k);
        }
    }
    UNROLL
    for (int i = 0; i < REGISTERS; i++) {
        r->pairs[i] = NAME(gather)(w, 2 * i);
    }
}

#undef VECTOR
#undef NAME
#undef LANE_CLMUL
#undef LANE_PICK
