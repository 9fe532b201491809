#include "bench/libraries/job.h"

#include <stdint.h>
#include <string.h>

#include "base/clock.h"
#include "base/threads/team.h"
#include "ops/operation.h"
#include "ranks/launch.h"

enum { OPEN, LOAD, RUN, FETCH };
/* Longer than a team polls after a call of parexp.h: see px_team_pause. */
static const double POLLING_SECONDS = 1.5e-3;

/* What rank 0 tells the ranks about a new job. The work's domain and numbers follow it. */
typedef struct {
    char name[PX_NAME_SIZE];
    size_t workload; /* for px_workload_at, since addresses differ between ranks */
    px_library_work work;
} job_description;

typedef struct {
    px_object object;
    px_world *world;
    const px_library *library;
    px_library_work work; /* it points to the next four */
    px_domain domain;
    px_value base;
    mpz_t numbers[1 + PX_MAX_PRIMES]; /* the exponent, and then the factors */
    mpz_srcptr factors[PX_MAX_PRIMES];
    int ranks;
    int threads; /* that are members; a build starts the work's by itself, and is one member */
    bool collective;
    px_team *team; /* with more than one thread */
    size_t count;  /* of the loaded requests, on all ranks together */
    double start;
    struct {
        px_instance instance;
        double waits;
    } members[PX_MAX_THREADS];
} library_job;

/* The index of the first request of a thread. Thread `threads` is the next rank's first. */
static size_t first_of(const library_job *job, int rank, int member) {
    const size_t share = (size_t)rank * (size_t)job->threads + (size_t)member;
    if (job->collective) {
        return share == 0 ? 0 : job->count;
    }
    return share * job->count / ((size_t)job->ranks * (size_t)job->threads);
}

static size_t own_count(const library_job *job, int member) {
    return first_of(job, job->world->rank, member + 1) - first_of(job, job->world->rank, member);
}

static void order(const library_job *job, int first, int end, int action, bool then_sleep) {
    px_object_order(&job->object, first, end,
                    (px_order){.timed = then_sleep, .action = action, .count = job->count});
}

/* ---- Creating and destroying ---- */

static void clear(void *object) {
    library_job *job = object;
    for (int i = 0; i < job->threads; i++) {
        px_instance_close(&job->members[i].instance);
    }
    px_team_destroy(job->team);
    if (job->collective) {
        px_launch_communicator_free(job->work.communicator);
    }
    for (size_t i = 0; i <= job->work.factor_count; i++) {
        mpz_clear(job->numbers[i]);
    }
    px_value_clear(&job->base);
    px_domain_clear(&job->domain);
}

static px_object *build(const px_object *head, px_packet *packet, bool *ok, px_error *error) {
    job_description description;
    px_get(packet, &description, sizeof description);
    library_job *job = px_new(sizeof *job, clear, error);
    if (!job) {
        return NULL;
    }
    *job = (library_job){*head, head->registry->world, px_library_find(description.name),
                         description.work, .ranks = head->ranks};
    px_library_work *work = &job->work;
    work->workload = px_workload_at(description.workload);
    work->domain = &job->domain;
    px_domain_init(&job->domain);
    px_get_domain(packet, &job->domain);
    px_value_init(&job->base);
    if (work->fixed_base) {
        px_get_value(packet, &job->base);
        work->fixed_base = &job->base;
    }
    for (size_t i = 0; i <= work->factor_count; i++) {
        mpz_init(job->numbers[i]);
        px_get_number(packet, job->numbers[i]);
    }
    for (size_t i = 0; i < work->factor_count; i++) {
        job->factors[i] = job->numbers[1 + i];
    }
    work->exponent = work->exponent ? job->numbers[0] : NULL;
    work->factors = work->factor_count > 0 ? job->factors : NULL;
    *ok = job->library || px_bad_input(error, "%s is not installed there", description.name);
    return &job->object;
}

