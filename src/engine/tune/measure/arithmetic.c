#include "tune/measure/arithmetic.h"

#include <math.h>

#include "arith/curve/curve.h"
#include "arith/recode/multiplier.h"
#include "base/clock.h"
#include "base/rng.h"
#include "base/stats.h"

enum {
    FEWEST_PASSES = 5,
    MOST_PASSES = 11,
    FEW_ENTRIES = 2,
    MANY_ENTRIES = 8,
    FEW_STEPS = 4,
    MANY_STEPS = 28
};
static const double TRIAL_SECONDS = 6e-6;
static const double BUDGET_SECONDS = 1.5e-3; /* per group */
static const double LONGEST_SECONDS = 20e-3; /* per group, to reach the fewest passes */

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
    OPERATIONS
};

typedef struct {
    px_group *group;
    bool curve;
    mpz_t scalar;                                   /* below the order */
    mp_limb_t *base, *a, *b, *spare, *table, *flat; /* one allocation, from `base` */
    size_t length;                                  /* of a trial of single operations */
    double seconds[OPERATIONS][MOST_PASSES];
} fixture;

static bool applies(const fixture *f, int operation) {
    if (operation >= SHORT_LADDER) {
        return f->group->ops->ladder != NULL;
    }
    if (operation == SPLIT) {
        return f->group->split_bits > 0;
    }
    if (operation == PRODUCT) {
        return !f->curve;
    }
    return f->curve || (operation != ADD_PREPARED && operation < SMALL_TABLE);
}

static double time_operation(const fixture *f, int operation) {
    px_group *group = f->group;
    const px_group_ops *ops = group->ops;
    const double start = px_now();
    if (operation == DBL) {
        ops->dbl(group, f->a, f->a, f->length);
    } else if (operation == ADD || operation == ADD_PREPARED) {
        for (size_t i = 0; i < f->length; i++) {
            (operation == ADD ? ops->add : ops->add_prepared)(group, f->a, f->a,
                                                              operation == ADD ? f->b : f->base);
        }
    } else if (operation == PRODUCT) {
        px_field *field = px_residues_field(group);
        field->ops->mul(field, f->a, f->a, f->b, f->length);
    } else if (operation == CONVERT) {
        ops->store(group, f->flat, f->a);
        ops->load(group, f->spare, f->flat);
    } else if (operation == SPLIT) {
        bool negative[2];
        ops->split(group, f->spare, f->table, negative, mpz_limbs_read(f->scalar),
                   mpz_size(f->scalar));
    } else if (operation <= LARGE_TABLE) {
        px_odd_multiples(group, f->table, f->base,
                         operation == SMALL_TABLE ? FEW_ENTRIES : MANY_ENTRIES, f->spare);
        if (ops->leave_table) {
            ops->leave_table(group, f->table);
        }
    } else {
        const size_t steps = operation == SHORT_LADDER ? FEW_STEPS : MANY_STEPS;
        const mp_limb_t scalar = 0x9e3779b97f4a7c15U >> (64 - steps);
        ops->ladder(group, f->spare, f->base, &scalar, steps);
    }
    return fmax(px_now() - start, 1e-9);
}

static void run_pass(fixture *f, int pass) {
    if (f->length > 1) { /* the group before it has taken the cache */
        time_operation(f, DBL);
    }
    for (int operation = 0; operation < OPERATIONS; operation++) {
        f->seconds[operation][pass] = applies(f, operation) ? time_operation(f, operation) : 0;
    }
}

