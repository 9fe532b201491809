/* The functions of a px_ntt_ops, for any vector width. The forward transform is Cooley and Tukey's
 * with one twiddle for each block, in bit-reversed order. The way back is its transpose, which uses
 * the same twiddles and gives the coefficients in reverse.
 *
 * Residues are reduced lazily. Call a level by the base-2 logarithm of its butterflies' span.
 * Forward, a value grows by at most 2p in a level and is shrunk in every sixth, so it stays below
 * 14p, and ends below 4p. On the way back it starts below 2p, doubles in a level and is shrunk in
 * every third, so it stays below 16p < 2^52.
 *
 * The including file first defines:
 *   TARGET, INLINE, UNROLLED, LANES      attributes, a loop pragma and the vector width
 *   residues, ring, factor               a vector; a prime's constants; a fixed multiplier
 *   enter(), leave(mode)                 what surrounds the arithmetic
 *   ring_of(p), all(x), load, store      x < p
 *   factor_of(ring, w)                   for reduced residues w; its members are value, companion
 *   load_repeated(words, period)         the first `period` words, again and again
 *   from_limbs(ring, limbs)              below 1.01p
 *   add(x, y), sub(ring, x, y, k)        y < kp
 *   times(ring, x, factor)               below 2p
 *   product(ring, x, y)                  over 2^PRODUCT_SHIFT, of values below 4p; below 2p
 *   shrink(ring, x), reduce(ring, x)     to below 1.01p, and into [0, p)
 *   interleave(&x, &y), deinterleave(&x, &y), reverse(x)
 *   store_coefficients(r, at, digits, primes)   from Garner's digits */
#ifndef PX_NTT_TRANSFORM_TEMPLATE_H
#define PX_NTT_TRANSFORM_TEMPLATE_H

enum {
    LEAF_LEVELS = LANES == 8 ? 4 : 3, /* are done in registers, on pairs of vectors */
    LEAF_PAIRS = 4,                   /* at once, to cover the latency */
    CACHED_WORDS = 2048               /* a block that stays in the first-level cache */
};

INLINE factor twiddle(const px_ntt_prime *prime, size_t index, size_t period) {
    return (factor){load_repeated(prime->twiddles + index, period),
                    load_repeated(prime->companions + index, period)};
}

INLINE bool shrinks(bool forward, unsigned level) {
    return forward ? level % 6 == 0 : level % 3 == 2;
}

INLINE void butterfly(const ring *f, residues *x, residues *y, factor w, bool forward,
                      bool shrinking) {
    if (forward) {
        const residues kept = shrinking ? shrink(f, *x) : *x;
        const residues turned = times(f, *y, w);
        *x = add(kept, turned);
        *y = sub(f, kept, turned, 2);
    } else {
        const residues sum = add(*x, *y);
        *y = times(f, sub(f, *x, *y, 8), w);
        *x = shrinking ? shrink(f, sum) : sum;
    }
}

/* One level of `blocks` adjacent blocks, of which the first has twiddle number `index`. */
INLINE void run_level(const px_ntt_prime *prime, mp_limb_t *a, size_t span, size_t blocks,
                      size_t index, bool forward, bool shrinking) {
    const ring f = ring_of(prime->p);
    const px_ntt_prime tables = *prime;
    for (size_t block = 0; block < blocks; block++, a += 2 * span) {
        const factor w = twiddle(&tables, index + block, 1);
        for (size_t i = 0; i < span; i += 2 * LANES) {
            UNROLLED for (size_t j = 0; j < 2 * LANES; j += LANES) {
                residues x = load(a + i + j);
                residues y = load(a + i + j + span);
                butterfly(&f, &x, &y, w, forward, shrinking);
                store(a + i + j, x);
                store(a + i + j + span, y);
            }
        }
    }
}

/* Each branch is compiled for its own kind of butterfly. */
static TARGET void level_of(const px_ntt_prime *prime, mp_limb_t *a, size_t words, size_t index,
                            size_t span, bool forward) {
    const unsigned level = (unsigned)__builtin_ctzl(span);
    const size_t blocks = words >> (level + 1);
    const bool shrinking = shrinks(forward, level);
    if (forward && shrinking) {
        run_level(prime, a, span, blocks, index * blocks, true, true);
    } else if (forward) {
        run_level(prime, a, span, blocks, index * blocks, true, false);
    } else if (shrinking) {
        run_level(prime, a, span, blocks, index * blocks, false, true);
    } else {
        run_level(prime, a, span, blocks, index * blocks, false, false);
    }
}

/* The lowest levels of a block. The way back starts with the product by `other`. Interleaving the
 * two vectors between levels lines up the next partners, and makes the twiddles periodic. */
INLINE void run_leaves(const px_ntt_prime *prime, mp_limb_t *a, const mp_limb_t *other,
                       size_t words, size_t index, bool forward) {
    const ring f = ring_of(prime->p);
    const px_ntt_prime tables = *prime;
    const size_t pairs = words / (2 * LANES);
    for (size_t first = 0; first < pairs; first += LEAF_PAIRS) {
        residues v[2 * LEAF_PAIRS];
        UNROLLED for (size_t i = 0; i < 2 * LEAF_PAIRS; i++) {
            const size_t at = LANES * (2 * first + i);
            v[i] = forward ? load(a + at) : product(&f, load(a + at), load(other + at));
        }
        UNROLLED for (unsigned step = 0; step < LEAF_LEVELS; step++) {
            const unsigned level = forward ? LEAF_LEVELS - 1 - step : step;
            const size_t period = LANES >> level;
            UNROLLED for (size_t i = 0; i < LEAF_PAIRS; i++) {
                if (step > 0 && forward) {
                    interleave(&v[2 * i], &v[2 * i + 1]);
                } else if (step > 0) {
                    deinterleave(&v[2 * i], &v[2 * i + 1]);
                }
                const factor w = twiddle(&tables, (index * pairs + first + i) * period, period);
                butterfly(&f, &v[2 * i], &v[2 * i + 1], w, forward, shrinks(forward, level));
            }
        }
        UNROLLED for (size_t i = 0; i < 2 * LEAF_PAIRS; i++) {
            store(a + LANES * (2 * first + i), v[i]);
        }
    }
}

