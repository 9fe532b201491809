#include "bench/libraries/built_in.h"

#ifdef PX_HAVE_OPENSSL
#include <openssl/objects.h>
#include <string.h>

#include "bench/libraries/openssl_types.h"

BIGNUM *px_bignum(BIGNUM *r, const mpz_t x) {
    size_t length = 0;
    unsigned char *octets = r ? px_alloc(mpz_size(x), sizeof(mp_limb_t)) : NULL;
    if (octets) {
        mpz_export(octets, &length, 1, 1, 0, 0, x);
    }
    r = octets ? BN_bin2bn(octets, (int)length, r) : NULL;
    px_free(octets);
    return r;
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

static EC_GROUP *explicit_group(const parexp_work *curve, BN_CTX *pool) {
    const BIGNUM *modulus = px_bignum(BN_CTX_get(pool), curve->modulus);
    const BIGNUM *a = px_bignum(BN_CTX_get(pool), curve->a);
    const BIGNUM *b = px_bignum(BN_CTX_get(pool), curve->b);
    if (!modulus || !a || !b) {
        return NULL;
    }
    if (curve->needs & PAREXP_PRIME_CURVES) {
        return EC_GROUP_new_curve_GFp(modulus, a, b, pool);
    }
#ifdef OPENSSL_NO_EC2M
    return NULL;
#else
    return EC_GROUP_new_curve_GF2m(modulus, a, b, pool);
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
static bool set_generator(EC_GROUP *group, const parexp_work *curve, BN_CTX *pool) {
    const BIGNUM *x = px_bignum(BN_CTX_get(pool), curve->gx);
    const BIGNUM *y = px_bignum(BN_CTX_get(pool), curve->gy);
    const BIGNUM *order = px_bignum(BN_CTX_get(pool), curve->order);
    const BIGNUM *cofactor = px_bignum(BN_CTX_get(pool), curve->cofactor);
    EC_POINT *generator = EC_POINT_new(group);
    const bool done = x && y && order && cofactor && generator &&
                      EC_POINT_set_affine_coordinates(group, generator, x, y, pool) &&
                      EC_GROUP_set_generator(group, generator, order, cofactor);
    EC_POINT_free(generator);
    return done;
}

EC_GROUP *px_openssl_group(const parexp_work *curve, BN_CTX *pool) {
    EC_GROUP *group = built_in_group(curve->curve);
    if (group) {
        return group;
    }
    group = explicit_group(curve, pool);
    if (group && curve->gx && curve->order && !set_generator(group, curve, pool)) {
        EC_GROUP_free(group);
        group = NULL;
    }
    return group;
}
#endif
