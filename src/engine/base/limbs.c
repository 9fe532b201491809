#include "base/limbs.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

/* Aligning inside a calloc block leaves large buffers untouched until they are used. For small
 * ones, malloc is much the quicker. The memory starts on an odd cache line, since on Zen 4 a large
 * MSM takes about 8% longer if its rows start 128 bytes past a multiple of 256. */
void *px_alloc(size_t count, size_t size) {
    enum { PAIR = 2 * PX_CACHE_LINE, HEAD = sizeof(px_allocation) + PAIR, SMALL = 1024 };
    if (size != 0 && count > (SIZE_MAX - HEAD - PAIR) / size) {
        return NULL;
    }
    const size_t bytes = count * size + PAIR;
    char *block = bytes > SMALL ? calloc(HEAD + bytes, 1) : malloc(HEAD + bytes);
    if (!block) {
        return NULL;
    }
    char *memory = block + HEAD - (uintptr_t)(block + HEAD + PX_CACHE_LINE) % PAIR;
    *px_allocation_of(memory) = (px_allocation){.block = block, count};
    return bytes > SMALL ? memory : memset(memory, 0, bytes);
}

void px_free(void *memory) {
    if (memory) {
        px_free_contents(memory);
        free(px_allocation_of(memory)->block);
    }
}

void px_limbs_from_mpz(mp_limb_t *r, size_t n, const mpz_t x) {
    const size_t used = mpz_size(x);
    memcpy(r, mpz_limbs_read(x), used * sizeof *r);
    memset(r + used, 0, (n - used) * sizeof *r);
}

void px_limbs_to_mpz(mpz_t r, const mp_limb_t *a, size_t n) {
    memcpy(mpz_limbs_write(r, (mp_size_t)PX_MAX(n, 1)), a, n * sizeof *a);
    mpz_limbs_finish(r, (mp_size_t)n);
}

mp_limb_t *px_power_of_two_mod(mp_limb_t *r, size_t exponent, const mp_limb_t *m, size_t n,
                               mp_limb_t *scratch) {
    const size_t limbs = PX_MAX(exponent / GMP_NUMB_BITS + 1, n);
    memset(scratch, 0, limbs * sizeof *scratch);
    scratch[exponent / GMP_NUMB_BITS] = (mp_limb_t)1 << exponent % GMP_NUMB_BITS;
    mpn_tdiv_qr(scratch + limbs, r, 0, scratch, (mp_size_t)limbs, m, (mp_size_t)n);
    return scratch + limbs;
}

bool px_make_room(void *pointer, size_t *room, size_t needed, size_t size, px_error *error) {
    void *items = NULL;
    memcpy(&items, pointer, sizeof items);
    if (needed > *room) {
        if (!(items = realloc(items, 2 * needed * size))) {
            return px_no_memory(error);
        }
        memcpy(pointer, &items, sizeof items);
        *room = 2 * needed;
    }
    return true;
}
