#include "solve/bursts.h"

#include <math.h>

#include "base/clock.h"
#include "base/rng.h"
#include "curve/curve.h"

enum { MOST_PASSES = 11, FEW_ENTRIES = 2, MANY_ENTRIES = 8, FEW_STEPS = 4, MANY_STEPS = 28 };
static const double BURST_SECONDS = 6e-6;
static const double BUDGET_SECONDS = 1.5e-3; /* per group */

enum {
    DBL,
    ADD,
    ADD_PREPARED,
    PRODUCT,
    CONVERT,
    SPLIT,
    SMALL_TABLE,
    LARGE_TABLE,
    SHORT_LADDER,
    LONG_LADDER,
    BURSTS
};

typedef struct {
    px_group *group;
    bool curve;
    mpz_t scalar;                                   /* below the order */
    mp_limb_t *base, *a, *b, *spare, *table, *flat; /* one allocation, from `base` */
    size_t length;                                  /* of a burst of single operations */
    double seconds[BURSTS][MOST_PASSES];            /* each row in rising order */
} fixture;

static bool applies(const fixture *f, int burst) {
    if (burst >= SHORT_LADDER) {
        return f->group->ops->ladder != NULL;
    }
    if (burst == SPLIT) {
        return f->group->split_bits > 0;
    }
    if (burst == PRODUCT) {
        return !f->curve;
    }
    return f->curve || (burst != ADD_PREPARED && burst < SMALL_TABLE);
}

static double time_burst(const fixture *f, int burst) {
    px_group *group = f->group;
    const px_group_ops *ops = group->ops;
    const double start = px_now();
    if (burst == DBL) {
        ops->dbl(group, f->a, f->a, f->length);
    } else if (burst == ADD || burst == ADD_PREPARED) {
        for (size_t i = 0; i < f->length; i++) {
            (burst == ADD ? ops->add : ops->add_prepared)(group, f->a, f->a,
                                                          burst == ADD ? f->b : f->base);
        }
    } else if (burst == PRODUCT) {
        px_field *field = px_residues_field(group);
        field->ops->mul(field, f->a, f->a, f->b, f->length);
    } else if (burst == CONVERT) {
        ops->store(group, f->flat, f->a);
        ops->load(group, f->spare, f->flat);
    } else if (burst == SPLIT) {
        bool negative[2];
        ops->split(group, f->spare, f->table, negative, mpz_limbs_read(f->scalar),
                   mpz_size(f->scalar));
    } else if (burst <= LARGE_TABLE) {
        px_odd_multiples(group, f->table, f->base,
                         burst == SMALL_TABLE ? FEW_ENTRIES : MANY_ENTRIES, f->spare);
        if (ops->leave_table) {
            ops->leave_table(group, f->table);
        }
    } else {
        const size_t steps = burst == SHORT_LADDER ? FEW_STEPS : MANY_STEPS;
        const mp_limb_t scalar = 0x9e3779b97f4a7c15U >> (64 - steps);
        ops->ladder(group, f->spare, f->base, &scalar, steps);
    }
    return fmax(px_now() - start, 1e-9);
}

static void run_pass(fixture *f, int pass) {
    for (int burst = 0; burst < BURSTS; burst++) {
        const double seconds = applies(f, burst) ? time_burst(f, burst) : 0;
        double *row = f->seconds[burst];
        int at = pass;
        for (; at > 0 && row[at - 1] > seconds; at--) {
            row[at] = row[at - 1];
        }
        row[at] = seconds;
    }
}

