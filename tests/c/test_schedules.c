/* Every schedule with every recoding, over the integers, on virtual ranks. */
#include "base/rng.h"
#include "bench/count.h"
#include "check.h"
#include "integers.h"

static px_counts counts;
static px_counts totals[66];

static void run_virtually(const px_schedule *schedule, px_worker *workers, int ranks,
                          size_t count) {
    px_observed_group counting;
    px_count_group(&counting, &integers, &counts);
    for (int i = 0; i < ranks; i++) {
        workers[i].group = workers[i].multiplier.group = &counting.group;
    }
    px_error error = {0};
    memset(totals, 0, sizeof totals);
    assert_ok(px_run_virtual_ranks(totals, schedule, workers, ranks, count, &counts, 2, &error),
              error);
}

static void test_every_schedule_and_recoding_gives_k(void **state) {
    (void)state;
    static const size_t lengths[] = {1, 2, 5, 63, 64, 65, 128, INTEGER_BITS};
    static const int rank_counts[] = {1, 2, 3, 8};
    uint64_t seed = 0;
    for (size_t row = 0; px_schedules[row]; row++) {
        const px_schedule *schedule = px_schedules[row];
        for (const px_recoding *recoding = px_recodings; recoding->name; recoding++) {
            if ((schedule->needs_digits && !recoding->digits) || schedule == &px_given_cuts) {
                continue;
            }
            for (size_t i = 0; i < PX_COUNT(lengths) * PX_COUNT(rank_counts); i++) {
                seed++;
                const int window = recoding->min_window && seed % 3 ? 2 + (int)(seed % 11) : 0;
                check_recipe(integer_recipe(schedule, recoding, window, lengths[i / 4],
                                            1 + seed % 11, rank_counts[i % 4],
                                            0.5 + (double)(seed % 7) / 2),
                             run_virtually, seed);
            }
        }
    }
}

static void test_many_ranks(void **state) {
    (void)state;
    for (const px_schedule *const *schedule = px_schedules; !(*schedule)->special; schedule++) {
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
    px_free(recipe.plan.parts);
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

static void test_no_rank_of_the_printed_balanced_method_is_idle(void **state) {
    (void)state;
    enum { RANKS = 8, BITS = 64 }; /* the last parts are empty */
    const px_counts path = critical_path("balanced-gather", "binary", BITS, RANKS);
    assert_int_equal(totals[0].doublings, BITS);
    assert_int_equal(totals[0].additions, RANKS - 1);
    assert_true(path.additions >= RANKS - 1);
    for (int rank = 0; rank < RANKS; rank++) {
        assert_true(totals[rank].doublings > BITS / 2);
    }
}

static void test_the_pipeline_leaves_additions_to_its_workers(void **state) {
    (void)state;
    critical_path("pipeline", "binary", 256, 3);
    assert_int_equal(totals[0].doublings, 255);
    assert_int_equal(totals[0].additions, 1);
    assert_int_equal(totals[1].additions + totals[2].additions, 254);
    assert_int_equal(totals[1].doublings + totals[2].doublings, 0);
}

static void test_unequal_ranks_give_k(void **state) {
    (void)state;
    px_rng rng = px_rng_make(12, 0);
    for (uint64_t seed = 0; seed < 60; seed++) {
        px_pace paces[8] = {{1, 1, 0}};
        for (size_t rank = 1; rank < PX_COUNT(paces); rank++) {
            paces[rank].usual = 0.4 + (double)(px_rng_next(&rng) % 30) / 10;
        }
        const px_schedule *schedule = px_schedule_find(seed % 3 ? "balanced" : "pipeline");
        px_recipe recipe = integer_recipe(schedule, px_recoding_find(seed % 2 ? "binary" : "wnaf"),
                                          0, INTEGER_BITS, 3, 2 + (int)(seed % 7), 1.5);
        recipe.query.paces = paces;
        schedule->plan(&recipe.plan, &recipe.query);
        check_recipe(recipe, run_virtually, seed);
    }
}

/* ---- Scalars of several blocks, modulo a prime of one limb ---- */

enum { LONG_BITS = 3 * PX_BLOCK_BITS + 1000, LONG_RANKS = 4 };
static size_t bytes_received[LONG_RANKS];
static px_comm inner_comms[LONG_RANKS];
static const px_schedule *tallied_schedule;

static void tallied_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    bytes_received[to] += bytes;
    px_send(&inner_comms[comm->rank], to, data, bytes);
}

static void tallied_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    px_recv(&inner_comms[comm->rank], from, data, bytes);
}

