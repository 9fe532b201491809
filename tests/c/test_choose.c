/* `auto` on made-up machines: the choice from a profile, and the race of its finalists. */
#include <math.h>

#include "base/rng.h"
#include "check.h"
#include "ops/power/choose.h"
#include "tune/race.h"

static const double US = 1e-6;
static px_pace paces[4096];

/* A squaring of a third of a microsecond, as at 2048 bits. */
static px_kernel_profile kernel(const char *name, double pace, double set_up) {
    const double dbl = 0.33 * US * pace;
    return (px_kernel_profile){px_kernel_find(name),
                               1,
                               PX_MAX_RANKS,
                               "none",
                               .costs = {dbl, 1.3 * dbl, 1.3 * dbl, -0.3 * dbl, 1.3 * dbl,
                                         .product = 1.3 * dbl, .convert = 2 * dbl, .set_up = set_up,
                                         .element_bytes = 320},
                               .recodings = 3};
}

/* `barrett` stands for a fast kernel with a costly set-up, and `montgomery` for a slower one. */
static px_profile machine(double latency) {
    for (size_t i = 0; i < PX_COUNT(paces); i++) {
        paces[i] = (px_pace){1, 1.02, 0};
    }
    return (px_profile){
        .kernels = {kernel("montgomery", 1.4, 1 * US), kernel("barrett", 1, 30 * US),
                    kernel("plain", 4, 0)},
        .kernel_count = 3,
        .ranks = {paces, PX_COUNT(paces), .local = {.latency = latency, .send = latency / 5}},
        .threads_with_cores = 1};
}

static px_finalists finalists;

static const px_recipe *choose_as(px_method method, const px_profile *profile, px_work work) {
    px_domain residues;
    px_domain_init(&residues);
    work.domain = &residues;
    px_error error = {0};
    px_finalists_free(&finalists);
    method.threads = PX_MAX(method.threads, 1);
    assert_ok(px_choose(&finalists, profile, &method, &work, &error), error);
    px_domain_clear(&residues);
    return finalists.list->recipe;
}

static const px_recipe *choose(const px_profile *profile, int ranks, size_t bits, size_t count) {
    return choose_as((px_method){.ranks = ranks}, profile, (px_work){.bits = bits, .count = count});
}

static bool has_finalist(const char *schedule, const char *kernel_name) {
    bool found = false;
    for (int i = 0; i < finalists.count; i++) {
        const px_method *method = &finalists.list[i].label;
        found |=
            strcmp(method->schedule, schedule) == 0 && strcmp(method->kernel, kernel_name) == 0;
    }
    return found;
}

static void a_long_exponent_takes_a_second_rank_and_keeps_serial_as_a_rival(void **state) {
    (void)state;
    const px_profile profile = machine(0.3 * US);
    const px_recipe *recipe = choose(&profile, 2, 2048, 1);
    assert_int_equal(recipe->plan.ranks, 2);
    assert_string_equal(recipe->method.kernel, "barrett");
    assert_true(has_finalist("serial", "barrett") && has_finalist("serial", "montgomery"));
    assert_false(has_finalist("serial", "plain"));
}

static void a_short_exponent_or_a_slow_network_stays_on_one_rank(void **state) {
    (void)state;
    const px_profile fast = machine(0.3 * US);
    const px_work e_65537 = {.bits = 17, .count = 1, .sparsity = 2.0 / 17};
    assert_int_equal(choose_as((px_method){.ranks = 2}, &fast, e_65537)->plan.ranks, 1);
    assert_false(has_finalist("balanced", "barrett") || has_finalist("pipeline", "barrett"));
    const px_profile slow = machine(100 * US);
    assert_int_equal(choose(&slow, 8, 2048, 1)->plan.ranks, 1);
    assert_int_equal(choose(&slow, 8, 2048, 1024)->plan.ranks, 8);
}

