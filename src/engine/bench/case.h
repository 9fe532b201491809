/* The grid that a launch goes through, one modulus or curve of it, and its seeded inputs. */
#ifndef PX_CASE_H
#define PX_CASE_H

#include "ops/operation.h"

/* What the requests of a case are like. Only a workload's plain operation takes distinct moduli or
 * a shared base, and not both. */
typedef struct {
    const px_operation *operation;
    size_t size;          /* of its sample */
    bool distinct_moduli; /* each request has its own, of the length of the case's */
    bool special_modulus; /* 27 * 2^n + 1, of the case's length */
    bool shared_base;     /* with no table: a curve's generator, or else a new one each round */
    bool prepared, local; /* as in px_sample */
    size_t exponent;      /* of every request; 0 for random ones, or PX_PRIVATE_EXPONENT */
    px_subgroup subgroup; /* of every curve */
} px_variant;

/* The inverse of 65537, for a modulus of two primes. */
#define PX_PRIVATE_EXPONENT SIZE_MAX

/* Every combination of case, variant, batch and method. No list is empty. Impossible combinations
 * are skipped with the reason. */
typedef struct {
    const px_workload *workload;
    px_list bits;      /* the cases of modexp and modmul */
    px_domain *curves; /* the cases of kp */
    size_t case_count;
    px_list batches;
    px_variant *variants;
    size_t variant_count;
    const px_args *args; /* for the operations' own flags */
    px_method *methods; /* with `ranks` and `threads` at least 1; those with cuts follow the others,
                           and splits come last */
    size_t method_count;
    px_method cuts;       /* only its cuts are set, which those methods share */
    size_t exponent_bits; /* 0 for the modulus's or the order's length */
    double density;       /* of non-zero digits; 0 for random scalars */
    uint64_t seed;
} px_grid;

/* The length of a case's random exponents or scalars; 0 for modmul. */
size_t px_grid_scalar_bits(const px_grid *grid, size_t index);

/* One of the grid's methods, without a window or an arity that its recoding or kernel has no use
 * for: one list then serves them all. */
px_method px_grid_method(const px_grid *grid, size_t index);

enum { PX_CURVE_ID_SIZE = 11 };

typedef struct {
    const px_grid *grid;
    char name[PX_NAME_SIZE];
    char curve_id[PX_CURVE_ID_SIZE]; /* a digest of a user's own curve; otherwise empty */
    px_sample sample;
    px_variant variant;
    mpz_t exponent; /* of every request; 0 for random ones */
} px_case;

/* Close the case in any event. */
bool px_case_open(px_case *c, const px_grid *grid, size_t index, const px_variant *variant,
                  px_error *error);
void px_case_close(px_case *c);

/* The work of a named schedule. False if this batch of the case cannot be run at all. */
bool px_case_work(px_work *work, const px_case *c, size_t batch, px_error *error);

/* Draws all the terms of one request. The inputs depend only on the seed, the case, the round and
 * the index in the batch. Only where moduli are distinct, `distinct` receives the request's. */
void px_case_draw(px_request *terms, px_domain *distinct, const px_case *c, uint64_t round,
                  size_t index);

/* The bases of many terms are costly to draw, so they stay from round to round. These are the
 * random numbers that they come from. */
px_rng px_case_bases(const px_case *c, size_t index);

#endif
