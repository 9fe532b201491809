#include "integers.h"

#include <stdlib.h>

#include "check.h"
#include "operands.h"

enum { N = INTEGER_LIMBS, HALF = INTEGER_BITS / 2 };

static void identity(px_group *group, mp_limb_t *r) {
    (void)group;
    mpn_zero(r, N);
}

static void copy(px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    (void)group;
    memmove(r, a, N * sizeof *r);
}

static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times) {
    if (times == 0) {
        abort(); /* the interface forbids it */
    }
    copy(group, r, a);
    for (; times > 0; times -= PX_MIN(times, 63)) {
        mpn_lshift(r, r, N, (unsigned)PX_MIN(times, 63));
    }
}

static void add(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    (void)group;
    mpn_add_n(r, a, b, N);
}

static void neg(px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    (void)group;
    mpn_neg(r, a, N);
}

static void twist(px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    dbl(group, r, a, HALF);
}

/* Rounds the high half up when k is odd, so that both signs occur. */
static void split(px_group *group, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                  const mp_limb_t *k, size_t k_limbs) {
    mpz_t low, high;
    mpz_inits(low, high, NULL);
    px_limbs_to_mpz(low, k, k_limbs);
    (k[0] % 2 ? mpz_cdiv_q_2exp : mpz_fdiv_q_2exp)(high, low, HALF);
    (k[0] % 2 ? mpz_cdiv_r_2exp : mpz_fdiv_r_2exp)(low, low, HALF);
    px_limbs_from_mpz(k0, px_limbs_for(group->split_bits), low);
    px_limbs_from_mpz(k1, px_limbs_for(group->split_bits), high);
    negative[0] = mpz_sgn(low) < 0;
    negative[1] = false;
    mpz_clears(low, high, NULL);
}

static void ladder(px_group *group, mp_limb_t *r, const mp_limb_t *base, const mp_limb_t *k,
                   size_t bits) {
    mp_limb_t product[2 * N];
    mpn_mul(product, base, N, k, (mp_size_t)px_limbs_for(bits));
    copy(group, r, product);
}

static const px_group_ops integer_ops = {.identity = identity,
                                         .load = copy,
                                         .store = copy,
                                         .dbl = dbl,
                                         .add = add,
                                         .add_prepared = add,
                                         .neg = neg,
                                         .ladder = ladder,
                                         .twist = twist,
                                         .split = split};

px_group integers = {.ops = &integer_ops, .limbs = N, .split_bits = HALF + 1, .coords = "none"};

px_recipe integer_recipe(const px_schedule *schedule, const px_recoding *recoding, int window,
                         size_t bits, size_t count, int ranks, double phi) {
    px_recipe recipe = {.bits = bits, .count = count};
    px_name_copy(recipe.method.schedule, schedule->name);
    px_name_copy(recipe.method.recoding, recoding->name);
    recipe.query = (px_query){.costs = {.dbl = 1,
                                        .add = phi,
                                        .add_prepared = phi,
                                        .table_entry = phi,
                                        .ladder_step = 1 + phi},
                              .recoding = recoding,
                              .window = window,
                              .bits = recoding->splits ? integers.split_bits : bits,
                              .count = count,
                              .ranks = ranks};
    assert_true(px_plan_init(&recipe.plan, ranks));
    schedule->plan(&recipe.plan, &recipe.query);
    assert_in_range(recipe.plan.ranks, 1, ranks);
    return recipe;
}

static void draw_scalar(mpz_t k, px_rng *rng, size_t bits) {
    const uint64_t kind = px_rng_next(rng) % 8;
    const size_t length = kind == 1 ? 1 + px_rng_next(rng) % bits : bits;
    patterned_number(k, length, rng, (unsigned)(px_rng_next(rng) % OPERAND_PATTERNS));
    if (kind == 0) {
        mpz_set_ui(k, 0);
    }
}

void check_recipe(px_recipe recipe, worker_runner *run, uint64_t seed) {
    const int ranks = recipe.plan.ranks;
    px_rng rng = px_rng_make(seed, recipe.bits);
    px_domain domain;
    px_domain_init(&domain);
    mpz_setbit(domain.modulus, 64 * N - 1);
    px_worker *workers = px_alloc((size_t)ranks, sizeof *workers);
    for (int i = 0; i < ranks; i++) {
        assert_true(px_worker_init(&workers[i], &integers, &recipe, &domain));
    }
    px_request request;
    px_request_init(&request, &domain);
    mp_limb_t(*expected)[N] = px_alloc(recipe.count, sizeof *expected);
    for (size_t i = 0; i < recipe.count; i++) {
        mpz_set_ui(request.base.x, 2 * i + 1);
        draw_scalar(request.k, &rng, recipe.bits);
        px_worker_set(workers, i, &request);
        mpz_mul(request.k, request.k, request.base.x);
        px_limbs_from_mpz(expected[i], N, request.k);
    }
    run(px_schedule_find(recipe.method.schedule), workers, ranks, recipe.count);
    if (memcmp(workers->results, expected, recipe.count * sizeof *expected) != 0) {
        fail_msg("%s, %s/%d, %zu bits, %d ranks, %zu requests", recipe.method.schedule,
                 recipe.method.recoding, recipe.query.window, recipe.bits, ranks, recipe.count);
    }
    for (int i = 0; i < ranks; i++) {
        px_worker_clear(&workers[i]);
    }
    px_free(expected);
    px_free(workers);
    px_request_clear(&request);
    px_domain_clear(&domain);
    px_free(recipe.plan.parts);
}