static void run_tallied(px_worker *worker, size_t count) {
    const px_comm comm = inner_comms[worker->comm.rank] = worker->comm;
    worker->comm = (px_comm){comm.rank, comm.size, tallied_send, tallied_recv, .state = NULL};
    tallied_schedule->run(worker, count);
}

static void check_long_scalar(const char *name, const char *recoding, int ranks,
                              const px_request *request) {
    const px_schedule *schedule = px_schedule_find(name);
    px_recipe recipe =
        integer_recipe(schedule, px_recoding_find(recoding), 0, LONG_BITS, 1, ranks, 1.5);
    px_error error = {0};
    px_group *group = px_group_create(
        request->domain, &(px_group_config){.kernel = px_kernel_find("montgomery")}, &error);
    px_worker workers[LONG_RANKS];
    for (int i = 0; i < recipe.plan.ranks; i++) {
        assert_true(px_worker_init(&workers[i], group, &recipe, request->domain));
    }
    px_worker_set(workers, 0, request);
    memset(bytes_received, 0, sizeof bytes_received);
    tallied_schedule = schedule;
    assert_ok(px_run_virtual_ranks(totals, &(px_schedule){.run = run_tallied}, workers,
                                   recipe.plan.ranks, 1, &counts, 1, &error),
              error);
    mpz_t expected;
    mpz_init(expected);
    mpz_powm(expected, request->base.x, request->k, request->domain->modulus);
    assert_int_equal(workers->results[0], mpz_get_ui(expected));
    mpz_clear(expected);
    for (int i = 0; i < recipe.plan.ranks; i++) {
        px_worker_clear(&workers[i]);
    }
    px_free(group);
    px_free(recipe.plan.parts);
}

static void test_long_scalars_travel_only_where_they_are_needed(void **state) {
    (void)state;
    px_domain domain;
    px_request request;
    px_domain_init(&domain);
    px_request_init(&request, &domain);
    mpz_set_ui(domain.modulus, 0xffffffffffffffc5U);
    mpz_set_ui(request.base.x, 3);
    px_rng rng = px_rng_make(3, 0);
    px_rng_exact_bits(request.k, &rng, LONG_BITS);
    for (size_t bit = PX_BLOCK_BITS - 70; bit < 2 * PX_BLOCK_BITS + 9; bit++) {
        mpz_clrbit(request.k, bit); /* one block has no digit at all */
    }
    for (const px_schedule *const *schedule = px_schedules; !(*schedule)->special; schedule++) {
        check_long_scalar((*schedule)->name, "window", LONG_RANKS, &request);
    }
    check_long_scalar("pipeline", "binary", 1, &request);
    const size_t part_bytes = LONG_BITS / 8 / LONG_RANKS;
    for (int i = 0; i < 3; i++) {
        check_long_scalar((const char *[]){"uniform", "paired", "concurrent"}[i], "binary",
                          LONG_RANKS, &request);
        assert_in_range(bytes_received[1], part_bytes, part_bytes + 64);
        assert_in_range(bytes_received[2], 2 * part_bytes, 2 * part_bytes + 64); /* and rank 3's */
        assert_in_range(bytes_received[3], part_bytes, part_bytes + 64);
    }
    px_request_clear(&request);
    px_domain_clear(&domain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_schedule_and_recoding_gives_k),
        cmocka_unit_test(test_many_ranks),
        cmocka_unit_test(test_unequal_ranks_give_k),
        cmocka_unit_test(test_long_scalars_travel_only_where_they_are_needed),
        cmocka_unit_test(test_one_addition_follows_the_last_doubling_of_uniform),
        cmocka_unit_test(test_no_rank_of_the_printed_balanced_method_is_idle),
        cmocka_unit_test(test_the_pipeline_leaves_additions_to_its_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