/* Opening may be collective, so it waits until every rank has its job. */
static bool open_members(library_job *job, px_error *error) {
    px_library_work *work = &job->work;
    job->collective = job->library->calls.collective && (job->ranks > 1 || !job->library->build);
    job->threads = job->library->build ? 1 : work->threads;
    if (job->collective) {
        work->communicator = px_launch_communicator(job->world, job->ranks);
    } else {
        work->batch = px_ceil_div(work->batch, (size_t)job->ranks * (size_t)job->threads);
    }
    for (int i = 0; i < job->threads; i++) {
        if (!px_instance_open(&job->members[i].instance, job->library, work)) {
            return px_bad_input(error, "%s does not support this work", job->library->name);
        }
    }
    if (job->threads > 1) {
        job->team = px_team_create(job->threads, job->world->local_index * job->threads, error);
    }
    return job->threads == 1 || job->team;
}

px_object *px_library_job_create(px_registry *registry, const px_library *library,
                                 const px_library_work *work, parexp_routine *routine,
                                 px_error *error) {
    const int ranks = work->ranks;
    job_description description = {.work = *work};
    while (px_workload_at(description.workload) != work->workload) {
        description.workload++;
    }
    memcpy(description.name, library->name, sizeof description.name);
    px_packet packet = {0};
    px_put(&packet, &description, sizeof description);
    px_put_domain(&packet, work->domain);
    if (work->fixed_base) {
        px_put_value(&packet, work->fixed_base);
    }
    px_put_number(&packet, work->exponent ? work->exponent : work->domain->a);
    for (size_t i = 0; i < work->factor_count; i++) {
        px_put_number(&packet, work->factors[i]);
    }
    library_job *job =
        (library_job *)px_object_create(registry, &px_library_job_type, ranks, &packet, error);
    if (!job) {
        return NULL;
    }
    order(job, 1, ranks, OPEN, true);
    if (!px_verdict(&job->world->fastest, ranks, open_members(job, error), error)) {
        px_object_destroy(&job->object);
        return NULL;
    }
    *routine = job->members[0].instance.routine;
    return &job->object;
}

/* ---- Loading ---- */

void px_library_job_load(px_object *object, const px_request *requests, size_t count) {
    library_job *job = (library_job *)object;
    const size_t terms = job->work.terms;
    job->count = count;
    for (int rank = 1; rank < job->ranks && !job->collective; rank++) {
        PX_SCOPED(px_packet, packet);
        for (size_t i = first_of(job, rank, 0) * terms; i < first_of(job, rank + 1, 0) * terms;
             i++) {
            const px_request *term = &requests[i];
            px_put_number(&packet, term->domain->modulus);
            px_put_value(&packet, &term->base);
            px_put_number(&packet, term->k);
        }
        order(job, rank, rank + 1, LOAD, false);
        px_packet_send(&packet, &job->world->fastest, rank);
    }
    for (int member = 0; member < job->threads; member++) {
        for (size_t i = 0; i < own_count(job, member) * terms; i++) {
            px_instance_load(&job->members[member].instance, i,
                             &requests[first_of(job, 0, member) * terms + i]);
        }
    }
}

static void serve_load(library_job *job) {
    PX_SCOPED(px_packet, packet);
    PX_DOMAIN(domain); /* a library is given only the modulus of each request */
    PX_REQUEST(request, &domain);
    px_packet_recv(&packet, &job->world->fastest, 0);
    for (int member = 0; member < job->threads && !packet.failed; member++) {
        for (size_t i = 0; i < own_count(job, member) * job->work.terms; i++) {
            px_get_number(&packet, domain.modulus);
            px_get_value(&packet, &request.base);
            px_get_number(&packet, request.k);
            px_instance_load(&job->members[member].instance, i, &request);
        }
    }
}

/* ---- Running ---- */

static void run_member(void *argument, int member) {
    library_job *job = argument;
    const size_t count = job->collective ? job->count : own_count(job, member);
    job->members[member].waits = px_instance_run(&job->members[member].instance, count, job->start);
}

