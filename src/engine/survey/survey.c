#include "survey/survey.h"

#include "base/clock.h"
#include "base/threads/placement.h"
#include "survey/layout.h"
#include "survey/pairing.h"
#include "survey/vote.h"
#include "survey/writer.h"

/* A long survey takes more slices, so that less is lost if it dies, but not without bound. */
enum { FEWEST_SLICES = 20, MOST_SLICES = 100, SECONDS_PER_SLICE = 10 };

/* The ranks tell each other of a request to stop this often, since only one of them may get it. */
static const double stop_interval_seconds = 5;

typedef struct {
    const px_world *world;
    px_survey_plan plan;
    int slices;
    px_core core;
    bool pinned;
    bool stopping; /* the same on every rank */
    bool mismatch_sent[PX_TRIALS];
    px_survey_writer writer; /* on rank 0 */
} survey;

static bool is_rank_0(const survey *run) {
    return run->world->rank == 0;
}

static bool start(survey *run, const px_survey_config *config, px_error *error) {
    const px_world *world = run->world;
    if (is_rank_0(run)) {
        run->plan = config->plan;
    }
    px_world_broadcast(world, &run->plan, sizeof run->plan);
    const int wanted = (int)(run->plan.seconds / SECONDS_PER_SLICE);
    run->slices = PX_MIN(PX_MAX(wanted, FEWEST_SLICES), MOST_SLICES);
    const bool opened =
        !is_rank_0(run) || px_survey_writer_open(&run->writer, world, config, run->slices, error);
    return px_world_agree(world, opened, error);
}

/* Ranks that were given the same CPUs take them in turn, a core each while cores last. */
static void pin_rank(survey *run) {
    int cpus[PX_MAX_CPUS];
    const int count = run->world->simulated ? 0 : px_usable_cpus(cpus, PX_MAX_CPUS);
    run->pinned = count > 0;
    if (run->pinned) {
        px_pin(cpus[run->world->local_index % count]);
    }
}

static bool prepare_cores(survey *run, px_error *error) {
    const px_world *world = run->world;
    px_core_report *report = &run->core.report;
    pin_rank(run);
    const px_core_faults faults = px_faults_of(&run->plan.faults, world->rank);
    const bool opened = px_core_open(&run->core, run->plan.seed, faults, error);
    if (world->simulated) {
        report->cpu = world->local_index;
        report->core = report->socket = -1;
    }
    if (!opened) {
        px_error_prefix(error, "rank %d on CPU %d of %s", world->rank, report->cpu,
                        px_place_node(&world->place));
    }
    if (!px_world_agree(world, opened, error) || !px_vote_among_ranks(&run->core, world, error)) {
        return false;
    }
    px_core_check_first_answers(&run->core);
    px_world_gather(world, run->writer.cores, report, sizeof *report);
    return px_world_agree(world, !is_rank_0(run) || px_survey_write_cores(&run->writer, error),
                          error);
}

/* Collective. Gathers the reports on rank 0, which must then call save_mismatches. */
static void send_report(survey *run) {
    px_rank_report report = {0};
    px_core_take_totals(&run->core, report.trials);
    for (size_t i = 0; i < PX_TRIALS; i++) {
        report.has_mismatch[i] = run->core.mismatches[i].found && !run->mismatch_sent[i];
        run->mismatch_sent[i] = run->core.mismatches[i].found;
    }
    px_world_gather(run->world, run->writer.latest, &report, sizeof report);
    for (size_t i = 0; i < PX_TRIALS && !is_rank_0(run); i++) {
        if (report.has_mismatch[i]) {
            px_send(&run->world->messages, 0, &run->core.mismatches[i], sizeof(px_mismatch));
        }
    }
}

