#include "survey/node.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "base/threads/placement.h"
#include "io/record/record.h"
#include "io/text.h"
#include "survey/vote.h"

static const double warm_up_share = 0.1; /* of a round */

/* The thread of one core. It is started anew for each step. */
typedef struct {
    const px_node *node;
    int index;
    int cpu;
    pthread_t thread;
    px_core_health round;
    px_error error; /* its status is PX_OK until a step fails */
} worker;

struct px_node {
    uint64_t seed;
    px_faults faults;
    double seconds; /* of the present round */
    int rounds;     /* finished */
    px_core *cores;
    worker *workers;
    px_node_health health;
};

static bool pin(worker *self) {
    px_pin(self->cpu);
    return sched_getcpu() == self->cpu ||
           px_fail(&self->error, PX_FAILED, "no thread can be pinned to CPU %d", self->cpu);
}

static void *open_core(void *argument) {
    worker *self = argument;
    const px_node *node = self->node;
    if (pin(self)) {
        px_core_open(&node->cores[self->index], node->seed,
                     px_faults_of(&node->faults, self->index), &self->error);
    }
    return NULL;
}

static void *measure_core(void *argument) {
    worker *self = argument;
    px_core *core = &self->node->cores[self->index];
    if (!pin(self)) {
        return NULL;
    }
    /* Until every thread has started, a core may run at the clock of a nearly idle socket. */
    px_trial_totals warm_up[PX_TRIALS];
    px_trial_totals timed[PX_TRIALS];
    px_core_run(core, warm_up_share * self->node->seconds);
    px_core_take_totals(core, warm_up);
    const double start = px_now();
    const double used_before = px_thread_seconds();
    px_core_run(core, (1 - warm_up_share) * self->node->seconds);
    const double share = (px_thread_seconds() - used_before) / (px_now() - start);
    px_core_take_totals(core, timed);
    self->round = (px_core_health){self->cpu, .cpu_share = PX_MIN(share, 1)};
    for (size_t i = 0; i < PX_TRIALS; i++) {
        self->round.wrong[i] = core->report.trials[i].wrong + warm_up[i].wrong + timed[i].wrong;
        self->round.digest[i] = core->report.trials[i].digest;
        self->round.fastest[i] = timed[i].seconds.fastest;
        self->round.mean += timed[i].seconds.mean / PX_TRIALS;
    }
    return NULL;
}

static bool run_on_every_core(px_node *node, void *(*step)(void *), px_error *error) {
    int started = 0;
    int cause = 0;
    while (started < node->health.facts.cores && !cause) {
        worker *next = &node->workers[started];
        cause = pthread_create(&next->thread, NULL, step, next);
        started += !cause;
    }
    bool ok = !cause || px_fail(error, PX_FAILED, "cannot start a thread (%s)", strerror(cause));
    for (const worker *each = node->workers; each < node->workers + started; each++) {
        pthread_join(each->thread, NULL);
        if (each->error.status != PX_OK) {
            *error = each->error;
            ok = false;
        }
    }
    return ok;
}

static bool describe_processor(px_node_health *health, px_error *error) {
    px_world *world = px_world_alone(error);
    if (!world) {
        return false;
    }
    px_node_facts *facts = &health->facts;
    snprintf(facts->cpu_model, sizeof facts->cpu_model, "%s", px_trim(world->place.cpu_model));
    facts->features = world->features;
    health->online_cpus = world->place.machine_cpus;
    px_world_close(world);
    return true;
}

/* Gives each physical core a worker, on the first of its CPUs that this process may use. */
static bool find_cores(px_node *node, px_error *error) {
    int cpus[PX_MAX_CPUS];
    bool seen[PX_MAX_CPUS] = {0};
    px_node_facts *facts = &node->health.facts;
    facts->cpus = px_usable_cpus(cpus, PX_MAX_CPUS);
    if (facts->cpus == 0) {
        return px_fail(error, PX_FAILED, "cannot list the usable CPUs; at most %d are supported",
                       PX_MAX_CPUS);
    }
    node->workers = px_alloc((size_t)facts->cpus, sizeof *node->workers);
    node->cores = px_alloc((size_t)facts->cpus, sizeof *node->cores);
    if (!node->workers || !node->cores) {
        return px_no_memory(error);
    }
    for (int i = 0; i < facts->cpus; i++) {
        const int core = px_core_of(cpus[i]);
        if (!seen[core]) {
            seen[core] = true;
            node->workers[facts->cores] = (worker){node, facts->cores, .cpu = cpus[i]};
            facts->cores++;
        }
    }
    return true;
}

px_node *px_node_open(uint64_t seed, const char *faults, px_error *error) {
    px_node *node = px_alloc(1, sizeof *node);
    if (!node) {
        (void)px_no_memory(error);
        return NULL;
    }
    px_node_facts *facts = &node->health.facts;
    node->seed = seed;
    if (!describe_processor(&node->health, error) || !find_cores(node, error) ||
        (faults && !px_faults_parse(&node->faults, faults, facts->cores, error)) ||
        !run_on_every_core(node, open_core, error)) {
        px_node_close(node);
        return NULL;
    }
    px_vote_among_threads(node->cores, facts->cores);
    for (int i = 0; i < facts->cores; i++) {
        px_core_check_first_answers(&node->cores[i]);
    }
    for (size_t i = 0; i < PX_TRIALS; i++) {
        memcpy(facts->kernels[i], node->cores[0].report.trials[i].kernel, PX_NAME_SIZE);
    }
    return node;
}

void px_node_close(px_node *node) {
    if (!node) {
        return;
    }
    for (int i = 0; i < node->health.facts.cores; i++) {
        px_core_close(&node->cores[i]);
    }
    px_free(node->cores);
    px_free(node->workers);
    px_free(node);
}

const px_node_health *px_node_measure(px_node *node, double seconds, px_error *error) {
    node->seconds = seconds;
    if (!run_on_every_core(node, measure_core, error)) {
        return NULL;
    }
    if (px_stop_requested()) {
        px_error_set(error, PX_STOPPED, "stopped by a signal");
        return NULL;
    }
    for (int i = 0; i < node->health.facts.cores; i++) {
        if (node->rounds == 0) {
            node->health.cores[i] = node->workers[i].round;
        } else {
            px_core_health_merge(&node->health.cores[i], &node->workers[i].round);
        }
    }
    node->rounds++;
    return &node->health;
}
