/* Who takes part. */
#include "bench/contest.h"

/* Operations near the clock's resolution are chained. The length depends only on the size, so
 * that every launch times the same thing. */
static size_t chain_repeat(const px_case *c, size_t batch) {
    const size_t bits = px_domain_bits(&c->domain);
    if (c->grid->workload == PX_MODMUL) {
        if (bits > 16384) {
            return 32;
        }
        return bits > 512 ? 256 : 1024;
    }
    const size_t limbs = px_limbs_for(bits);
    const size_t products = c->grid->workload == PX_KP ? 8 : 1;
    const size_t rough_nanoseconds = batch * c->exponent_bits * products * (limbs * limbs + 10);
    return px_ceil_div(5000, rough_nanoseconds);
}

static const char *timing_of(const px_world *world, const px_method *method) {
    if (world->simulated) {
        return "simulated";
    }
    return px_world_oversubscribed(world, method->ranks, method->threads) ? "oversubscribed"
                                                                          : "measured";
}

static px_contender *add(px_contest *contest, const px_label *label) {
    px_contender *contender = &contest->contenders[contest->count++];
    *contender = (px_contender){.label = *label,
                                .timing = timing_of(contest->solver->world, &label->method),
                                .baseline = SIZE_MAX,
                                .chain = SIZE_MAX};
    return contender;
}

static px_label chain_label(px_label label) {
    const bool halved = strcmp(label.method.recoding, "glv") == 0;
    px_name_copy(label.method.schedule, "chain");
    px_name_copy(label.method.recoding, halved ? "glv" : "none");
    label.method.window = 0;
    return label;
}

/* Finds or makes the contender that a method resolves to, and sets its index. */
static bool enter(px_contest *contest, const px_method *method, const px_work *work, bool is_chain,
                  size_t *index, px_error *error) {
    px_recipe recipe;
    if (!px_recipe_choose(&recipe, contest->solver, method, work, error)) {
        px_recipe_free(&recipe);
        return false;
    }
    px_label label = px_label_of(contest->of, &recipe);
    label = is_chain ? chain_label(label) : label;
    for (*index = 0; *index < contest->count; ++*index) {
        if (px_label_equal(&contest->contenders[*index].label, &label)) {
            px_recipe_free(&recipe);
            return true;
        }
    }
    px_job *job = px_crew_create(contest->solver, &recipe, work->domain, error);
    if (!job) {
        return false;
    }
    px_contender *contender = add(contest, &label);
    contender->job = job;
    contender->is_chain = is_chain;
    job->lanes->finished = work->count > 1 ? px_alloc(work->count, sizeof(double)) : NULL;
    return work->count == 1 || job->lanes->finished || px_no_memory(error);
}

/* The same kernel and recoding on one core, and the bare chain on the same kernel. A threaded
 * kernel has no one-core form, so its baseline is the best serial kernel. */
static bool enter_yardsticks(px_contest *contest, size_t index, int window, const px_work *work,
                             px_error *error) {
    px_contender *contender = &contest->contenders[index];
    const px_recipe *recipe = &contender->job->recipe;
    const bool threaded = px_kernel_find(recipe->method.kernel)->takes_threads != NULL;
    px_method chain = recipe->method;
    px_name_copy(chain.schedule, "serial");
    px_name_copy(chain.recoding, work->workload == PX_MODMUL ? "" : chain.recoding);
    px_name_copy(chain.coords, work->workload == PX_KP ? chain.coords : "");
    chain.window = window;
    chain.ranks = 1;
    chain.threads = threaded ? recipe->team : 1;
    px_method serial = chain;
    serial.threads = 1;
    if (threaded || work->workload == PX_MODMUL) {
        px_name_copy(serial.kernel, "");
        serial.arity = 0;
    }
    if (!enter(contest, &serial, work, false, &contender->baseline, error) ||
        (work->workload != PX_MODMUL &&
         !enter(contest, &chain, work, true, &contender->chain, error))) {
        return false;
    }
    px_contender *baseline = &contest->contenders[contender->baseline];
    baseline->baseline = contender->baseline;
    baseline->chain = threaded ? baseline->chain : contender->chain;
    return true;
}

