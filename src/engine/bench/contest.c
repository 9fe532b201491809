/* Who takes part. */
#include "bench/contest.h"

#include "bench/finalists.h"

/* Operations near the clock's resolution are chained. The length depends only on the size, so
 * that every launch times the same thing. */
static size_t chain_repeat(const px_case *c, size_t batch) {
    const size_t bits = px_domain_bits(&c->domain);
    if (c->grid->workload->product) {
        if (bits > 16384) {
            return 32;
        }
        return bits > 512 ? 256 : 1024;
    }
    /* A chain would set each of distinct moduli up only once, and other kinds of request have none.
     */
    if (c->variant.distinct_moduli || c->variant.shared_base || c->factors ||
        px_form_of(&c->variant) || !c->grid->workload->plain) {
        return 1;
    }
    const size_t limbs = px_limbs_for(bits);
    const size_t products = c->grid->workload->on_curves ? 8 : 1;
    const size_t rough_nanoseconds = batch * c->exponent_bits * products * (limbs * limbs + 10);
    return px_ceil_div(5000, rough_nanoseconds);
}

static const char *timing_of(const px_world *world, const px_method *method) {
    if (world->simulated) {
        return "simulated";
    }
    return px_world_shares_cores(world, method->ranks, method->threads) ? "oversubscribed"
                                                                        : "measured";
}

static px_entry *add(px_contest *contest, const px_label *label) {
    px_entry *entry = &contest->entries[contest->count++];
    *entry =
        (px_entry){.label = *label, .timing = timing_of(contest->solver->world, &label->method)};
    return entry;
}

static px_label chain_label(px_label label) {
    const bool halved = strcmp(label.method.recoding, "glv") == 0;
    px_name_copy(label.method.schedule, "chain");
    px_name_copy(label.method.recoding, halved ? "glv" : "none");
    label.method.window = 0;
    return label;
}

/* Finds or makes the entry of a recipe, and sets its index. */
static bool enter_recipe(px_contest *contest, const px_recipe *recipe, bool is_chain, size_t *index,
                         px_error *error) {
    px_label label = px_label_of(contest->of, recipe);
    label = is_chain ? chain_label(label) : label;
    for (*index = 0; *index < contest->count; ++*index) {
        if (px_label_equal(&contest->entries[*index].label, &label)) {
            return true;
        }
    }
    px_entry *entry = add(contest, &label);
    entry->is_chain = is_chain;
    if (!px_entry_start(entry, contest->solver, contest->of, recipe, error)) {
        px_entry_close(&contest->entries[--contest->count]);
        return false;
    }
    return true;
}

static bool enter(px_contest *contest, const px_method *method, const px_work *work, bool is_chain,
                  size_t *index, px_error *error) {
    px_finalists finalists;
    int winner = 0;
    const bool ok = px_solver_choose(&finalists, contest->solver, method, work, error) &&
                    px_race_finalists(&winner, contest, &finalists, error) &&
                    enter_recipe(contest, &finalists.recipes[winner], is_chain, index, error);
    px_finalists_free(&finalists);
    return ok;
}

/* The same kernel and recoding on one core, and the bare chain on the same kernel. A threaded
 * kernel has no one-core form, and a product has no recoding, so for them `auto` picks the serial
 * kernel. Vector lanes have no bare chain. */
static bool enter_baselines(px_contest *contest, size_t index, int window, const px_work *work,
                            px_error *error) {
    const px_workload *spec = work->workload;
    const px_recipe *recipe = &contest->entries[index].job->recipe;
    if (*recipe->lanes) {
        px_method lanes = {.schedule = "serial", .ranks = 1, .threads = 1};
        px_name_copy(lanes.kernel, recipe->lanes);
        return enter(contest, &lanes, work, false, &index, error);
    }
    const bool threaded = px_kernel_find(recipe->method.kernel)->takes_threads != NULL;
    px_method chain = recipe->method;
    px_name_copy(chain.schedule, "serial");
    px_name_copy(chain.recoding, spec->product ? "" : chain.recoding);
    px_name_copy(chain.coords, spec->on_curves ? chain.coords : "");
    chain.window = window;
    chain.cut_count = 0;
    chain.ranks = 1;
    chain.threads = threaded ? recipe->team : 1;
    px_method serial = chain;
    serial.threads = 1;
    if (threaded || spec->product) {
        px_name_copy(serial.kernel, "");
        serial.arity = 0;
    }
    const bool has_chain = spec->plain && !spec->product && work->moduli == 0;
    return enter(contest, &serial, work, false, &index, error) &&
           (!has_chain || enter(contest, &chain, work, true, &index, error));
}

