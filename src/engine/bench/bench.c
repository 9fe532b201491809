/* A launch of `bench`: each case in turn, sampled until it may stop, and recorded as it goes. */
#include <math.h>

#include "base/clock.h"
#include "bench/count.h"
#include "bench/manifest.h"
#include "bench/summary.h"
#include "io/console.h"
#include "ops/power/power.h"

enum { FEWEST_ROUNDS_FOR_PRECISION = 12, COUNTED_ROUNDS = 8 };
/* A core takes some milliseconds to reach the speed that it will have in the samples. */
static const double WARM_UP_SECONDS = 0.01;
static const double COUNTING_SECONDS = 0.01; /* per entry, beyond its first input */

typedef struct {
    px_solver *solver;
    const px_bench_config *config;
    px_manifest manifest;
    px_summary summary;
    FILE *rows; /* the folder's text, on its way to one of the CSV files */
    size_t contests_done;
    bool counted_any, traced_any, replanned_any;
    unsigned missing; /* a bit for each optional library that was found wanting */
} launch;

static void write_header_once(const launch *l, bool *written, const char *columns) {
    if (!*written) {
        px_label_header(l->rows, columns);
    }
    *written = true;
}

static bool save_round(launch *l, const px_contest *contest, size_t round, px_error *error) {
    for (size_t i = 0; i < contest->count; i++) {
        const px_entry *entry = &contest->entries[contest->order[i]];
        px_label_csv(l->rows, &entry->label);
        fprintf(l->rows, ",%zu,%.6e,%s,%.6e,%.6e,%zu", round, entry->seconds, entry->timing,
                entry->latency, 1 / entry->seconds, contest->repeat);
        px_label_csv_end(l->rows, &entry->label);
    }
    return px_folder_append(&l->manifest.folder, "samples.csv", error);
}

static void write_replan(FILE *out, const px_entry *entry, size_t round) {
    const px_plan *plan = &entry->job->recipe->plan;
    px_label_csv(out, &entry->label);
    fprintf(out, ",%zu", round);
    for (int rank = 0; rank < plan->ranks; rank++) {
        fprintf(out, "%c%.3f", rank > 0 ? '_' : ',', entry->job->executor.paces[rank].usual);
    }
    for (int i = 0; i < plan->part_count; i++) {
        fprintf(out, "%c%zu", i > 0 ? '_' : ',', plan->parts[i].end);
    }
    for (int i = 0; i < plan->part_count; i++) {
        fprintf(out, "%c%d", i > 0 ? '_' : ',', plan->parts[i].rank);
    }
    px_label_csv_end(out, &entry->label);
}

/* The plans that were made anew just before this round's samples. */
static bool save_replans(launch *l, const px_contest *contest, size_t round, px_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < contest->count; i++) {
        if (contest->entries[i].replanned) {
            write_header_once(l, &l->replanned_any, "round,paces,part_ends,part_ranks");
            write_replan(l->rows, &contest->entries[i], round);
            ok = px_folder_append(&l->manifest.folder, "replans.csv", error);
        }
    }
    return ok;
}

static bool save_counts(launch *l, const px_contest *contest, px_error *error) {
    if (l->solver->world->simulated || contest->of->variant.operation != &px_power ||
        contest->of->variant.distinct_moduli) {
        return true;
    }
    fputs(l->counted_any ? "" : PX_COUNT_COLUMNS "\n", l->rows);
    l->counted_any = true;
    bool ok = true;
    for (size_t i = 0; ok && i < contest->count && !px_stop_requested(); i++) {
        const px_entry *entry = &contest->entries[i];
        const px_recipe *recipe = px_entry_recipe(entry);
        if (recipe && !*recipe->lanes) {
            /* Schedules of equal arithmetic and processors are counted on the same inputs. */
            const double each = px_multiply_seconds(&recipe->query, (double)recipe->bits, NULL) *
                                (double)recipe->count * entry->label.processors;
            const size_t rounds = (size_t)fmin(COUNTED_ROUNDS, 1 + COUNTING_SECONDS / each);
            PX_SCOPED(px_finalists, plan);
            ok = px_entry_plan(&plan, entry, error) &&
                 px_count_candidate(l->rows, contest->of, plan.list, rounds, error);
        }
    }
    return ok && px_folder_append(&l->manifest.folder, "counts.csv", error);
}

