/* One modulus or curve of a grid, and its seeded inputs. */
#ifndef PX_CASE_H
#define PX_CASE_H

#include "bench/bench.h"

enum { PX_CURVE_ID_SIZE = 11 };

typedef struct {
    const px_grid *grid;
    char name[PX_NAME_SIZE];
    char curve_id[PX_CURVE_ID_SIZE]; /* a digest of a user's own curve; otherwise empty */
    px_sample sample;                /* its bits are 0 for modmul */
    px_variant variant;
    mpz_t exponent; /* of every request; 0 for random ones */
} px_case;

/* Refuses a grid that makes no sense, whatever the machine. */
bool px_grid_check(const px_grid *grid, px_error *error);

/* One of the grid's methods, without a window or an arity that its recoding or kernel has no use
 * for: one list then serves them all. */
px_method px_grid_method(const px_grid *grid, size_t index);

void px_case_init(px_case *c, const px_grid *grid, size_t index);
/* Makes a case from px_case_init one of this variant. */
bool px_case_vary(px_case *c, const px_variant *variant, px_error *error);
void px_case_clear(px_case *c);

/* The work of a named schedule. False if this batch of the case cannot be run at all. */
bool px_case_work(px_work *work, const px_case *c, size_t batch, px_error *error);

/* The inputs depend only on the seed, the case, the round and the index in the batch. */
void px_case_draw(px_request *request, const px_case *c, uint64_t round, size_t index);

/* The parts of that: the random numbers of a request, and an exponent or scalar from them. */
px_rng px_case_stream(const px_case *c, uint64_t round, size_t index);
void px_case_draw_scalar(mpz_t k, const px_case *c, px_rng *rng);

/* px_case_draw for a case with distinct moduli. `domain` receives the request's modulus. */
void px_case_draw_distinct(px_request *request, px_domain *domain, const px_case *c, uint64_t round,
                           size_t index);

#endif
