/* Medians and paired ratios of a contest's samples. */
#include <math.h>
#include <string.h>

#include "base/stats.h"
#include "bench/contest.h"

static px_estimate seconds_of(px_contest *contest, size_t entry) {
    for (size_t round = 0; round < contest->rounds; round++) {
        contest->scratch[round] = contest->samples[round * contest->count + entry];
    }
    return px_median(contest->scratch, contest->rounds);
}

/* The other's time over the entry's, taken within each round. */
static px_estimate ratio_of(px_contest *contest, size_t other, size_t entry) {
    const size_t rounds = other == SIZE_MAX ? 0 : contest->rounds;
    for (size_t round = 0; round < rounds; round++) {
        const double *samples = contest->samples + round * contest->count;
        contest->scratch[round] = samples[other] / samples[entry];
    }
    return px_median(contest->scratch, rounds);
}

bool px_contest_is_precise(px_contest *contest, double precision) {
    for (size_t i = 0; i < contest->count; i++) {
        const px_estimate seconds = seconds_of(contest, i);
        const double reach = fmax(seconds.high - seconds.median, seconds.median - seconds.low);
        if (!(reach <= precision * seconds.median)) {
            return false;
        }
    }
    return true;
}

static double model_speedup(const px_contest *contest, const px_entry *entry) {
    const px_method *method = &entry->label.method;
    const px_kernel *kernel = px_kernel_find(method->kernel);
    if (!kernel || !kernel->model) {
        return NAN;
    }
    const px_kernel_model model = kernel->model(px_domain_bits(&contest->of->sample.domain),
                                                px_entry_candidate(entry)->team, method->arity);
    return model.serial / model.path;
}

/* How well `other` suits `entry` as something to compare with: 0 for not at all, and more for
 * better. Python's stats/summary.py applies the same three rules to the records. */
typedef int match_rule(const px_entry *entry, const px_entry *other);

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static bool are_own_in_same_formulas(const px_entry *entry, const px_entry *other) {
    const px_method *a = &entry->label.method;
    const px_method *b = &other->label.method;
    return !entry->library_job && !entry->is_chain && !other->library_job &&
           same(a->coords, b->coords) && a->generic == b->generic;
}

/* modmul is compared with the fastest serial kernel, and so is a threaded kernel. */
static int as_serial_baseline(const px_entry *entry, const px_entry *other) {
    const px_method *a = &entry->label.method;
    const px_method *b = &other->label.method;
    if (entry->call && !px_entry_has_plain_method(entry)) {
        return other->call && b->ranks == 1 && b->threads == 1;
    }
    if (!are_own_in_same_formulas(entry, other) || !same(b->schedule, "serial") || b->ranks > 1 ||
        b->threads > 1 || !same(a->recoding, b->recoding)) {
        return 0;
    }
    if (entry->label.workload->no_exponent) {
        return 1;
    }
    return same(a->kernel, b->kernel) ? 2 + (a->window == b->window) : a->threads > 1;
}

static int as_chain(const px_entry *entry, const px_entry *other) {
    const px_method *a = &entry->label.method;
    const px_method *b = &other->label.method;
    if (!are_own_in_same_formulas(entry, other) || !other->is_chain ||
        !same(a->kernel, b->kernel) || same(a->recoding, "glv") != same(b->recoding, "glv")) {
        return 0;
    }
    return 1 + (a->threads == b->threads && a->arity == b->arity);
}

static int as_library(const px_entry *entry, const px_entry *other) {
    return other->library_job && px_is_library(px_library_job_of(other->library_job)) &&
           other->label.method.ranks <= entry->label.method.ranks &&
           other->label.method.threads <= entry->label.method.threads;
}

/* The index of the fastest of the entries that match best, or SIZE_MAX. */
static size_t best_match(const px_contest *contest, const px_bench_row *rows, size_t index,
                         match_rule *rule) {
    size_t best = SIZE_MAX;
    int best_fit = 0;
    for (size_t i = 0; i < contest->count; i++) {
        const int fit = rule(&contest->entries[index], &contest->entries[i]);
        if (fit > best_fit ||
            (fit > 0 && fit == best_fit && rows[i].seconds.median < rows[best].seconds.median)) {
            best = i;
            best_fit = fit;
        }
    }
    return best;
}

static void write_note(px_bench_row *row, const px_entry *entry) {
    const px_candidate *candidate = px_entry_candidate(entry);
    if (candidate->type->note) {
        candidate->type->note(candidate, row->note, sizeof row->note);
    }
    const size_t length = strlen(row->note);
    if (entry->call->strayed_samples > 0) {
        snprintf(row->note + length, sizeof row->note - length,
                 "%sits race ran another method in %zu of the samples", length ? "; " : "",
                 entry->call->strayed_samples);
    }
}

px_bench_table px_contest_table(px_contest *contest, px_bench_row *rows) {
    for (size_t i = 0; i < contest->count; i++) {
        const px_entry *entry = &contest->entries[i];
        rows[i] = (px_bench_row){.method = entry->label.method,
                                 .chosen = entry->chosen,
                                 .processors = entry->label.processors,
                                 .timing = entry->timing,
                                 .seconds = seconds_of(contest, i),
                                 .model_speedup = model_speedup(contest, entry)};
        if (entry->call) {
            write_note(&rows[i], entry);
        }
        if (entry->library_job) {
            rows[i].library = px_library_job_of(entry->library_job);
            rows[i].routine = *px_library_job_routine(entry->library_job);
        }
    }
    for (size_t i = 0; i < contest->count; i++) {
        const size_t library = best_match(contest, rows, i, as_library);
        rows[i].fastest_library = library == SIZE_MAX ? NULL : &rows[library];
        rows[i].over_library = ratio_of(contest, library, i);
        rows[i].over_serial =
            ratio_of(contest, best_match(contest, rows, i, as_serial_baseline), i);
        rows[i].chain_share = ratio_of(contest, best_match(contest, rows, i, as_chain), i);
    }
    return (px_bench_table){.name = contest->of->name,
                            .batch = contest->batch,
                            .variant = contest->of->variant,
                            .rounds = contest->rounds,
                            .rows = rows,
                            .row_count = contest->count};
}
