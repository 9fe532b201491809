/* Sixteen digits make a chunk, which is converted as two words of eight characters. A hexadecimal
 * chunk is a limb. Decimal chunks and limbs turn into each other by a table of the powers of one
 * radix, written in the other: each place is then one sum of independent products, where GMP has a
 * chain of divisions. That takes quadratic time, so longer numbers are left to GMP. */
#include "io/digits.h"

#include <endian.h>
#include <pthread.h>
#include <string.h>

/* MOST_LIMBS fit MOST_CHUNKS, and one chunk fewer fits MOST_LIMBS. */
enum { CHUNK = 16, MOST_LIMBS = 130, MOST_CHUNKS = 157 };
#define RADIX UINT64_C(10000000000000000)
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static uint64_t limbs_of_tens[MOST_LIMBS][MOST_CHUNKS];  /* [j][i]: limb j of RADIX^i */
static uint64_t chunks_of_twos[MOST_CHUNKS][MOST_LIMBS]; /* [j][i]: chunk j of 2^(64 i) */
static pthread_once_t tables_filled = PTHREAD_ONCE_INIT;

/* Returns the remainder, and leaves the quotient, for a sum below 2^125. 2^117/RADIX fits a word,
 * and the estimate that it gives is short by less than 720, so what remains fits a word too. */
static inline uint64_t divide_by_radix(__uint128_t *sum) {
    const __uint128_t reciprocal = (uint64_t)(((__uint128_t)1 << 117) / RADIX);
    const __uint128_t estimate = (uint64_t)(*sum >> 62) * reciprocal >> 55;
    const uint64_t rest = (uint64_t)*sum - (uint64_t)estimate * RADIX;
    *sum = estimate + rest / RADIX;
    return rest % RADIX;
}

static void fill_tables(void) {
    limbs_of_tens[0][0] = chunks_of_twos[0][0] = 1;
    for (size_t i = 1; i < MOST_CHUNKS; i++) {
        __uint128_t tens = 0, twos = 0;
        for (size_t j = 0; j < MOST_LIMBS; j++, tens >>= 64) {
            tens += (__uint128_t)limbs_of_tens[j][i - 1] * RADIX;
            limbs_of_tens[j][i] = (uint64_t)tens;
        }
        for (size_t j = 0; j < MOST_CHUNKS && i < MOST_LIMBS; j++) {
            twos += (__uint128_t)chunks_of_twos[j][i - 1] << 64;
            chunks_of_twos[j][i] = divide_by_radix(&twos);
        }
    }
}

/* Each product is below 2^118. */
static inline __uint128_t dot_product(const uint64_t *a, const uint64_t *b, size_t first,
                                      size_t end) {
    __uint128_t sum = 0;
#pragma GCC unroll 4
    for (size_t i = first; i < end; i++) {
        sum += (__uint128_t)a[i] * b[i];
    }
    return sum;
}

bool px_are_digits(const char *text, size_t length, int base) {
    typedef unsigned char bytes __attribute__((vector_size(CHUNK)));
    const unsigned char letters = (unsigned char)(base - 10);
    char padded[CHUNK];
    if (length > 0 && length < CHUNK) {
        text = memcpy(memset(padded, '0', CHUNK), text, length);
        length = CHUNK;
    }
    bytes bad = {0};
    for (size_t at = 0; at < length; at += CHUNK) {
        bytes v;
        memcpy(&v, text + PX_MIN(at, length - CHUNK), CHUNK);
        bad |= (bytes)((v - '0' >= 10) & ((v | 0x20) - 'a' >= letters));
    }
    uint64_t halves[2];
    memcpy(halves, &bad, CHUNK);
    return length > 0 && !(halves[0] | halves[1]);
}

/* Neighbours join into 2, 4 and then 8 digits. Only letters have bit 6. */
static inline uint64_t read_eight(const char *digits, uint64_t base) {
    uint64_t v;
    memcpy(&v, digits, 8);
    v = be64toh(v);
    v = (v & EACH_BYTE(15)) + (base == 16 ? 9 * (v >> 6 & EACH_BYTE(1)) : 0);
    v -= (v >> 8 & 0x00ff00ff00ff00ff) * (0x100 - base);
    v -= (v >> 16 & 0x0000ffff0000ffff) * (0x10000 - base * base);
    return v - (v >> 32) * (0x100000000 - base * base * base * base);
}