/* Ranks and threads that the method could never use would only repeat its one-core row. */
static void drop_unusable_processors(px_method *method, const px_workload *workload) {
    const px_kernel *kernel = px_kernel_find(method->kernel);
    if (!workload->product && strcmp(method->schedule, "serial") != 0) {
        return;
    }
    method->ranks = 1;
    if (kernel && !kernel->takes_threads && strcmp(method->recoding, "ladder") != 0) {
        method->threads = 1;
    }
}

/* Makes the entry of a method in the case's form, unless an earlier one resolved to the same. */
static bool enter_form(px_contest *contest, const px_method *method, size_t *index,
                       px_error *error) {
    px_label asked = px_label_make(contest->of, contest->batch, "parexp");
    asked.method.ranks = method->ranks;
    asked.method.threads = method->threads;
    px_entry *entry = add(contest, &asked);
    const bool ok = px_entry_start_form(entry, contest->solver, contest->of, method, error);
    for (*index = 0; !px_label_equal(&contest->entries[*index].label, &entry->label);) {
        ++*index;
    }
    if (!ok || &contest->entries[*index] != entry) {
        px_entry_close(&contest->entries[--contest->count]);
    }
    return ok;
}

static bool enter_method(px_contest *contest, px_method method, const px_work *work,
                         px_error *error) {
    drop_unusable_processors(&method, work->workload);
    size_t index = 0;
    if (!(contest->form ? enter_form(contest, &method, &index, error)
                        : enter(contest, &method, work, false, &index, error))) {
        return false;
    }
    contest->entries[index].chosen |= !*method.schedule && !*method.recoding && !*method.kernel &&
                                      !*method.coords && !method.window && !method.generic;
    if (!contest->form) {
        return enter_baselines(contest, index, method.window, work, error);
    }
    const bool has_baseline =
        method.ranks * method.threads == 1 ||
        (contest->entries->label.method.ranks == 1 && contest->entries->label.method.threads == 1);
    method.ranks = method.threads = 1;
    return has_baseline || enter_form(contest, &method, &index, error);
}

px_peer_work px_contest_work(const px_contest *contest) {
    const px_case *c = contest->of;
    return (px_peer_work){.workload = c->grid->workload,
                          .domain = &c->domain,
                          .batch = contest->batch,
                          .repeat = contest->repeat,
                          .exponent_bits =
                              c->exponent_bits ? c->exponent_bits : px_domain_bits(&c->domain),
                          .distinct_moduli = c->variant.distinct_moduli,
                          .fixed_base = px_case_has_one_base(c) ? &c->fixed_base : NULL,
                          .terms = c->variant.terms,
                          .factors = c->factors ? c->factors->list : NULL,
                          .factor_count = c->variant.primes,
                          .exponent = c->variant.exponent ? c->exponent : NULL,
                          .prepared = c->variant.fixed_base};
}

static bool gets_parts(const px_contest *contest, const px_peer *peer) {
    const px_peer_work work = px_contest_work(contest);
    return contest->of->factors && !px_peer_takes_factors(peer, &work);
}

/* A peer's label on the ranks and threads of its index-th offer, of which the first is one core.
 * The others are those of parexp's own entries, with at least one request of the batch for each.
 * A user's code is not taken to be thread-safe. A collective contender is offered the ranks that
 * were asked for, even where parexp's method has no use for them, and a build the threads too. */
static px_label peer_label(const px_contest *contest, const px_peer *peer, size_t index) {
    px_label label = px_label_make(contest->of, contest->batch, peer->name);
    const int batch =
        (int)(contest->batch * (gets_parts(contest, peer) ? contest->of->variant.primes : 1));
    if (index > 0 && peer->calls.collective) {
        const px_method *asked = &contest->of->grid->methods[index - 1];
        label.method.ranks = asked->ranks <= contest->solver->world->size ? asked->ranks : 1;
        label.method.threads = peer->build ? asked->threads : 1;
    } else if (index > 0 && !peer->build) {
        const px_method *offer = &contest->entries[index - 1].label.method;
        label.method.ranks = PX_MIN(offer->ranks, batch);
        label.method.threads =
            peer->origin == PX_CONTENDER ? 1 : PX_MIN(offer->threads, batch / label.method.ranks);
    }
    label.processors = label.method.ranks * label.method.threads;
    return label;
}

