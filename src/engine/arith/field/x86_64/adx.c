/* The tuned building blocks, and Montgomery's multiplication on them: schoolbook strips, then
 * Karatsuba's method, then GMP's own products once its higher-order methods win.
 *
 * One factor is cut into strips of up to eight limbs. A window of as many registers slides along
 * the other factor: each step adds one limb times the strip, on two carry chains, and retires the
 * window's lowest limb. Memory is thus read and written once for eight limb products. */
#include <string.h>

#include "arith/field/fixed/montgomery.h"
#include "arith/field/kernels.h"
#include "base/cpu.h"

#define INLINE static inline __attribute__((always_inline))

enum { STRIP = 8 };

typedef struct {
    mp_limb_t w0, w1, w2, w3, w4, w5, w6, w7;
} window;

/* Window limb i becomes the high half of product i plus the old limb i + 1. */
#define PRODUCT(i, below)                                                                          \
    "adox %[w" #i "], %[" #below "]\n\t"                                                           \
    "mulx 8*" #i "(%[strip]), %[low], %[w" #i "]\n\t"                                              \
    "adcx %[low], %[" #below "]\n\t"
#define PRODUCTS_1 PRODUCT(0, out)
#define PRODUCTS_2 PRODUCTS_1 PRODUCT(1, w0)
#define PRODUCTS_3 PRODUCTS_2 PRODUCT(2, w1)
#define PRODUCTS_4 PRODUCTS_3 PRODUCT(3, w2)
#define PRODUCTS_5 PRODUCTS_4 PRODUCT(4, w3)
#define PRODUCTS_6 PRODUCTS_5 PRODUCT(5, w4)
#define PRODUCTS_7 PRODUCTS_6 PRODUCT(6, w5)
#define PRODUCTS_8 PRODUCTS_7 PRODUCT(7, w6)

#define LIMB(name) [name] "+&r"(w->name)
#define LIMBS_1 LIMB(w0)
#define LIMBS_2 LIMBS_1, LIMB(w1)
#define LIMBS_3 LIMBS_2, LIMB(w2)
#define LIMBS_4 LIMBS_3, LIMB(w3)
#define LIMBS_5 LIMBS_4, LIMB(w4)
#define LIMBS_6 LIMBS_5, LIMB(w5)
#define LIMBS_7 LIMBS_6, LIMB(w6)
#define LIMBS_8 LIMBS_7, LIMB(w7)

#define STEP_CASE(width, top)                                                                      \
    case width:                                                                                    \
        __asm__("xor %k[low], %k[low]\n\t" PRODUCTS_##width "mov $0, %k[low]\n\t"                  \
                                                            "adox %[low], %[" #top "]\n\t"         \
                                                            "adcx %[low], %[" #top "]"             \
                : [low] "=&r"(low), [out] "+&r"(out), LIMBS_##width                                \
                : [strip] "r"(strip), "d"(x)                                                       \
                : "cc", "memory");                                                                 \
        break

/* B * window + result = window + out + x * strip[0 .. width), which always fits. */
INLINE mp_limb_t step(window *w, size_t width, mp_limb_t out, mp_limb_t x, const mp_limb_t *strip) {
    mp_limb_t low;
    switch (width) {
        STEP_CASE(1, w0);
        STEP_CASE(2, w1);
        STEP_CASE(3, w2);
        STEP_CASE(4, w3);
        STEP_CASE(5, w4);
        STEP_CASE(6, w5);
        STEP_CASE(7, w6);
        STEP_CASE(8, w7);
    default:
        break;
    }
    return out;
}

#define EACH_LIMB(apply) apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7)

/* Adds a[0 .. n) * strip to r[0 .. n) and the window, then stores the window in `rest`. */
INLINE void slide(window *w, size_t width, mp_limb_t *r, const mp_limb_t *a, size_t n,
                  const mp_limb_t *strip, mp_limb_t *rest) {
    r += n;
    a += n;
    for (ptrdiff_t i = -(ptrdiff_t)n; i != 0; i++) {
        r[i] = step(w, width, r[i], a[i], strip);
    }
#define STORE(i)                                                                                   \
    if ((i) < width) {                                                                             \
        rest[i] = w->w##i;                                                                         \
    }
    EACH_LIMB(STORE)
}

/* r[0 .. n + width) = r[0 .. n) + a * strip. */
INLINE void mul_strip(size_t width, mp_limb_t *r, const mp_limb_t *a, size_t n,
                      const mp_limb_t *strip) {
    window w = {0};
    slide(&w, width, r, a, n, strip, r + n);
}

/* r[0 .. n + width) = r[0 .. n) + the terms a[i] * a[j] with i < width and i < j < n. The window
 * grows by a limb at each step until it has left the diagonal. */
INLINE void sqr_strip(size_t width, mp_limb_t *r, const mp_limb_t *a, size_t n) {
    window w = {0};
#define GROW(j)                                                                                    \
    if ((j) > 0 && (j) < width) {                                                                  \
        r[j] = step(&w, j, r[j], a[j], a);                                                         \
    }
    EACH_LIMB(GROW)
    slide(&w, width, r + width, a + width, n - width, a, r + n);
}

