/* Moving numbers into and out of the lanes. Include a vector header first. */

FUNCTION void gather(px_word *r, const px_word *const *rows, size_t count) {
    for (size_t at = 0; at < count; at += WIDTH) {
        vector v[WIDTH];
        UNROLLED for (int i = 0; i < WIDTH; i++) {
            v[i] = *(const unaligned_vector *)(rows[i] + at);
        }
        transpose(v);
        UNROLLED for (int i = 0; i < WIDTH; i++) {
            ((vector *)r)[at + i] = v[i];
        }
    }
}

FUNCTION void scatter(px_word *const *rows, const px_word *a, size_t count) {
    for (size_t at = 0; at < count; at += WIDTH) {
        vector v[WIDTH];
        UNROLLED for (int i = 0; i < WIDTH; i++) {
            v[i] = ((const vector *)a)[at + i];
        }
        transpose(v);
        UNROLLED for (int i = 0; i < WIDTH; i++) {
            *(unaligned_vector *)(rows[i] + at) = v[i];
        }
    }
}

FUNCTION void swap_lanes(px_word *r, const px_word *a, size_t count, size_t apart) {
    for (size_t i = 0; i < count; i++) {
        vector v = {0};
        UNROLLED for (size_t lane = 0; lane < WIDTH; lane++) {
            v[lane] = a[i * WIDTH + (lane ^ apart)];
        }
        ((vector *)r)[i] = v;
    }
}

FUNCTION void repack(px_word *r, size_t count, unsigned bits, const px_word *a, size_t a_count,
                     unsigned a_bits) {
    const vector *from = (const vector *)a;
    size_t next = 0;
    unsigned used = 0; /* bits of from[next] */
    for (size_t i = 0; i < count; i++) {
        vector word = {0};
        for (unsigned filled = 0; filled < bits && next < a_count;) {
            const unsigned taken = PX_MIN(bits - filled, a_bits - used);
            word |= from[next] >> used << filled;
            filled += taken;
            used += taken;
            if (used == a_bits) {
                used = 0;
                next++;
            }
        }
        ((vector *)r)[i] = word & (UINT64_MAX >> (64 - bits));
    }
}

FUNCTION void to_factors(px_word *r, const px_word *a, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ((factor *)r)[i] = to_factor(((const vector *)a)[i]);
    }
}
