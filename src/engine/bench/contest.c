/* Builds the list of timed entries. */
#include "bench/contest.h"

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
    if (c->variant.distinct_moduli || c->variant.shared_base || c->variant.operation != &px_power) {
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

/* The place for one more entry, which counts only once it is kept. */
static bool open_entry(px_entry **entry, px_contest *contest, px_error *error) {
    *entry = &contest->entries[contest->count];
    return px_entry_open(*entry, contest->solver, contest->of, contest->batch, contest->repeat,
                         error);
}

/* The first entry with this label, or else the place for one more. */
static px_entry *find(const px_contest *contest, const px_label *label) {
    px_entry *entry = contest->entries;
    while (entry < contest->entries + contest->count && !px_label_equal(&entry->label, label)) {
        entry++;
    }
    return entry;
}

/* Keeps the entry that was opened last if all is `ok`, and otherwise closes it. */
static px_entry *keep(px_contest *contest, bool ok, const px_label *label) {
    px_entry *entry = &contest->entries[contest->count];
    if (!ok) {
        px_entry_close(entry);
        return NULL;
    }
    entry->label = *label;
    entry->timing = timing_of(contest->solver->world, &label->method);
    contest->count++;
    return entry;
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
    px_finalists finalists = {0};
    px_entry *entry = NULL;
    if (px_power_executor.choose(&finalists, contest->solver, method, work, error)) {
        px_label label = px_label_of(contest->of, contest->batch, finalists.list);
        label = is_chain ? chain_label(label) : label;
        entry = find(contest, &label);
        if (entry == contest->entries + contest->count) {
            const bool ok = open_entry(&entry, contest, error) &&
                            px_entry_start_job(entry, contest->of, finalists.list, error);
            entry->is_chain = is_chain;
            entry = keep(contest, ok, &label);
        } else if (entry->call) {
            entry->call->race_ended = true;
        }
    }
    px_finalists_free(&finalists);
    return entry;
}

/* A call takes the place of a job with its label, so that `auto` is always timed as users call it.
 */
static px_entry *enter_call(px_contest *contest, const px_method *method, px_error *error) {
    px_entry *entry = NULL;
    if (!open_entry(&entry, contest, error) ||
        !px_entry_start_call(entry, contest->of, method, error) ||
        !px_contest_settle(contest, entry, error)) {
        return keep(contest, false, NULL);
    }
    px_label label = px_label_of(contest->of, contest->batch, px_entry_candidate(entry));
    label.method.cuts = method->cuts;
    px_entry *same = find(contest, &label);
    if (same == entry) {
        entry->call->race_ended = contest->solver->world->simulated; /* its cores do not drift */
        return keep(contest, true, &label);
    }
    if (same->job) {
        const px_entry job = *same;
        *same = *entry;
        *entry = job;
        same->label = job.label;
        same->timing = job.timing;
    }
    same->call->race_ended = true;
    keep(contest, false, NULL);
    return same;
}

static px_entry *enter(px_contest *contest, const px_method *method, const px_work *work,
                       px_error *error) {
    return contest->of->variant.operation == &px_power && *method->schedule
               ? enter_job(contest, method, work, false, error)
               : enter_call(contest, method, error);
}

/* The same kernel and recoding on one core, and the bare chain on the same kernel. A threaded
 * kernel has no one-core form, and modmul has no recoding, so for them `auto` picks the serial
 * kernel. Vector lanes have no bare chain. */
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
    px_name_copy(chain.schedule, "serial");
    px_name_copy(chain.recoding, workload->no_exponent ? "" : chain.recoding);
    px_name_copy(chain.coords, workload->on_curves ? chain.coords : "");
    chain.window = window;
    chain.cut_count = 0;
    chain.ranks = 1;
    chain.threads = kernel->takes_threads ? candidate->team : 1;
    px_method serial = chain;
    serial.threads = 1;
    if (kernel->takes_threads || workload->no_exponent) {
        px_name_copy(serial.kernel, "");
        serial.arity = 0;
    }
    const bool has_chain = contest->of->variant.operation == &px_power && work->moduli == 0;
    return enter(contest, &serial, work, error) &&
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

static bool gets_parts(const px_contest *contest, const px_library *library) {
    const px_library_work work = px_contest_work(contest);
    return contest->of->sample.factors && !px_library_takes_factors(library, &work);
}

/* A library's label on the ranks and threads of its index-th offer, of which the first is one core.
 * The others are those of parexp's own entries, with at least one request of the batch for each.
 * A user's code is not taken to be thread-safe. A collective contender is offered the ranks that
 * were asked for, even where parexp's method has no use for them, and a build the threads too. */
static px_label library_label(const px_contest *contest, const px_library *library, size_t index) {
    px_label label = px_label_make(contest->of, contest->batch, library->name);
    const int batch =
        (int)(contest->batch * (gets_parts(contest, library) ? contest->of->sample.size : 1));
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

static bool enter_library_as(px_contest *contest, const px_library *library, const px_label *label,
                             px_error *error) {
    px_library_work work = px_contest_work(contest);
    px_entry *entry = NULL;
    bool ok = open_entry(&entry, contest, error);
    entry->gets_parts = gets_parts(contest, library);
    if (entry->gets_parts) {
        const px_domain *part = contest->of->sample.part;
        work = (px_library_work){&px_modexp,
                                 part,
                                 work.batch * work.factor_count,
                                 1,
                                 PX_MIN(work.exponent_bits, px_domain_bits(part)),
                                 .distinct_moduli = true};
    }
    ok = ok && (entry->library_job =
                    px_library_job_create(&contest->solver->registry, library, &work,
                                          label->method.ranks, label->method.threads, error));
    return keep(contest, ok, label) != NULL;
}

/* Enters a library once for each distinct offer. The first `own_count` entries are parexp's.
 * A library that cannot do the work at all is left out in silence. */
static bool enter_library(px_contest *contest, const px_library *library, size_t own_count,
                          px_skip_reader *skipped, void *context, px_error *error) {
    const size_t first = contest->count;
    const size_t offers =
        1 + (library->calls.collective ? contest->of->grid->method_count : own_count);
    for (size_t i = 0; i < offers; i++) {
        const px_label label = library_label(contest, library, i);
        bool tried = false;
        for (size_t j = 0; !tried && j < i; j++) {
            const px_label earlier = library_label(contest, library, j);
            tried |= px_label_equal(&earlier, &label);
        }
        px_error reason = {0};
        if (tried || enter_library_as(contest, library, &label, &reason)) {
            continue;
        }
        if (reason.status != PX_BAD_INPUT) {
            *error = reason;
            return false;
        }
        if (!px_is_library(library) || contest->count > first) {
            skipped(context, &label, reason.message);
        }
    }
    return true;
}

static size_t request_count(const px_contest *contest) {
    return 2 * contest->batch * contest->of->sample.terms;
}

static bool allocate(px_contest *contest) {
    const size_t batch = contest->batch;
    const size_t methods = contest->of->grid->method_count;
    size_t most = 3 * methods + 1;
    for (size_t i = 0; px_library_at(i); i++) {
        most += 2 * methods + 1;
    }
    contest->entries = px_alloc(most, sizeof(px_entry));
    contest->order = px_alloc(most, sizeof(size_t));
    contest->requests = px_alloc(request_count(contest), sizeof(px_request));
    contest->moduli = px_alloc(2 * batch, sizeof(px_domain));
    contest->values = px_alloc(3 * batch, sizeof(px_value));
    for (size_t i = 0; contest->requests && i < request_count(contest); i++) {
        px_request_init(&contest->requests[i], NULL);
    }
    for (size_t i = 0; contest->moduli && i < 2 * batch; i++) {
        px_domain_init(&contest->moduli[i]);
    }
    for (size_t i = 0; contest->values && i < 3 * batch; i++) {
        px_value_init(&contest->values[i]);
    }
    return contest->entries && contest->order && contest->requests && contest->moduli &&
           contest->values;
}

bool px_contest_open(px_contest *contest, px_solver *solver, const px_case *c, size_t batch,
                     px_skip_reader *skipped, void *context, px_error *error) {
    *contest = (px_contest){.solver = solver, .of = c, .batch = batch};
    contest->repeat = chain_repeat(c, batch);
    px_work work;
    px_error impossible = {0};
    if (px_case_work(&work, c, batch, &impossible)) {
        if (!allocate(contest)) {
            return px_no_memory(error);
        }
        px_contest_draw(contest, UINT64_MAX);
    }
    for (size_t i = 0; i < c->grid->method_count; i++) {
        px_label asked = px_label_make(c, batch, "parexp");
        asked.method = px_grid_method(c->grid, i);
        px_error reason = impossible;
        if (reason.status == PX_OK && enter_method(contest, asked.method, &work, &reason)) {
            continue;
        }
        if (reason.status != PX_BAD_INPUT) {
            *error = reason;
            return false;
        }
        skipped(context, &asked, reason.message);
    }
    const size_t own_count = contest->count;
    bool ok = true;
    for (size_t i = 0; ok && own_count > 0 && px_library_at(i); i++) {
        const px_library *library = px_library_at(i);
        ok = (px_is_library(library) && !px_library_is_chosen(library->name)) ||
             enter_library(contest, library, own_count, skipped, context, error);
    }
    if (own_count > 0) {
        px_oracle_open(&contest->oracle, c->grid->workload, &c->sample.domain, contest->repeat);
    }
    return ok;
}

void px_contest_close(px_contest *contest) {
    for (size_t i = 0; i < contest->count; i++) {
        px_entry_close(&contest->entries[i]);
    }
    px_oracle_close(&contest->oracle);
    for (size_t i = 0; contest->requests && i < request_count(contest); i++) {
        px_request_clear(&contest->requests[i]);
    }
    for (size_t i = 0; contest->moduli && i < 2 * contest->batch; i++) {
        px_domain_clear(&contest->moduli[i]);
    }
    for (size_t i = 0; contest->values && i < 3 * contest->batch; i++) {
        px_value_clear(&contest->values[i]);
    }
    px_free(contest->entries);
    px_free(contest->order);
    px_free(contest->requests);
    px_free(contest->moduli);
    px_free(contest->values);
    px_free(contest->samples);
    px_free(contest->scratch);
}
