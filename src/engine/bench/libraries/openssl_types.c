#include "bench/libraries/built_in.h"

#ifdef PX_HAVE_OPENSSL
#define OPENSSL_SUPPRESS_DEPRECATED /* only the older RSA calls can turn blinding off */
#include "bench/libraries/openssl_types.h"

bool px_bignum_from_mpz(BIGNUM *r, const mpz_t x) {
    size_t length = 0;
    unsigned char *octets = px_alloc(mpz_size(x), sizeof(mp_limb_t));
    if (!octets) {
        return false;
    }
    mpz_export(octets, &length, 1, 1, 0, 0, x);
    const bool done = r && BN_bin2bn(octets, (int)length, r);
    px_free(octets);
    return done;
}

bool px_bignum_to_mpz(mpz_t r, const BIGNUM *x) {
    unsigned char *octets = px_alloc((size_t)BN_num_bytes(x), 1);
    if (!octets) {
        return false;
    }
    mpz_import(r, (size_t)BN_bn2bin(x, octets), 1, 1, 0, 0, octets);
    px_free(octets);
    return true;
}

/* A number that lasts until the context's frame ends, or NULL. */
static BIGNUM *temporary(const mpz_t x, BN_CTX *context) {
    BIGNUM *r = BN_CTX_get(context);
    return px_bignum_from_mpz(r, x) ? r : NULL;
}

static EC_GROUP *explicit_group(const parexp_work *curve, BN_CTX *context) {
    const BIGNUM *modulus = temporary(curve->modulus, context);
    const BIGNUM *a = temporary(curve->a, context);
    const BIGNUM *b = temporary(curve->b, context);
    if (!modulus || !a || !b) {
        return NULL;
    }
    if (curve->needs & PAREXP_PRIME_CURVES) {
        return EC_GROUP_new_curve_GFp(modulus, a, b, context);
    }
#ifdef OPENSSL_NO_EC2M
    return NULL;
#else
    return EC_GROUP_new_curve_GF2m(modulus, a, b, context);
#endif
}

static bool same_equation(const EC_GROUP *first, const EC_GROUP *second, BN_CTX *context) {
    const EC_GROUP *groups[2] = {first, second};
    BIGNUM *numbers[2][3];
    bool same = EC_GROUP_get_degree(first) == EC_GROUP_get_degree(second);
    BN_CTX_start(context);
    for (int i = 0; same && i < 2; i++) {
        for (int j = 0; j < 3; j++) {
            numbers[i][j] = BN_CTX_get(context);
        }
        same = numbers[i][2] &&
               EC_GROUP_get_curve(groups[i], numbers[i][0], numbers[i][1], numbers[i][2], context);
    }
    for (int j = 0; same && j < 3; j++) {
        same = BN_cmp(numbers[0][j], numbers[1][j]) == 0;
    }
    BN_CTX_end(context);
    return same;
}

/* By equation, not by name: a user's file may give a standard curve any name, or the reverse. */
static EC_GROUP *built_in_twin(const EC_GROUP *group, BN_CTX *context) {
    const size_t count = EC_get_builtin_curves(NULL, 0);
    EC_builtin_curve *list = px_alloc(count, sizeof *list);
    if (!list) {
        return NULL;
    }
    EC_get_builtin_curves(list, count);
    EC_GROUP *twin = NULL;
    for (size_t i = 0; !twin && i < count; i++) {
        twin = EC_GROUP_new_by_curve_name(list[i].nid);
        if (twin && !same_equation(twin, group, context)) {
            EC_GROUP_free(twin);
            twin = NULL;
        }
    }
    px_free(list);
    return twin;
}

/* Only with a known order can OpenSSL run its ladder, the faster method on binary curves. */
static bool set_generator(EC_GROUP *group, const parexp_work *curve, BN_CTX *context) {
    const BIGNUM *x = temporary(curve->gx, context);
    const BIGNUM *y = temporary(curve->gy, context);
    const BIGNUM *order = temporary(curve->order, context);
    const BIGNUM *cofactor = temporary(curve->cofactor, context);
    EC_POINT *generator = EC_POINT_new(group);
    const bool done = x && y && order && cofactor && generator &&
                      EC_POINT_set_affine_coordinates(group, generator, x, y, context) &&
                      EC_GROUP_set_generator(group, generator, order, cofactor);
    EC_POINT_free(generator);
    return done;
}

EC_GROUP *px_openssl_group(const parexp_work *curve, BN_CTX *context) {
    BN_CTX_start(context);
    EC_GROUP *group = explicit_group(curve, context);
    EC_GROUP *twin = group ? built_in_twin(group, context) : NULL;
    const bool has_order = curve->gx && curve->order;
    if (twin || (group && has_order && !set_generator(group, curve, context))) {
        EC_GROUP_free(group);
        group = twin;
    }
    BN_CTX_end(context);
    return group;
}

static BIGNUM *bignum(const mpz_t x) {
    BIGNUM *r = BN_new();
    if (!px_bignum_from_mpz(r, x)) {
        BN_free(r);
        return NULL;
    }
    return r;
}

RSA *px_openssl_key(const parexp_work *work) {
    mpz_t e, dp, dq, q_inverse;
    mpz_inits(e, dp, dq, q_inverse, NULL);
    RSA *key =
        px_is_rsa_key(e, work->exponent, work->factors, work->factor_count) ? RSA_new() : NULL;
    if (key) {
        const mpz_srcptr p = work->factors[0];
        const mpz_srcptr q = work->factors[1];
        mpz_sub_ui(dp, p, 1);
        mpz_mod(dp, work->exponent, dp);
        mpz_sub_ui(dq, q, 1);
        mpz_mod(dq, work->exponent, dq);
        mpz_invert(q_inverse, q, p);
        RSA_set0_key(key, bignum(work->modulus), bignum(e), bignum(work->exponent));
        RSA_set0_factors(key, bignum(p), bignum(q));
        RSA_set0_crt_params(key, bignum(dp), bignum(dq), bignum(q_inverse));
        RSA_blinding_off(key);
    }
    mpz_clears(e, dp, dq, q_inverse, NULL);
    return key;
}
#endif