/* Ranks and threads that the method could never use would only repeat its one-core row. */
static void drop_idlers(px_method *method, px_workload workload) {
    const px_kernel *kernel = px_kernel_find(method->kernel);
    if (workload != PX_MODMUL && strcmp(method->schedule, "serial") != 0) {
        return;
    }
    method->ranks = 1;
    if (kernel && !kernel->takes_threads && strcmp(method->recoding, "ladder") != 0) {
        method->threads = 1;
    }
}

static bool enter_method(px_contest *contest, px_method method, const px_work *work,
                         px_error *error) {
    drop_idlers(&method, work->workload);
    size_t index = 0;
    if (!enter(contest, &method, work, false, &index, error)) {
        return false;
    }
    contest->contenders[index].chosen |= !*method.schedule && !*method.recoding &&
                                         !*method.kernel && !*method.coords && !method.window &&
                                         !method.generic;
    return enter_yardsticks(contest, index, method.window, work, error);
}

static void enter_peers(px_contest *contest) {
    const px_case *c = contest->of;
    for (const px_peer *const *peer = px_peers; *peer; peer++) {
        const char *routine = NULL;
        bool constant_time = false;
        px_peer_state *state =
            (*peer)->open(c->grid->workload, &c->domain, contest->batch, &routine, &constant_time);
        if (state) {
            const px_label label = px_label_make(c, contest->batch, (*peer)->name);
            px_contender *contender = add(contest, &label);
            contender->peer = *peer;
            contender->state = state;
            contender->routine = routine;
            contender->constant_time = constant_time;
        }
    }
}

static bool allocate(px_contest *contest) {
    size_t most = 3 * contest->of->grid->method_count;
    for (const px_peer *const *peer = px_peers; *peer; peer++) {
        most++;
    }
    contest->contenders = px_alloc(most, sizeof(px_contender));
    contest->order = px_alloc(most, sizeof(size_t));
    contest->requests = px_alloc(contest->batch + 1, sizeof(px_request));
    contest->expected = px_alloc(2 * contest->batch, sizeof(px_value));
    for (size_t i = 0; contest->requests && i <= contest->batch; i++) {
        px_request_init(&contest->requests[i], NULL);
    }
    for (size_t i = 0; contest->expected && i < 2 * contest->batch; i++) {
        px_value_init(&contest->expected[i]);
    }
    return contest->contenders && contest->order && contest->requests && contest->expected;
}

bool px_contest_open(px_contest *contest, px_solver *solver, const px_case *c, size_t batch,
                     px_skip_reader *skipped, void *context, px_error *error) {
    *contest = (px_contest){.solver = solver, .of = c, .batch = batch};
    contest->repeat = chain_repeat(c, batch);
    if (!allocate(contest)) {
        return px_no_memory(error);
    }
    for (size_t i = 0; i < c->grid->method_count; i++) {
        px_label asked = px_label_make(c, batch, "parexp");
        asked.method = px_grid_method(c->grid, i);
        px_work work;
        px_error reason = {0};
        if (px_case_work(&work, c, batch, &reason) &&
            enter_method(contest, asked.method, &work, &reason)) {
            continue;
        }
        if (reason.status != PX_BAD_INPUT) {
            *error = reason;
            return false;
        }
        skipped(context, &asked, reason.message);
    }
    if (contest->count > 0) {
        enter_peers(contest);
    }
    return true;
}

void px_contest_close(px_contest *contest) {
    for (size_t i = 0; i < contest->count; i++) {
        px_contender *contender = &contest->contenders[i];
        px_crew_destroy(contest->solver, contender->job);
        if (contender->peer) {
            contender->peer->close(contender->state);
        }
    }
    for (size_t i = 0; contest->requests && i <= contest->batch; i++) {
        px_request_clear(&contest->requests[i]);
    }
    for (size_t i = 0; contest->expected && i < 2 * contest->batch; i++) {
        px_value_clear(&contest->expected[i]);
    }
    px_free(contest->contenders);
    px_free(contest->order);
    px_free(contest->requests);
    px_free(contest->expected);
    px_free(contest->samples);
    px_free(contest->scratch);
}
