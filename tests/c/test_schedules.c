/* Every schedule with every recoding, over the integers, on virtual ranks. */
#include "bench/count.h"
#include "check.h"
#include "integers.h"

typedef struct {
    const px_schedule *schedule;
    px_worker *workers;
    size_t count;
} schedule_run;

static px_counts counts;
static px_counts totals[66];

static void run_worker(void *context, const px_comm *comm) {
    const schedule_run *c = context;
    c->workers[comm->rank].comm = *comm;
    c->schedule->run(&c->workers[comm->rank], c->count);
}

static void run_virtually(const px_schedule *schedule, px_worker *workers, int ranks,
                          size_t count) {
    px_observed_group counting;
    px_count_group(&counting, &integers, &counts);
    for (int i = 0; i < ranks; i++) {
        workers[i].group = workers[i].multiplier.group = &counting.group;
    }
    schedule_run c = {schedule, workers, count};
    px_error error = {0};
    memset(totals, 0, sizeof totals);
    assert_ok(px_run_virtual_ranks(totals, ranks, run_worker, &c, &counts, 2, &error), error);
}

static void test_every_schedule_and_recoding_gives_k(void **state) {
    (void)state;
    static const size_t lengths[] = {1, 2, 5, 63, 64, 65, 128, INTEGER_BITS};
    static const int rank_counts[] = {1, 2, 3, 8};
    uint64_t seed = 0;
    for (const px_schedule *const *schedule = px_schedules; *schedule; schedule++) {
        for (const px_recoding *recoding = px_recodings; recoding->name; recoding++) {
            if ((*schedule)->needs_digits && !recoding->digits) {
                continue;
            }
            for (size_t i = 0; i < PX_COUNT(lengths) * PX_COUNT(rank_counts); i++) {
                seed++;
                const int window = recoding->min_window && seed % 3 ? 2 + (int)(seed % 11) : 0;
                check_recipe(integer_recipe(*schedule, recoding, window, lengths[i / 4],
                                            1 + seed % 11, rank_counts[i % 4],
                                            0.5 + (double)(seed % 7) / 2),
                             run_virtually, seed);
            }
        }
    }
}

static void test_many_ranks(void **state) {
    (void)state;
    for (const px_schedule *const *schedule = px_schedules; *schedule; schedule++) {
        for (size_t bits = 10; bits <= INTEGER_BITS; bits += 290) {
            check_recipe(integer_recipe(*schedule, px_recoding_find("wnaf"), 0, bits, 70, 64, 2),
                         run_virtually, bits);
        }
    }
}

/* All ones, so that every part is as costly as it can be. */
static px_counts critical_path(const char *name, const char *recoding, size_t bits, int ranks) {
    const px_schedule *schedule = px_schedule_find(name);
    px_recipe recipe = integer_recipe(schedule, px_recoding_find(recoding), 0, bits, 1, ranks, 0.5);
    px_domain domain;
    px_domain_init(&domain);
    mpz_setbit(domain.modulus, 64 * INTEGER_LIMBS - 1);
    px_worker workers[8];
    assert_int_equal(recipe.plan.ranks, ranks);
    for (int i = 0; i < ranks; i++) {
        assert_true(px_worker_init(&workers[i], &integers, &recipe, &domain));
    }
    memset(workers->requests + INTEGER_LIMBS, 0xff, bits / 8);
    run_virtually(schedule, workers, ranks, 1);
    for (int i = 0; i < ranks; i++) {
        px_worker_clear(&workers[i]);
    }
    px_domain_clear(&domain);
    px_recipe_free(&recipe);
    return totals[ranks];
}

static void test_one_addition_follows_the_last_doubling_of_uniform(void **state) {
    (void)state;
    const px_counts hidden = critical_path("uniform", "binary", 256, 8);
    assert_int_equal(hidden.doublings, 255);
    assert_int_equal(hidden.additions, 31 + 1);
    const px_counts printed = critical_path("uniform-gather", "binary", 256, 8);
    assert_int_equal(printed.doublings, 255);
    assert_int_equal(printed.additions, 31 + 7);
}

static void test_the_pipeline_leaves_additions_to_its_workers(void **state) {
    (void)state;
    critical_path("pipeline", "binary", 256, 3);
    assert_int_equal(totals[0].doublings, 255);
    assert_int_equal(totals[0].additions, 1);
    assert_int_equal(totals[1].additions + totals[2].additions, 254);
    assert_int_equal(totals[1].doublings + totals[2].doublings, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_schedule_and_recoding_gives_k),
        cmocka_unit_test(test_many_ranks),
        cmocka_unit_test(test_one_addition_follows_the_last_doubling_of_uniform),
        cmocka_unit_test(test_the_pipeline_leaves_additions_to_its_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