static void one_request_does_not_cross_to_another_node(void **state) {
    (void)state;
    px_profile profile = machine(0.3 * US);
    profile.ranks.first_remote = 2;
    profile.ranks.remote = (px_link){.latency = 60 * US, .send = 5 * US};
    assert_int_equal(choose(&profile, 16, 2048, 1)->plan.ranks, 2);
}

static void a_new_modulus_pays_for_a_table_only_with_a_long_exponent(void **state) {
    (void)state;
    const px_profile profile = machine(0.3 * US);
    const px_method alone = {.ranks = 1};
    assert_string_equal(choose(&profile, 1, 17, 1)->method.kernel, "barrett");
    assert_string_equal(
        choose_as(alone, &profile, (px_work){.bits = 17, .count = 1, .moduli = 1})->method.kernel,
        "montgomery");
    assert_string_equal(
        choose_as(alone, &profile, (px_work){.bits = 2048, .count = 1, .moduli = 1})->method.kernel,
        "barrett");
    assert_string_equal(
        choose_as(alone, &profile, (px_work){.bits = 17, .count = 64, .moduli = 1})->method.kernel,
        "barrett");
    assert_string_equal(
        choose_as(alone, &profile, (px_work){.bits = 17, .count = 64, .moduli = 64})->method.kernel,
        "montgomery");
}

static void from_1_to_4096_ranks_more_are_never_slower(void **state) {
    (void)state;
    const px_profile profile = machine(0.3 * US);
    for (size_t count = 1; count <= 65536; count *= 16) {
        double former = INFINITY;
        for (int ranks = 1; ranks <= 4096; ranks *= 4) {
            const px_plan *plan = &choose(&profile, ranks, 2048, count)->plan;
            assert_in_range(plan->ranks, 1, count == 1 ? PX_MIN(ranks, 32) : ranks);
            assert_true(plan->seconds <= 1.001 * former);
            /* No rank count beats the chain of squarings, shared among whole requests. */
            assert_true(plan->seconds >= 2047 * 0.33 * US * ceil((double)count / ranks));
            former = plan->seconds;
        }
    }
    assert_int_equal(choose(&profile, 64, 2048, 65536)->plan.ranks, 64);
}

static void spare_ranks_split_each_of_a_few_requests(void **state) {
    (void)state;
    const px_profile profile = machine(0.3 * US);
    assert_string_equal(choose(&profile, 2, 2048, 2)->method.schedule, "per-request");
    const px_recipe *recipe = choose(&profile, 8, 2048, 2);
    assert_string_equal(recipe->method.schedule, "grouped");
    assert_true(recipe->plan.ranks >= 4);
}

static void a_slow_rank_gets_less_and_a_shared_core_no_part(void **state) {
    (void)state;
    const px_profile profile = machine(0.3 * US);
    const double serial = choose(&profile, 1, 2048, 64)->plan.seconds;
    paces[1] = (px_pace){2, 2, 0};
    assert_true(fabs(serial / choose(&profile, 2, 2048, 64)->plan.seconds - 1.5) < 0.03);
    paces[1] = (px_pace){1, 1, 3000 * US};
    assert_int_equal(choose(&profile, 2, 2048, 1)->plan.ranks, 1);
    assert_true(has_finalist("pipeline", "barrett")); /* the other program may end */
    assert_int_equal(choose(&profile, 2, 2048, 64)->plan.ranks, 2);
}

static void a_queue_stays_a_rival_if_a_rank_was_timed_at_a_slow_moment(void **state) {
    (void)state;
    const px_profile profile = machine(0.3 * US);
    paces[1] = (px_pace){2.5, 2.5, 0};
    assert_string_not_equal(choose(&profile, 2, 2048, 2)->method.schedule, "per-request");
    assert_true(has_finalist("per-request", "barrett"));
}

static void unsteady_ranks_get_the_plan_that_leaves_them_slack(void **state) {
    (void)state;
    px_profile profile = machine(0.3 * US);
    paces[1].slowest = 1.5;
    assert_string_equal(choose(&profile, 2, 2048, 1)->method.schedule, "pipeline");
    profile.ranks.contention = 0.5;
    assert_int_equal(choose(&profile, 2, 2048, 1)->plan.ranks, 1);
}

