/* The team: hand-offs, barriers, sleep, pinning and signals. */
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/threads/counter.h"
#include "base/threads/team.h"
#include "check.h"

enum { ROUNDS = 40 };

/* Plain memory, so that ThreadSanitizer sees any ordering that the team fails to give. */
typedef struct {
    px_team *team;
    long input;
    long cells[2][PX_MAX_THREADS];
    long sums[PX_MAX_THREADS];
    long ids[PX_MAX_THREADS];
    cpu_set_t cpus[PX_MAX_THREADS];
    sigset_t blocked[PX_MAX_THREADS];
} board;

static px_team *make_team(int size, int first_slot) {
    px_error error = {0};
    px_team *team = px_team_create(size, first_slot, &error);
    assert_ok(team, error);
    assert_int_equal(px_team_size(team), size);
    return team;
}

static cpu_set_t own_cpus(void) {
    cpu_set_t set;
    CPU_ZERO(&set);
    sched_getaffinity(0, sizeof set, &set);
    return set;
}

static void assert_own_cpus(const cpu_set_t *expected) {
    const cpu_set_t now = own_cpus();
    assert_true(CPU_EQUAL(&now, expected));
}

static void sum_everyone(void *argument, int member) {
    board *shared = argument;
    shared->sums[member] = 0;
    for (int step = 0; step < 2; step++) {
        shared->cells[step][member] = shared->input + member;
        px_team_barrier(shared->team, member);
        for (int other = 0; other < px_team_size(shared->team); other++) {
            shared->sums[member] += shared->cells[step][other];
        }
    }
}

static void read_neighbour(void *argument, int member) {
    board *shared = argument;
    const int next = (member + 1) % px_team_size(shared->team);
    shared->cells[0][member] = shared->input + member;
    px_team_arrive(shared->team, member);
    px_team_await(shared->team, member, next);
    shared->sums[member] = shared->cells[0][next];
}

static void introduce(void *argument, int member) {
    board *shared = argument;
    shared->ids[member] = syscall(SYS_gettid);
    shared->cpus[member] = own_cpus();
    pthread_sigmask(SIG_BLOCK, NULL, &shared->blocked[member]);
}

static void members_see_each_others_writes(void **state) {
    (void)state;
    static const int sizes[] = {2, 3, 8, PX_MAX_THREADS};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const long size = sizes[i];
        board shared = {.team = make_team(sizes[i], 0)};
        for (shared.input = 0; shared.input < ROUNDS; shared.input++) {
            px_team_run(shared.team, sum_everyone, &shared);
            for (int member = 0; member < size; member++) {
                assert_int_equal(shared.sums[member], size * (2 * shared.input + size - 1));
            }
            if (shared.input % 8 == 0) {
                px_team_rest(shared.team);
            } else if (shared.input % 8 == 4) {
                px_team_pause(shared.team);
            }
            px_team_run(shared.team, read_neighbour, &shared);
            for (int member = 0; member < size; member++) {
                assert_int_equal(shared.sums[member], shared.input + (member + 1) % size);
            }
        }
        px_team_destroy(shared.team);
    }
}

static bool is_sleeping(long id) {
    char text[512];
    snprintf(text, sizeof text, "/proc/self/task/%ld/stat", id);
    FILE *file = fopen(text, "re");
    assert_non_null(file);
    const bool sleeping = fgets(text, sizeof text, file) && strstr(text, ") S ");
    fclose(file);
    return sleeping;
}

static void workers_sleep_at_rest_and_take_no_signals(void **state) {
    (void)state;
    board shared = {.team = make_team(3, 0)};
    px_team_run(shared.team, introduce, &shared);
    px_team_rest(shared.team);
    assert_false(sigismember(&shared.blocked[0], SIGTERM));
    for (int member = 1; member < 3; member++) {
        assert_true(sigismember(&shared.blocked[member], SIGTERM));
        assert_true(sigismember(&shared.blocked[member], SIGUSR1));
        for (int tries = 0; !is_sleeping(shared.ids[member]); tries++) {
            assert_true(tries < 10000);
            px_sleep(0.001);
        }
    }
    px_team_destroy(shared.team);
}

