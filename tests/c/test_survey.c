/* The survey's pairings, vote, layout and faults. Whole surveys are tested in tests/fleet. */
#include <string.h>

#include "check.h"
#include "survey/nodes/run.h"

/* Everyone exchanges with each partner in turn, and waits until that partner is ready too. */
static void check_pairings(int count, int most) {
    static int partners[PX_MAX_RANKS][PX_MAX_LINKS];
    static int found[PX_MAX_RANKS];
    static int met[PX_MAX_RANKS];
    for (int index = 0; index < count; index++) {
        found[index] = px_partners(partners[index], most, index, count);
        met[index] = 0;
        assert_in_range(found[index], PX_MIN(count, most) - 1, PX_MIN(count - 1, most));
        for (int i = 0; i < found[index]; i++) {
            assert_in_range(partners[index][i], 0, count - 1);
            assert_int_not_equal(partners[index][i], index);
            for (int earlier = 0; earlier < i; earlier++) {
                assert_int_not_equal(partners[index][earlier], partners[index][i]);
            }
        }
    }
    for (int round = 0; round < most; round++) {
        for (int index = 0; index < count; index++) {
            const int other = met[index] < found[index] ? partners[index][met[index]] : -1;
            if (other >= 0 && met[other] < found[other] && partners[other][met[other]] == index) {
                met[index]++;
                met[other]++;
            }
        }
    }
    assert_memory_equal(met, found, (size_t)count * sizeof *met);
}

static void partners_are_mutual_and_distinct(void **state) {
    (void)state;
    for (int count = 1; count <= 70; count++) {
        check_pairings(count, PX_MAX_WITNESSES);
        check_pairings(count, PX_MAX_LINKS);
    }
    check_pairings(PX_MAX_RANKS, PX_MAX_LINKS);
}

/* Each core is two letters, its engine's and its library's answer. The voter comes first. */
static char winner(const char *cores) {
    px_ballot ballots[1 + PX_MAX_WITNESSES] = {0};
    const px_ballot *cast[] = {&ballots[0], &ballots[1], &ballots[2], &ballots[3]};
    for (size_t i = 0; cores[i]; i++) {
        ballots[i / 2].by[i % 2 ? PX_BY_LIBRARY : PX_BY_ENGINE].limbs[0] = (mp_limb_t)cores[i];
    }
    return (char)px_vote(cast, (int)strlen(cores) / 2)->limbs[0];
}

static void the_right_answer_wins(void **state) {
    (void)state;
    static const char *const cases[] = {
        "xR",                       /* alone, the library is believed */
        "xRRR",   "RRxR",           /* one of two engines is faulty */
        "RxRR",   "RRRx",           /* one of two libraries */
        "xyRR",   "RRxy",           /* both on one core */
        "xxRRRR", "RRxxRR",         /* a core agrees with itself, and is outvoted */
        "xRxRxR", "RRxRxR",         /* the same engine fault everywhere, or on both witnesses */
        "RRRxRx", "RRxyzw", "RRxx", /* faulty witnesses cannot condemn a sound core */
    };
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        if (winner(cases[i]) != 'R') {
            fail_msg("%s chose %c", cases[i], winner(cases[i]));
        }
    }
}

static void ranks_without_a_core_of_their_own_are_found(void **state) {
    (void)state;
    static const struct {
        uint64_t machine;
        int64_t core;
        double quota;
        bool shared;
    } locations[] = {
        {7, 0, 0, true},   {8, 0, 0, false},  {7, 1, 0, false}, {7, 0, 0, true},  {8, -1, 0, true},
        {9, 0, 1.5, true}, {9, 1, 1.5, true}, {5, 0, 2, false}, {5, 1, 2, false},
    };
    enum { RANKS = PX_COUNT(locations) };
    static px_place places[RANKS];
    static px_core_report reports[RANKS];
    for (int i = 0; i < RANKS; i++) {
        places[i].machine = locations[i].machine;
        places[i].cpu_quota = locations[i].quota;
        reports[i].core = (int)locations[i].core;
    }
    px_seat seats[RANKS] = {0};
    px_find_seats(seats, places, reports, RANKS);
    for (int i = 0; i < RANKS; i++) {
        assert_int_equal(seats[i].shared, locations[i].shared);
    }
}

