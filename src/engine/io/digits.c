/* Sixteen digits make a chunk, which is converted in one vector of any processor. A hexadecimal
 * chunk is a limb. Decimal chunks and limbs turn into each other by a table of the powers of one
 * radix, written in the other: each place is then one sum of independent products, where GMP has a
 * chain of divisions. That takes quadratic time, so longer numbers are left to GMP. */
#include "io/digits.h"

#include <pthread.h>
#include <string.h>

/* MOST_LIMBS fit MOST_CHUNKS, and one chunk fewer fits MOST_LIMBS. */
enum { CHUNK = 16, MOST_LIMBS = 130, MOST_CHUNKS = 157 };
#define RADIX UINT64_C(10000000000000000)
#define FOR_EACH_BASE static inline __attribute__((always_inline))

/* A chunk, as lanes of one, two, four and eight digits. */
typedef uint8_t ones __attribute__((vector_size(CHUNK), aligned(1), may_alias));
typedef int8_t signed_ones __attribute__((vector_size(CHUNK)));
typedef uint16_t twos __attribute__((vector_size(CHUNK)));
typedef uint32_t fours __attribute__((vector_size(CHUNK)));
typedef uint64_t eights __attribute__((vector_size(CHUNK)));
/* How far up in a lane the half lies that comes first in memory, or second. */
#define FIRST(half_bits) (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? (half_bits) : 0)
#define SECOND(half_bits) ((half_bits)-FIRST(half_bits))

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
        __uint128_t limb = 0, chunk = 0;
        for (size_t j = 0; j < MOST_LIMBS; j++, limb >>= 64) {
            limb += (__uint128_t)limbs_of_tens[j][i - 1] * RADIX;
            limbs_of_tens[j][i] = (uint64_t)limb;
        }
        for (size_t j = 0; j < MOST_CHUNKS && i < MOST_LIMBS; j++) {
            chunk += (__uint128_t)chunks_of_twos[j][i - 1] << 64;
            chunks_of_twos[j][i] = divide_by_radix(&chunk);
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

/* The lanes that are not among the `count` characters from `first` on. */
static inline signed_ones outside(ones v, uint8_t first, int count) {
    return (signed_ones)(v + (uint8_t)(128 - first)) > (int8_t)(count - 129);
}

static inline signed_ones non_digits(const char *text, int base) {
    const ones v = *(const ones *)text;
    return base == 16 ? outside(v, '0', 10) & outside(v | 0x20, 'a', 6) : outside(v, '0', 10);
}

bool px_are_digits(const char *text, size_t length, int base) {
    char padded[CHUNK];
    const char *last =
        length < CHUNK ? memcpy(memset(padded, '0', CHUNK), text, length) : text + length - CHUNK;
    signed_ones bad = non_digits(last, base);
    for (size_t at = 0; base == 16 && at + CHUNK < length; at += CHUNK) {
        bad |= non_digits(text + at, 16);
    }
    for (size_t at = 0; base == 10 && at + CHUNK < length; at += CHUNK) {
        bad |= non_digits(text + at, 10);
    }
    return length > 0 && !(((eights)bad)[0] | ((eights)bad)[1]);
}

/* Neighbours join into 2, 4, 8 and then 16 digits. */
FOR_EACH_BASE uint64_t read_chunk(const char *digits, uint16_t base) {
    const uint64_t square = (uint64_t)base * base, fourth = square * square;
    const ones text = *(const ones *)digits;
    twos v = (twos)((text & 15) + (base == 16 ? (ones)((signed_ones)text > '9') & 9 : text & 0));
    v = (v >> FIRST(8) & 0xff) * base + (v >> SECOND(8) & 0xff);
    v = (twos)((fours)v >> FIRST(16) & 0xffff) * (uint16_t)square +
        (twos)((fours)v >> SECOND(16) & 0xffff);
    const fours w = (fours)v;
    return (w[0] * fourth + w[1]) * fourth * fourth + w[2] * fourth + w[3];
}

/* The lowest chunk comes first. */
FOR_EACH_BASE void read_chunks(uint64_t *r, const char *digits, size_t length, uint16_t base) {
    for (; length >= CHUNK; length -= CHUNK) {
        *r++ = read_chunk(digits + length - CHUNK, base);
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

FOR_EACH_BASE char *write_chunk(char *out, uint64_t chunk, uint16_t base) {
    const uint16_t square = base * base;
    const uint64_t fourth = (uint64_t)square * square;
    const uint32_t high = chunk / (fourth * fourth), low = chunk % (fourth * fourth);
    twos v = (twos)(eights){high / fourth << FIRST(32) | high % fourth << SECOND(32),
                            low / fourth << FIRST(32) | low % fourth << SECOND(32)};
    v = (twos)((fours)(v / square) << FIRST(16) | (fours)(v % square) << SECOND(16));
    const ones digits = (ones)(v / base << FIRST(8) | v % base << SECOND(8));
    const ones letters = (ones)((signed_ones)digits > 9) & ('a' - '0' - 10);
    *(ones *)out = base == 16 ? digits + '0' + letters : digits + '0';
    return out + CHUNK;
}

/* The top chunk is not 0. */
FOR_EACH_BASE char *write_chunks(char *out, const uint64_t *chunks, size_t count, uint16_t base) {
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
