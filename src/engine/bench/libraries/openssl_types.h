/* Numbers and curves in OpenSSL's types. Only with PX_HAVE_OPENSSL. */
#ifndef PX_OPENSSL_TYPES_H
#define PX_OPENSSL_TYPES_H

#include <openssl/bn.h>
#include <openssl/ec.h>

#include "parexp_contender.h"

/* Sets r to x >= 0 and returns it. NULL if r is NULL or memory runs out. */
BIGNUM *px_bignum(BIGNUM *r, const mpz_t x);
bool px_bignum_to_mpz(mpz_t r, const BIGNUM *x);

/* OpenSSL's built-in group with this equation, which has its fastest code; else one from explicit
 * parameters; NULL if it refuses them. It leaves numbers in the pool, which has been started. */
EC_GROUP *px_openssl_group(const parexp_work *curve, BN_CTX *pool);

#endif
