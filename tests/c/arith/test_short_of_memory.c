/* Everything that the arithmetic and the threads set up, with each allocation failing in turn. */
#include "arith/group/observed.h"
#include "arith/lanes/adders.h"
#include "arith/lanes/comb.h"
#include "arith/recode/multiplier.h"
#include "base/threads/pool.h"
#include "check.h"
#include "pretend.h"
#include "prime_support.h"
#include "ranks/mesh.h"

typedef struct {
    px_domain domain;
    px_group_config config;
    px_group *group;
    const px_lanes_kernel *lanes; /* or NULL */
    px_comb comb;
    px_poller poller;
} subject;

/* Makes something and destroys it. Returns whether it could be made. */
typedef bool attempt(subject *s);

static void fail_each_allocation(attempt *make, subject *s) {
    const long blocks = blocks_in_use();
    for (long failing = 1;; failing++) {
        pretend.failing = failing;
        const bool made = make(s);
        const bool failed = pretend.failing == 0;
        pretend.failing = 0;
        assert_int_equal(blocks_in_use(), blocks);
        assert_int_equal(made, !failed);
        if (made) {
            assert_true(failing > 1);
            return;
        }
    }
}

static bool made_or_said_why(const void *made, const px_error *error) {
    assert_string_equal(error->message, made ? "" : "out of memory");
    return made != NULL;
}

static bool make_a_group(subject *s) {
    px_error error = {0};
    px_group *group = px_group_create(&s->domain, &s->config, &error);
    const bool made = made_or_said_why(group, &error);
    px_free(group);
    return made;
}

static bool make_an_adder(subject *s) {
    px_adder *adder = px_lane_adder_create(s->lanes, s->group, &s->domain);
    const bool made = adder != NULL;
    px_free(adder);
    return made;
}

static bool make_lanes(subject *s) {
    px_error error = {0};
    px_lanes *lanes = px_lanes_create(s->lanes, &s->domain, NULL, &error);
    const bool made = made_or_said_why(lanes, &error);
    px_free(lanes);
    return made;
}

static bool make_a_comb_in_lanes(subject *s) {
    px_lane_comb *comb = px_lane_comb_create(s->lanes, &s->domain, &s->comb, &s->poller);
    if (!comb) {
        return false;
    }
    px_free(comb);
    return true;
}

static bool make_a_comb(subject *s) {
    px_comb_table *table = px_comb_table_create(s->group, &s->comb, &s->poller);
    const bool made = table != NULL;
    px_free(table);
    return made;
}

static bool make_a_multiplier(subject *s) {
    px_multiplier multiplier;
    const bool made = px_multiplier_init(&multiplier, s->group, px_recoding_find("window"), 200, 4);
    px_multiplier_clear(&multiplier);
    return made;
}

static void check_users_of_group(subject *s) {
    s->group = make_group(&s->domain, s->config);
    s->lanes = NULL;
    fail_each_allocation(make_an_adder, s);
    fail_each_allocation(make_a_comb, s);
    fail_each_allocation(make_a_multiplier, s);
    s->lanes = &px_lanes_portable;
    if (s->lanes->takes(&s->domain)) {
        fail_each_allocation(make_an_adder, s);
        fail_each_allocation(make_lanes, s);
        fail_each_allocation(make_a_comb_in_lanes, s);
    }
    px_free(s->group);
}

/* A kernel without threads of its own gets a team too, for the ladder. */
static void check_kernels_and_clear(subject *s, px_team_pool *pool) {
    s->comb = px_comb_make(200, 4, 2, false, s->domain.kind != PX_RESIDUES);
    for (size_t i = 0; px_kernel_at(i); i++) {
        const px_kernel *kernel = usable_kernel(px_kernel_at(i)->name);
        if (!kernel || !(kernel->kinds & s->domain.kind) ||
            (kernel->max_bits && kernel->max_bits < px_domain_bits(&s->domain))) {
            continue;
        }
        const int threads =
            !kernel->takes_threads || (kernel->takes_threads & PX_TEAM_OF(2)) ? 2 : 3;
        s->config = (px_group_config){.kernel = kernel,
                                      .field.team = px_pool_team(pool, threads, &(px_error){0})};
        fail_each_allocation(make_a_group, s);
        check_users_of_group(s);
    }
    px_domain_clear(&s->domain);
}

static void groups_and_what_is_built_on_them(void **state) {
    (void)state;
    static const struct { size_t bits, twos; } moduli[] = {{200, 0}, {2100, 0}, {700, 70}};
    static const char *const curves[] = {"P-256", "secp256k1", "K-163"};
    px_team_pool pool = {0};
    px_rng rng = px_rng_make(1, 0);
    subject s = {0};
    for (size_t i = 0; i < PX_COUNT(moduli); i++) {
        px_domain_init(&s.domain);
        px_rng_exact_bits(s.domain.modulus, &rng, moduli[i].bits);
        mpz_setbit(s.domain.modulus, 0);
        mpz_mul_2exp(s.domain.modulus, s.domain.modulus, moduli[i].twos);
        check_kernels_and_clear(&s, &pool);
    }
    for (size_t i = 0; i < PX_COUNT(curves); i++) {
        named_curve(&s.domain, curves[i]);
        check_kernels_and_clear(&s, &pool);
    }
    px_pool_clear(&pool);
}

/* The simulator wraps its groups, and no field of a fixed width holds this curve. */
static void an_adder_on_a_wrapped_group_of_a_long_curve(void **state) {
    (void)state;
    subject s = {.config.kernel = usable_kernel("montgomery")};
    tiny_curve(&s.domain, 1, 1, 1);
    mpz_ui_pow_ui(s.domain.modulus, 2, 607);
    mpz_sub_ui(s.domain.modulus, s.domain.modulus, 1);
    px_group *inner = make_group(&s.domain, s.config);
    px_observed_group wrapped;
    px_watch_group(&wrapped, inner, NULL, SIZE_MAX);
    s.group = &wrapped.group;
    fail_each_allocation(make_an_adder, &s);
    px_free(inner);
    px_domain_clear(&s.domain);
}

static bool make_a_team_and_its_mesh(subject *s) {
    (void)s;
    px_error error = {0};
    px_team_pool pool = {0};
    px_mesh *mesh = made_or_said_why(px_pool_team(&pool, 3, &error), &error)
                        ? px_mesh_create(3, true, NULL)
                        : NULL;
    const bool made = mesh != NULL;
    px_free(mesh);
    px_pool_clear(&pool);
    return made;
}

static void teams_and_meshes(void **state) {
    (void)state;
    fail_each_allocation(make_a_team_and_its_mesh, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_and_what_is_built_on_them),
        cmocka_unit_test(an_adder_on_a_wrapped_group_of_a_long_curve),
        cmocka_unit_test(teams_and_meshes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
