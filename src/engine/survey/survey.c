#include "survey/survey.h"

#include "base/clock.h"
#include "survey/layout.h"
#include "survey/ledger.h"
#include "survey/pairing.h"

/* A long survey takes more slices, so that less is lost if it dies, but not without bound. */
enum { FEWEST_SLICES = 20, MOST_SLICES = 100, SECONDS_PER_SLICE = 10 };

typedef struct {
    const px_world *world;
    px_survey_plan plan;
    int slices;
    px_core core;
    bool evidence_sent[PX_TRIALS];
    px_ledger ledger; /* on rank 0 */
} survey;

static bool keeps_ledger(const survey *run) {
    return run->world->rank == 0;
}

static bool start(survey *run, const px_survey_config *config, px_error *error) {
    const px_world *world = run->world;
    if (keeps_ledger(run)) {
        run->plan = config->plan;
    }
    px_world_broadcast(world, &run->plan, sizeof run->plan);
    const int wanted = (int)(run->plan.seconds / SECONDS_PER_SLICE);
    run->slices = PX_MIN(PX_MAX(wanted, FEWEST_SLICES), MOST_SLICES);
    const bool opened =
        !keeps_ledger(run) || px_ledger_open(&run->ledger, world, config, run->slices, error);
    return px_world_agree(world, opened, error);
}

static bool prepare_cores(survey *run, px_error *error) {
    const px_world *world = run->world;
    if (!px_core_open(&run->core, world, &run->plan, error)) {
        return false;
    }
    px_world_gather(world, run->ledger.cores, &run->core.report, sizeof run->core.report);
    return px_world_agree(world, !keeps_ledger(run) || px_ledger_cores(&run->ledger, error), error);
}

/* Every message is received, whatever fails, so that no sender is left waiting. */
static bool record_slice(survey *run, int slice, double began, px_error *error) {
    px_ledger *ledger = &run->ledger;
    bool ok = px_ledger_slice(ledger, slice, began, error);
    bool stop = false;
    for (int rank = 0; rank < run->world->size; rank++) {
        stop |= ledger->latest[rank].stop;
        for (size_t i = 0; i < PX_TRIALS; i++) {
            if (!ledger->latest[rank].has_evidence[i]) {
                continue;
            }
            px_evidence evidence = run->core.evidence[i];
            if (rank > 0) {
                px_recv(&run->world->messages, rank, &evidence, sizeof evidence);
            }
            ok &= px_ledger_wrong(ledger, rank, &run->core.trials[i], &evidence, error);
        }
    }
    const px_survey_observer *observer = &ledger->config->observer;
    observer->progress(observer->context, (slice + 1.0) / run->slices);
    return ok && (!stop || px_fail(error, PX_STOPPED,
                                   "stopped by a signal in slice %d of %d; what was measured is in "
                                   "%s",
                                   slice + 1, run->slices, ledger->folder.path));
}

static bool run_slice(survey *run, int slice, double began, px_error *error) {
    const px_world *world = run->world;
    px_slice_report report = {0};
    const bool ran =
        px_core_run(&run->core, world, report.slices, run->plan.seconds / run->slices, error);
    if (!px_world_agree(world, ran, error)) {
        return false;
    }
    report.stop = px_stop_requested();
    for (size_t i = 0; i < PX_TRIALS; i++) {
        report.has_evidence[i] = run->core.evidence[i].found && !run->evidence_sent[i];
        run->evidence_sent[i] = run->core.evidence[i].found;
    }
    px_world_gather(world, run->ledger.latest, &report, sizeof report);
    for (size_t i = 0; i < PX_TRIALS && !keeps_ledger(run); i++) {
        if (report.has_evidence[i]) {
            px_send(&world->messages, 0, &run->core.evidence[i], sizeof(px_evidence));
        }
    }
    const bool recorded = !keeps_ledger(run) || record_slice(run, slice, began, error);
    return px_world_agree(world, recorded, error);
}

