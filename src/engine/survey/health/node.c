/* Measuring every core of this node from one process, with a pinned thread on each. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/threads/placement.h"
#include "io/files.h"
#include "io/record/record.h"
#include "io/text.h"
#include "survey/health/health.h"

/* A baseline takes all the rounds. A check takes another only while the node looks degraded. */
enum { MOST_ROUNDS = 3 };
static const double warm_up_share = 0.1; /* of a round */

typedef struct px_node px_node;

/* The thread of one core. It is started anew to open the core, and for each round. */
typedef struct {
    const px_node *node;
    int cpu;
    pthread_t thread;
    px_core *core;
    px_core_health round;
    px_error error; /* its status is PX_OK until a step fails */
} worker;

struct px_node {
    const px_health_config *config;
    px_faults faults;
    worker workers[PX_MAX_CPUS];
    px_node_health health;
};

static px_core_health measure_core(px_core *core, double seconds) {
    /* Until every thread has started, a core may run at the clock of a nearly idle socket. */
    px_trial_totals warm_up[PX_TRIALS];
    px_trial_totals timed[PX_TRIALS];
    px_core_run(core, warm_up_share * seconds);
    px_core_take_totals(core, warm_up);
    const double start = px_now();
    const double used_before = px_thread_seconds();
    px_core_run(core, (1 - warm_up_share) * seconds);
    const double share = (px_thread_seconds() - used_before) / (px_now() - start);
    px_core_take_totals(core, timed);
    px_core_health round = {core->report.cpu, .cpu_share = PX_MIN(share, 1)};
    for (size_t i = 0; i < PX_TRIALS; i++) {
        round.wrong[i] = core->report.trials[i].wrong + warm_up[i].wrong + timed[i].wrong;
        round.digest[i] = core->report.trials[i].digest;
        round.fastest[i] = timed[i].seconds.fastest;
        round.mean += timed[i].seconds.mean / PX_TRIALS;
    }
    return round;
}

static void *work(void *argument) {
    worker *self = argument;
    const px_node *node = self->node;
    px_pin(self->cpu);
    if (sched_getcpu() != self->cpu) {
        px_error_set(&self->error, PX_FAILED, "no thread can be pinned to CPU %d", self->cpu);
    } else if (self->core) {
        self->round = measure_core(self->core, node->config->seconds);
    } else {
        const px_core_faults faults = px_faults_of(&node->faults, (int)(self - node->workers));
        self->core = px_core_open(node->config->seed, faults, &self->error);
    }
    return NULL;
}

static bool run_workers(px_node *node, px_error *error) {
    int started = 0;
    int cause = 0;
    while (started < node->health.facts.cores && !cause) {
        worker *next = &node->workers[started];
        cause = pthread_create(&next->thread, NULL, work, next);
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

/* Gives each physical core a worker, on the first of its CPUs that this process may use. */
static bool find_cores(px_node *node, px_error *error) {
    px_place place = *node->config->place;
    px_node_facts *facts = &node->health.facts;
    snprintf(facts->cpu_model, sizeof facts->cpu_model, "%s", px_trim(place.cpu_model));
    facts->features = px_cpu_features();
    node->health.online_cpus = place.machine_cpus;
    int cpus[PX_MAX_CPUS];
    bool seen[PX_MAX_CPUS] = {0};
    facts->cpus = px_usable_cpus(cpus, PX_MAX_CPUS);
    for (int i = 0; i < facts->cpus; i++) {
        const int core = px_core_of(cpus[i]);
        if (!seen[core]) {
            seen[core] = true;
            node->workers[facts->cores++] = (worker){node, .cpu = cpus[i]};
        }
    }
    return facts->cpus > 0 ||
           px_fail(error, PX_FAILED, "cannot list the usable CPUs; at most %d are supported",
                   PX_MAX_CPUS);
}

static void vote(px_node *node) {
    const worker *workers = node->workers;
    const int cores = node->health.facts.cores;
    for (int core = 0; core < cores; core++) {
        int partners[PX_MAX_WITNESSES];
        const px_first_answers *witnesses[PX_MAX_WITNESSES];
        const int count = px_partners(partners, PX_MAX_WITNESSES, core, cores);
        for (int i = 0; i < count; i++) {
            witnesses[i] = &workers[partners[i]].core->first;
        }
        px_core_vote(workers[core].core, witnesses, count);
    }
    for (size_t i = 0; i < PX_TRIALS; i++) {
        memcpy(node->health.facts.kernels[i], workers->core->report.trials[i].kernel, PX_NAME_SIZE);
    }
}

/* The clock ticks of all CPUs together since the machine started; 0 if they are unknown. */
typedef struct {
    double all, idle;
} ticks;

static ticks read_ticks(void) {
    enum { IDLE = 3, AWAITING_DISKS = 4, KINDS = 8 };
    ticks counted = {0};
    char line[256];
    PX_FILE file = fopen("/proc/stat", "re");
    char *at = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    for (int kind = 0; at && kind < KINDS; kind++) {
        const double count = strtod(at, &at);
        counted.all += count;
        counted.idle += kind == IDLE || kind == AWAITING_DISKS ? count : 0;
    }
    return counted;
}

/* Work on a core's other hardware thread slows ours without taking any of its time, so it shows
 * only in the idle time of the spare CPUs. Each CPU's count may be off by a tick. */
static double spare_load_since(ticks before, const px_node_health *health) {
    const ticks now = read_ticks();
    const double cpus = health->online_cpus;
    const double spare = (now.all - before.all) * (cpus - health->facts.cores) / cpus;
    return spare > 0 ? 1 - (now.idle - before.idle + cpus) / spare : 0;
}

/* Runs a round on all cores at once, and adds it to the earlier ones. */
static bool measure(px_node *node, bool first, px_error *error) {
    px_node_health *health = &node->health;
    const ticks before = read_ticks();
    if (!run_workers(node, error)) {
        return false;
    }
    const double load = spare_load_since(before, health);
    health->spare_load = first ? load : PX_MIN(health->spare_load, load);
    for (int i = 0; i < health->facts.cores; i++) {
        if (first) {
            health->cores[i] = node->workers[i].round;
        } else {
            px_core_health_merge(&health->cores[i], &node->workers[i].round);
        }
    }
    return !px_stop_requested() || px_fail(error, PX_STOPPED, "stopped by a signal");
}

static bool run_rounds(px_node *node, px_baseline *baseline, px_error *verdict) {
    const px_health_config *config = node->config;
    const px_node_health *health = &node->health;
    vote(node);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!measure(node, round == 0, verdict)) {
            return false;
        }
        *baseline = config->renews ? px_baseline_of(health) : *baseline;
        px_health_judge(health, baseline, config->max_slowdown, verdict);
        if (config->renews ? verdict->status == PX_WRONG : verdict->status != PX_SLOW) {
            return verdict->status == PX_OK;
        }
    }
    return (!config->renews || px_health_was_idle(health, verdict)) && verdict->status == PX_OK;
}

bool px_health_check(const px_health_config *config, px_baseline *baseline, px_error *verdict) {
    PX_OWNED px_node *node = px_alloc(1, sizeof *node);
    if (!node) {
        return px_no_memory(verdict);
    }
    node->config = config;
    const bool ok =
        find_cores(node, verdict) &&
        px_faults_parse(&node->faults, config->faults, node->health.facts.cores, verdict) &&
        run_workers(node, verdict) && run_rounds(node, baseline, verdict);
    for (int i = 0; i < node->health.facts.cores; i++) {
        px_free(node->workers[i].core);
    }
    return ok;
}