typedef struct {
    FILE *out;
    const px_entry *entry;
} span_writer;

static void write_span(void *context, int rank, const char *activity, double start, double end) {
    const span_writer *writer = context;
    px_label_csv(writer->out, &writer->entry->label);
    fprintf(writer->out, ",%d,%s,%.9f,%.9f,%s", rank, activity, start, end, writer->entry->timing);
    px_label_csv_end(writer->out, &writer->entry->label);
}

/* A call's leader is traced on a job of its own. */
static bool trace(FILE *out, const px_contest *contest, px_entry *entry, px_error *error) {
    PX_AT_EXIT(px_entry_close) px_entry stand_in = {0};
    px_entry *traced = entry->job ? entry : &stand_in;
    PX_SCOPED(px_finalists, plan);
    bool ok = entry->job ||
              (px_entry_plan(&plan, entry, error) &&
               px_entry_open_job(traced, contest->solver, &entry->label, 1, plan.list, error));
    return ok && px_entry_warm(traced, contest->requests, contest->batch, error) &&
           px_trace(traced->job, contest->batch, write_span, &(span_writer){out, entry}, error);
}

static bool save_traces(launch *l, const px_contest *contest, px_error *error) {
    write_header_once(l, &l->traced_any, "rank,activity,start,end,timing");
    bool ok = true;
    for (size_t i = 0; ok && i < contest->count; i++) {
        px_entry *entry = &contest->entries[i];
        if (px_entry_recipe(entry) && !px_entry_recipe(entry)->changes_modulus) {
            ok = trace(l->rows, contest, entry, error);
        }
    }
    return ok && px_folder_append(&l->manifest.folder, "trace.csv", error);
}

/* `share` is how much of the contest is done. */
static void show_progress(const launch *l, const px_contest *contest, double share) {
    const px_grid *grid = &l->config->grid;
    const size_t contests = grid->case_count * grid->variant_count * grid->batches.count;
    px_progress_record(contest->rounds);
    px_progress_show(((double)l->contests_done + fmin(share, 1)) / (double)contests,
                     "%s %s, round %zu", grid->workload->name, contest->of->name, contest->rounds);
}

static bool sample_until_done(launch *l, px_contest *contest, px_error *error) {
    const px_bench_config *config = l->config;
    const double start = px_real_seconds();
    size_t next_look = FEWEST_ROUNDS_FOR_PRECISION;
    px_contest_warm_up(contest);
    while (!contest->stopped_by) {
        const size_t round = config->first_round + contest->rounds;
        if (!px_contest_round(contest, round, error) || !save_replans(l, contest, round, error) ||
            !save_round(l, contest, round, error)) {
            contest->stopped_by = error->status == PX_STOPPED ? "signal" : "error";
            return false;
        }
        const double share = config->rounds ? (double)contest->rounds / (double)config->rounds
                                            : (px_real_seconds() - start) / config->seconds;
        show_progress(l, contest, share);
        const bool looks = !config->rounds && contest->rounds >= next_look;
        next_look += looks ? next_look / 4 : 0;
        if (looks && px_contest_is_precise(contest, config->precision)) {
            contest->stopped_by = "precision";
        } else if (share >= 1) {
            contest->stopped_by = config->rounds ? "rounds" : "seconds";
        }
    }
    return true;
}

/* Names, once in a launch, each library that is not installed and would be the stronger. */
static void note_missing_libraries(launch *l, const px_contest *contest) {
    const px_library_work work = px_contest_work(contest);
    for (const px_known_library *library = px_known_libraries; library->name; library++) {
        if (!(l->missing & px_library_bit(library->name)) && px_library_is_missed(library, &work)) {
            l->missing |= px_library_bit(library->name);
            px_manifest_add_missing(&l->manifest, library);
            px_say("note: %s is not installed, and is a stronger library for %s on this "
                   "processor; `make peers` builds it",
                   library->name, library->best_at);
        }
    }
}