/* Clears x[0 .. width) by adding a multiple of m, and leaves there what belongs at x[n ..). The
 * first steps find the quotient against m's lowest limbs; then the two change roles. */
INLINE void reduce_strip(size_t width, mp_limb_t *x, const mp_limb_t *m, size_t n,
                         mp_limb_t inverse) {
    window w = {0};
#define LOAD(i)                                                                                    \
    if ((i) < width) {                                                                             \
        w.w##i = x[i];                                                                             \
    }
    EACH_LIMB(LOAD)
#define DIVIDE(i)                                                                                  \
    if ((i) < width) {                                                                             \
        x[i] = w.w0 * inverse;                                                                     \
        step(&w, width, 0, x[i], m);                                                               \
    }
    EACH_LIMB(DIVIDE)
    slide(&w, width, x + width, m + width, n - width, x, x);
}

typedef struct {
    void (*mul)(mp_limb_t *r, const mp_limb_t *a, size_t n, const mp_limb_t *strip);
    void (*sqr)(mp_limb_t *r, const mp_limb_t *a, size_t n);
    void (*reduce)(mp_limb_t *x, const mp_limb_t *m, size_t n, mp_limb_t inverse);
} strip_ops;

#define DEFINE_STRIP(i)                                                                            \
    static void mul_##i(mp_limb_t *r, const mp_limb_t *a, size_t n, const mp_limb_t *strip) {      \
        mul_strip((i) + 1, r, a, n, strip);                                                        \
    }                                                                                              \
    static void sqr_##i(mp_limb_t *r, const mp_limb_t *a, size_t n) {                              \
        sqr_strip((i) + 1, r, a, n);                                                               \
    }                                                                                              \
    static void reduce_##i(mp_limb_t *x, const mp_limb_t *m, size_t n, mp_limb_t inverse) {        \
        reduce_strip((i) + 1, x, m, n, inverse);                                                   \
    }
EACH_LIMB(DEFINE_STRIP)

static const strip_ops *next_strip(size_t limbs_left) {
#define STRIP_OPS(i) {mul_##i, sqr_##i, reduce_##i},
    static const strip_ops by_width[STRIP] = {EACH_LIMB(STRIP_OPS)};
    return &by_width[PX_MIN(limbs_left, STRIP) - 1];
}

static void strips_mul(mp_limb_t *r, const mp_limb_t *a, size_t an, const mp_limb_t *b, size_t bn) {
    memset(r, 0, an * sizeof *r);
    for (size_t i = 0; i < bn; i += STRIP) {
        next_strip(bn - i)->mul(r + i, a, an, b + i);
    }
}

/* r[0 .. 2n) = 2 * r + the sum of a[i]^2 * B^(2i). */
static void double_and_add_squares(mp_limb_t *r, const mp_limb_t *a, size_t n) {
    mp_limb_t low;
    mp_limb_t high;
    mp_limb_t limb;
    __asm__ volatile("xor %k[low], %k[low]\n"
                     "1:\n\t"
                     "mov (%[a]), %%rdx\n\t"
                     "mulx %%rdx, %[low], %[high]\n\t"
                     "mov (%[r]), %[limb]\n\t"
                     "adcx %[limb], %[limb]\n\t"
                     "adox %[low], %[limb]\n\t"
                     "mov %[limb], (%[r])\n\t"
                     "mov 8(%[r]), %[limb]\n\t"
                     "adcx %[limb], %[limb]\n\t"
                     "adox %[high], %[limb]\n\t"
                     "mov %[limb], 8(%[r])\n\t"
                     "lea 8(%[a]), %[a]\n\t"
                     "lea 16(%[r]), %[r]\n\t"
                     "lea -1(%[n]), %[n]\n\t"
                     "jrcxz 2f\n\t"
                     "jmp 1b\n"
                     "2:"
                     : [low] "=&r"(low), [high] "=&r"(high), [limb] "=&r"(limb), [r] "+r"(r),
                       [a] "+r"(a), [n] "+c"(n)
                     :
                     : "rdx", "cc", "memory");
}

static void strips_sqr(mp_limb_t *r, const mp_limb_t *a, size_t n) {
    memset(r, 0, n * sizeof *r);
    for (size_t i = 0; i < n; i += STRIP) {
        next_strip(n - i)->sqr(r + 2 * i, a + i, n - i);
    }
    double_and_add_squares(r, a, n);
}

/* `inverse` is -1/m mod B. */
static mp_limb_t strips_reduce(mp_limb_t *x, const mp_limb_t *m, size_t n, mp_limb_t inverse,
                               size_t t) {
    for (size_t i = 0; i < t; i += STRIP) {
        next_strip(t - i)->reduce(x + i, m, n, inverse);
    }
    return mpn_add_n(x + n, x + n, x, t);
}

