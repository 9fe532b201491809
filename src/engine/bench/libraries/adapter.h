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

/* 0, 1 and 2 for P-256, P-384 and P-521; otherwise -1. */
static inline int nist_curve_index(const parexp_work *work) {
    static const char *const names[] = {"secp256r1", "secp384r1", "secp521r1"};
    for (int i = 0; i < 3; i++) {
        if (strcmp(work->curve, names[i]) == 0) {
            return work->exponent_bits <= work->bits ? i : -1;
        }
    }
    return -1;
}

#endif
