#include "base/threads/team.h"

#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "base/limbs.h"
#include "base/limits.h"
#include "base/threads/counter.h"
#include "base/threads/placement.h"

/* A counter with two cache lines to itself, since processors fetch them in pairs. */
typedef struct {
    _Alignas(PX_CACHE_LINE) px_counter counter;
    char padding[2 * (size_t)PX_CACHE_LINE - sizeof(px_counter)];
} lone_counter;

typedef struct {
    lone_counter arrivals;
    lone_counter finished; /* the last order that this member has carried out */
    unsigned arrived;      /* the same as `arrivals`, in a line that nobody else reads */
    px_team *team;
    pthread_t thread;
    int cpu; /* -1 if not pinned */
    char padding[PX_CACHE_LINE];
} member_state;

struct px_team {
    /* The current order, in the one cache line that the workers poll. */
    px_counter orders;
    px_task *task;
    void *argument;
    char padding[2 * (size_t)PX_CACHE_LINE];

    int size;
    int started;  /* members that exist, the caller among them */
    bool crowded; /* whether it lacks a CPU for each member */
    bool awake;
    bool closing;
    atomic_bool pausing; /* whether members that are not awake may still poll */
    sem_t alarm;         /* posted once for each worker, to wake the team or to close it */
    member_state members[];
};

static unsigned value_of(const px_counter *own) {
    return atomic_load_explicit(&own->value, memory_order_relaxed);
}

/* Returns false when the team is closing. Polling yields, so it takes the CPU from nobody. */
static bool sleep_until_woken(px_team *team) {
    const double end = px_real_seconds() + 1e-3;
    while ((team->pausing && px_real_seconds() < end ? sem_trywait : sem_wait)(&team->alarm) != 0) {
        sched_yield();
    }
    return !team->closing;
}

/* An order without a task means "rest". */
static void serve_until_rest(member_state *self) {
    px_team *team = self->team;
    px_task *task = NULL;
    unsigned done = value_of(&self->finished.counter);
    do {
        px_counter_await(&team->orders, ++done, team->crowded);
        task = team->task;
        if (task) {
            task(team->argument, (int)(self - team->members));
        }
        px_counter_raise(&self->finished.counter, done);
    } while (task);
}

static void *work(void *argument) {
    member_state *self = argument;
    if (self->cpu >= 0) {
        px_pin(self->cpu);
    }
    while (sleep_until_woken(self->team)) {
        serve_until_rest(self);
    }
    return NULL;
}

static void carry_out(px_team *team, px_task *task, void *argument) {
    team->task = task;
    team->argument = argument;
    const unsigned order = value_of(&team->orders) + 1;
    px_counter_raise(&team->orders, order);
    if (task) {
        task(argument, 0);
    }
    for (int member = 1; member < team->size; member++) {
        px_counter_await(&team->members[member].finished.counter, order, team->crowded);
    }
}

static void sound_alarm(px_team *team) {
    for (int member = 1; member < team->started; member++) {
        sem_post(&team->alarm);
    }
}

static void place_members(px_team *team, int first_slot) {
    int cpus[CPU_SETSIZE];
    const bool wanted = first_slot >= 0 && first_slot <= CPU_SETSIZE - team->size;
    const int needed = wanted ? first_slot + team->size : team->size;
    const int count = px_usable_cpus(cpus, needed);
    for (int member = 0; member < team->size; member++) {
        team->members[member].team = team;
        team->members[member].cpu = wanted && count == needed ? cpus[first_slot + member] : -1;
    }
    team->crowded = count > 0 && count < needed;
}

/* The workers inherit a full signal mask, so that handlers run on the program's own threads.
 * Returns 0 or an error number. */
static int start_workers(px_team *team) {
    pthread_attr_t attributes;
    int status = pthread_attr_init(&attributes);
    if (status != 0) {
        return status;
    }
    px_start_unpinned(&attributes);
    sigset_t all;
    sigset_t former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    while (status == 0 && team->started < team->size) {
        member_state *next = &team->members[team->started];
        status = pthread_create(&next->thread, &attributes, work, next);
        team->started += status == 0;
    }
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    pthread_attr_destroy(&attributes);
    return status;
}

px_team *px_team_create(int size, int first_slot, px_error *error) {
    if (size < 2 || size > PX_MAX_THREADS) {
        px_error_set(error, PX_BAD_INPUT, "a team has 2 to %d threads, not %d", PX_MAX_THREADS,
                     size);
        return NULL;
    }
    px_team *team = px_new(sizeof *team + (size_t)size * sizeof(member_state), NULL, error);
    if (!team) {
        return NULL;
    }
    team->size = size;
    team->started = 1;
    sem_init(&team->alarm, 0, 0);
    place_members(team, first_slot);
    const int status = start_workers(team);
    if (status != 0) {
        px_error_set(error, PX_FAILED,
                     "cannot start thread %d of %d (%s); use fewer --threads or raise `ulimit -u`",
                     team->started + 1, size, strerror(status));
        px_team_destroy(team);
        return NULL;
    }
    return team;
}

void px_team_destroy(px_team *team) {
    if (!team) {
        return;
    }
    px_team_rest(team);
    team->closing = true;
    sound_alarm(team);
    for (int member = 1; member < team->started; member++) {
        pthread_join(team->members[member].thread, NULL);
    }
    sem_destroy(&team->alarm);
    px_free(team);
}

bool px_team_crowded(const px_team *team) {
    return team->crowded;
}

int px_team_size(const px_team *team) {
    return team ? team->size : 1;
}

void px_team_run(px_team *team, px_task *task, void *argument) {
    px_team_wake(team);
    team ? carry_out(team, task, argument) : task(argument, 0);
}

void px_team_arrive(px_team *team, int member) {
    member_state *own = &team->members[member];
    px_counter_raise(&own->arrivals.counter, ++own->arrived);
}

void px_team_await(px_team *team, int member, int other) {
    px_counter_await(&team->members[other].arrivals.counter, team->members[member].arrived,
                     team->crowded);
}

void px_team_barrier(px_team *team, int member) {
    px_team_arrive(team, member);
    for (int other = 0; other < team->size; other++) {
        if (other != member) {
            px_team_await(team, member, other);
        }
    }
}

static void answer_roll_call(void *argument, int member) {
    (void)argument;
    (void)member;
}

void px_team_wake(px_team *team) {
    if (!team || team->awake) {
        return;
    }
    if (team->members[0].cpu >= 0) {
        px_pin(team->members[0].cpu);
    }
    team->awake = true;
    sound_alarm(team);
    carry_out(team, answer_roll_call, NULL);
}

static void stop_working(px_team *team, bool pausing) {
    team->pausing = pausing;
    if (!team->awake) {
        return;
    }
    team->awake = false;
    carry_out(team, NULL, NULL);
    if (team->members[0].cpu >= 0) {
        px_unpin();
    }
}

void px_team_pause(px_team *team) {
    if (team && team->awake) {
        stop_working(team, !team->crowded);
    }
}

void px_team_rest(px_team *team) {
    if (team) {
        stop_working(team, false);
    }
}
