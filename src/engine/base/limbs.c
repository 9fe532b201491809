#include "base/limbs.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

/* Aligning inside a calloc block leaves large buffers untouched until they are used. */
void *px_alloc(size_t count, size_t size) {
    const size_t slack = 3 * (size_t)PX_CACHE_LINE;
    if (size != 0 && count > (SIZE_MAX - slack) / size) {
        return NULL;
    }
    char *block = calloc(count * size + slack, 1);
    if (!block) {
        return NULL;
    }
    char *memory = block + PX_CACHE_LINE - (uintptr_t)block % PX_CACHE_LINE;
    memory[-1] = (char)(memory - block);
    return memory;
}

void px_free(void *memory) {
    if (memory) {
        char *start = memory;
        free(start - start[-1]);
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
