/* Medians and paired ratios of a contest's samples. */
#include <math.h>

#include "bench/contest.h"

/* The median over the rounds of one entry's time, or of that over another's in the same round. */
static px_estimate median_of(px_contest *contest, const px_entry *entry, const px_entry *over) {
    double *scratch = contest->samples + contest->room * contest->count;
    const size_t rounds = entry ? contest->rounds : 0;
    for (size_t round = 0; round < rounds; round++) {
        const double *samples = contest->samples + round * contest->count;
        scratch[round] =
            samples[entry - contest->entries] / (over ? samples[over - contest->entries] : 1);
    }
    return px_median(scratch, rounds);
}

bool px_contest_is_precise(px_contest *contest, double precision) {
    for (size_t i = 0; i < contest->count; i++) {
        const px_estimate seconds = median_of(contest, &contest->entries[i], NULL);
        const double reach = fmax(seconds.high - seconds.median, seconds.median - seconds.low);
        if (!(reach <= precision * seconds.median)) {
            return false;
        }
    }
    return true;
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
    return !entry->library && !entry->chain_length && !other->library &&
           same(a->coords, b->coords) && a->generic == b->generic;
}

/* modmul is compared with the fastest serial kernel, and so is a threaded kernel. A split is
 * compared with itself on one rank. */
static int as_serial_baseline(const px_entry *entry, const px_entry *other) {
    const px_method *a = &entry->label.method;
    const px_method *b = &other->label.method;
    if (entry->call && !px_entry_has_plain_method(entry)) {
        return other->call && b->ranks == 1 && b->threads == 1;
    }
    if (!are_own_in_same_formulas(entry, other) || b->ranks > 1 ||
        !same(a->recoding, b->recoding)) {
        return 0;
    }
    if (a->split) {
        return a->split == b->split && same(a->kernel, b->kernel) && a->window == b->window
                   ? 1 + (b->threads == 1)
                   : 0;
    }
    if (!same(b->schedule, "serial") || b->threads > 1) {
        return 0;
    }
    if (entry->problem.workload->no_exponent) {
        return 1;
    }
    return same(a->kernel, b->kernel) ? 2 + (a->window == b->window) : a->threads > 1;
}

static int as_chain(const px_entry *entry, const px_entry *other) {
    const px_method *a = &entry->label.method;
    const px_method *b = &other->label.method;
    if (!are_own_in_same_formulas(entry, other) || !other->chain_length ||
        !same(a->kernel, b->kernel) || same(a->recoding, "glv") != same(b->recoding, "glv")) {
        return 0;
    }
    return 1 + (a->threads == b->threads && a->arity == b->arity);
}

static int as_library(const px_entry *entry, const px_entry *other) {
    return other->library && px_is_library(other->library) &&
           other->label.method.ranks <= entry->label.method.ranks &&
           other->label.method.threads <= entry->label.method.threads;
}

/* The fastest of the entries that match best, or NULL. */
static const px_entry *best_match(const px_contest *contest, const px_entry *entry,
                                  match_rule *rule) {
    const px_entry *best = NULL;
    int best_fit = 0;
    for (size_t i = 0; i < contest->count; i++) {
        const px_entry *other = &contest->entries[i];
        const int fit = rule(entry, other);
        if (fit > best_fit || (best && fit == best_fit && other->time.median < best->time.median)) {
            best = other;
            best_fit = fit;
        }
    }
    return best;
}

void px_contest_compare(px_contest *contest) {
    px_entry *end = contest->entries + contest->count;
    for (px_entry *entry = contest->entries; entry < end; entry++) {
        entry->time = median_of(contest, entry, NULL);
    }
    for (px_entry *entry = contest->entries; entry < end; entry++) {
        entry->fastest_library = best_match(contest, entry, as_library);
        entry->over_library = median_of(contest, entry->fastest_library, entry);
        entry->over_serial =
            median_of(contest, best_match(contest, entry, as_serial_baseline), entry);
        entry->chain_share = median_of(contest, best_match(contest, entry, as_chain), entry);
    }
}