static void lanes_are_taken_once_enough_requests_fill_them(void **state) {
    (void)state;
    px_profile profile = machine(0.3 * US);
    profile.lanes_kernel = &px_lanes_portable;
    profile.lanes =
        (px_lanes_costs){8, .per_bit = 3.5 * 0.4 * US}; /* as long as 3.5 single requests */
    assert_string_equal(choose(&profile, 1, 2048, 3)->lanes, "");
    const px_recipe *recipe = choose(&profile, 2, 2048, 66);
    assert_string_equal(recipe->lanes, px_lanes_portable.name);
    assert_int_equal(recipe->plan.ranks, 2);
    assert_int_equal(recipe->plan.tails[3].together, 0);
    assert_int_equal(recipe->plan.tails[4].together, 4);
}

/* Registers of two, four and eight take as long as 1.5, 2.6 and 4.5 single requests. */
static void few_requests_take_the_quickest_registers(void **state) {
    (void)state;
    px_profile profile = machine(0.3 * US);
    const double single = choose(&profile, 1, 2048, 1)->plan.seconds;
    const double two = 1 - 1.5 / 4.5;
    const double four = 1 - 2.6 / 4.5;
    profile.lanes_kernel = &px_lanes_portable;
    profile.lanes = (px_lanes_costs){8, 4.5 * single, .saved = {0, two, two, four, four}};
    const px_recipe *recipe = choose(&profile, 1, 2048, 2);
    assert_string_equal(recipe->lanes, px_lanes_portable.name);
    static const double singles[] = {0, 1, 1.5, 2.5, 2.6, 3.6, 4.1, 4.5};
    for (size_t count = 0; count < PX_COUNT(singles); count++) {
        assert_true(fabs(px_whole_seconds(&recipe->plan, count) / single - singles[count]) < 1e-6);
    }
    assert_int_equal(recipe->plan.tails[1].together, 0);
    assert_int_equal(recipe->plan.tails[4].together, 4);
    assert_int_equal(recipe->plan.tails[7].together, 7);
    for (size_t count = 4; count <= 8; count += 4) { /* each of two ranks gets a narrow register */
        recipe = choose(&profile, 2, 2048, count);
        assert_string_equal(recipe->lanes, px_lanes_portable.name);
        assert_int_equal(recipe->plan.ranks, 2);
        assert_int_equal(recipe->plan.step, count / 2);
    }
}

static void a_threaded_kernel_stays_a_rival_if_its_threads_were_far_apart(void **state) {
    (void)state;
    px_profile profile = machine(0.3 * US);
    profile.threads = profile.ranks;
    profile.threads_with_cores = 2;
    profile.kernels[profile.kernel_count] = kernel("bipartite", 1.2, 0);
    profile.kernels[profile.kernel_count++].team = 2;
    const px_work work = {.bits = 2048, .count = 1};
    assert_string_equal(
        choose_as((px_method){.ranks = 1, .threads = 2}, &profile, work)->method.kernel, "barrett");
    assert_true(has_finalist("serial", "bipartite"));
}

/* Every part ends at the same time: pace * (start + (end - start) * (1 + phi / 2)) is constant. */
static void balanced_cuts_follow_the_paces(void **state) {
    (void)state;
    const px_profile profile = machine(0);
    const px_method lara = {"balanced", "binary", .ranks = 2};
    const px_work work = {.bits = 1024, .count = 1, .phi = 1.14};
    const double per_bit = 1 + 1.14 / 2;
    assert_int_equal(choose_as(lara, &profile, work)->plan.parts[0].end, 751); /* the paper's */
    paces[1].usual = 2;
    const px_plan *plan = &choose_as(lara, &profile, work)->plan;
    const long cut = lround(1024 * per_bit / (3 * per_bit - 1));
    assert_int_equal(plan->parts[0].end, cut);
    assert_int_equal(plan->parts[0].rank, 1);
    paces[1].usual = 0.5; /* the faster rank takes the top part, with its long chain */
    plan = &choose_as(lara, &profile, work)->plan;
    assert_int_equal(plan->parts[0].end, cut);
    assert_int_equal(plan->parts[0].rank, 0);
}

