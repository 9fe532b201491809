#include "bench/libraries/built_in.h"

#ifdef PX_HAVE_OPENSSL
#define OPENSSL_SUPPRESS_DEPRECATED /* only the older RSA calls can turn blinding off */
#include <openssl/objects.h>
#include <string.h>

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

/* `name` is that of the equation, whatever a user's file calls it. Two have other names here. */
static EC_GROUP *built_in_group(const char *name) {
    const int nid = strcmp(name, "secp256r1") == 0   ? NID_X9_62_prime256v1
                    : strcmp(name, "secp192r1") == 0 ? NID_X9_62_prime192v1
                                                     : OBJ_sn2nid(name);
    return nid == NID_undef ? NULL : EC_GROUP_new_by_curve_name(nid);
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
    EC_GROUP *group = built_in_group(curve->curve);
    if (group) {
        return group;
    }
    BN_CTX_start(context);
    group = explicit_group(curve, context);
    if (group && curve->gx && curve->order && !set_generator(group, curve, context)) {
        EC_GROUP_free(group);
        group = NULL;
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
