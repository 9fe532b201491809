/* The schedules on real threads and rings. */
#include <sched.h>

#include "base/rng.h"
#include "check.h"
#include "integers.h"
#include "ranks/mesh.h"
#include "ranks/transport/ring.h"

static void on_team(int size, px_task *task, void *argument) {
    px_error error = {0};
    px_team *team = px_team_create(size, 0, &error);
    assert_ok(team, error);
    px_team_run(team, task, argument);
    px_team_destroy(team);
}

typedef struct {
    const px_schedule *schedule;
    px_worker *workers;
    size_t count;
} schedule_run;

static void run_worker(void *argument, int member) {
    const schedule_run *c = argument;
    c->schedule->run(&c->workers[member], c->count);
}

static bool sends_wait;
static px_comm mesh_comms[4];

/* Makes every send wait for its receive, as MPI may. */
static void strict_send(const px_comm *comm, int to, const void *data, size_t bytes) {
    char receipt = 0;
    px_send(&mesh_comms[comm->rank], to, data, bytes);
    px_recv(&mesh_comms[comm->rank], to, &receipt, 1);
}

static void strict_recv(const px_comm *comm, int from, void *data, size_t bytes) {
    const char receipt = 0;
    px_recv(&mesh_comms[comm->rank], from, data, bytes);
    px_send(&mesh_comms[comm->rank], from, &receipt, 1);
}

static void run_on_threads(const px_schedule *schedule, px_worker *workers, int ranks,
                           size_t count) {
    px_mesh *mesh = px_mesh_create(ranks, true, NULL);
    for (int i = 0; i < ranks; i++) {
        mesh_comms[i] = px_mesh_comm(mesh, i);
        workers[i].comm = sends_wait ? (px_comm){i, ranks, strict_send, strict_recv, .state = NULL}
                                     : mesh_comms[i];
    }
    schedule_run c = {schedule, workers, count};
    if (ranks == 1) {
        run_worker(&c, 0);
    } else {
        on_team(ranks, run_worker, &c);
    }
    px_free(mesh);
}

static void check_every_schedule(size_t bits, size_t count) {
    for (size_t row = 0; px_schedules[row]; row++) {
        const px_schedule *schedule = px_schedules[row];
        for (int ranks = 2; ranks <= 4 && schedule != &px_given_cuts; ranks++) {
            const px_recoding *recoding = px_recoding_find(ranks % 2 ? "naf" : "wnaf");
            check_recipe(integer_recipe(schedule, recoding, 0, bits, count, ranks, 1.5),
                         run_on_threads, (uint64_t)ranks);
        }
    }
}

static void test_schedules_on_threads(void **state) {
    (void)state;
    sends_wait = false;
    check_every_schedule(INTEGER_BITS, 21);
}

static void test_no_schedule_hangs_when_sends_wait(void **state) {
    (void)state;
    sends_wait = true;
    check_every_schedule(24, 5);
}

enum { QUEUED = 400 };
static atomic_size_t computed[3];
static atomic_bool others_done;

static px_group groups[3]; /* by rank */

/* Rank 1 does not finish a request until the others have run out of work. */
static void store_unless_held_up(px_group *group, mp_limb_t *flat, const mp_limb_t *element) {
    while (group == &groups[1] && !others_done) {
        sched_yield();
    }
    integers.ops->store(group, flat, element);
    computed[group - groups]++;
    others_done = others_done || computed[0] + computed[2] >= QUEUED * 3 / 4;
}

static void run_with_a_rank_held_up(const px_schedule *schedule, px_worker *workers, int ranks,
                                    size_t count) {
    static px_group_ops ops;
    ops = *integers.ops;
    ops.store = store_unless_held_up;
    for (int i = 0; i < ranks; i++) {
        groups[i] = integers;
        groups[i].ops = &ops;
        workers[i].group = &groups[i];
    }
    run_on_threads(schedule, workers, ranks, count);
}

/* With equal shares, rank 1 would wait for ever. */
static void test_the_queue_passes_a_slow_rank_by_and_starves_none(void **state) {
    (void)state;
    sends_wait = false;
    check_recipe(integer_recipe(&px_per_request, px_recoding_find("wnaf"), 0, 64, QUEUED, 3, 1),
                 run_with_a_rank_held_up, 1);
    assert_int_equal(computed[0] + computed[1] + computed[2], QUEUED);
    assert_in_range(computed[1], 1, QUEUED / 4);
    assert_true(computed[0] > 0 && computed[2] > 0);
}

/* Three sets of lanes would take two ranks as long as four. */
static void test_the_last_lanes_are_divided_if_single_requests_end_sooner(void **state) {
    (void)state;
    sends_wait = false;
    others_done = true;
    computed[1] = 0;
    px_recipe recipe = integer_recipe(&px_per_request, px_recoding_find("wnaf"), 0, 64, 24, 2, 1);
    recipe.query.lanes = (px_lanes_costs){.width = 8, .fixed = 6.5 * recipe.plan.request_seconds};
    px_per_request.plan(&recipe.plan, &recipe.query);
    check_recipe(recipe, run_with_a_rank_held_up, 1);
    assert_int_equal(computed[1], 12);
}

typedef struct {
    px_ring *ring;
    size_t wrong;
} stream;

static void pass_bytes(void *argument, int member) {
    stream *s = argument;
    static unsigned char buffers[2][3 * PX_RING_BYTES];
    unsigned char *data = buffers[member];
    px_rng rng = px_rng_make(5, 0);
    for (size_t i = 0; i < 600; i++) {
        const size_t length = 1 + px_rng_next(&rng) % (i % 100 ? 700 : sizeof buffers[0]);
        for (size_t j = 0; member == 0 && j < length; j++) {
            data[j] = (unsigned char)(i + j * 7 + j / 256);
        }
        if (member == 0) {
            px_ring_write(s->ring, data, length, &(px_waiting){0});
            continue;
        }
        px_ring_read(s->ring, data, length, &(px_waiting){0});
        for (size_t j = 0; j < length; j++) {
            s->wrong += data[j] != (unsigned char)(i + j * 7 + j / 256);
        }
    }
}

static void test_a_ring_carries_messages_longer_than_itself(void **state) {
    (void)state;
    stream s = {px_alloc(1, sizeof(px_ring)), 0};
    on_team(2, pass_bytes, &s);
    assert_int_equal(s.wrong, 0);
    assert_true(s.ring->written > 4 * (size_t)PX_RING_BYTES);
    px_free(s.ring);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_schedules_on_threads),
        cmocka_unit_test(test_no_schedule_hangs_when_sends_wait),
        cmocka_unit_test(test_the_queue_passes_a_slow_rank_by_and_starves_none),
        cmocka_unit_test(test_the_last_lanes_are_divided_if_single_requests_end_sooner),
        cmocka_unit_test(test_a_ring_carries_messages_longer_than_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