static void a_pause_frees_the_caller_and_ends_in_sleep(void **state) {
    (void)state;
    const cpu_set_t before = own_cpus();
    board shared = {.team = make_team(2, 0)};
    px_team_run(shared.team, introduce, &shared);
    px_team_pause(shared.team);
    assert_own_cpus(&before);
    for (int tries = 0; !is_sleeping(shared.ids[1]); tries++) {
        assert_true(tries < 10000);
        px_sleep(0.001);
    }
    px_team_run(shared.team, introduce, &shared);
    px_team_pause(shared.team);
    px_team_destroy(shared.team);
}

static void members_get_a_cpu_each_and_the_caller_its_own_back(void **state) {
    (void)state;
    const cpu_set_t before = own_cpus();
    if (CPU_COUNT(&before) < 2) {
        skip();
    }
    px_team *first = make_team(2, 0);
    px_team_wake(first);
    board shared = {.team = make_team(2, 0)};
    px_team_run(shared.team, introduce, &shared);
    assert_int_equal(CPU_COUNT(&shared.cpus[0]), 1);
    assert_int_equal(CPU_COUNT(&shared.cpus[1]), 1);
    assert_false(CPU_EQUAL(&shared.cpus[0], &shared.cpus[1]));
    px_team_destroy(first);
    assert_own_cpus(&shared.cpus[0]);
    px_team_rest(shared.team);
    assert_own_cpus(&before);
    px_team_destroy(shared.team);
}

static void nobody_is_pinned_where_cpus_are_lacking(void **state) {
    (void)state;
    const cpu_set_t before = own_cpus();
    px_team *first = make_team(2, 0);
    px_team_wake(first);
    board shared = {.team = make_team(2, CPU_COUNT(&before) - 1)};
    px_team_destroy(first);
    px_team_run(shared.team, introduce, &shared);
    assert_true(CPU_EQUAL(&shared.cpus[0], &before));
    assert_true(CPU_EQUAL(&shared.cpus[1], &before));
    px_team_destroy(shared.team);
}

static atomic_uint last_raised;

static void *raise_past_the_wrap(void *counter) {
    for (unsigned value = UINT_MAX - 1; value != 3; value++) {
        px_sleep(0.002);
        last_raised = value;
        px_counter_raise(counter, value);
    }
    return NULL;
}

static void a_counter_may_wrap_around(void **state) {
    (void)state;
    px_counter counter = {0};
    px_counter_raise(&counter, UINT_MAX - 2);
    pthread_t raiser;
    assert_int_equal(pthread_create(&raiser, NULL, raise_past_the_wrap, &counter), 0);
    px_counter_await(&counter, 2, false);
    assert_int_equal(last_raised, 2);
    px_counter_await(&counter, UINT_MAX, true);
    pthread_join(raiser, NULL);
}

static void *keep_busy(void *stop) {
    while (!atomic_load_explicit((atomic_bool *)stop, memory_order_relaxed)) {
    }
    return NULL;
}

/* The stranger drives the members from yielding to sleeping. */
static void a_team_shares_one_cpu_with_a_busy_stranger(void **state) {
    (void)state;
    const cpu_set_t before = own_cpus();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    atomic_bool stop = false;
    pthread_t stranger;
    assert_int_equal(pthread_create(&stranger, NULL, keep_busy, &stop), 0);
    board shared = {.team = make_team(3, 0)};
    long total = 0;
    for (shared.input = 0; shared.input < 1000; shared.input++) {
        px_team_run(shared.team, sum_everyone, &shared);
        total += shared.sums[2];
    }
    px_team_destroy(shared.team);
    stop = true;
    pthread_join(stranger, NULL);
    sched_setaffinity(0, sizeof before, &before);
    assert_int_equal(total, 3 * 1000 * 1001);
}

static void impossible_sizes_are_refused(void **state) {
    (void)state;
    px_error error = {0};
    assert_null(px_team_create(1, 0, &error));
    assert_null(px_team_create(PX_MAX_THREADS + 1, 0, &error));
    assert_int_equal(error.status, PX_BAD_INPUT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_see_each_others_writes),
        cmocka_unit_test(workers_sleep_at_rest_and_take_no_signals),
        cmocka_unit_test(a_pause_frees_the_caller_and_ends_in_sleep),
        cmocka_unit_test(members_get_a_cpu_each_and_the_caller_its_own_back),
        cmocka_unit_test(nobody_is_pinned_where_cpus_are_lacking),
        cmocka_unit_test(a_counter_may_wrap_around),
        cmocka_unit_test(a_team_shares_one_cpu_with_a_busy_stranger),
        cmocka_unit_test(impossible_sizes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
