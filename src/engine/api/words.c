/* Powers of machine words. Sending one to another rank would take about as long as computing it,
 * so rank 0's threads compute them all, and take chunks of them from a counter. */
#include "arith/words/words.h"

#include <math.h>

#include "api/api.h"
#include "ops/power/power.h"

enum { CHUNK = 32 * PX_WORD_BLOCK };

typedef struct {
    parexp_context *context;
    const px_api_words *words;
    atomic_size_t next;
    atomic_size_t culprit; /* the first bad request that is known; the count if none is */
} call;

/* A magnitude and a sign. */
static uint64_t word_at(const parexp_words *words, size_t index, bool *negative) {
    const uint64_t word = ((const uint64_t *)words->values)[(ptrdiff_t)index * words->step];
    *negative = words->is_signed && word >> 63;
    return *negative ? -word : word;
}

/* Fills a block with `count` requests, and the rest of it with trivial ones. Returns how many came
 * before one that has no answer. */
static size_t load(px_word_block *block, const px_api_words *w, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool negative_base = false, inverts = false, negative_modulus = false;
        uint64_t g = word_at(&w->bases, first + i, &negative_base);
        block->exponents[i] = word_at(&w->exponents, first + i, &inverts);
        const uint64_t m = block->moduli[i] = word_at(&w->moduli, first + i, &negative_modulus);
        if (m == 0 || negative_modulus || (inverts && !px_word_invert(&g, m))) {
            return i;
        }
        block->bases[i] = negative_base ? m - g % m : g;
    }
    for (size_t i = count; i < PX_WORD_BLOCK; i++) {
        block->bases[i] = block->exponents[i] = block->moduli[i] = 1;
    }
    return count;
}

static void note_culprit(call *c, size_t index) {
    size_t known = c->culprit;
    while (index < known && !atomic_compare_exchange_weak(&c->culprit, &known, index)) {
    }
}

static void compute_chunks(void *argument, int member) {
    (void)member;
    call *c = argument;
    const px_api_words *w = c->words;
    px_world *world = c->context->world;
    for (size_t first = 0; (first = atomic_fetch_add(&c->next, CHUNK)) < c->culprit &&
                           (first == 0 || !px_cancel_poll(&world->cancel));) {
        for (size_t at = first; at < PX_MIN(first + CHUNK, w->count); at += PX_WORD_BLOCK) {
            px_word_block block;
            uint64_t results[PX_WORD_BLOCK];
            const size_t count = PX_MIN(PX_WORD_BLOCK, w->count - at);
            const size_t sound = load(&block, w, at, count);
            if (sound < count) {
                note_culprit(c, at + sound);
                return;
            }
            px_word_powers(results, &block, count, world->features);
            memcpy(w->results + at, results, count * sizeof *results);
        }
    }
}

/* One request in GMP's integers, for the checks that all powers share. It points into itself. */
typedef struct {
    mp_limb_t limbs[3];
    px_domain domain;
    px_request request;
} view;

static mpz_srcptr view_word(mpz_t r, mp_limb_t *limb, const parexp_words *words, size_t index) {
    bool negative = false;
    *limb = word_at(words, index, &negative);
    return mpz_roinit_n(r, limb, negative ? -1 : 1);
}

static const px_request *view_request(view *v, const px_api_words *w, size_t index) {
    mpz_t modulus;
    px_domain_view(&v->domain, view_word(modulus, &v->limbs[0], &w->moduli, index));
    v->request = (px_request){&v->domain, .base.y = {*v->domain.a}};
    view_word(v->request.base.x, &v->limbs[1], &w->bases, index);
    view_word(v->request.k, &v->limbs[2], &w->exponents, index);
    return &v->request;
}

static bool blame(const px_api_words *w, size_t index, px_error *error) {
    return px_blame_member(error, w->count > 1 ? "request" : NULL, index);
}

/* The verifier sees one request from each stretch, which stands for all of that stretch. */
static bool verify(parexp_context *context, const px_api_words *w, px_error *error) {
    px_verifier *verifier = &context->verifier;
    const double share = verifier->share;
    bool ok = true;
    for (size_t first = 0, length = 0; ok && share > 0 && first < w->count; first += length) {
        length = (size_t)fmin(1 / share, (double)(w->count - first));
        const size_t at = first + px_rng_next(&verifier->rng) % length;
        view v;
        px_value result;
        px_value_init(&result);
        mpz_set_ui(result.x, w->results[at]);
        const px_problem one = {&px_power, &px_modexp, .requests = view_request(&v, w, at), &result,
                                .count = 1};
        verifier->share = share * (double)length;
        ok = px_verify(verifier, context->solver, &one, error) ||
             (error->status == PX_WRONG && blame(w, at, error));
        px_value_clear(&result);
    }
    verifier->share = share;
    return ok;
}

bool px_api_word_powers(parexp_context *context, const px_api_words *words, px_error *error) {
    px_solver *solver = context->solver;
    const px_method method = {.threads = px_api_threads(context, words->threads)};
    if (!px_method_check_ranges(&method, error)) {
        return false;
    }
    call c = {context, words, 0, words->count};
    const int threads =
        words->count > 2 * (size_t)CHUNK ? px_threads_with_cores(context->world, &method) : 1;
    px_warn_of_binding(solver, method.threads);
    px_team *team = threads > 1 ? px_pool_team(&solver->pool, threads, error) : NULL;
    if (team) {
        px_team_run(team, compute_chunks, &c);
        px_team_pause(team);
    } else if (threads == 1) {
        compute_chunks(&c, 0);
    } else {
        return false;
    }
    if (c.culprit < words->count) {
        view v;
        if (px_check_power(view_request(&v, words, c.culprit), error)) {
            px_error_set(error, PX_BAD_INPUT, "it changed during the call; leave the arrays alone");
        }
        return blame(words, c.culprit, error);
    }
    return px_solver_goes_on(solver, error) && verify(context, words, error);
}

static bool lead(px_solver *solver, void *argument, px_error *error) {
    (void)solver;
    const call *c = argument;
    const px_api_words *w = c->words;
    return (w->count == 0 ||
            px_api_given(w->results && w->bases.values && w->exponents.values && w->moduli.values,
                         "array of results or of an operand", error)) &&
           px_api_word_powers(c->context, w, error);
}

parexp_status parexp_powmod_words(parexp_context *context, uint64_t *results, parexp_words bases,
                                  parexp_words exponents, parexp_words moduli, size_t count,
                                  int threads, parexp_error *error) {
    call c = {context, .words = &(px_api_words){results, bases, exponents, moduli, count, threads}};
    return px_api_lead(context, lead, &c, error);
}

uint64_t parexp_powmod_word(uint64_t base, uint64_t exponent, uint64_t modulus) {
    return modulus ? px_word_power(base, exponent, modulus) : UINT64_MAX;
}