/* ---- The race ---- */

static int first_ranks; /* of the first finalist; the second has one */
static bool second_is_costly;

typedef double true_seconds(int finalist, double now, px_rng *rng);

/* Runs calls for so many seconds. Returns their mean time over the last half. */
static double run_race(px_race *race, const double predicted[2], true_seconds *truth, double end) {
    px_finalists two = {.count = 2};
    for (int i = 0; i < 2; i++) {
        two.list[i] = (px_candidate){.ranks = i == 0 ? first_ranks : 1,
                                     1,
                                     1,
                                     predicted[i],
                                     .costly = i == 1 && second_is_costly};
    }
    px_rng rng = px_rng_make(1, 0);
    px_race_start(race, &two, 1);
    double late_seconds = 0;
    double late_calls = 0;
    for (double now = 0; now < end;) {
        const double seconds = truth(race->running, now, &rng);
        px_race_report(race, seconds, 1);
        now += seconds;
        late_seconds += now > end / 2 ? seconds : 0;
        late_calls += now > end / 2;
    }
    return late_seconds / late_calls;
}

/* The whole machine changes its speed, and now and then a call is held up. */
static double noisy(double seconds, double now, px_rng *rng) {
    return seconds * (fmod(now, 0.7) < 0.3 ? 1.5 : 1) + (px_rng_next(rng) % 2000 ? 0 : 3000 * US);
}

static double second_is_faster(int finalist, double now, px_rng *rng) {
    return noisy(finalist == 1 ? 100 * US : 125 * US, now, rng);
}

static double best_alone(int finalist, double now, px_rng *rng) {
    (void)finalist;
    return noisy(100 * US, now, rng);
}

static double second_is_faster_on_a_busy_core(int finalist, double now, px_rng *rng) {
    (void)now;
    return (finalist == 1 ? 100 * US : 160 * US) + (px_rng_next(rng) % 30 ? 0 : 4000 * US);
}

static void a_wrong_prediction_is_corrected_and_trials_cost_little(void **state) {
    (void)state;
    px_race race;
    first_ranks = 1;
    const double misjudged[] = {100 * US, 200 * US};
    const double ideal = run_race(&race, misjudged, best_alone, 20);
    assert_true(run_race(&race, misjudged, second_is_faster, 20) < 1.015 * ideal);
    run_race(&race, misjudged, second_is_faster, 0.1);
    assert_int_equal(race.leader, 1);
    for (int tenths = 3; tenths < 20; tenths++) {
        run_race(&race, misjudged, second_is_faster_on_a_busy_core, tenths / 10.0);
        assert_int_equal(race.leader, 1);
    }
}

static double neighbour_until;

/* From the first second on, another program has the second rank's core for 4 ms in every 8. */
static double two_ranks_beside_a_neighbour(int finalist, double now, px_rng *rng) {
    (void)rng;
    const double away = now > 1 && now < neighbour_until ? fmax(0, fmod(now, 8e-3) - 4e-3) : 0;
    return finalist == 1 ? 100 * US : 80 * US + (away > 0 ? 4e-3 - away : 0);
}

static void the_lead_follows_a_neighbour_that_comes_and_goes(void **state) {
    (void)state;
    px_race race;
    const double predicted[] = {80 * US, 100 * US};
    first_ranks = 2;
    neighbour_until = INFINITY;
    assert_true(run_race(&race, predicted, two_ranks_beside_a_neighbour, 20) < 1.02 * 100 * US);
    run_race(&race, predicted, two_ranks_beside_a_neighbour, 1.2);
    assert_int_equal(race.leader, 1);
    neighbour_until = 3;
    assert_true(run_race(&race, predicted, two_ranks_beside_a_neighbour, 40) < 1.02 * 80 * US);
}

static double awake_since;

