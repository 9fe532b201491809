#include "pretend.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "arith/recode/comb.h"
#include "base/clock.h"
#include "base/rng.h"
#include "ops/msm/algorithms/tile.h"
#include "ranks/world.h"
#include "tune/measure/arithmetic.h"
#include "tune/measure/meter.h"

#define PASTE(a, b) a##b
#define REAL(function) PASTE(__real_, function)
#define WRAP(type, function)                                                                       \
    __typeof__(function) REAL(function), PASTE(__wrap_, function);                                 \
    type PASTE(__wrap_, function)

struct pretence pretend;
static atomic_long blocks, timings, steps;

long blocks_in_use(void) {
    return blocks;
}

long kernels_timed(void) {
    return timings;
}

long steps_computed(void) {
    return steps;
}

static double share(px_rng *rng) {
    return (double)(px_rng_next(rng) >> 11) / 0x1p53;
}

/* As likely to be in one decade as in another. */
static double between(px_rng *rng, double least, double most) {
    return least * pow(most / least, share(rng));
}

static _Thread_local double now;

/* A processor's pace is measured on these. */
WRAP(void, mpn_sqr)(mp_ptr r, mp_srcptr a, mp_size_t n) {
    now += n == 16 ? 1e-5 * (1 + pretend.slowness) : 0;
    REAL(mpn_sqr)(r, a, n);
}

static void spend(size_t count) {
    now += pretend.step_seconds * (double)count;
    steps += (long)count;
}

WRAP(void, px_comb_table_multiply)(px_comb_table *table, mp_limb_t *r, const mp_limb_t *k) {
    spend(1);
    REAL(px_comb_table_multiply)(table, r, k);
}

WRAP(px_status, px_msm_tile)
(px_summer *summer, mp_limb_t *sum, const px_terms *terms, const px_msm_method *method) {
    spend(terms->count);
    return REAL(px_msm_tile)(summer, sum, terms, method);
}

WRAP(double, px_now)(void) {
    static _Thread_local px_rng rng;
    return now += 2e-7 + pretend.tick * share(&rng);
}

/* MPI's waits find this too. Beside a busy program, a real yield loses a whole time slice. */
__attribute__((visibility("default"))) int sched_yield(void) {
    px_sleep(1e-6);
    return 0;
}

WRAP(bool, px_world_oversubscribed)(const px_world *world, int ranks, int threads) {
    return !pretend.ample_cores && REAL(px_world_oversubscribed)(world, ranks, threads);
}

WRAP(bool, px_cancel_poll)(px_cancel *cancel) {
    if (pretend.eager_polling && cancel && pthread_equal(cancel->owner, pthread_self())) {
        cancel->next_poll = 1e-9;
    }
    return REAL(px_cancel_poll)(cancel);
}

/* The processors are measured on a calm clock, so that their paces are those of `slowness`. */
WRAP(bool, px_measure_processors)
(px_profile *profile, px_meter *meter, int ranks, int threads, double seconds, px_error *error) {
    const double tick = pretend.tick;
    pretend.tick = 0;
    const bool ok = REAL(px_measure_processors)(profile, meter, ranks, threads, seconds, error);
    pretend.tick = tick;
    return ok;
}

WRAP(void, px_serve_measurement)(const px_world *world, const px_order *order) {
    const double tick = pretend.tick;
    pretend.tick = 0;
    REAL(px_serve_measurement)(world, order);
    pretend.tick = tick;
}

static _Thread_local bool threaded; /* the latest group is */

WRAP(px_group *, px_group_create)
(const px_domain *domain, const px_group_config *config, px_error *error) {
    threaded = config->field.team != NULL;
    return REAL(px_group_create)(domain, config, error);
}

/* The seconds of a doubling, which decide how much a message matters. */
static double doubling_on(const px_domain *domain) {
    return (const double[]){5e-8, 1e-5, 3e-7,
                            5e-5}[(mpz_size(domain->modulus) + pretend.seed % 2 * 2) % 4];
}

static px_rng next_timing(void) {
    return px_rng_make(~pretend.seed, (uint64_t)timings++);
}

WRAP(bool, px_time_groups)
(px_costs *costs, px_group *const *groups, size_t count, const px_work *work, double warm_up) {
    const bool ok = timings % 16 > 0 || REAL(px_time_groups)(costs, groups, count, work, warm_up);
    for (size_t i = 0; i < count; i++) {
        px_rng rng = next_timing();
        const double dbl =
            doubling_on(work->domain) * between(&rng, threaded ? 0.2 : 1, threaded ? 0.8 : 3);
        const double add = dbl * between(&rng, 0.8, 3);
        costs[i] = (px_costs){.dbl = dbl,
                              .add = add,
                              .add_prepared = add,
                              .table_entry = add,
                              .ladder_step = (dbl + add) * between(&rng, 0.3, 1),
                              .split = dbl,
                              .product = add,
                              .convert = add * between(&rng, 1, 20)};
    }
    return ok;
}

WRAP(bool, px_time_lanes)
(px_lanes_costs *costs, const px_lanes_kernel *kernel, const px_work *work, px_error *error) {
    const bool ok = timings % 16 > 0 || REAL(px_time_lanes)(costs, kernel, work, error);
    px_rng rng = next_timing();
    const double per_bit = doubling_on(work->domain) * between(&rng, 1, 4 * kernel->width);
    *costs = (px_lanes_costs){kernel->width, 4 * per_bit, .per_bit = per_bit};
    for (int count = kernel->width - 1; count > 0; count--) {
        costs->saved[count] = count % 2 ? costs->saved[count + 1] : between(&rng, 0, 0.8);
    }
    return ok;
}

WRAP(bool, px_time_adder)(px_adder_costs *costs, px_adder *adder, const px_domain *domain) {
    const bool ok = REAL(px_time_adder)(costs, adder, domain);
    px_rng rng = next_timing();
    costs->add = costs->load = costs->unload = doubling_on(domain) * between(&rng, 0.2, 3);
    costs->batch_fixed = costs->add * between(&rng, 0.1, 30);
    return ok;
}

static bool fails(void) {
    const bool failing = __atomic_load_n(&pretend.failing, __ATOMIC_RELAXED) > 0 &&
                         __atomic_sub_fetch(&pretend.failing, 1, __ATOMIC_RELAXED) == 0;
    return failing;
}

WRAP(void *, malloc)(size_t size) {
    return fails() ? NULL : REAL(malloc)(size);
}

WRAP(void *, calloc)(size_t count, size_t size) {
    return fails() ? NULL : REAL(calloc)(count, size);
}

WRAP(void *, realloc)(void *memory, size_t size) {
    return fails() ? NULL : REAL(realloc)(memory, size);
}

WRAP(void *, px_alloc)(size_t count, size_t size) {
    void *memory = REAL(px_alloc)(count, size);
    blocks += memory != NULL;
    return memory;
}

WRAP(void, px_free)(void *memory) {
    blocks -= memory != NULL;
    REAL(px_free)(memory);
}
