/* A launch of `bench`: each case in turn, sampled until it may stop, and recorded as it goes. */
#include <math.h>

#include "base/clock.h"
#include "bench/count.h"
#include "bench/manifest.h"
#include "ops/power/power.h"
#include "ops/power/trace.h"

enum { FEWEST_ROUNDS_FOR_PRECISION = 12, COUNTED_ROUNDS = 8, SMALL_MESSAGE = 256 };
/* A core takes some milliseconds to reach the speed that it will have in the samples. */
static const double WARM_UP_SECONDS = 0.01;
static const double COUNTING_SECONDS = 0.01; /* per entry, beyond its first input */

typedef struct {
    px_solver *solver;
    const px_bench_config *config;
    px_folder folder;
    px_manifest manifest;
    size_t contests_done;
    bool measured_any, counted_any, traced_any, replanned_any;
    px_error first_skip;
} launch;

static void note_skipped(void *context, const px_label *asked, const char *reason) {
    launch *l = context;
    const px_bench_observer *observer = &l->config->observer;
    px_manifest_add_skipped(&l->manifest, asked, reason);
    if (l->first_skip.status == PX_OK) {
        px_error_set(&l->first_skip, PX_BAD_INPUT, "%s", reason);
    }
    if (observer->skipped) {
        observer->skipped(observer->context, asked->name, &asked->method, reason);
    }
}

static bool save_round(const launch *l, const px_contest *contest, size_t round, px_error *error) {
    px_buffer text;
    if (!px_buffer_open(&text, error)) {
        return false;
    }
    for (size_t i = 0; i < contest->count; i++) {
        const px_entry *entry = &contest->entries[contest->order[i]];
        px_label_csv(text.out, &entry->label);
        fprintf(text.out, ",%zu,%.6e,%s,%.6e,%.6e,%zu", round, entry->seconds, entry->timing,
                entry->latency, 1 / entry->seconds, contest->repeat);
        px_label_csv_end(text.out, &entry->label);
    }
    return px_buffer_save(&text, px_folder_append, &l->folder, "samples.csv", error);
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
    for (const px_entry *entry = contest->entries; entry < contest->entries + contest->count;
         entry++) {
        px_buffer text;
        if (!entry->replanned) {
            continue;
        }
        if (!px_buffer_open(&text, error)) {
            return false;
        }
        if (!l->replanned_any) {
            px_label_header(text.out, "round,paces,part_ends,part_ranks");
        }
        l->replanned_any = true;
        write_replan(text.out, entry, round);
        if (!px_buffer_save(&text, px_folder_append, &l->folder, "replans.csv", error)) {
            return false;
        }
    }
    return true;
}

static bool runs_a_schedule(const px_entry *entry) {
    return px_entry_recipe(entry) && !entry->is_chain;
}

static bool save_counts(launch *l, const px_contest *contest, px_error *error) {
    px_buffer text;
    if (l->solver->world->simulated || contest->of->variant.operation != &px_power ||
        contest->of->variant.distinct_moduli) {
        return true;
    }
    bool ok = px_buffer_open(&text, error);
    if (ok && !l->counted_any) {
        fputs(PX_COUNT_COLUMNS "\n", text.out);
    }
    for (size_t i = 0; ok && i < contest->count && !px_stop_requested(); i++) {
        const px_entry *entry = &contest->entries[i];
        if (runs_a_schedule(entry) && !*px_entry_recipe(entry)->lanes) {
            const double each = px_entry_recipe(entry)->plan.seconds * entry->label.processors;
            const size_t rounds = (size_t)fmin(COUNTED_ROUNDS, 1 + COUNTING_SECONDS / each);
            ok =
                px_count_candidate(text.out, contest->of, px_entry_candidate(entry), rounds, error);
        }
    }
    l->counted_any = true;
    ok = ok && px_buffer_save(&text, px_folder_append, &l->folder, "counts.csv", error);
    px_buffer_close(&text);
    return ok;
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
    px_entry stand_in;
    px_entry *traced = entry->job ? entry : &stand_in;
    bool ok = px_entry_open(&stand_in, contest->solver, contest->of, contest->batch, 1, error) &&
              (entry->job ||
               px_entry_start_job(&stand_in, contest->of, px_entry_candidate(entry), error));
    px_entry_load(traced, contest->requests, contest->batch);
    ok = ok && px_entry_warm(traced, error) &&
         px_trace(traced->job, contest->batch, write_span, &(span_writer){out, entry}, error);
    px_entry_close(&stand_in);
    return ok;
}

static bool save_traces(launch *l, const px_contest *contest, px_error *error) {
    px_buffer text;
    bool ok = px_buffer_open(&text, error);
    if (ok && !l->traced_any) {
        px_label_header(text.out, "rank,activity,start,end,timing");
    }
    for (size_t i = 0; ok && i < contest->count; i++) {
        px_entry *entry = &contest->entries[i];
        if (runs_a_schedule(entry) && !px_entry_recipe(entry)->changes_modulus) {
            ok = trace(text.out, contest, entry, error);
        }
    }
    l->traced_any = true;
    ok = ok && px_buffer_save(&text, px_folder_append, &l->folder, "trace.csv", error);
    px_buffer_close(&text);
    return ok;
}

static void show_progress(const launch *l, const px_contest *contest, double share) {
    const px_bench_observer *observer = &l->config->observer;
    const px_grid *grid = &l->config->grid;
    if (observer->progress) {
        observer->progress(
            observer->context, contest->of->name, contest->rounds,
            ((double)l->contests_done + fmin(share, 1)) /
                (double)(grid->case_count * grid->batch_count * grid->variant_count));
    }
}

