/* Builds the list of timed entries. */
#include "bench/contest.h"

#include <stdlib.h>

#include "arith/curve/curve.h"
#include "base/owner.h"
#include "bench/split/split.h"
#include "ops/power/power.h"

/* Operations near the clock's resolution are chained. The length depends only on the size, so
 * that every launch times the same thing. */
static size_t chain_repeat(const px_case *c, size_t batch) {
    const size_t bits = px_domain_bits(&c->sample.domain);
    if (c->grid->workload->no_exponent) {
        if (bits > 16384) {
            return 32;
        }
        return bits > 512 ? 256 : 1024;
    }
    /* A chain would set each of distinct moduli up only once, and other kinds of request have none.
     */
    if (c->variant.distinct_moduli || c->variant.shared_base || c->variant.operation != &px_power ||
        px_checks_subgroup(&c->sample.domain)) {
        return 1;
    }
    const size_t limbs = px_limbs_for(bits);
    const size_t products = c->grid->workload->on_curves ? 8 : 1;
    const size_t rough_nanoseconds = batch * c->sample.bits * products * (limbs * limbs + 10);
    return px_ceil_div(5000, rough_nanoseconds);
}

static const char *timing_of(const px_world *world, const px_method *method) {
    if (world->simulated) {
        return "simulated";
    }
    return px_world_shares_cores(world, method->ranks, method->threads) ? "oversubscribed"
                                                                        : "measured";
}

/* The first entry with this label, or else the place for one more. */
static px_entry *find(const px_contest *contest, const px_label *label) {
    px_entry *entry = contest->entries;
    while (entry < contest->entries + contest->count && !px_label_equal(&entry->label, label)) {
        entry++;
    }
    return entry;
}

/* Keeps the entry that was opened in that place if all is `ok`, and otherwise closes it. */
static px_entry *keep(px_contest *contest, bool ok) {
    px_entry *entry = &contest->entries[contest->count];
    if (!ok) {
        px_entry_close(entry);
        return NULL;
    }
    entry->timing = timing_of(contest->solver->world, &entry->label.method);
    contest->count++;
    return entry;
}

/* Notes a combination that cannot exist. Any other failure ends the contest. */
static bool skip(px_contest *contest, const px_label *asked, const px_error *reason,
                 px_error *error) {
    if (reason->status != PX_BAD_INPUT) {
        *error = *reason;
        return false;
    }
    px_skip *added = px_own(contest->entries, px_alloc(1, sizeof *added));
    if (!added) {
        return px_no_memory(error);
    }
    *added = (px_skip){*asked, *reason, NULL};
    *(contest->skips ? &contest->last_skip->next : &contest->skips) = added;
    contest->last_skip = added;
    return true;
}

static px_label chain_label(px_label label) {
    const bool halved = strcmp(label.method.recoding, "glv") == 0;
    px_name_copy(label.method.schedule, "chain");
    px_name_copy(label.method.recoding, halved ? "glv" : "none");
    label.method.window = 0;
    return label;
}

/* The entry of an earlier method that resolved to the same serves for this one too. */
static px_entry *enter_job(px_contest *contest, const px_method *method, const px_work *work,
                           bool is_chain, px_error *error) {
    PX_SCOPED(px_finalists, finalists);
    px_entry *entry = NULL;
    if (px_split_choose(&finalists, contest->solver, *method, work, error)) {
        px_label label = px_label_of(contest->of, contest->batch, finalists.list);
        label = is_chain ? chain_label(label) : label;
        entry = find(contest, &label);
        if (entry == contest->entries + contest->count) {
            const bool ok = px_entry_open_job(entry, contest->solver, &label, contest->repeat,
                                              finalists.list, error);
            entry->chain_length = ok && is_chain ? entry->job->recipe->query.bits : 0;
            entry = keep(contest, ok && px_entry_record(entry, contest->requests, error));
        } else if (entry->call) {
            entry->call->race_ended = true;
        }
    }
    return entry;
}

/* A call takes the place of a job with its label, so that `auto` is always timed as users call it.
 */
static px_entry *enter_call(px_contest *contest, const px_method *method, px_error *error) {
    px_entry *entry = &contest->entries[contest->count];
    px_label label = {contest->of, contest->batch, .method = *method};
    if (!px_entry_open_call(entry, contest->solver, &label, contest->repeat, error) ||
        !px_contest_settle(contest, entry, error)) {
        return keep(contest, false);
    }
    label = px_label_of(contest->of, contest->batch, px_entry_candidate(entry));
    label.method.cuts = method->cuts;
    if (contest->of->variant.local && method->ranks > 1) { /* that was rank 0's own method */
        px_name_copy(label.method.schedule, "terms");
        label.method.ranks = method->ranks;
        label.processors *= method->ranks;
    }
    px_entry *same = find(contest, &label);
    if (same == entry) {
        entry->call->race_ended = contest->solver->world->simulated; /* its cores do not drift */
        entry->label = label;
        return keep(contest, true);
    }
    if (same->job) {
        const px_entry job = *same;
        *same = *entry;
        *entry = job;
        same->label = job.label;
        same->timing = job.timing;
    }
    same->call->race_ended = true;
    keep(contest, false);
    return same;
}