/* Rank 0 receives every mismatch that was announced, whatever fails, so that no sender waits. */
static bool save_mismatches(survey *run, px_error *error) {
    bool ok = true;
    for (int rank = 0; rank < run->world->size; rank++) {
        for (size_t i = 0; i < PX_TRIALS; i++) {
            if (!run->writer.latest[rank].has_mismatch[i]) {
                continue;
            }
            px_mismatch mismatch = run->core.mismatches[i];
            if (rank > 0) {
                px_recv(&run->world->messages, rank, &mismatch, sizeof mismatch);
            }
            ok &= px_survey_write_wrong(&run->writer, rank, i, &mismatch, error);
        }
    }
    return ok;
}

/* Collective. The `active` ranks compute for this long, and the others sleep. Once the survey is
 * stopping, each workload runs only once. */
static void compute(survey *run, bool active, double seconds) {
    const int pieces = 1 + (int)(seconds / stop_interval_seconds);
    for (int piece = 0; piece == 0 || (piece < pieces && !run->stopping); piece++) {
        if (active) {
            px_core_run(&run->core, run->stopping ? 0 : seconds / pieces);
        }
        px_error unused = {0};
        run->stopping = !px_world_agree(run->world, !px_stop_requested(), &unused);
    }
}

/* One core of each machine computes at a time. */
static void take_turns(survey *run, const int *turns) {
    int last = 0;
    for (int rank = 0; rank < run->world->size; rank++) {
        last = PX_MAX(last, turns[rank]);
    }
    for (int turn = 0; turn <= last; turn++) {
        compute(run, turn == turns[run->world->rank], run->plan.alone_seconds);
    }
}

/* The pass of one core at a time. A signal shortens it, and the first slice then stops the run. */
static bool run_cores_alone(survey *run, px_error *error) {
    const px_world *world = run->world;
    int *turns = px_alloc((size_t)world->size, sizeof *turns);
    const bool found =
        turns && (!is_rank_0(run) || px_find_turns(turns, world->places, world->size));
    bool ok = px_world_agree(world, found || px_no_memory(error), error);
    if (ok && turns) {
        px_world_broadcast(world, turns, (size_t)world->size * sizeof *turns);
        take_turns(run, turns);
        send_report(run);
        if (is_rank_0(run)) {
            ok = px_survey_write_alone(&run->writer, error);
            ok &= save_mismatches(run, error);
        }
        ok = px_world_agree(world, ok, error);
    }
    px_free(turns);
    return ok;
}

static bool record_slice(survey *run, int slice, double began, px_error *error) {
    px_survey_writer *writer = &run->writer;
    bool ok = px_survey_write_slice(writer, slice, began, error);
    ok &= save_mismatches(run, error);
    const px_survey_observer *observer = &writer->config->observer;
    observer->progress(observer->context, (slice + 1.0) / run->slices);
    return ok && (!run->stopping ||
                  px_fail(error, PX_STOPPED,
                          "stopped by a signal in slice %d of %d; what was measured is in "
                          "%s",
                          slice + 1, run->slices, writer->folder.path));
}

/* The pass of all cores together. */
static bool run_slices(survey *run, px_error *error) {
    const double first_began = px_now();
    bool ok = true;
    for (int slice = 0; ok && slice < run->slices; slice++) {
        const double began = px_now() - first_began;
        compute(run, true, run->plan.seconds / run->slices);
        send_report(run);
        const bool recorded = !is_rank_0(run) || record_slice(run, slice, began, error);
        ok = px_world_agree(run->world, recorded, error);
    }
    return ok;
}

static void measure_latencies(survey *run, px_latency *links, const int *leaders, int nodes,
                              int node) {
    const int rounds = PX_MIN(nodes, PX_LINK_ROUNDS);
    for (int round = 0; round < PX_LINK_ROUNDS; round++) {
        const int other = round < rounds ? px_partner(node, nodes, round, rounds) : node;
        links[round] = other == node ? (px_latency){.partner = -1}
                                     : px_latency_measure(&run->world->messages, leaders[other],
                                                          run->core.timings);
    }
}