static bool sample_until_done(launch *l, px_contest *contest, const char **stopped_by,
                              px_error *error) {
    const px_bench_config *config = l->config;
    const double start = px_real_seconds();
    size_t next_look = FEWEST_ROUNDS_FOR_PRECISION;
    px_contest_warm_up(contest);
    for (*stopped_by = NULL; !*stopped_by;) {
        const size_t round = config->first_round + contest->rounds;
        if (!px_contest_round(contest, round, &config->observer, error) ||
            !save_replans(l, contest, round, error) || !save_round(l, contest, round, error)) {
            *stopped_by = error->status == PX_STOPPED ? "signal" : "error";
            return false;
        }
        const double share = config->rounds ? (double)contest->rounds / (double)config->rounds
                                            : (px_real_seconds() - start) / config->seconds;
        show_progress(l, contest, share);
        if (!config->rounds && contest->rounds >= next_look) {
            next_look += next_look / 4;
            *stopped_by = px_contest_is_precise(contest, config->precision) ? "precision" : NULL;
        }
        if (!*stopped_by && share >= 1) {
            *stopped_by = config->rounds ? "rounds" : "seconds";
        }
    }
    return true;
}

static void show_table(const launch *l, px_contest *contest, const char *stopped_by) {
    const px_bench_observer *observer = &l->config->observer;
    px_bench_row *rows = px_alloc(contest->count, sizeof *rows);
    if (rows && observer->table && contest->rounds > 0) {
        px_bench_table table = px_contest_table(contest, rows);
        table.stopped_by = stopped_by;
        observer->table(observer->context, &table);
    }
    px_free(rows);
}

static void note_missing_libraries(launch *l, const px_contest *contest) {
    const px_bench_observer *observer = &l->config->observer;
    const px_library_work work = px_contest_work(contest);
    for (size_t i = 0; px_missing_library(&work, i); i++) {
        const px_optional_library *library = px_missing_library(&work, i);
        if (px_manifest_add_missing(&l->manifest, library) && observer->missing) {
            observer->missing(observer->context, library);
        }
    }
}

static bool run_contest(launch *l, px_contest *contest, px_error *error) {
    const char *stopped_by = NULL;
    l->measured_any = true;
    note_missing_libraries(l, contest);
    px_manifest_add_plans(&l->manifest, contest);
    if (!px_manifest_write(&l->manifest, &l->folder, false, NULL, error) ||
        !save_counts(l, contest, error)) {
        return false;
    }
    const bool ok = sample_until_done(l, contest, &stopped_by, error);
    px_manifest_add_case(&l->manifest, contest, stopped_by);
    show_table(l, contest, stopped_by);
    return ok && (!l->config->trace || save_traces(l, contest, error)) &&
           px_manifest_write(&l->manifest, &l->folder, false, NULL, error);
}

static bool run_batches(launch *l, const px_case *c, px_error *error) {
    const px_grid *grid = &l->config->grid;
    bool ok = true;
    for (size_t i = 0; ok && i < grid->batch_count; i++, l->contests_done++) {
        px_contest contest;
        ok = px_contest_open(&contest, l->solver, c, grid->batches[i], note_skipped, l, error) &&
             (contest.count == 0 || run_contest(l, &contest, error));
        px_contest_close(&contest);
    }
    return ok;
}

static bool run_cases(launch *l, px_error *error) {
    const px_grid *grid = &l->config->grid;
    bool ok = true;
    for (size_t i = 0; ok && i < grid->case_count * grid->variant_count; i++) {
        px_case c;
        px_case_init(&c, grid, i / grid->variant_count);
        ok = px_case_vary(&c, &grid->variants[i % grid->variant_count], error) &&
             run_batches(l, &c, error);
        px_case_clear(&c);
    }
    return ok && (l->measured_any ||
                  px_bad_input(error, "no combination can be measured: %s", l->first_skip.message));
}

static bool start_records(launch *l, px_error *error) {
    px_buffer header;
    const px_bench_observer *observer = &l->config->observer;
    const int size = l->solver->world->size;
    if (!px_manifest_write(&l->manifest, &l->folder, false, NULL, error) ||
        !px_buffer_open(&header, error)) {
        return false;
    }
    px_label_header(header.out, "round,seconds,timing,latency,throughput,repeat");
    if (!px_buffer_save(&header, px_folder_append, &l->folder, "samples.csv", error)) {
        return false;
    }
    if (observer->started) {
        observer->started(observer->context, l->folder.path);
    }
    if (size > 1) {
        l->manifest.message_seconds =
            px_arrival_seconds(px_measure_link(&l->solver->meter), SMALL_MESSAGE);
    }
    return true;
}

/* The user's partition is what the run is for, so it is not skipped like other methods. */
static bool has_ranks_for_cuts(const px_world *world, const px_grid *grid, px_error *error) {
    const px_method *last = &grid->methods[grid->method_count - 1];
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
    bool ok = px_grid_check(&config->grid, error) &&
              has_ranks_for_cuts(solver->world, &config->grid, error) &&
              px_manifest_open(&l.manifest, config, solver->world, error) &&
              px_folder_claim(&l.folder, config->out, "manifest.json", error);
    if (ok) {
        px_error late; /* the first failure is the one to report */
        ok = start_records(&l, error) && run_cases(&l, error);
        ok = px_manifest_write(&l.manifest, &l.folder, ok, ok ? NULL : error->message,
                               ok ? error : &late) &&
             ok;
    }
    px_manifest_close(&l.manifest);
    return ok;
}

bool px_bench(px_solver *solver, const px_bench_config *config, px_error *error) {
    px_stop_watch();
    px_registry_add(&solver->registry, &px_library_job_type);
    return px_solver_lead(solver, lead, (void *)config, error);
}