/* A disturbance only ever adds time, so each operation's lower quartile is taken. */
static px_costs costs_of(fixture *f, int passes) {
    double took[OPERATIONS];
    for (int operation = 0; operation < OPERATIONS; operation++) {
        px_median(f->seconds[operation], (size_t)passes); /* sorts them */
        took[operation] = f->seconds[operation][(passes - 1) / 4];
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
static void draw_sample(px_value *value, const px_work *work) {
    const px_domain *domain = work->domain;
    px_rng rng = px_rng_make(1, 0);
    if (domain->kind == PX_RESIDUES) {
        px_rng_below(value->x, &rng, domain->modulus);
        mpz_setbit(value->x, 0);
        mpz_mod(value->x, value->x, domain->modulus);
    } else if (domain->has_generator) {
        mpz_set(value->x, domain->gx);
        mpz_set(value->y, domain->gy);
    } else if (work->sample) {
        px_value_set(value, work->sample);
    } else {
        px_point_random(value, domain, &rng);
    }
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
    PX_VALUE(sample);
    draw_sample(&sample, work);
    px_flatten(f->flat, work->domain, &sample);
    group->ops->load(group, f->base, f->flat);
    group->ops->dbl(group, f->b, f->base, 1);
    group->ops->add(group, f->a, f->b, f->base);
    /* Runs of about six are what a windowed scalar gives, and they share a hand-off to threads. */
    const double one = fmin(time_operation(f, DBL), time_operation(f, DBL));
    f->length = (size_t)fmin(64, fmax(one < 2e-5 ? 6 : 1, TRIAL_SECONDS / one));
    return true;
}

bool px_time_groups(px_costs *costs, px_group *const *groups, size_t count, const px_work *work,
                    double warm_up) {
    fixture fixtures[PX_MAX_TIMED_KERNELS];
    size_t ready = 0;
    while (ready < count && set_up(&fixtures[ready], groups[ready], work)) {
        ready++;
    }
    for (const double warm = px_now() + warm_up; warm_up > 0 && px_now() < warm;) {
        for (size_t i = 0; i < ready; i++) {
            run_pass(&fixtures[i], 0);
        }
    }
    const double start = px_now();
    double each = 0; /* seconds per group so far */
    int passes = 0;
    do {
        for (size_t i = 0; i < ready; i++) {
            run_pass(&fixtures[i], passes);
        }
        each = (px_now() - start) / (double)count;
    } while (++passes < MOST_PASSES &&
             (passes < 2 || each < (passes < FEWEST_PASSES ? LONGEST_SECONDS : BUDGET_SECONDS)));
    for (size_t i = 0; i < ready; i++) {
        costs[i] = costs_of(&fixtures[i], passes);
        px_free(fixtures[i].base);
        mpz_clear(fixtures[i].scalar);
    }
    return ready == count;
}

/* The least time of a few runs of so many requests, on scalars of this length. */
static double time_lane_runs(px_lanes *lanes, px_request *request, px_value *values, int width,
                             size_t bits) {
    const px_request *requests[PX_LANES_MAX_REQUESTS];
    px_value *results[PX_LANES_MAX_REQUESTS];
    for (int i = 0; i < width; i++) {
        requests[i] = request;
        results[i] = &values[i];
    }
    px_rng rng = px_rng_make(1, bits);
    px_rng_exact_bits(request->k, &rng, bits);
    double least = INFINITY;
    for (int trial = 0; trial < 4 && (trial < 2 || least < BUDGET_SECONDS); trial++) {
        const double start = px_now();
        px_lanes_run(lanes, results, requests, (size_t)width);
        least = fmin(least, px_now() - start);
    }
    return least;
}

bool px_time_lanes(px_lanes_costs *costs, const px_lanes_kernel *kernel, const px_work *work,
                   px_error *error) {
    enum { FEW_BITS = 16, MANY_BITS = 96 };
    /* Only a long scalar is split. */
    const size_t bits = work->domain->kind == PX_RESIDUES
                            ? MANY_BITS
                            : PX_MAX(MANY_BITS, px_scalar_bits(work->domain));
    PX_OWNED px_lanes *lanes = px_lanes_create(kernel, work->domain, NULL, error);
    px_value *results = px_own(lanes, px_alloc_values((size_t)kernel->width));
    if (!results) {
        return lanes && px_no_memory(error);
    }
    PX_REQUEST(request, work->domain);
    draw_sample(&request.base, work);
    if (work->domain->kind != PX_RESIDUES) { /* the generator may have a table of its own */
        px_point_add(&request.base, work->domain, &request.base, &request.base);
    }
    const double many = time_lane_runs(lanes, &request, results, kernel->width, bits);
    const double few = time_lane_runs(lanes, &request, results, kernel->width, FEW_BITS);
    const double per_bit = fmax((many - few) / (double)(bits - FEW_BITS), many / (double)bits / 3);
    *costs = (px_lanes_costs){kernel->width, fmax(0, few - FEW_BITS * per_bit), .per_bit = per_bit};
    for (int count = kernel->width - 1; count > 0; count--) {
        const bool fills = px_lanes_width(kernel, work->domain, (size_t)count) == (size_t)count;
        costs->saved[count] = fills
                                  ? 1 - time_lane_runs(lanes, &request, results, count, bits) / many
                                  : costs->saved[count + 1];
    }
    return true;
}