static bool run_contest(launch *l, px_contest *contest, px_error *error) {
    note_missing_libraries(l, contest);
    px_manifest_add_plans(&l->manifest, contest);
    if (!px_manifest_write(&l->manifest, error) || !save_counts(l, contest, error)) {
        return false;
    }
    const bool ok = sample_until_done(l, contest, error);
    px_manifest_add_case(&l->manifest, contest);
    if (contest->rounds > 0) {
        px_summary_add(&l->summary, contest);
    }
    return ok && (!l->config->trace || save_traces(l, contest, error)) &&
           px_manifest_write(&l->manifest, error);
}

static bool run_batch(launch *l, const px_case *c, size_t batch, px_error *error) {
    PX_AT_EXIT(px_contest_close) px_contest contest;
    bool ok = px_contest_open(&contest, l->solver, c, batch, error);
    for (const px_skip *skip = contest.skips; skip; skip = skip->next) {
        px_manifest_add_skip(&l->manifest, skip);
        px_summary_skip(&l->summary, c, &skip->asked.method, &skip->reason);
    }
    ok = ok && (contest.count == 0 || run_contest(l, &contest, error));
    l->contests_done++;
    return ok;
}

static bool run_cases(launch *l, px_error *error) {
    const px_grid *grid = &l->config->grid;
    bool ok = true;
    for (size_t i = 0; ok && i < grid->case_count * grid->variant_count; i++) {
        PX_AT_EXIT(px_case_close) px_case c;
        const px_variant *variant = &grid->variants[i % grid->variant_count];
        ok = px_case_open(&c, grid, i / grid->variant_count, variant, error);
        for (size_t j = 0; ok && j < grid->batches.count; j++) {
            ok = run_batch(l, &c, grid->batches.items[j], error);
        }
    }
    return ok && (l->manifest.rows_per_round > 0 ||
                  px_bad_input(error, "no combination can be measured: %s",
                               l->summary.skips->reason.message));
}

static bool start_records(launch *l, px_error *error) {
    if (!px_manifest_write(&l->manifest, error)) {
        return false;
    }
    l->rows = l->manifest.folder.text.out;
    px_label_header(l->rows, "round,seconds,timing,latency,throughput,repeat");
    if (!px_folder_append(&l->manifest.folder, "samples.csv", error)) {
        return false;
    }
    px_say("recording to %s", l->manifest.folder.path);
    if (l->solver->world->size > 1) {
        l->manifest.link = *px_measure_link(&l->solver->meter);
    }
    return true;
}

/* The user's partition is what the run is for, so it is not skipped like other methods. */
static bool has_ranks_for_cuts(const px_world *world, const px_grid *grid, px_error *error) {
    const px_method *last = &grid->methods[grid->method_count - 1];
    while (last->split) {
        last--;
    }
    return last->cut_count == 0 || last->ranks <= world->size ||
           px_bad_input(error,
                        "--cuts makes %d parts, which need `mpirun -n %d` or --threads %d; this "
                        "launch has %d",
                        last->ranks, last->ranks, last->ranks, world->size);
}

static bool lead(px_solver *solver, void *argument, px_error *error) {
    const px_bench_config *config = argument;
    launch l = {.solver = solver, .config = config};
    solver->meter.warm_up = WARM_UP_SECONDS;
    bool ok = has_ranks_for_cuts(solver->world, &config->grid, error) &&
              px_manifest_open(&l.manifest, config, solver->world, error);
    if (ok) {
        px_error late; /* the first failure is the one to report */
        ok = l.manifest.finished = start_records(&l, error) && run_cases(&l, error);
        l.manifest.failure = ok ? NULL : error->message;
        ok = px_manifest_write(&l.manifest, ok ? error : &late) && ok;
    }
    px_summary_finish(&l.summary);
    px_manifest_close(&l.manifest);
    return ok;
}

bool px_bench(px_solver *solver, const px_bench_config *config, px_error *error) {
    px_registry_add(&solver->registry, &px_library_job_type);
    return px_solver_lead(solver, lead, (void *)config, error);
}