/* The same, but the system gives a rank that has slept its 4 ms at once, so a short trial of two
 * ranks never meets the neighbour. */
static double two_ranks_favoured_after_sleep(int finalist, double now, px_rng *rng) {
    (void)rng;
    awake_since = finalist == 1 || now == 0 ? now : awake_since;
    const double away = fmax(0, fmod(now - awake_since, 8e-3) - 4e-3);
    return finalist == 1 ? 100 * US : 80 * US + (away > 0 ? 4e-3 - away : 0);
}

static void a_rank_that_is_quick_only_after_sleep_does_not_keep_the_lead(void **state) {
    (void)state;
    px_race race;
    first_ranks = 2;
    const double predicted[] = {80 * US, 100 * US};
    assert_true(run_race(&race, predicted, two_ranks_favoured_after_sleep, 20) < 1.02 * 100 * US);
}

static void a_costly_rival_runs_only_once_the_leader_falls_behind_it(void **state) {
    (void)state;
    px_race race;
    const double predicted[] = {80 * US, 100 * US};
    first_ranks = 2;
    second_is_costly = true;
    neighbour_until = 0;
    assert_true(run_race(&race, predicted, two_ranks_beside_a_neighbour, 20) < 1.000001 * 80 * US);
    neighbour_until = INFINITY;
    assert_true(run_race(&race, predicted, two_ranks_beside_a_neighbour, 20) < 1.02 * 100 * US);
    second_is_costly = false;
}

static void a_hurried_race_tries_its_near_rivals_at_once(void **state) {
    (void)state;
    px_finalists three = {.count = 3};
    for (int i = 0; i < 3; i++) {
        three.list[i] = (px_candidate){.ranks = 1, 1, 1, (const double[]){1e-3, 1.4e-3, 5e-3}[i]};
    }
    px_race race;
    px_race_start(&race, &three, 1);
    int calls = 0;
    for (; !px_race_hurry(&race); calls++) {
        assert_in_range(race.running, 0, 1);
        px_race_report(&race, race.running == 1 ? 0.9e-3 : 1e-3, 1);
    }
    assert_int_equal(race.leader, 1);
    assert_in_range(calls, 6, 30);
}

static int free_finalists(void **state) {
    (void)state;
    px_finalists_free(&finalists);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_exponent_takes_a_second_rank_and_keeps_serial_as_a_rival),
        cmocka_unit_test(a_short_exponent_or_a_slow_network_stays_on_one_rank),
        cmocka_unit_test(one_request_does_not_cross_to_another_node),
        cmocka_unit_test(a_new_modulus_pays_for_a_table_only_with_a_long_exponent),
        cmocka_unit_test(from_1_to_4096_ranks_more_are_never_slower),
        cmocka_unit_test(spare_ranks_split_each_of_a_few_requests),
        cmocka_unit_test(a_slow_rank_gets_less_and_a_shared_core_no_part),
        cmocka_unit_test(a_queue_stays_a_rival_if_a_rank_was_timed_at_a_slow_moment),
        cmocka_unit_test(unsteady_ranks_get_the_plan_that_leaves_them_slack),
        cmocka_unit_test(lanes_are_taken_once_enough_requests_fill_them),
        cmocka_unit_test(few_requests_take_the_quickest_registers),
        cmocka_unit_test(balanced_cuts_follow_the_paces),
        cmocka_unit_test(a_wrong_prediction_is_corrected_and_trials_cost_little),
        cmocka_unit_test(the_lead_follows_a_neighbour_that_comes_and_goes),
        cmocka_unit_test(a_rank_that_is_quick_only_after_sleep_does_not_keep_the_lead),
        cmocka_unit_test(a_costly_rival_runs_only_once_the_leader_falls_behind_it),
        cmocka_unit_test(a_hurried_race_tries_its_near_rivals_at_once),
        cmocka_unit_test(a_threaded_kernel_stays_a_rival_if_its_threads_were_far_apart),
    };
    return cmocka_run_group_tests(tests, NULL, free_finalists);
}