/* The lowest chunk comes first. */
static inline void read_chunks(uint64_t *r, const char *digits, size_t length, uint64_t base) {
    const uint64_t half = base == 16 ? 0x100000000 : 100000000;
    for (; length >= CHUNK; length -= CHUNK) {
        *r++ = read_eight(digits + length - CHUNK, base) * half +
               read_eight(digits + length - CHUNK / 2, base);
    }
    for (uint64_t top = 0; length > 0; length--, digits++) {
        *r = top = top * base + (*digits & 15U) + 9 * (*digits >> 6 & 1U);
    }
}

void px_digits_read(mpz_t r, const char *digits, size_t length, int base) {
    const size_t count = px_ceil_div(length, CHUNK);
    if (base == 16) {
        read_chunks(mpz_limbs_write(r, (mp_size_t)count), digits, length, 16);
        mpz_limbs_finish(r, (mp_size_t)count);
    } else if (count >= MOST_CHUNKS) {
        mpz_set_str(r, digits, base);
    } else {
        uint64_t chunks[MOST_CHUNKS];
        read_chunks(chunks, digits, length, 10);
        pthread_once(&tables_filled, fill_tables);
        /* A chunk holds less than 5/6 of a limb, and RADIX^i starts with i/4 zero limbs. */
        const size_t n = px_ceil_div(5 * count, 6);
        mp_limb_t *limbs = mpz_limbs_write(r, (mp_size_t)n);
        __uint128_t sum = 0;
        for (size_t j = 0; j < n; j++, sum >>= 64) {
            sum += dot_product(chunks, limbs_of_tens[j], 6 * j / 5, PX_MIN(4 * j + 4, count));
            limbs[j] = (mp_limb_t)sum;
        }
        mpz_limbs_finish(r, (mp_size_t)n);
    }
}

/* The reverse of read_eight. 10486/2^20 and 103/2^10 divide by 100 and 10 in these ranges. */
static inline void write_eight(char *out, uint64_t v, uint64_t base) {
    v += (base == 16 ? v >> 16 : v / 10000) * (0x100000000 - base * base * base * base);
    v += ((base == 16 ? v >> 8 : v * 10486 >> 20) & 0x000000ff000000ff) * (0x10000 - base * base);
    v += ((base == 16 ? v >> 4 : v * 103 >> 10) & 0x000f000f000f000f) * (0x100 - base);
    v += base == 16 ? ('a' - '0' - 10) * ((v + EACH_BYTE(6)) >> 4 & EACH_BYTE(1)) : 0;
    v = htobe64(v + EACH_BYTE('0'));
    memcpy(out, &v, 8);
}

static inline char *write_chunk(char *out, uint64_t chunk, uint64_t base) {
    const uint64_t half = base == 16 ? 0x100000000 : 100000000;
    write_eight(out, chunk / half, base);
    write_eight(out + CHUNK / 2, chunk % half, base);
    return out + CHUNK;
}

/* The top chunk is not 0. */
static inline char *write_chunks(char *out, const uint64_t *chunks, size_t count, uint64_t base) {
    char top[CHUNK + 1] = "";
    write_chunk(top, chunks[--count], base);
    out = stpcpy(out, top + strspn(top, "0"));
    while (count > 0) {
        out = write_chunk(out, chunks[--count], base);
    }
    return out;
}

char *px_digits_write(char *out, const mpz_t x, int base, size_t least) {
    const size_t n = mpz_size(x);
    const mp_limb_t *limbs = mpz_limbs_read(x);
    if (base == 16 || n == 0) {
        const size_t zeros = least - PX_MIN(least, px_ceil_div(px_bit_length(x), 4));
        out = (char *)memset(out, '0', zeros) + zeros;
        return n ? write_chunks(out, limbs, n, 16) : out;
    }
    if (n > MOST_LIMBS) {
        return out + strlen(mpz_get_str(out, base, x));
    }
    pthread_once(&tables_filled, fill_tables);
    uint64_t chunks[MOST_CHUNKS];
    size_t count = 0;
    /* A chunk holds more than 53 bits. */
    for (__uint128_t sum = 0; 53 * count < 64 * n && count < MOST_CHUNKS; count++) {
        sum += dot_product(limbs, chunks_of_twos[count], px_ceil_div(53 * count, 64), n);
        chunks[count] = divide_by_radix(&sum);
    }
    return write_chunks(out, chunks, px_used_limbs(chunks, count, 1), 10);
}
