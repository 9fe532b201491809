/* Prints how often each kind of repeated call allocates, once it has been made often enough to
 * settle. It stands in for glibc's allocator, and so sees GMP's allocations too. */
#include <stdlib.h>

#include "parexp.h"

enum { BATCH = 16, SETTLING_CALLS = 2000, COUNTED_CALLS = 500 };

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static size_t allocations;

void *malloc(size_t size) {
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    allocations++;
    return __libc_realloc(memory, size);
}

static parexp_context *context;
static parexp_power powers[BATCH];
static parexp_multiple multiple;

static parexp_status one_power(void) {
    return parexp_powmod_batch(context, powers, 1, NULL, NULL);
}

static parexp_status many_powers(void) {
    return parexp_powmod_batch(context, powers, BATCH, NULL, NULL);
}

static parexp_status one_multiple(void) {
    return parexp_scalar_mult_batch(context, &multiple, 1, NULL, NULL);
}

static parexp_table *prepared;

static parexp_status one_prepared_sum(void) {
    const mpz_srcptr scalars[] = {multiple.scalar, multiple.scalar};
    return parexp_table_multi_scalar_mult(prepared, multiple.result, scalars, 2, NULL);
}

static void count(const char *name, parexp_status (*call)(void)) {
    size_t first = 0;
    for (int i = 0; i < SETTLING_CALLS + COUNTED_CALLS; i++) {
        first = i == SETTLING_CALLS ? allocations : first;
        if (call() != PAREXP_OK) {
            exit(1);
        }
    }
    const size_t counted = allocations - first;
    printf("%s %zu\n", name, counted);
}

int main(void) {
    context = parexp_open_alone(NULL);
    mpz_t bases[BATCH], results[BATCH], exponent, modulus;
    mpz_inits(exponent, modulus, NULL);
    mpz_ui_pow_ui(modulus, 3, 160);
    mpz_ui_pow_ui(exponent, 5, 60);
    for (int i = 0; i < BATCH; i++) {
        mpz_inits(bases[i], results[i], NULL);
        mpz_ui_pow_ui(bases[i], 7 + i, 50);
        powers[i] = (parexp_power){results[i], bases[i], exponent, modulus};
    }
    printf("start %zu\n", allocations);
    count("power", one_power);
    count("batch", many_powers);
    parexp_point point, result;
    parexp_point_init(&point);
    parexp_point_init(&result);
    for (const char *const *name = (const char *[]){"P-256", "B-163", NULL}; *name; name++) {
        parexp_curve *curve = parexp_curve_open(*name, 0, NULL);
        parexp_scalar_mult(context, &point, curve, exponent, NULL, NULL, NULL);
        multiple = (parexp_multiple){&result, curve, exponent, &point};
        count(*name, one_multiple);
    }
    const parexp_point *points[] = {&point, NULL};
    prepared = parexp_prepare_points(context, multiple.curve, points, 2, NULL, NULL);
    count("prepared", one_prepared_sum);
    return 0;
}
