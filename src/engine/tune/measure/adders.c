#include "tune/measure/arithmetic.h"

#include <math.h>

#include "base/clock.h"
#include "base/rng.h"

enum { FEW = 8, MANY = 64, FEWEST_TRIALS = 2 };
/* Long enough for the vector units to wake. */
static const double BUDGET_SECONDS = 6e-4;

/* The formulas take as long off the curve as on it, so random coordinates serve. */
static void draw_flats(mp_limb_t *flats, size_t count, const px_domain *domain) {
    const size_t bits = px_domain_bits(domain);
    const size_t limbs = px_limbs_for(bits);
    const size_t coordinates = domain->kind == PX_RESIDUES ? 1 : 2;
    px_rng rng = px_rng_make(1, bits);
    for (size_t i = 0; i < count * coordinates; i++) {
        mp_limb_t *x = flats + i / coordinates * px_flat_limbs(domain) + i % coordinates * limbs;
        for (size_t j = 0; j < limbs; j++) {
            x[j] = px_rng_next(&rng);
        }
        x[limbs - 1] &= ((mp_limb_t)1 << (bits - 1) % GMP_NUMB_BITS) - 1;
    }
}

static void keep_least(double *least, double *since) {
    const double now = px_now();
    *least = fmin(*least, now - *since);
    *since = now;
}

bool px_time_adder(px_adder_costs *costs, px_adder *adder, const px_domain *domain) {
    const size_t many = PX_MIN(adder->batch, MANY);
    const size_t entry = px_rows_per_value(adder) * adder->row_limbs;
    const size_t flat = px_flat_limbs(domain);
    PX_OWNED mp_limb_t *rows = px_alloc_limbs(many * (2 * entry + flat + adder->group->limbs));
    if (!rows) {
        return false;
    }
    mp_limb_t *sums = rows + many * entry;
    mp_limb_t *flats = sums + many * entry;
    draw_flats(flats, many, domain);

    enum { LOAD, ADD_FEW, ADD_MANY, UNLOAD };
    double least[] = {INFINITY, INFINITY, INFINITY, INFINITY};
    const double start = px_now();
    for (int trial = 0; trial < FEWEST_TRIALS || px_now() < start + BUDGET_SECONDS; trial++) {
        px_addition additions[FEW + MANY];
        const mp_limb_t *leaving[FEW];
        for (size_t i = 0; i < FEW + many; i++) {
            additions[i] = (px_addition){sums + i % many * entry, rows + i % many * entry,
                                         rows + (i + 1) % many * entry};
            leaving[i % FEW] = additions[i].a;
        }
        double since = px_now();
        adder->ops->load(adder, rows, flats, flat, many, false);
        keep_least(&least[LOAD], &since);
        adder->ops->add(adder, additions, FEW);
        keep_least(&least[ADD_FEW], &since);
        adder->ops->add(adder, additions + FEW, many);
        keep_least(&least[ADD_MANY], &since);
        adder->ops->unload(adder, flats + many * flat, leaving, FEW);
        keep_least(&least[UNLOAD], &since);
    }

    const double add = fmax((least[ADD_MANY] - least[ADD_FEW]) / (double)(many - FEW),
                            fmax(least[ADD_MANY] / (double)many / 4, 1e-9));
    /* The check of a point is about half an addition. */
    *costs = (px_adder_costs){.add = add,
                              .batch_fixed = fmax(least[ADD_FEW] - FEW * add, 0),
                              .load = least[LOAD] / (double)many +
                                      (domain->kind == PX_RESIDUES ? 0 : add / 2),
                              .unload = least[UNLOAD] / FEW,
                              .row_bytes = adder->row_limbs * sizeof(mp_limb_t),
                              .batch = adder->batch};
    return true;
}