/* Returns the sum of the waits of this rank's requests. */
static double run_here(library_job *job) {
    px_team_run(job->team, run_member, job);
    double waits = 0;
    for (int member = 0; member < job->threads; member++) {
        waits += job->members[member].waits;
    }
    return waits;
}

static void rest_threads(const library_job *job, bool timed) {
    if (timed) {
        px_team_rest(job->team);
    }
    /* No call puts a build's threads to sleep, so this waits until they have stopped polling. */
    for (const double end = px_now() + POLLING_SECONDS;
         job->work.threads > job->threads && timed && px_now() < end;) {
    }
}

/* The ranks of a collective contender wait inside it for rank 0's inputs, so they need no signal
 * to start, and rank 0 need not hear that they have ended. */
double px_library_job_run(px_object *object, bool timed, double *waits) {
    library_job *job = (library_job *)object;
    const px_comm *comm = &job->world->fastest;
    const int signalled = job->collective ? 1 : job->ranks;
    order(job, 1, job->ranks, RUN, timed);
    px_team_wake(job->team);
    px_verdict(comm, job->ranks, true, NULL);
    job->start = px_now();
    px_broadcast(comm, signalled, &(char){0}, 1);
    *waits += run_here(job);
    for (int rank = 1; rank < signalled; rank++) {
        double theirs = 0;
        px_recv(comm, rank, &theirs, sizeof theirs);
        *waits += theirs;
    }
    const double seconds = px_now() - job->start;
    rest_threads(job, timed);
    return seconds;
}

static void serve_run(library_job *job, bool timed) {
    const px_comm *comm = &job->world->fastest;
    px_team_wake(job->team);
    px_verdict(comm, job->ranks, true, NULL);
    if (!job->collective) {
        px_broadcast(comm, job->ranks, &(char){0}, 1);
    }
    job->start = px_now();
    const double waits = run_here(job);
    if (!job->collective) {
        px_send(comm, 0, &waits, sizeof waits);
    }
    rest_threads(job, timed);
}

/* ---- Fetching ---- */

/* This rank's results, each after a flag that tells whether the library gave it. */
static px_packet pack_results(const library_job *job) {
    px_packet packet = {0};
    PX_VALUE(result);
    for (int member = 0; member < job->threads; member++) {
        for (size_t i = 0; i < own_count(job, member); i++) {
            const bool given = px_instance_fetch(&job->members[member].instance, i, &result);
            px_put(&packet, &given, sizeof given);
            px_put_value(&packet, &result);
        }
    }
    return packet;
}

size_t px_library_job_fetch(px_object *object, px_value *results) {
    library_job *job = (library_job *)object;
    size_t failed = SIZE_MAX;
    px_packet packet = pack_results(job);
    for (int rank = 0; rank < (job->collective ? 1 : job->ranks); rank++) {
        if (rank > 0) {
            order(job, rank, rank + 1, FETCH, true);
            px_packet_recv(&packet, &job->world->fastest, rank);
        }
        for (size_t i = first_of(job, rank, 0); i < first_of(job, rank + 1, 0); i++) {
            bool given = false;
            px_get(&packet, &given, sizeof given);
            px_get_value(&packet, &results[i]);
            failed = given ? failed : PX_MIN(failed, i);
        }
        px_packet_free(&packet);
    }
    return failed;
}

/* ---- The other ranks ---- */

static void serve(px_object *object, const px_order *given) {
    library_job *job = (library_job *)object;
    px_error error = {0};
    job->count = given->count;
    if (given->action == OPEN) {
        px_verdict(&job->world->fastest, job->ranks, open_members(job, &error), &error);
    } else if (given->action == LOAD) {
        serve_load(job);
    } else if (given->action == RUN) {
        serve_run(job, given->timed);
    } else {
        PX_AT_EXIT(px_packet_free) px_packet packet = pack_results(job);
        px_packet_send(&packet, &job->world->fastest, 0);
    }
}

const px_object_type px_library_job_type = {build, serve};