static TARGET void go_forward(const px_ntt_prime *prime, mp_limb_t *a, size_t words, size_t index) {
    if (words > CACHED_WORDS) {
        level_of(prime, a, words, index, words / 2, true);
        go_forward(prime, a, words / 2, 2 * index);
        go_forward(prime, a + words / 2, words / 2, 2 * index + 1);
        return;
    }
    for (size_t span = words / 2; span > LANES; span /= 2) {
        level_of(prime, a, words, index, span, true);
    }
    run_leaves(prime, a, NULL, words, index, true);
}

static TARGET void go_back(const px_ntt_prime *prime, mp_limb_t *a, const mp_limb_t *other,
                           size_t words, size_t index) {
    if (words > CACHED_WORDS) {
        go_back(prime, a, other, words / 2, 2 * index);
        go_back(prime, a + words / 2, other + words / 2, words / 2, 2 * index + 1);
        level_of(prime, a, words, index, words / 2, false);
        return;
    }
    run_leaves(prime, a, other, words, index, false);
    for (size_t span = 2 * LANES; span < words; span *= 2) {
        level_of(prime, a, words, index, span, false);
    }
}

/* Twiddle 2^j + i is twiddle i times a root of order 2^(j + 2). */
static TARGET void make_twiddles(const px_ntt_prime *prime, size_t count) {
    const unsigned mode = enter();
    const ring f = ring_of(prime->p);
    store(prime->twiddles, all(1));
    for (size_t known = 1; known < count; known *= 2) {
        const mp_limb_t root = px_ntt_power(prime->root, PX_NTT_ROOT_ORDER / 4 / known, prime->p);
        const factor w = factor_of(&f, all(root));
        for (size_t i = 0; i < known; i += LANES) {
            store(prime->twiddles + known + i, reduce(&f, times(&f, load(prime->twiddles + i), w)));
        }
    }
    for (size_t i = 0; i < count; i += LANES) {
        store(prime->companions + i, factor_of(&f, load(prime->twiddles + i)).companion);
    }
    leave(mode);
}

static TARGET void transform(const px_ntt_prime *primes, size_t length, size_t part,
                             mp_limb_t *spectrum, const mp_limb_t *x, size_t limbs) {
    const unsigned mode = enter();
    const ring f = ring_of(primes[part / 2].p);
    const size_t half = length / 2;
    mp_limb_t *a = spectrum + part * half;
    size_t i = 0;
    for (; half + i < limbs; i += LANES) {
        const residues low = from_limbs(&f, x + i);
        const residues high = from_limbs(&f, x + half + i);
        store(a + i, shrink(&f, part % 2 ? sub(&f, low, high, 2) : add(low, high)));
    }
    for (; i < half; i += LANES) {
        store(a + i, i < limbs ? from_limbs(&f, x + i) : all(0));
    }
    go_forward(&primes[part / 2], a, half, part % 2);
    leave(mode);
}

static TARGET void convolve(const px_ntt_prime *primes, size_t length, size_t part,
                            mp_limb_t *spectrum, const mp_limb_t *other) {
    const unsigned mode = enter();
    const size_t half = length / 2;
    go_back(&primes[part / 2], spectrum + part * half, other + part * half, half, part % 2);
    leave(mode);
}

/* The last level of the way back, whose twiddle is 1, and then Garner's algorithm. */
static TARGET void join(const px_ntt_prime *primes, const px_ntt_length *length,
                        const px_ntt_coefficients *r, const mp_limb_t *spectrum, size_t from,
                        size_t to) {
    const unsigned mode = enter();
    const size_t half = length->length / 2;
    const px_ntt_coefficients out = *r;
    const mp_limb_t p[PX_NTT_PRIMES] = {primes[0].p, primes[1].p, primes[2].p};
    ring rings[PX_NTT_PRIMES];
    factor weight[PX_NTT_PRIMES][PX_NTT_PRIMES];
    for (size_t i = 0; i < PX_NTT_PRIMES; i++) {
        rings[i] = ring_of(p[i]);
        for (size_t j = 0; j <= i; j++) {
            weight[i][j] = factor_of(&rings[i], all(length->weight[i][j]));
        }
    }
    for (size_t at = from; at < to; at += LANES) {
        const mp_limb_t *parts = spectrum + ((2 * half - LANES - at) & (half - 1));
        residues digits[PX_NTT_PRIMES];
        UNROLLED for (size_t i = 0; i < PX_NTT_PRIMES; i++, parts += 2 * half) {
            const ring *f = &rings[i];
            const residues x = load(parts);
            const residues y = load(parts + half);
            residues sum = times(f, reverse(at < half ? sub(f, x, y, 8) : add(x, y)), weight[i][i]);
            UNROLLED for (size_t j = 0; j < i; j++) {
                sum = add(sum, times(f, digits[j], weight[i][j]));
            }
            digits[i] = reduce(f, sum);
        }
        store_coefficients(&out, at + 1, digits, p);
    }
    leave(mode);
}

static const px_ntt_ops ops = {PRODUCT_SHIFT, make_twiddles, transform, convolve, join};

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    return px_ntt_field_create(&ops, modulus, config->team);
}

#endif
