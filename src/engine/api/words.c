/* Powers of machine words. Sending one to another rank would take about as long as computing it,
 * so rank 0's threads compute them all, and take chunks of them from a counter. */
#include "arith/words/words.h"

#include <math.h>

#include "api/api.h"
#include "ops/power/power.h"

enum { CHUNK = 1024, FEW_POWERS = 256 /* so many need no allocation */ };

typedef struct {
    parexp_context *context;
    uint64_t *results;
    parexp_words bases, exponents, moduli;
    size_t count;
    int threads;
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
static size_t load(px_word_block *block, const call *c, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool negative_base = false, inverts = false, negative_modulus = false;
        uint64_t g = word_at(&c->bases, first + i, &negative_base);
        block->exponents[i] = word_at(&c->exponents, first + i, &inverts);
        const uint64_t m = block->moduli[i] = word_at(&c->moduli, first + i, &negative_modulus);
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
    px_world *world = c->context->world;
    for (size_t first = 0; (first = atomic_fetch_add(&c->next, CHUNK)) < c->culprit &&
                           (first == 0 || !px_cancel_poll(&world->cancel));) {
        for (size_t at = first; at < PX_MIN(first + CHUNK, c->count); at += PX_WORD_BLOCK) {
            px_word_block block;
            uint64_t results[PX_WORD_BLOCK];
            const size_t count = PX_MIN(PX_WORD_BLOCK, c->count - at);
            const size_t sound = load(&block, c, at, count);
            if (sound < count) {
                note_culprit(c, at + sound);
                return;
            }
            px_word_powers(results, &block, count, world->features);
            memcpy(c->results + at, results, count * sizeof *results);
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

static const px_request *view_request(view *v, const call *c, size_t index) {
    mpz_t modulus;
    px_domain_view(&v->domain, view_word(modulus, &v->limbs[0], &c->moduli, index));
    v->request = (px_request){&v->domain, .base.y = {*v->domain.a}};
    view_word(v->request.base.x, &v->limbs[1], &c->bases, index);
    view_word(v->request.k, &v->limbs[2], &c->exponents, index);
    return &v->request;
}

static bool blame(const call *c, size_t index, px_error *error) {
    return px_blame_member(error, c->count > 1 ? "request" : NULL, index);
}

/* The verifier sees one request from each stretch, which stands for all of that stretch. */
static bool verify(const call *c, px_error *error) {
    px_verifier *verifier = &c->context->verifier;
    const double share = verifier->share;
    bool ok = true;
    for (size_t first = 0, length = 0; ok && share > 0 && first < c->count; first += length) {
        length = (size_t)fmin(1 / share, (double)(c->count - first));
        const size_t at = first + px_rng_next(&verifier->rng) % length;
        view v;
        PX_VALUE(result);
        mpz_set_ui(result.x, c->results[at]);
        const px_problem one = {&px_power, &px_modexp, .requests = view_request(&v, c, at), &result,
                                .count = 1};
        verifier->share = share * (double)length;
        ok = px_verify(verifier, c->context->solver, &one, error) ||
             (error->status == PX_WRONG && blame(c, at, error));
    }
    verifier->share = share;
    return ok;
}

static bool compute(px_solver *solver, void *argument, px_error *error) {
    call *c = argument;
    const px_method method = {.threads = px_api_threads(c->context, c->threads)};
    const bool given = c->results && c->bases.values && c->exponents.values && c->moduli.values;
    if (!px_api_given(given || c->count == 0, "array of results or of an operand", error) ||
        !px_method_check_ranges(&method, error)) {
        return false;
    }
    c->culprit = c->count;
    const int threads =
        c->count > 2 * (size_t)CHUNK ? px_threads_with_cores(solver->world, &method) : 1;
    px_warn_of_binding(solver, method.threads);
    px_team *team = threads > 1 ? px_pool_team(&solver->pool, threads, error) : NULL;
    if (threads > 1 && !team) {
        return false;
    }
    px_team_run(team, compute_chunks, c);
    px_team_pause(team);
    if (c->culprit < c->count) {
        view v;
        if (px_check_power(view_request(&v, c, c->culprit), error)) {
            px_error_set(error, PX_BAD_INPUT, "it changed during the call; leave the arrays alone");
        }
        return blame(c, c->culprit, error);
    }
    return px_solver_goes_on(solver, error) && verify(c, error);
}

static bool is_word(mpz_srcptr x) {
    return x && mpz_sgn(x) >= 0 && mpz_size(x) <= 1;
}

bool px_api_suits_words(const px_api_work *work, const parexp_power *powers, px_error *error) {
    bool suits = powers != NULL;
    for (size_t i = 0; suits && i < work->count; i++) {
        const parexp_power *p = &powers[i];
        suits = p->result && is_word(p->base) && is_word(p->exponent) && is_word(p->modulus);
    }
    px_method method;
    return suits && px_api_method(&method, work->context, work->method, error) &&
           px_method_equal(&method, &(px_method){.threads = method.threads});
}

bool px_api_word_powers(const px_api_work *work, const parexp_power *powers, px_error *error) {
    uint64_t few[4 * FEW_POWERS]; /* each request's three operands, and then the results */
    const size_t count = work->count;
    uint64_t *words = count <= FEW_POWERS ? few : px_alloc_limbs(4 * count);
    if (!words) {
        return px_no_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        words[3 * i] = mpz_get_ui(powers[i].base);
        words[3 * i + 1] = mpz_get_ui(powers[i].exponent);
        words[3 * i + 2] = mpz_get_ui(powers[i].modulus);
    }
    const parexp_words g = {words, 3, false}, e = {words + 1, 3, false}, m = {words + 2, 3, false};
    const int threads = work->method ? work->method->threads : 0;
    call c = {work->context, words + 3 * count, g, e, m, count, .threads = threads};
    const bool ok = compute(work->context->solver, &c, error);
    for (size_t i = 0; ok && i < count; i++) {
        mpz_set_ui(powers[i].result, c.results[i]);
    }
    px_free(words == few ? NULL : words);
    return ok;
}

parexp_status parexp_powmod_words(parexp_context *context, uint64_t *results, parexp_words bases,
                                  parexp_words exponents, parexp_words moduli, size_t count,
                                  int threads, parexp_error *error) {
    call c = {context, results, bases, exponents, moduli, count, .threads = threads};
    return px_api_lead(context, compute, false, &c, error);
}

uint64_t parexp_powmod_word(uint64_t base, uint64_t exponent, uint64_t modulus) {
    return modulus ? px_word_power(base, exponent, modulus) : UINT64_MAX;
}