static void each_host_has_one_leader(void **state) {
    (void)state;
    static const px_place places[] = {{.host = "z"}, {.host = "b"}, {.host = "z"},
                                      {.host = "b"}, {.host = "a"}, {.host = "a"}};
    static const px_core_report reports[PX_COUNT(places)];
    px_seat seats[PX_COUNT(places)] = {0};
    px_find_seats(seats, places, reports, PX_COUNT(places));
    for (size_t rank = 0; rank < PX_COUNT(places); rank++) {
        assert_int_equal(seats[rank].leads, rank == 0 || rank == 1 || rank == 4);
    }
}

static void the_ranks_of_each_machine_take_turns(void **state) {
    (void)state;
    static const px_place places[] = {
        {.machine = 9}, {.machine = 4}, {.machine = 9}, {.machine = 9}, {.machine = 4}};
    static const px_core_report reports[] = {
        {.core = 0}, {.core = 0}, {.core = 1}, {.core = 2}, {.core = 1}};
    static const int turns[] = {0, 0, 1, 2, 1};
    px_seat seats[PX_COUNT(places)] = {0};
    px_find_seats(seats, places, reports, PX_COUNT(places));
    for (size_t rank = 0; rank < PX_COUNT(places); rank++) {
        assert_int_equal(seats[rank].turn, turns[rank]);
    }
}

static void timings_beyond_the_kept_ones_count(void **state) {
    (void)state;
    static px_timings timings;
    for (int i = 100001; i > 0; i--) {
        px_timings_add(&timings, i);
    }
    px_timing_summary summary = px_timings_take(&timings);
    assert_true(summary.fastest == 1 && summary.mean == 50001);
    assert_in_range((int)summary.median, 47000, 53000);
    px_timings_add(&timings, 5);
    summary = px_timings_take(&timings);
    assert_true(summary.fastest == 5 && summary.median == 5 && summary.mean == 5);
}

static void faults_are_read_strictly(void **state) {
    (void)state;
    px_faults faults = {0};
    px_error error = {0};
    assert_ok(px_faults_parse(&faults, "wrong:0,Slow:3:12.5%,library:2", 4, &error), error);
    for (int rank = 0; rank < 4; rank++) {
        const px_core_faults own = px_faults_of(&faults, rank);
        assert_true(own.wrong_engine == (rank == 0) && own.wrong_library == (rank == 2));
        assert_true(own.slowdown == (rank == 3 ? 0.125 : 0));
    }
    static const char *const refused[] = {
        "",         "wrong",     "wrong:",   "wrong:-1",   "wrong:4",      "wrong:1:5",
        "wrong:1,", "slow:1",    "slow:1:0", "slow:1:nan", "slow:1:1e999", "wrong:4294967297",
        "fast:1",   "wrong:1.5",
    };
    for (size_t i = 0; i < PX_COUNT(refused); i++) {
        assert_false(px_faults_parse(&faults, refused[i], 4, &error));
        assert_int_equal(error.status, PX_BAD_INPUT);
    }
    while (px_faults_parse(&faults, "wrong:1", 4, &error)) {
    }
    assert_int_equal(faults.count, PX_MAX_FAULTS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(partners_are_mutual_and_distinct),
        cmocka_unit_test(the_right_answer_wins),
        cmocka_unit_test(ranks_without_a_core_of_their_own_are_found),
        cmocka_unit_test(each_host_has_one_leader),
        cmocka_unit_test(the_ranks_of_each_machine_take_turns),
        cmocka_unit_test(timings_beyond_the_kept_ones_count),
        cmocka_unit_test(faults_are_read_strictly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