static bool enter_peer_as(px_contest *contest, const px_peer *peer, const px_label *label,
                          px_error *error) {
    px_peer_work work = px_contest_work(contest);
    px_crt *crt = gets_parts(contest, peer) ? px_case_crt(contest->of) : NULL;
    if (crt) {
        const px_domain *largest = px_crt_largest(crt);
        work = (px_peer_work){&px_modexp,
                              largest,
                              work.batch * px_crt_parts(crt),
                              1,
                              PX_MIN(work.exponent_bits, px_domain_bits(largest)),
                              .distinct_moduli = true};
    }
    px_peer_job *job = px_peer_job_create(contest->solver->world, peer, &work, label->method.ranks,
                                          label->method.threads, error);
    if (job) {
        px_entry *entry = add(contest, label);
        entry->peer_job = job;
        entry->tasks.crt = crt;
    }
    return job != NULL;
}

/* Enters a peer once for each distinct offer. The first `own_count` entries are parexp's.
 * A library that cannot do the work at all is left out in silence. */
static bool enter_peer(px_contest *contest, const px_peer *peer, size_t own_count,
                       px_skip_reader *skipped, void *context, px_error *error) {
    const size_t first = contest->count;
    const size_t offers =
        1 + (peer->calls.collective ? contest->of->grid->method_count : own_count);
    for (size_t i = 0; i < offers; i++) {
        const px_label label = peer_label(contest, peer, i);
        bool tried = false;
        for (size_t j = 0; !tried && j < i; j++) {
            const px_label earlier = peer_label(contest, peer, j);
            tried |= px_label_equal(&earlier, &label);
        }
        px_error reason = {0};
        if (tried || enter_peer_as(contest, peer, &label, &reason)) {
            continue;
        }
        if (reason.status != PX_BAD_INPUT) {
            *error = reason;
            return false;
        }
        if (!px_is_library(peer) || contest->count > first) {
            skipped(context, &label, reason.message);
        }
    }
    return true;
}

static size_t request_count(const px_contest *contest) {
    return (contest->batch + 1) * contest->of->variant.terms;
}

static bool allocate(px_contest *contest) {
    const size_t batch = contest->batch;
    const size_t methods = contest->of->grid->method_count;
    size_t most = 3 * methods;
    for (size_t i = 0; px_peer_at(i); i++) {
        most += 2 * methods + 1;
    }
    contest->entries = px_alloc(most, sizeof(px_entry));
    contest->order = px_alloc(most, sizeof(size_t));
    contest->requests = px_alloc(request_count(contest), sizeof(px_request));
    contest->moduli = px_alloc(batch + 1, sizeof(px_domain));
    contest->values = px_alloc(3 * batch, sizeof(px_value));
    for (size_t i = 0; contest->requests && i < request_count(contest); i++) {
        px_request_init(&contest->requests[i], NULL);
    }
    for (size_t i = 0; contest->moduli && i <= batch; i++) {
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
    contest->form = px_form_of(&c->variant);
    px_work work;
    px_error impossible = {0};
    if (px_case_work(&work, c, batch, &impossible)) {
        if (!allocate(contest)) {
            return px_no_memory(error);
        }
        if (contest->form && contest->form->open_inputs &&
            !(contest->inputs = contest->form->open_inputs(c, batch, error))) {
            return false;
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
    for (size_t i = 0; ok && own_count > 0 && px_peer_at(i); i++) {
        const px_peer *peer = px_peer_at(i);
        ok = (px_is_library(peer) && !px_library_is_chosen(peer->name)) ||
             enter_peer(contest, peer, own_count, skipped, context, error);
    }
    if (own_count > 0) {
        px_oracle_open(&contest->oracle, c->grid->workload, &c->domain, contest->repeat);
    }
    return ok;
}

void px_contest_close(px_contest *contest) {
    for (size_t i = 0; i < contest->count; i++) {
        px_entry_close(&contest->entries[i]);
    }
    px_oracle_close(&contest->oracle);
    if (contest->inputs) {
        contest->form->close_inputs(contest->inputs);
    }
    for (size_t i = 0; contest->requests && i < request_count(contest); i++) {
        px_request_clear(&contest->requests[i]);
    }
    for (size_t i = 0; contest->moduli && i <= contest->batch; i++) {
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