static mp_limb_t strips_add_row(mp_limb_t *r, const mp_limb_t *a, mp_size_t n, mp_limb_t b) {
    window w = {0};
    mp_limb_t carry = 0;
    slide(&w, 1, r, a, n, &b, &carry);
    return carry;
}

/* Crossovers, in limbs. */
enum { KARATSUBA_MUL = 32, KARATSUBA_SQR = 64, REDUCE_BY_PRODUCTS = 224, GMP_PRODUCTS = 768 };

/* r[0 .. half) = |low half - high half| of a[0 .. n), where the high half may lack one limb.
 * Returns whether the high half is the larger. */
static bool subtract_halves(mp_limb_t *r, const mp_limb_t *a, size_t half, size_t n) {
    const size_t rest = n - half;
    if ((rest < half && a[rest] != 0) || mpn_cmp(a, a + half, rest) >= 0) {
        mpn_sub(r, a, half, a + half, rest);
        return false;
    }
    r[half - 1] = 0;
    mpn_sub_n(r, a + half, a, rest);
    return true;
}

/* r = a * b on n limbs each; a square if they are the same pointer. Needs 2n + 32 of scratch. */
static void karatsuba(mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b, size_t n,
                      mp_limb_t *scratch) {
    const bool square = a == b;
    if (square && n < KARATSUBA_SQR) {
        strips_sqr(r, a, n);
        return;
    }
    if (n < KARATSUBA_MUL) {
        strips_mul(r, a, n, b, n);
        return;
    }
    const size_t half = (n + 1) / 2;
    mp_limb_t *middle = scratch;
    const bool a_negative = subtract_halves(r, a, half, n);
    const bool b_negative = square ? a_negative : subtract_halves(r + half, b, half, n);
    karatsuba(middle, r, square ? r : r + half, half, scratch + 2 * half);
    karatsuba(r, a, b, half, scratch + 2 * half);
    karatsuba(r + 2 * half, a + half, b + half, n - half, scratch + 2 * half);

    mp_limb_t carry = a_negative == b_negative ? -mpn_sub_n(middle, r, middle, 2 * half)
                                               : mpn_add_n(middle, r, middle, 2 * half);
    carry += mpn_add(middle, middle, 2 * half, r + 2 * half, 2 * (n - half));
    carry += mpn_add_n(r + half, r + half, middle, 2 * half);
    mpn_add_1(r + 3 * half, r + 3 * half, 2 * n - 3 * half, carry);
}

/* The longer factor is cut into pieces as long as the shorter. */
static void adx_mul(mp_limb_t *r, const mp_limb_t *a, size_t an, const mp_limb_t *b, size_t bn,
                    mp_limb_t *scratch) {
    if (an < bn) {
        adx_mul(r, b, bn, a, an, scratch);
        return;
    }
    if (bn < KARATSUBA_MUL) {
        strips_mul(r, a, an, b, bn);
        return;
    }
    if (bn >= GMP_PRODUCTS) {
        mpn_mul(r, a, an, b, bn);
        return;
    }
    karatsuba(r, a, b, bn, scratch);
    for (size_t done = bn; done < an; done += bn) {
        const size_t piece = PX_MIN(bn, an - done);
        if (piece == bn) {
            karatsuba(scratch, a + done, b, bn, scratch + 2 * bn);
        } else {
            strips_mul(scratch, b, bn, a + done, piece);
        }
        mpn_add(r + done, scratch, bn + piece, r + done, bn);
    }
}

static void adx_sqr(mp_limb_t *r, const mp_limb_t *a, size_t n, mp_limb_t *scratch) {
    if (n >= GMP_PRODUCTS) {
        mpn_sqr(r, a, n);
    } else {
        karatsuba(r, a, a, n, scratch);
    }
}

static mp_limb_t adx_reduce(mp_limb_t *x, const mp_limb_t *m, size_t n, const mp_limb_t *inverse,
                            size_t t, mp_limb_t *scratch) {
    return t >= REDUCE_BY_PRODUCTS ? px_short_reduce(&px_adx_blocks, x, m, n, inverse, t, scratch)
                                   : strips_reduce(x, m, n, inverse[0], t);
}

const px_blocks px_adx_blocks = {
    adx_mul, adx_sqr, strips_add_row, adx_reduce, REDUCE_BY_PRODUCTS, .row_limbs = 10};

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    (void)config;
    return px_montgomery_create(px_fixed_adx_ops, &px_adx_blocks, modulus);
}

const px_kernel px_montgomery_adx_kernel = {
    .name = "montgomery-adx",
    .summary = "Montgomery's reduction in register strips with two carry chains (x86-64 BMI2, ADX)",
    .kinds = PX_RESIDUES | PX_PRIME_CURVE,
    .features = PX_CPU_ADX,
    .auto_min_bits = 1,
    .auto_max_bits = 65536,
    .superseded_by = {PX_CPU_FMA, 32768},
    .odd_only = true,
    .create = create,
};
