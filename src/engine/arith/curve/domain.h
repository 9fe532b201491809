/* What is computed, as plain GMP integers: the group, its values and a request. */
#ifndef PX_DOMAIN_H
#define PX_DOMAIN_H

#include "arith/field/field.h"
#include "base/limits.h"
#include "parexp.h"

/* Whether a curve's points may lie anywhere, or only in the generator's subgroup. Below the
 * operations, which do the checking, the last two mean the same. */
typedef enum { PX_ANY_POINTS, PX_SUBGROUP_CHECK, PX_SUBGROUP_ASSUME } px_subgroup;
extern const char *const px_subgroup_words[]; /* by value; ends with NULL */

/* The residues modulo `modulus`; y^2 = x^3 + ax + b over GF(modulus); or y^2 + xy = x^3 + ax^2 + b
 * over GF(2)[t] / modulus, where bit i is the coefficient of t^i. */
typedef struct {
    px_kind kind;
    char name[PX_NAME_SIZE]; /* a curve's main name; empty for residues */
    bool has_generator;
    px_subgroup subgroup;
    mpz_t modulus; /* the first of the numbers */
    mpz_t a, b;
    mpz_t gx, gy;
    mpz_t order, cofactor; /* order * cofactor times any point is O; both 0 if unknown */
} px_domain;

#define PX_DOMAIN_NUMBERS(d)                                                                       \
    (d)->modulus, (d)->a, (d)->b, (d)->gx, (d)->gy, (d)->order, (d)->cofactor

/* A residue x, or a point. */
typedef parexp_point px_value;

/* base^k, k * base or base * k, by workload. */
typedef struct {
    const px_domain *domain;
    px_value base;
    mpz_t k;
} px_request;

void px_domain_init(px_domain *domain); /* residues, with every number 0 */
void px_domain_clear(px_domain *domain);
void px_domain_set(px_domain *r, const px_domain *domain);
/* A total order, in which 0 means the same arithmetic. */
int px_domain_compare(const px_domain *a, const px_domain *b);
/* The same, in which 0 also means that as much is known of the order and of the points. */
int px_compare_groups(const px_domain *a, const px_domain *b);
/* A total order, in which 0 means the same kind, as many limbs, and as many of them low zeros. */
int px_compare_sizes(const px_domain *a, const px_domain *b);
/* Makes r the residues of a modulus that it only points to. It is read-only and needs no clearing.
 */
void px_domain_view(px_domain *r, const mpz_t modulus);
/* The length of a residue or coordinate. */
size_t px_domain_bits(const px_domain *domain);
/* The usual length of an exponent or scalar: the order's where it is known. */
size_t px_scalar_bits(const px_domain *domain);
/* Whether the order, a prime, is known to take every point of a request to infinity. */
bool px_in_subgroup(const px_domain *domain);
/* r = what scalars may be reduced by: the order or the number of points, or 0 if unknown. */
void px_scalar_modulus(mpz_t r, const px_domain *domain);

void px_value_init(px_value *value);
void px_value_clear(px_value *value);
void px_value_set(px_value *r, const px_value *value);
static inline void px_value_swap(px_value *a, px_value *b) {
    const px_value former = *a;
    *a = *b;
    *b = former;
}
bool px_value_equal(const px_value *a, const px_value *b);

void px_request_init(px_request *request, const px_domain *domain);
void px_request_clear(px_request *request);

/* Each declares an initialised local, which is cleared as its scope ends. */
#define PX_LOCAL(type, name) PX_AT_EXIT(type##_clear) type name
#define PX_DOMAIN(name)                                                                            \
    PX_LOCAL(px_domain, name);                                                                     \
    px_domain_init(&(name))
#define PX_VALUE(name)                                                                             \
    PX_LOCAL(px_value, name);                                                                      \
    px_value_init(&(name))
#define PX_REQUEST(name, domain)                                                                   \
    PX_LOCAL(px_request, name);                                                                    \
    px_request_init(&(name), domain)

/* As px_alloc, but each item is initialised, and px_free clears it. */
px_domain *px_alloc_domains(size_t count);
px_value *px_alloc_values(size_t count);
px_request *px_alloc_requests(size_t count);

/* The flat form of a reduced value, which groups load and store and ranks exchange. With
 * n = px_limbs_for(px_domain_bits(domain)), a residue is n limbs; a point is n limbs of x, n of y
 * and one limb that is 1 for infinity (x and y are then 0) and otherwise 0. */
size_t px_flat_limbs(const px_domain *domain);
void px_flatten(mp_limb_t *flat, const px_domain *domain, const px_value *value);
void px_unflatten(px_value *value, const px_domain *domain, const mp_limb_t *flat);

#endif
