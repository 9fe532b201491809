#include "survey/nodes/survey.h"

#include <inttypes.h>
#include <sched.h>

#include "base/clock.h"
#include "base/threads/placement.h"
#include "io/console.h"
#include "survey/nodes/run.h"

/* A long survey takes more slices, so that less is lost if it dies, but not without bound. */
enum { FEWEST_SLICES = 20, MOST_SLICES = 100, SECONDS_PER_SLICE = 10 };

/* The ranks tell each other of a request to stop this often, since only one of them may get it. */
static const double stop_interval_seconds = 5;

static bool start(px_survey_run *run, px_error *error) {
    const px_world *world = run->world;
    px_world_broadcast(world, &run->config, sizeof run->config);
    const int wanted = (int)(run->config.seconds / SECONDS_PER_SLICE);
    run->slices = PX_MIN(PX_MAX(wanted, FEWEST_SLICES), MOST_SLICES);
    const size_t reporting = world->rank == 0 ? (size_t)world->size : 0;
    run->seats = px_own(run, px_alloc((size_t)world->size, sizeof *run->seats));
    run->leaders = px_own(run, px_alloc((size_t)world->size, sizeof *run->leaders));
    run->cores = px_own(run, px_alloc(reporting, sizeof *run->cores));
    run->latest = px_own(run, px_alloc(reporting, sizeof *run->latest));
    const bool ok =
        ((run->seats && run->leaders && run->cores && run->latest) || px_no_memory(error)) &&
        (world->rank > 0 || px_survey_claim(run, error));
    if (ok && world->rank == 0) {
        px_say("recording to %s", run->folder.path);
    }
    return px_world_agree(world, ok, error) && ok;
}

static bool open_core(px_survey_run *run, px_error *error) {
    const px_world *world = run->world;
    /* Ranks that were given the same CPUs take them in turn, a core each while cores last. */
    int cpus[PX_MAX_CPUS];
    const int count = world->simulated ? 0 : px_usable_cpus(cpus, PX_MAX_CPUS);
    if (count > 0) {
        px_pin(cpus[world->local_index % count]);
    }
    run->core =
        px_core_open(run->config.seed, px_faults_of(&run->config.faults, world->rank), error);
    const bool ok = run->core || px_blame(error, "rank %d on CPU %d of %s", world->rank,
                                          sched_getcpu(), px_place_node(&world->place));
    return px_world_agree(world, ok, error) && ok;
}

/* Exchanges first answers with witnesses that are spread over the launch. */
static void vote(px_survey_run *run) {
    const px_comm *comm = &run->world->messages;
    int partners[PX_MAX_WITNESSES];
    const px_first_answers *witnesses[PX_MAX_WITNESSES];
    const int count = px_partners(partners, PX_MAX_WITNESSES, run->world->rank, run->world->size);
    for (int i = 0; i < count; i++) {
        if (comm->rank < partners[i]) {
            px_send(comm, partners[i], &run->core->first, sizeof(px_first_answers));
        }
        px_recv(comm, partners[i], &run->witnessed[i], sizeof(px_first_answers));
        if (comm->rank > partners[i]) {
            px_send(comm, partners[i], &run->core->first, sizeof(px_first_answers));
        }
        witnesses[i] = &run->witnessed[i];
    }
    px_core_vote(run->core, witnesses, count);
}

static bool report_cores(px_survey_run *run, px_error *error) {
    const px_world *world = run->world;
    px_core_report *report = &run->core->report;
    vote(run);
    report->node_cores = PX_MAX(report->node_cores - (int)run->config.reserved_cores, 0);
    if (world->simulated) {
        report->cpu = world->local_index;
        report->core = report->socket = -1;
        report->node_cores = 0;
    }
    px_world_gather(world, run->cores, report, sizeof *run->cores);
    if (world->rank == 0) {
        px_find_seats(run->seats, world->places, run->cores, world->size);
    }
    px_world_broadcast(world, run->seats, (size_t)world->size * sizeof *run->seats);
    for (int rank = 0; rank < world->size; rank++) {
        if (run->seats[rank].leads) {
            run->leaders[run->nodes++] = rank;
        }
    }
    return px_world_agree(world, world->rank > 0 || px_survey_write_cores(run, error), error);
}

/* Rank 0 receives every mismatch that was announced, whatever fails, so that no sender waits. */
static bool save_mismatches(px_survey_run *run, px_error *error) {
    bool ok = true;
    for (int rank = 0; rank < run->world->size; rank++) {
        for (size_t i = 0; i < PX_TRIALS; i++) {
            if (!run->latest[rank][i].has_mismatch) {
                continue;
            }
            px_mismatch mismatch = run->core->mismatches[i];
            if (rank > 0) {
                px_recv(&run->world->messages, rank, &mismatch, sizeof mismatch);
            }
            ok &= px_survey_write_wrong(run, rank, i, &mismatch, error);
        }
    }
    return ok;
}