/* Runs on the lowest rank of each node: measures the node's links, which rank 0 then writes. */
static bool report_node_links(survey *run, const int *leaders, int nodes, int node,
                              px_error *error) {
    px_latency links[PX_LINK_ROUNDS];
    measure_latencies(run, links, leaders, nodes, node);
    if (!is_rank_0(run)) {
        px_send(&run->world->messages, 0, links, sizeof links);
        return true;
    }
    bool ok = px_survey_write_links(&run->writer, 0, links, error);
    for (int other = 1; other < nodes; other++) {
        px_recv(&run->world->messages, leaders[other], links, sizeof links);
        ok = ok && px_survey_write_links(&run->writer, leaders[other], links, error);
    }
    return ok;
}

/* Ranks sleep until rank 0 gets here. A tree wakes them, so no rank needs many connections. */
static void wait_for_rank_0(const px_world *world) {
    char token = 0;
    if (world->rank > 0) {
        px_world_await(world, (world->rank - 1) / 2);
        px_recv(&world->messages, (world->rank - 1) / 2, &token, 1);
    }
    for (int child = 2 * world->rank + 1; child <= 2 * world->rank + 2; child++) {
        if (child < world->size) {
            px_send(&world->messages, child, &token, 1);
        }
    }
}

static bool measure_links(survey *run, px_error *error) {
    const px_world *world = run->world;
    int *leaders = px_alloc((size_t)world->size, sizeof *leaders);
    int nodes = 1;
    if (leaders && is_rank_0(run)) {
        nodes = px_find_leaders(leaders, world->places, world->size);
        run->writer.totals.nodes = nodes;
    }
    bool ok = px_world_agree(world, (leaders && nodes) || px_no_memory(error), error);
    if (ok && leaders) {
        px_world_broadcast(world, &nodes, sizeof nodes);
        px_world_broadcast(world, leaders, (size_t)nodes * sizeof *leaders);
        for (int node = 0; node < nodes; node++) {
            if (leaders[node] == world->rank) {
                ok = report_node_links(run, leaders, nodes, node, error);
            }
        }
        wait_for_rank_0(world);
        ok = px_world_agree(world, ok, error);
    }
    px_free(leaders);
    return ok;
}

static bool all_right(const px_survey_writer *writer, px_error *error) {
    const px_survey_totals *totals = &writer->totals;
    if (totals->wrong_cores) {
        return px_fail(error, PX_WRONG,
                       "%d of %d cores computed wrong results; %s/wrong.csv has the commands that "
                       "replay them",
                       totals->wrong_cores, totals->cores, writer->folder.path);
    }
    return !writer->disputed ||
           px_fail(error, PX_WRONG,
                   "the cores disagree, and their witnesses could not settle it; check that every "
                   "node runs the same build, and survey again with at least three cores");
}

static bool conclude(px_survey_writer *writer, bool finished, px_error *error) {
    px_error unwritten = {0};
    const bool written =
        px_survey_write_manifest(writer, finished, finished ? NULL : error->message, &unwritten);
    if (finished && !written) {
        *error = unwritten;
    } else if (finished) {
        const px_survey_observer *observer = &writer->config->observer;
        observer->ended(observer->context, writer->folder.path, &writer->totals);
    }
    return all_right(writer, error) && finished && written;
}

bool px_survey(const px_world *world, const px_survey_config *config, px_error *error) {
    survey *run = px_alloc(1, sizeof *run);
    if (!px_world_agree(world, run || px_no_memory(error), error) || !run) {
        px_free(run);
        return false;
    }
    run->world = world;
    px_stop_watch();
    bool ok = start(run, config, error);
    if (ok) {
        if (is_rank_0(run)) {
            config->observer.started(config->observer.context, run->writer.folder.path);
        }
        /* Cores run alone while their socket is still cool. Links come last, so that a dead one
         * cannot cost the cores' results. */
        ok = prepare_cores(run, error) &&
             (run->plan.alone_seconds == 0 || run_cores_alone(run, error)) &&
             run_slices(run, error) && measure_links(run, error);
        ok = px_world_agree(world, !is_rank_0(run) || conclude(&run->writer, ok, error), error);
    }
    px_core_close(&run->core);
    if (run->pinned) {
        px_unpin();
    }
    px_survey_writer_close(&run->writer);
    px_free(run);
    return ok;
}
