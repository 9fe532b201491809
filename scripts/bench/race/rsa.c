#include "rsa.h"

#ifdef PX_HAVE_OPENSSL
#define OPENSSL_SUPPRESS_DEPRECATED /* only the older calls can turn blinding off */
#include <openssl/rsa.h>
#include <string.h>

#include "bench/libraries/openssl_types.h"

typedef struct {
    RSA *key;
    int bytes;
    bool ok;
    unsigned char text[]; /* the input, and then the output */
} state;

static BIGNUM *bignum(const mpz_t x) {
    BIGNUM *r = BN_new();
    return r && px_bignum_from_mpz(r, x) ? r : NULL;
}

static BIGNUM *inverse(const mpz_t x, const mpz_t modulus) {
    mpz_t r;
    mpz_init(r);
    mpz_invert(r, x, modulus);
    BIGNUM *converted = bignum(r);
    mpz_clear(r);
    return converted;
}

/* Blinding is off, since parexp does none. */
static void *open_key(const parexp_work *work, parexp_routine *routine) {
    const int bytes = (int)px_ceil_div(work->bits, 8);
    state *s = work->factor_count == 2 && work->batch == 1
                   ? px_alloc(1, sizeof *s + 2 * (size_t)bytes)
                   : NULL;
    if (!s) {
        return NULL;
    }
    const mpz_srcptr p = work->factors[0];
    const mpz_srcptr q = work->factors[1];
    mpz_t e, p_units, q_units, units;
    mpz_inits(e, p_units, q_units, units, NULL);
    mpz_set_ui(e, RSA_PUBLIC_EXPONENT);
    mpz_sub_ui(p_units, p, 1);
    mpz_sub_ui(q_units, q, 1);
    mpz_mul(units, p_units, q_units);
    *s = (state){RSA_new(), bytes, false};
    RSA_set0_key(s->key, bignum(work->modulus), bignum(e), inverse(e, units));
    RSA_set0_factors(s->key, bignum(p), bignum(q));
    RSA_set0_crt_params(s->key, inverse(e, p_units), inverse(e, q_units), inverse(q, p));
    RSA_blinding_off(s->key);
    mpz_clears(e, p_units, q_units, units, NULL);
    *routine = (parexp_routine){"RSA_private_decrypt without blinding", .constant_time = true};
    return s;
}

static void load(void *opened, size_t index, const parexp_term *term) {
    (void)index;
    state *s = opened;
    memset(s->text, 0, (size_t)s->bytes);
    mpz_export(s->text + s->bytes - px_ceil_div(px_bit_length(term->x), 8), NULL, 1, 1, 0, 0,
               term->x);
}

static void run(void *opened, size_t first, size_t count) {
    (void)first;
    (void)count;
    state *s = opened;
    s->ok = RSA_private_decrypt(s->bytes, s->text, s->text + s->bytes, s->key, RSA_NO_PADDING) > 0;
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    (void)index;
    const state *s = opened;
    mpz_import(result->x, (size_t)s->bytes, 1, 1, 0, 0, s->text + s->bytes);
    return s->ok;
}

static void close_key(void *opened) {
    RSA_free(((state *)opened)->key);
    px_free(opened);
}

const px_peer *race_rsa_peer(void) {
    static px_peer peer;
    peer = *px_peer_find("openssl");
    peer.calls = (parexp_contender){PAREXP_CONTENDER_HEAD,
                                    .supports = PAREXP_MODEXP,
                                    .open = open_key,
                                    .load = load,
                                    .run = run,
                                    .fetch = fetch,
                                    .close = close_key};
    return &peer;
}
#else
const px_peer *race_rsa_peer(void) {
    return NULL;
}
#endif