static px_entry *enter(px_contest *contest, const px_method *method, const px_work *work,
                       px_error *error) {
    /* A job checks nothing. */
    if (contest->of->variant.operation == &px_power && *method->schedule &&
        !px_checks_subgroup(work->domain)) {
        return enter_job(contest, method, work, false, error);
    }
    return !method->split || px_bad_input(error, "a split computes only a plain power or kP")
               ? enter_call(contest, method, error)
               : NULL;
}

/* The same kernel and recoding on one core, and the bare chain on the same kernel. A threaded
 * kernel has no one-core form, and modmul has no recoding, so for them `auto` picks the serial
 * kernel. Vector lanes have no bare chain. A split also runs on one rank itself. */
static bool enter_baselines(px_contest *contest, const px_candidate *candidate, int window,
                            const px_work *work, px_error *error) {
    const px_workload *workload = work->workload;
    const px_kernel *kernel = px_kernel_find(candidate->label.kernel);
    if (!kernel) {
        px_method lanes = {.schedule = "serial", .ranks = 1, .threads = 1};
        px_name_copy(lanes.kernel, candidate->label.kernel);
        return enter(contest, &lanes, work, error);
    }
    px_method chain = candidate->label;
    px_name_copy(chain.recoding, workload->no_exponent ? "" : chain.recoding);
    px_name_copy(chain.coords, workload->on_curves ? chain.coords : "");
    chain.window = window;
    chain.cut_count = 0;
    chain.ranks = 1;
    chain.threads = kernel->takes_threads ? candidate->team : 1;
    if (chain.split && !enter(contest, &chain, work, error)) {
        return false;
    }
    px_name_copy(chain.schedule, "serial");
    chain.split = NULL;
    px_method serial = chain;
    serial.threads = 1;
    if (kernel->takes_threads || workload->no_exponent) {
        px_name_copy(serial.kernel, "");
        serial.arity = 0;
    }
    const bool has_chain = contest->of->variant.operation == &px_power && work->moduli == 0;
    /* Threaded kernels all have one baseline, and a call takes long to settle. */
    const bool entered = px_method_equal(&serial, &contest->last_serial);
    contest->last_serial = serial;
    return (entered || enter(contest, &serial, work, error)) &&
           (!has_chain || enter_job(contest, &chain, work, true, error));
}

/* Ranks and threads that the method could never use would only repeat its one-core row. */
static void drop_unusable_processors(px_method *method, const px_workload *workload) {
    const px_kernel *kernel = px_kernel_find(method->kernel);
    if (!workload->no_exponent && strcmp(method->schedule, "serial") != 0) {
        return;
    }
    method->ranks = 1;
    if (kernel && !kernel->takes_threads && strcmp(method->recoding, "ladder") != 0) {
        method->threads = 1;
    }
}

static bool enter_method(px_contest *contest, px_method method, const px_work *work,
                         px_error *error) {
    drop_unusable_processors(&method, work->workload);
    px_entry *entry = enter(contest, &method, work, error);
    if (!entry) {
        return false;
    }
    entry->chosen |=
        !*method.schedule && !*method.kernel && px_method_leaves_arithmetic_open(&method);
    if (px_entry_has_plain_method(entry)) {
        const px_candidate candidate = *px_entry_candidate(entry);
        return enter_baselines(contest, &candidate, method.window, work, error);
    }
    const px_method *first = &contest->entries->label.method;
    const bool has_baseline =
        method.ranks * method.threads == 1 || first->ranks * first->threads == 1;
    method.ranks = method.threads = 1;
    return has_baseline || enter_call(contest, &method, error);
}

px_library_work px_contest_work(const px_contest *contest) {
    const px_case *c = contest->of;
    return (px_library_work){.workload = c->grid->workload,
                             .domain = &c->sample.domain,
                             .batch = contest->batch,
                             .repeat = contest->repeat,
                             .exponent_bits = c->sample.bits ? c->sample.bits
                                                             : px_domain_bits(&c->sample.domain),
                             .distinct_moduli = c->variant.distinct_moduli,
                             .fixed_base = c->sample.one_base ? &c->sample.base : NULL,
                             .terms = c->sample.terms,
                             .factors = c->sample.factors,
                             .factor_count = c->sample.factors ? c->sample.size : 0,
                             .exponent = c->variant.exponent ? c->exponent : NULL,
                             .prepared = c->variant.operation->prepare != NULL};
}