static bool run_slices(survey *run, px_error *error) {
    const double began = px_now();
    for (int slice = 0; slice < run->slices; slice++) {
        if (!run_slice(run, slice, px_now() - began, error)) {
            return false;
        }
    }
    return true;
}

static void meet_partners(survey *run, px_link *links, const int *leaders, int nodes, int node) {
    const int rounds = PX_MIN(nodes, PX_LINK_ROUNDS);
    for (int round = 0; round < PX_LINK_ROUNDS; round++) {
        const int other = round < rounds ? px_partner(node, nodes, round, rounds) : node;
        links[round] =
            other == node ? (px_link){.partner = -1}
                          : px_link_measure(&run->world->messages, leaders[other], run->core.spans);
    }
}

/* One rank of each node measures its links and hands them to rank 0, which is the first. */
static bool lead_node(survey *run, const int *leaders, int nodes, int node, px_error *error) {
    px_link links[PX_LINK_ROUNDS];
    meet_partners(run, links, leaders, nodes, node);
    if (!keeps_ledger(run)) {
        px_send(&run->world->messages, 0, links, sizeof links);
        return true;
    }
    bool ok = px_ledger_links(&run->ledger, 0, links, error);
    for (int other = 1; other < nodes; other++) {
        px_recv(&run->world->messages, leaders[other], links, sizeof links);
        ok = ok && px_ledger_links(&run->ledger, leaders[other], links, error);
    }
    return ok;
}

/* The other ranks sleep meanwhile. A tree wakes them, so no rank needs many connections. */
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
    if (leaders && keeps_ledger(run)) {
        nodes = px_find_leaders(leaders, world->places, world->size);
        run->ledger.totals.nodes = nodes;
    }
    bool ok = px_world_agree(world, (leaders && nodes) || px_no_memory(error), error);
    if (ok && leaders) {
        px_world_broadcast(world, &nodes, sizeof nodes);
        px_world_broadcast(world, leaders, (size_t)nodes * sizeof *leaders);
        for (int node = 0; node < nodes; node++) {
            if (leaders[node] == world->rank) {
                ok = lead_node(run, leaders, nodes, node, error);
            }
        }
        wait_for_rank_0(world);
        ok = px_world_agree(world, ok, error);
    }
    px_free(leaders);
    return ok;
}

static bool all_right(const px_ledger *ledger, px_error *error) {
    const px_survey_totals *totals = &ledger->totals;
    if (totals->wrong_cores) {
        return px_fail(error, PX_WRONG,
                       "%d of %d cores computed wrong results; %s/wrong.csv has the commands that "
                       "replay them",
                       totals->wrong_cores, totals->cores, ledger->folder.path);
    }
    return !ledger->disputed ||
           px_fail(error, PX_WRONG,
                   "the cores disagree, and their witnesses could not settle it; check that every "
                   "node runs the same build, and survey again with at least three cores");
}

static bool conclude(px_ledger *ledger, bool finished, px_error *error) {
    px_error unwritten = {0};
    const bool written =
        px_ledger_manifest(ledger, finished, finished ? NULL : error->message, &unwritten);
    if (finished && !written) {
        *error = unwritten;
    } else if (finished) {
        const px_survey_observer *observer = &ledger->config->observer;
        observer->ended(observer->context, ledger->folder.path, &ledger->totals);
    }
    return all_right(ledger, error) && finished && written;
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
        if (keeps_ledger(run)) {
            config->observer.started(config->observer.context, run->ledger.folder.path);
        }
        /* Links come last, so that a dead one cannot cost the cores' results. */
        ok = prepare_cores(run, error) && run_slices(run, error) && measure_links(run, error);
        ok = px_world_agree(world, !keeps_ledger(run) || conclude(&run->ledger, ok, error), error);
    }
    px_core_close(&run->core);
    px_ledger_close(&run->ledger);
    px_free(run);
    return ok;
}
