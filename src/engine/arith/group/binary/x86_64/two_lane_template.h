/* The ladder of a fixed field with two field operations in every instruction, for processors with
 * PX_CPU_VPCLMUL. A step's 6M + 4S take the time of 3M + 2S. Part of fixed_template.h. */

#define INLINE static ALWAYS_INLINE TWO_LANE_TARGET
#define VECTOR two_lanes
#define NAME(name) name##2
#define LANE_CLMUL CLMUL2
#define LANE_PICK PICK2
#include "arith/group/binary/x86_64/product_template.h"

INLINE void get2(element2 *r, const mp_limb_t *left, const mp_limb_t *right) {
    UNROLL
    for (int i = 0; i < REGISTERS; i++) {
        const __m256i low = _mm256_castsi128_si256(_mm_loadu_si128((const __m128i *)left + i));
        r->pairs[i] =
            (two_lanes)_mm256_inserti128_si256(low, _mm_loadu_si128((const __m128i *)right + i), 1);
    }
}

/* Stores one lane. */
INLINE void put2(mp_limb_t *target, const element2 *a, bool right) {
    UNROLL
    for (int i = 0; i < REGISTERS; i++) {
        const __m256i pair = (__m256i)a->pairs[i];
        _mm_storeu_si128((__m128i *)target + i,
                         right ? _mm256_extracti128_si256(pair, 1) : _mm256_castsi256_si128(pair));
    }
}

/* r = (a's left | b's right). */
INLINE void blend2(element2 *r, const element2 *a, const element2 *b) {
    UNROLL
    for (int i = 0; i < REGISTERS; i++) {
        r->pairs[i] = SHUFFLE(two_lanes, a->pairs[i], b->pairs[i], 0, 1, 6, 7);
    }
}

/* r = (a's right | b's left). */
INLINE void cross2(element2 *r, const element2 *a, const element2 *b) {
    UNROLL
    for (int i = 0; i < REGISTERS; i++) {
        r->pairs[i] = SHUFFLE(two_lanes, a->pairs[i], b->pairs[i], 2, 3, 4, 5);
    }
}

INLINE void mul2(element2 *r, const element2 *a, const element2 *b) {
    wide2 w;
    clear2(NULL, &w);
    add_product2(NULL, &w, a, b);
    reduce2(NULL, r, &w);
}

INLINE void sqr2(element2 *r, const element2 *a) {
    wide2 w;
    clear2(NULL, &w);
    add_square2(NULL, &w, a);
    reduce2(NULL, r, &w);
}

/* other += doubled, then doubled *= 2. With (X, Z) = doubled, c^4 = b and the cross products
 * T1 and T2, the sum is (T1 T2 + x (T1 + T2)^2, (T1 + T2)^2) and the double ((X + cZ)^4, (XZ)^2).
 */
INLINE void step2(const px_binary_curve *curve, mp_limb_t *doubled, mp_limb_t *other) {
    enum { Z = 2 * REGISTERS };
    element2 crossed;
    element2 own;
    element2 squares;
    element2 u;
    element2 v;
    get2(&u, doubled, other);
    get2(&v, other + Z, doubled + Z);
    mul2(&crossed, &u, &v); /* (T1 | T2) */
    get2(&u, doubled, curve->fourth_root_b);
    get2(&v, doubled + Z, doubled + Z);
    mul2(&own, &u, &v); /* (XZ | cZ) */
    cross2(&v, &crossed, &u);
    blend2(&u, &crossed, &own);
    add2(NULL, &u, &u, &v);
    sqr2(&squares, &u); /* ((T1 + T2)^2 | (X + cZ)^2) */
    put2(other + Z, &squares, false);
    cross2(&u, &crossed, &squares);
    get2(&v, curve->ladder_x, curve->ladder_x);
    blend2(&v, &crossed, &v);
    mul2(&u, &u, &v); /* (T1 T2 | x (T1 + T2)^2) */
    blend2(&v, &own, &squares);
    sqr2(&v, &v);
    put2(doubled + Z, &v, false);
    put2(doubled, &v, true);
    cross2(&v, &u, &u);
    add2(NULL, &u, &u, &v);
    put2(other, &u, false);
}

static TWO_LANE_TARGET void two_lane_ladder(void *curve, mp_limb_t *const r[2], const mp_limb_t *k,
                                            size_t bits) {
    for (size_t i = bits; i-- > 0;) {
        const size_t bit = k[i / GMP_NUMB_BITS] >> i % GMP_NUMB_BITS & 1;
        step2(curve, r[bit], r[1 - bit]);
    }
}

#undef INLINE
