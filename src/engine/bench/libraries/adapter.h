/* What the libraries' adapters share. An optional one is built alone, with nothing else of the
 * engine's. */
#ifndef PX_ADAPTER_H
#define PX_ADAPTER_H

#include <string.h>

#include "parexp_contender.h"

/* An adapter's table. Every adapter gives its six calls these names. */
#define PX_ADAPTER(library, work)                                                                  \
    {                                                                                              \
        PAREXP_CONTENDER_HEAD, .name = (library), .version = version, .supports = (work),          \
                               .open = open_library, .load = load, .run = run, .fetch = fetch,     \
                               .close = close_library                                              \
    }

/* Most libraries take fixed-length little-endian numbers. */
enum { LIMB_BYTES = 8 };

static inline size_t limbs_for(size_t bits) {
    return (bits + 63) / 64;
}

/* x must fit. */
static inline void to_limbs(void *limbs, size_t count, mpz_srcptr x) {
    memset(limbs, 0, count * LIMB_BYTES);
    mpz_export(limbs, NULL, -1, LIMB_BYTES, 0, 0, x);
}

static inline void from_limbs(mpz_ptr x, const void *limbs, size_t count) {
    mpz_import(x, count, -1, LIMB_BYTES, 0, 0, limbs);
}

/* 0 to 3 for P-256, P-384, P-521 and SM2; otherwise -1. */
static inline int curve_index(const parexp_work *work) {
    static const char *const names[] = {"secp256r1", "secp384r1", "secp521r1", "SM2"};
    for (int i = 0; i < 4; i++) {
        if (strcmp(work->curve, names[i]) == 0) {
            return work->exponent_bits <= work->bits ? i : -1;
        }
    }
    return -1;
}

/* Whether many terms would take seconds without buckets. A library that has none declines it. */
static inline bool is_too_slow_without_buckets(const parexp_work *work) {
    const double limbs = (double)limbs_for(work->bits);
    const double products = (double)work->terms * (double)work->exponent_bits * (work->a ? 12 : 1);
    return work->terms > 64 && products * limbs * limbs > 3e9;
}

/* Whether every request is a private operation of one RSA key. */
static inline bool is_rsa(mpz_srcptr exponent, const mpz_srcptr *factors, size_t factor_count) {
    return exponent && factor_count == 2 && mpz_cmp(factors[0], factors[1]) != 0 &&
           mpz_size(exponent) > mpz_size(factors[0]);
}

/* That key in the form for CRT: p > q, the exponent modulo p - 1 and q - 1, and 1/q modulo p. */
enum { RSA_P, RSA_Q, RSA_DP, RSA_DQ, RSA_Q_INVERSE, RSA_PARTS };

static inline void get_rsa_part(mpz_ptr r, const parexp_work *work, int part) {
    const bool swapped = mpz_cmp(work->factors[0], work->factors[1]) < 0;
    mpz_set(r, work->factors[(part % 2) ^ swapped]);
    if (part == RSA_Q_INVERSE) {
        mpz_invert(r, work->factors[!swapped], r);
    } else if (part >= RSA_DP) {
        mpz_sub_ui(r, r, 1);
        mpz_mod(r, work->exponent, r);
    }
}

#endif
