#include "arith/group/prime/fp.h"

#include "arith/group/prime/fixed/fixed.h"

static void field_mul(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    f->field->ops->mul(f->field, r, a, b, 1);
}

static void field_sqr(const px_fp *f, mp_limb_t *r, const mp_limb_t *a) {
    f->field->ops->mul(f->field, r, a, NULL, 1);
}

static void field_add(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    const mp_size_t n = (mp_size_t)f->limbs;
    if (mpn_add_n(r, a, b, n) || mpn_cmp(r, f->p, n) >= 0) {
        mpn_sub_n(r, r, f->p, n);
    }
}

static void field_sub(const px_fp *f, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    const mp_size_t n = (mp_size_t)f->limbs;
    if (mpn_sub_n(r, a, b, n)) {
        mpn_add_n(r, r, f->p, n);
    }
}

static void field_half(const px_fp *f, mp_limb_t *r, const mp_limb_t *a) {
    const mp_size_t n = (mp_size_t)f->limbs;
    const mp_limb_t carry = mpn_cnd_add_n(a[0] & 1, r, a, f->p, n);
    mpn_rshift(r, r, n, 1);
    r[n - 1] |= carry << (GMP_NUMB_BITS - 1);
}

static const px_fp_element plain_one = {1};

void px_fp_set_prime(px_fp *f, const mpz_t p) {
    f->limbs = mpz_size(p);
    px_limbs_from_mpz(f->p, f->limbs, p);
    f->minus_inverse = -px_limb_inverse(f->p[0]);
}

bool px_fp_init(px_fp *f, void *owner, const mpz_t p, const px_group_config *config) {
    px_fp_set_prime(f, p);
    f->counts = config->counts;
    if (!config->kernel->create) {
        px_fixed_init(f, config->kernel);
        return true;
    }
    f->field = px_own(owner, px_field_create(config->kernel, p, &config->field));
    if (!f->field) {
        return false;
    }
    f->ops = (px_fp_ops){field_mul, field_sqr, field_add, field_sub, field_half};
    px_fp_encode(f, f->one, plain_one);
    px_fp_encode(f, f->r_squared, f->one);
    return true;
}

void px_fp_encode(const px_fp *f, mp_limb_t *r, const mp_limb_t *x) {
    if (f->field) {
        f->field->ops->encode(f->field, r, x);
    } else {
        f->ops.mul(f, r, x, f->r_squared);
    }
}

void px_fp_encode_mpz(const px_fp *f, mp_limb_t *r, const mpz_t x) {
    px_fp_element plain;
    px_limbs_from_mpz(plain, f->limbs, x);
    px_fp_encode(f, r, plain);
}

void px_fp_decode(const px_fp *f, mp_limb_t *x, const mp_limb_t *a) {
    if (f->field) {
        f->field->ops->decode(f->field, x, a);
    } else {
        f->ops.mul(f, x, a, plain_one);
    }
}
