/* A power modulo a number whose prime factors are known: one smaller power for each distinct prime,
 * joined by the Chinese remainder theorem. */
#ifndef PX_CRT_H
#define PX_CRT_H

#include "ops/operation.h"

enum { PX_MAX_FACTORS = 4096, PX_MAX_FACTOR_BITS = 16384 };

typedef struct {
    mpz_t prime;
    unsigned long multiplicity;
    px_domain domain; /* modulo the prime's power */
    mpz_t units;      /* how many residues have an inverse */
    mpz_t inverse;    /* of the product of the earlier parts' moduli */
} px_crt_part;

/* One allocation. It holds scratch space, so one thread uses it at a time. */
typedef struct {
    mpz_t modulus, product, step; /* the last two are scratch */
    mpz_srcptr *factors; /* the parts' primes, in the order and as often as they were given */
    size_t factor_count, part_count;
    const px_domain *largest; /* of the parts' */
    px_crt_part parts[];      /* one for each distinct prime */
} px_crt;

/* From primes in any order, with repeats, count >= 1. Refuses factors that do not multiply to the
 * modulus, and then those that are not prime. `cancel` may be NULL. Release it with px_free. */
px_crt *px_crt_create(const mpz_srcptr *factors, size_t count, const mpz_t modulus,
                      px_cancel *cancel, px_error *error);

/* Whether it was made from just these factors, in this order. */
bool px_crt_has_factors(const px_crt *crt, const mpz_srcptr *factors, size_t count);
bool px_crt_check_modulus(const px_crt *crt, const mpz_t modulus, px_error *error);

/* The operation, whose handle is a px_crt. */
extern const px_operation px_crt_power;

/* Refuses a length that this many primes cannot make. */
bool px_crt_check_sizes(size_t bits, size_t primes, const px_args *args, px_error *error);
bool px_print_crt_plan(px_solver *solver, const px_plan_request *request, px_error *error);

#endif
