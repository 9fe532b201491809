/* SHA-256 (FIPS 180-4), by which a manifest identifies the files that were loaded. */
#include <endian.h>
#include <string.h>

#include "bench/libraries/library.h"

enum { BLOCK = 64, ROUNDS = 64, WORDS = 8 };

/* The standard's constants: the first 32 bits of the fractional parts of the primes' roots. */
static void roots_of_primes(uint32_t *words, size_t count, unsigned long degree) {
    PX_INTEGERS(prime, root);
    for (size_t i = 0; i < count; i++) {
        mpz_nextprime(prime, prime);
        mpz_mul_2exp(root, prime, 32 * degree);
        mpz_root(root, root, degree);
        words[i] = (uint32_t)mpz_get_ui(root);
    }
}

static uint32_t rotate(uint32_t x, int n) {
    return x >> n | x << (32 - n);
}

static void compress(uint32_t *state, const uint32_t *constants, const unsigned char *block) {
    uint32_t w[ROUNDS];
    uint32_t v[WORDS];
    memcpy(w, block, BLOCK);
    memcpy(v, state, sizeof v);
    for (int i = 0; i < ROUNDS; i++) {
        if (i < 16) {
            w[i] = be32toh(w[i]);
        } else {
            w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) +
                   w[i - 7] + (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
        }
        const uint32_t t1 = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                            ((v[4] & v[5]) ^ (~v[4] & v[6])) + constants[i] + w[i];
        const uint32_t t2 = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                            ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        v[7] = v[6], v[6] = v[5], v[5] = v[4], v[4] = v[3] + t1;
        v[3] = v[2], v[2] = v[1], v[1] = v[0], v[0] = t1 + t2;
    }
    for (int i = 0; i < WORDS; i++) {
        state[i] += v[i];
    }
}

bool px_sha256_of(px_sha256 *hash, FILE *in) {
    uint32_t constants[ROUNDS];
    uint32_t state[WORDS];
    roots_of_primes(constants, ROUNDS, 3);
    roots_of_primes(state, WORDS, 2);
    unsigned char tail[2 * BLOCK];
    uint64_t bytes = 0;
    size_t used = 0;
    while ((used = fread(tail, 1, BLOCK, in)) == BLOCK) {
        compress(state, constants, tail);
        bytes += BLOCK;
    }
    const uint64_t bits = htobe64(8 * (bytes + used));
    const size_t padded = used < BLOCK - sizeof bits ? BLOCK : 2 * BLOCK;
    memset(tail + used, 0, padded - used);
    tail[used] = 0x80;
    memcpy(tail + padded - sizeof bits, &bits, sizeof bits);
    for (size_t at = 0; at < padded; at += BLOCK) {
        compress(state, constants, tail + at);
    }
    for (size_t i = 0; i < WORDS; i++) {
        snprintf(hash->hex + 8 * i, 9, "%08x", (unsigned)state[i]);
    }
    return !ferror(in);
}
