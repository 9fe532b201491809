/* A modulus 2^s * o with o odd, on a kernel that needs an odd one. An element is the kernel's
 * element modulo o (nothing if o is 1), then a value modulo B^ceil(s / 64), of at least one limb.
 * Decoding joins the two by the Chinese remainder theorem. */
#include <string.h>

#include "arith/field/fixed/inline.h"
#include "arith/field/kernels.h"

typedef struct {
    px_field field;
    px_field *odd; /* NULL if o is 1 */
    const px_blocks *blocks;
    size_t low_at;      /* where the part modulo 2^s starts in an element */
    size_t low_limbs;   /* its length */
    mp_limb_t top_mask; /* the bits of its last limb that lie below 2^s */
    mp_limb_t *inverse; /* -1/o mod B^low_limbs */
    mp_limb_t *residue; /* each of these three has value_limbs + 1 limbs */
    mp_limb_t *work;
    mp_limb_t *multiplier;
} even_field;

static void encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    even_field *self = (even_field *)field;
    if (self->odd) {
        mpn_tdiv_qr(self->work, self->residue, 0, x, field->value_limbs, self->odd->modulus,
                    self->odd->value_limbs);
    }
    memmove(r + self->low_at, x, self->low_limbs * sizeof *r);
    if (self->odd) {
        self->odd->ops->encode(self->odd, r, self->residue);
    }
}

/* x = residue + o * ((low - residue) / o mod 2^s). */
static void decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    even_field *self = (even_field *)field;
    const size_t n = field->value_limbs;
    const size_t low_limbs = self->low_limbs;
    memset(self->residue, 0, n * sizeof *x);
    if (self->odd) {
        self->odd->ops->decode(self->odd, self->residue, a);
    }
    mpn_sub_n(self->work, self->residue, a + self->low_at, low_limbs);
    px_short_low(self->blocks, self->multiplier, self->work, self->inverse, low_limbs,
                 self->field.scratch);
    self->multiplier[low_limbs - 1] &= self->top_mask;
    memset(self->work, 0, n * sizeof *x);
    const mp_limb_t one = 1;
    self->blocks->mul(self->work, self->odd ? self->odd->modulus : &one,
                      self->odd ? self->odd->value_limbs : 1, self->multiplier, low_limbs,
                      self->field.scratch);
    mpn_add_n(x, self->work, self->residue, n);
}

/* r = a * b mod B^n, column by column, in a sum of three limbs. A square adds each cross product
 * twice. */
PX_CHAIN void low_product(size_t n, bool square, mp_limb_t *r, const mp_limb_t *a,
                          const mp_limb_t *b) {
    __uint128_t sum = 0;
    PX_UNROLLED for (size_t k = 0; k < n; k++) {
        mp_limb_t top = 0;
        const size_t last = square ? k / 2 : k;
        PX_UNROLLED for (size_t i = 0; i <= last; i++) {
            const __uint128_t term = (__uint128_t)a[i] * b[k - i];
            top += __builtin_add_overflow(sum, term, &sum);
            if (square && 2 * i != k) {
                top += __builtin_add_overflow(sum, term, &sum);
            }
        }
        r[k] = (mp_limb_t)sum;
        sum = sum >> GMP_NUMB_BITS | (__uint128_t)top << GMP_NUMB_BITS;
    }
}

PX_CHAIN void fixed_chain(size_t n, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                          size_t times) {
    for (; times > 0; times--, a = r) {
        mp_limb_t product[PX_FIXED_MAX_LIMBS];
        if (b) {
            low_product(n, false, product, a, b);
        } else {
            low_product(n, true, product, a, a);
        }
        PX_UNROLLED for (size_t i = 0; i < n; i++) {
            r[i] = product[i];
        }
    }
}

#define DEFINE_LENGTH(n)                                                                           \
    static void chain_##n(mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b, size_t times) {    \
        fixed_chain(n, r, a, b, times);                                                            \
    }
#define NAME_OF_LENGTH(n) chain_##n,

PX_EACH_FIXED_LENGTH(DEFINE_LENGTH)

/* Entry n - 1 is `mul` on the parts modulo 2^s, unrolled for n limbs. */
typedef void low_chain(mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b, size_t times);
static low_chain *const low_chains[] = {PX_EACH_FIXED_LENGTH(NAME_OF_LENGTH)};

/* r = a * b mod B^n. The square of a takes a whole square and a short product of half the length.
 */
static void mul_low(even_field *self, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    const size_t n = self->low_limbs;
    if (a != b) {
        px_short_low(self->blocks, self->work, a, b, n, self->field.scratch);
    } else {
        const size_t half = px_ceil_div(n, 2);
        self->blocks->sqr(self->work, a, half, self->field.scratch);
        px_short_low(self->blocks, self->multiplier, a, a + half, n - half, self->field.scratch);
        mpn_addmul_1(self->work + half, self->multiplier, n - half, 2);
    }
    memcpy(r, self->work, n * sizeof *r);
}

static void mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                size_t times) {
    even_field *self = (even_field *)field;
    if (self->odd) {
        self->odd->ops->mul(self->odd, r, a, b, times);
    }
    r += self->low_at;
    a += self->low_at;
    b = b ? b + self->low_at : NULL;
    if (self->low_limbs <= PX_FIXED_MAX_LIMBS) {
        low_chains[self->low_limbs - 1](r, a, b, times);
        return;
    }
    for (; times > 0; times--, a = r) {
        mul_low(self, r, a, b ? b : a);
    }
}

px_field *px_even_create(const px_kernel *kernel, const mpz_t modulus,
                         const px_field_config *config) {
    static const px_field_ops ops = {encode, decode, mul};
    const size_t n = mpz_size(modulus), twos = mpz_scan1(modulus, 0);
    even_field *self =
        px_field_alloc(sizeof *self, &ops, modulus, 0, 4 * (n + 1), px_blocks_scratch(n));
    if (!self) {
        return NULL;
    }
    self->inverse = self->field.own;
    self->residue = self->inverse + n + 1;
    self->work = self->residue + n + 1;
    self->multiplier = self->work + n + 1;
    PX_INTEGERS(odd_part);
    mpz_fdiv_q_2exp(odd_part, modulus, twos);
    self->odd =
        mpz_cmp_ui(odd_part, 1) != 0 ? px_own(self, kernel->create(odd_part, config)) : NULL;
    self->blocks = px_best_blocks();
    self->low_at = self->odd ? self->odd->limbs : 0;
    self->low_limbs = PX_MAX(px_limbs_for(twos), 1);
    self->top_mask = twos ? GMP_NUMB_MAX >> (self->low_limbs * GMP_NUMB_BITS - twos) : 0;
    self->field.limbs = self->low_at + self->low_limbs;
    px_negated_inverse(self->inverse, self->low_limbs, odd_part);
    return px_if_complete(self);
}