/* A library's label on the ranks and threads of its index-th offer, of which the first is one core.
 * The others are those of parexp's own entries, with at least one request of the batch for each.
 * A user's code is not taken to be thread-safe. A collective contender is offered the ranks that
 * were asked for, even where parexp's method has no use for them, and a build the threads too. */
static px_label library_label(const px_contest *contest, const px_library *library, int batch,
                              size_t index) {
    px_label label = {contest->of, contest->batch, library->name,
                      .method = {"serial", "none", "none", "none", .ranks = 1, .threads = 1}};
    if (index > 0 && library->calls.collective) {
        const px_method *asked = &contest->of->grid->methods[index - 1];
        label.method.ranks = asked->ranks <= contest->solver->world->size ? asked->ranks : 1;
        label.method.threads = library->build ? asked->threads : 1;
    } else if (index > 0 && !library->build) {
        const px_method *offer = &contest->entries[index - 1].label.method;
        label.method.ranks = PX_MIN(offer->ranks, batch);
        label.method.threads = library->origin == PX_CONTENDER
                                   ? 1
                                   : PX_MIN(offer->threads, batch / label.method.ranks);
    }
    label.processors = label.method.ranks * label.method.threads;
    return label;
}

/* Enters a library once for each distinct offer. The first `own_count` entries are parexp's.
 * A library that cannot do the work at all is left out in silence. */
static bool enter_library(px_contest *contest, const px_library *library, size_t own_count,
                          px_error *error) {
    const px_library_work work = px_contest_work(contest);
    const int batch =
        (int)(work.batch * (px_library_gets_parts(library, &work) ? work.factor_count : 1));
    const size_t first = contest->count;
    const size_t offers =
        1 + (library->calls.collective ? contest->of->grid->method_count : own_count);
    bool ok = true;
    for (size_t i = 0; ok && i < offers; i++) {
        const px_label label = library_label(contest, library, batch, i);
        bool tried = false;
        for (size_t j = 0; !tried && j < i; j++) {
            const px_label earlier = library_label(contest, library, batch, j);
            tried |= px_label_equal(&earlier, &label);
        }
        px_entry *entry = &contest->entries[contest->count];
        px_error reason = {0};
        ok = tried ||
             keep(contest,
                  px_entry_open_library(entry, contest->solver, &label, library, work, &reason)) ||
             (reason.status == PX_BAD_INPUT && px_is_library(library) && contest->count == first) ||
             skip(contest, &label, &reason, error);
    }
    return ok;
}

static size_t most_entries(const px_grid *grid) {
    size_t most = 4 * grid->method_count + 1;
    for (size_t i = 0; px_library_at(i); i++) {
        most += 2 * grid->method_count + 1;
    }
    return most;
}

static bool make_requests(px_contest *contest) {
    const size_t slots = 2 * contest->batch;
    const size_t terms = contest->of->sample.terms;
    contest->moduli = px_own(contest->entries, px_alloc_domains(slots));
    contest->expected = px_own(contest->entries, px_alloc_values(slots));
    contest->requests = px_own(contest->entries, px_alloc_requests(slots * terms));
    return contest->moduli && contest->expected && contest->requests;
}

bool px_contest_open(px_contest *contest, px_solver *solver, const px_case *c, size_t batch,
                     px_error *error) {
    *contest = (px_contest){solver, c, batch, .repeat = chain_repeat(c, batch)};
    contest->entries = px_alloc(most_entries(c->grid), sizeof(px_entry));
    contest->order = px_own(contest->entries, px_alloc(most_entries(c->grid), sizeof(size_t)));
    px_work work;
    px_error impossible = {0};
    const bool possible = px_case_work(&work, c, batch, &impossible);
    if (!contest->order || (possible && !make_requests(contest))) {
        return px_no_memory(error);
    }
    if (possible) {
        px_contest_draw(contest, UINT64_MAX);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < c->grid->method_count; i++) {
        const px_label asked = {c, batch, "parexp", px_grid_method(c->grid, i), .processors = 1};
        px_error reason = impossible;
        ok = (possible && enter_method(contest, asked.method, &work, &reason)) ||
             skip(contest, &asked, &reason, error);
    }
    const size_t own_count = contest->count;
    if (!ok || own_count == 0) {
        return ok;
    }
    for (size_t i = 0; ok && px_library_at(i); i++) {
        const px_library *library = px_library_at(i);
        ok = (px_is_library(library) && !px_library_is_chosen(library->name)) ||
             px_is_split(library) || enter_library(contest, library, own_count, error);
    }
    px_oracle_open(&contest->oracle, c->grid->workload, &c->sample.domain, contest->repeat);
    return ok;
}

void px_contest_close(px_contest *contest) {
    for (size_t i = 0; i < contest->count; i++) {
        px_entry_close(&contest->entries[i]);
    }
    px_instance_close(&contest->oracle);
    px_free(contest->entries);
    free(contest->samples);
    *contest = (px_contest){0};
}