/* From each burst's median. */
static px_costs costs_of(const fixture *f, int passes) {
    double took[BURSTS];
    for (int burst = 0; burst < BURSTS; burst++) {
        took[burst] = f->seconds[burst][(passes - 1) / 2];
    }
    const double length = (double)f->length;
    px_costs costs = {.dbl = took[DBL] / length,
                      .add = took[ADD] / length,
                      .add_prepared = took[f->curve ? ADD_PREPARED : ADD] / length,
                      .product = took[PRODUCT] / length,
                      .split = took[SPLIT],
                      .convert = took[CONVERT]};
    costs.table_entry = costs.add;
    costs.table_fixed = costs.dbl - costs.add;
    if (f->curve) {
        /* The floors keep a disturbed difference from making anything look free. */
        const double entry = (took[LARGE_TABLE] - took[SMALL_TABLE]) / (MANY_ENTRIES - FEW_ENTRIES);
        const double step = (took[LONG_LADDER] - took[SHORT_LADDER]) / (MANY_STEPS - FEW_STEPS);
        costs.table_entry = fmax(entry, costs.add_prepared / 2);
        costs.table_fixed = fmax(0, took[SMALL_TABLE] - FEW_ENTRIES * costs.table_entry);
        costs.ladder_step = fmax(step, took[LONG_LADDER] / MANY_STEPS / 3);
    }
    return costs;
}

/* A typical value: operands like 0 and 1 would be timed too fast. */
static void flatten_sample(mp_limb_t *flat, const px_work *work) {
    const px_domain *domain = work->domain;
    px_value value;
    px_value_init(&value);
    if (domain->kind == PX_RESIDUES) {
        px_rng rng = px_rng_make(1, 0);
        px_rng_below(value.x, &rng, domain->modulus);
        mpz_setbit(value.x, 0);
        mpz_mod(value.x, value.x, domain->modulus);
    } else if (domain->has_generator) {
        mpz_set(value.x, domain->gx);
        mpz_set(value.y, domain->gy);
    } else if (work->sample) {
        px_value_set(&value, work->sample);
    } else {
        px_rng rng = px_rng_make(1, 0);
        px_point_random(&value, domain, &rng);
    }
    px_flatten(flat, domain, &value);
    px_value_clear(&value);
}

static bool set_up(fixture *f, px_group *group, const px_work *work) {
    const size_t n = group->limbs;
    *f = (fixture){.group = group, .curve = work->domain->kind != PX_RESIDUES, .length = 1};
    f->base = px_alloc_limbs((4 + MANY_ENTRIES) * n + px_flat_limbs(work->domain));
    if (!f->base) {
        return false;
    }
    mpz_init(f->scalar);
    mpz_fdiv_q_ui(f->scalar, work->domain->order, 3);
    f->a = f->base + n;
    f->b = f->a + n;
    f->spare = f->b + n;
    f->table = f->spare + n;
    f->flat = f->table + MANY_ENTRIES * n;
    flatten_sample(f->flat, work);
    group->ops->load(group, f->base, f->flat);
    group->ops->dbl(group, f->b, f->base, 1);
    group->ops->add(group, f->a, f->b, f->base);
    /* Runs of about six are what a windowed scalar gives, and they share a hand-off to threads. */
    const double one = fmin(time_burst(f, DBL), time_burst(f, DBL));
    f->length = (size_t)fmin(64, fmax(one < 2e-5 ? 6 : 1, BURST_SECONDS / one));
    return true;
}

bool px_time_groups(px_costs *costs, px_group *const *groups, size_t count, const px_work *work,
                    double warm_up) {
    fixture fixtures[PX_MOST_RIVALS];
    size_t ready = 0;
    while (ready < count && set_up(&fixtures[ready], groups[ready], work)) {
        ready++;
    }
    for (const double warm = px_now() + warm_up; warm_up > 0 && px_now() < warm;) {
        for (size_t i = 0; i < ready; i++) {
            run_pass(&fixtures[i], 0);
        }
    }
    const double deadline = px_now() + (double)count * BUDGET_SECONDS;
    int passes = 0;
    do {
        for (size_t i = 0; i < ready; i++) {
            run_pass(&fixtures[i], passes);
        }
    } while (++passes < MOST_PASSES && (passes < 2 || px_now() < deadline));
    for (size_t i = 0; i < ready; i++) {
        costs[i] = costs_of(&fixtures[i], passes);
        px_free(fixtures[i].base);
        mpz_clear(fixtures[i].scalar);
    }
    return ready == count;
}
