/* Numbers and curves in OpenSSL's types. Only with PX_HAVE_OPENSSL. */
#ifndef PX_OPENSSL_TYPES_H
#define PX_OPENSSL_TYPES_H

#include <openssl/bn.h>
#include <openssl/ec.h>
#include <openssl/rsa.h>

#include "parexp_contender.h"

/* x >= 0. Both are false when memory runs out. */
bool px_bignum_from_mpz(BIGNUM *r, const mpz_t x);
bool px_bignum_to_mpz(mpz_t r, const BIGNUM *x);

/* OpenSSL's built-in group with this equation, which has its fastest code; else one from explicit
 * parameters; NULL if it refuses them. */
EC_GROUP *px_openssl_group(const parexp_work *curve, BN_CTX *context);

/* The private key whose exponent and factors the work has, or NULL. Blinding is off, since parexp
 * does none. */
RSA *px_openssl_key(const parexp_work *work);

#endif