/* Collective. Records in a table what the cores have computed since the last call. */
static bool record(px_survey_run *run, const char *table, const char *when, px_error *error) {
    const px_world *world = run->world;
    px_trial_totals totals[PX_TRIALS];
    px_core_take_totals(run->core, totals);
    px_world_gather(world, run->latest, totals, sizeof totals);
    for (size_t i = 0; i < PX_TRIALS && world->rank > 0; i++) {
        if (totals[i].has_mismatch) {
            px_send(&world->messages, 0, &run->core->mismatches[i], sizeof(px_mismatch));
        }
    }
    bool ok = true;
    if (world->rank == 0) {
        ok = px_survey_write_latest(run, table, when, error);
        ok &= save_mismatches(run, error);
    }
    return px_world_agree(world, ok, error);
}

/* Collective. The `active` ranks compute for this long, and the others sleep. Once the survey is
 * stopping, each workload runs only once. */
static void compute(px_survey_run *run, bool active, double seconds) {
    const int pieces = 1 + (int)(seconds / stop_interval_seconds);
    for (int piece = 0; piece == 0 || (piece < pieces && !run->stopping); piece++) {
        if (active) {
            px_core_run(run->core, run->stopping ? 0 : seconds / pieces);
        }
        px_error unused = {0};
        run->stopping = !px_world_agree(run->world, !px_stop_requested(), &unused);
    }
}

/* The pass in which one core of each machine computes at a time. A signal shortens it, and the
 * first slice then stops the run. */
static bool run_cores_alone(px_survey_run *run, px_error *error) {
    int last = 0;
    for (int rank = 0; rank < run->world->size; rank++) {
        last = PX_MAX(last, run->seats[rank].turn);
    }
    for (int turn = 0; turn <= last; turn++) {
        compute(run, turn == run->seats[run->world->rank].turn, run->config.alone_seconds);
    }
    return record(run, "alone.csv", "", error);
}

/* The pass of all cores together. */
static bool run_slices(px_survey_run *run, px_error *error) {
    const double first_began = px_now();
    bool ok = true;
    for (int slice = 0; ok && slice < run->slices; slice++) {
        char when[64];
        snprintf(when, sizeof when, ",%d,%.3f", slice, px_now() - first_began);
        compute(run, true, run->config.seconds / run->slices);
        ok = record(run, "slices.csv", when, error) &&
             (!run->stopping ||
              px_fail(error, PX_STOPPED,
                      "stopped by a signal in slice %d of %d; what was measured is in %s",
                      slice + 1, run->slices, run->folder.path));
        if (run->world->rank == 0) {
            px_progress_show((slice + 1.0) / run->slices, "surveying");
        }
    }
    return ok;
}

static void show_totals(const px_survey_run *run) {
    const int ranks = run->world->size;
    int cores = 0;
    int shared = 0;
    for (int rank = 0; rank < ranks; rank++) {
        cores += run->seats[rank].leads ? run->cores[rank].node_cores : 0;
        shared += run->seats[rank].shared;
    }
    px_progress_clear();
    if (shared) {
        px_say("warning: %d of %d ranks had no physical core of their own, so their speed will not "
               "be judged; start one rank per core",
               shared, ranks);
    } else if (ranks < cores) {
        px_say("only %d of the %d physical cores were surveyed; one rank per core tests them all",
               ranks, cores);
    }
    printf("nodes: %d, cores: %d, links: %d, results checked: %" PRIu64 ", wrong cores: %d\n",
           run->nodes, ranks, run->links, run->results, run->wrong_cores);
    px_say("`parexp fleet %s` compares the cores' speeds", run->folder.path);
}

static bool conclude(px_survey_run *run, bool finished, px_error *error) {
    px_error unwritten = {0};
    const bool written =
        px_survey_write_manifest(run, finished, finished ? NULL : error->message, &unwritten);
    if (finished && !written) {
        *error = unwritten;
    } else if (finished) {
        show_totals(run);
    }
    if (run->wrong_cores) {
        return px_fail(error, PX_WRONG,
                       "%d of %d cores computed wrong results; %s/wrong.csv has the commands that "
                       "replay them",
                       run->wrong_cores, run->world->size, run->folder.path);
    }
    if (run->disputed) {
        return px_fail(
            error, PX_WRONG,
            "the cores disagree, and their witnesses could not settle it; check that every "
            "node runs the same build, and survey again with at least three cores");
    }
    return finished && written;
}

bool px_survey(const px_world *world, const px_survey_config *config, px_error *error) {
    PX_OWNED px_survey_run *run = px_alloc(1, sizeof *run);
    if (!px_world_agree(world, run || px_no_memory(error), error) || !run) {
        return false;
    }
    run->world = world;
    run->config = *config;
    px_stop_watch(false);
    bool ok = start(run, error);
    if (ok) {
        /* Cores run alone while their socket is still cool. Links come last, so that a dead one
         * cannot cost the cores' results. */
        ok = open_core(run, error) && report_cores(run, error) &&
             (run->config.alone_seconds == 0 || run_cores_alone(run, error)) &&
             run_slices(run, error) && px_survey_links(run, error);
        ok = px_world_agree(world, world->rank > 0 || conclude(run, ok, error), error);
    }
    px_unpin();
    px_free(run->core);
    px_buffer_close(&run->folder.text);
    return ok;
}
