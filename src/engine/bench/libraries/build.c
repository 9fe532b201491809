/* A build of libparexp.so as an entry. It makes the calls of parexp.h that a user would make for
 * the work, and leaves every choice to `auto`. */
#include <dlfcn.h>
#include <string.h>

#include "bench/libraries/built_in.h"
#include "io/console.h"
#include "io/record/record.h"
#include "parexp.h"

/* clang-format off */
#define CALLS(X)                                                                                   \
    X(version) X(mpi_built_for) X(open) X(open_alone) X(close)                                     \
    X(curve_open) X(curve_parse) X(curve_close)                                                    \
    X(powmod) X(powmod_batch) X(powmod_crt) X(powmod_crt_batch) X(multi_powmod)                    \
    X(scalar_mult) X(scalar_mult_batch) X(multi_scalar_mult)                                       \
    X(table_open) X(table_open_point) X(table_powmod) X(table_powmod_batch)                        \
    X(table_scalar_mult) X(table_scalar_mult_batch)
/* clang-format on */

struct px_build_calls {
#define DECLARE(name) __typeof__(parexp_##name) *(name);
    CALLS(DECLARE)
    DECLARE(curve_restrict) /* NULL in a build that lacks it, which then takes any point */
};

#define LINKED(name) .name = parexp_##name,
static const struct px_build_calls linked_calls = {CALLS(LINKED) LINKED(curve_restrict)};

typedef struct {
    const struct px_build_calls *call;
    parexp_context *context;
    parexp_curve *curve; /* NULL for residues */
    parexp_table *table; /* NULL unless the base is fixed beforehand */
    parexp_method method;
    parexp_error error; /* of the latest call */
    bool generator;
    size_t batch, terms, repeat, factor_count;
    const mpz_srcptr *factors;
    px_request *slots; /* a term each, without its domain */
    px_value *moduli;  /* as x */
    parexp_point *results;
    /* The same numbers, in the lists that the calls take. */
    parexp_power *powers;
    parexp_multiple *multiples;
    mpz_ptr *result_list;
    mpz_srcptr *base_list, *k_list;
    const parexp_point **point_list;
} build_state;

/* From the text of a curve file, unless the curve is a standard one. */
static parexp_curve *open_curve(build_state *s, const parexp_work *work) {
    if (*work->curve) {
        return s->call->curve_open(work->curve, 0, &s->error);
    }
    PX_AT_EXIT(px_buffer_close) px_buffer text;
    if (!px_buffer_open(&text, &(px_error){0})) {
        return NULL;
    }
    gmp_fprintf(text.out, "%s = %#Zx\na = %#Zx\nb = %#Zx\n",
                work->needs & PAREXP_PRIME_CURVES ? "p" : "polynomial", work->modulus, work->a,
                work->b);
    if (work->gx) {
        gmp_fprintf(text.out, "gx = %#Zx\ngy = %#Zx\n", work->gx, work->gy);
    }
    if (work->order) {
        gmp_fprintf(text.out, "order = %#Zx\ncofactor = %#Zx\n", work->order, work->cofactor);
    }
    return fflush(text.out) == 0 ? s->call->curve_parse(text.bytes, &s->error) : NULL;
}

static bool allocate(build_state *s) {
    const size_t count = s->batch * s->terms;
    px_request *slots = px_alloc_requests(count);
    s->moduli = px_own(slots, px_alloc_values(s->batch));
    s->results = px_own(slots, px_alloc_values(s->batch));
    s->powers = px_own(slots, px_alloc(s->batch, sizeof *s->powers));
    s->multiples = px_own(slots, px_alloc(s->batch, sizeof *s->multiples));
    s->result_list = px_own(slots, px_alloc(s->batch, sizeof(mpz_ptr)));
    s->base_list = px_own(slots, px_alloc(count, sizeof(mpz_srcptr)));
    s->k_list = px_own(slots, px_alloc(count, sizeof(mpz_srcptr)));
    s->point_list = px_own(slots, px_alloc(count, sizeof(parexp_point *)));
    if (!(s->slots = px_if_complete(slots))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        px_request *slot = &s->slots[i];
        s->base_list[i] = slot->base.x;
        s->k_list[i] = slot->k;
        s->point_list[i] = s->generator ? NULL : &slot->base;
    }
    for (size_t i = 0; i < s->batch; i++) {
        const px_request *slot = &s->slots[i];
        s->result_list[i] = s->results[i].x;
        s->powers[i] = (parexp_power){s->results[i].x, slot->base.x, slot->k, s->moduli[i].x};
        s->multiples[i] = (parexp_multiple){&s->results[i], s->curve, slot->k, s->point_list[i]};
    }
    return true;
}

static void load(void *opened, size_t index, const parexp_term *term) {
    const build_state *s = opened;
    px_request *slot = &s->slots[index];
    mpz_set(slot->base.x, term->x);
    mpz_set(slot->base.y, term->y);
    slot->base.infinity = term->infinity;
    mpz_set(slot->k, term->k);
    mpz_set(s->moduli[index / s->terms].x, term->modulus);
}

static bool open_table(build_state *s, const parexp_work *work) {
    const parexp_table_options options = {
        .exponent_bits = work->exponent_bits, .batch = work->batch, .threads = s->method.threads};
    mpz_set(s->slots->base.x, work->fixed_base->x);
    mpz_set(s->slots->base.y, work->fixed_base->y);
    s->table =
        s->curve
            ? s->call->table_open_point(s->context, s->curve, *s->point_list, &options, &s->error)
            : s->call->table_open(s->context, *s->base_list, work->modulus, &options, &s->error);
    return s->table != NULL;
}

static void close_build(void *opened) {
    build_state *s = opened;
    s->call->close(s->context);
    s->call->curve_close(s->curve);
    px_free(s->slots);
    px_free(s);
}

void *px_build_open(const px_library *library, const px_library_work *work,
                    const parexp_work *offer, parexp_routine *routine) {
    build_state *s = px_alloc(1, sizeof *s);
    if (!s) {
        return NULL;
    }
    const bool singly = library->build == &linked_calls;
    *s = (build_state){.call = library->build,
                       .method = {.threads = work->threads},
                       .generator = offer->generator,
                       .batch = offer->batch,
                       .terms = offer->terms,
                       .repeat = offer->repeat,
                       .factor_count = offer->factor_count,
                       .factors = offer->factors};
    s->context = work->ranks > 1 ? s->call->open(offer->communicator, &s->error)
                                 : s->call->open_alone(&s->error);
    s->curve = offer->a ? open_curve(s, offer) : NULL;
    if (s->curve && s->call->curve_restrict) {
        parexp_curve *whole = s->curve;
        s->curve =
            s->call->curve_restrict(whole, px_subgroup_words[work->domain->subgroup], &s->error);
        s->call->curve_close(whole);
    }
    if (!allocate(s) || !s->context || (offer->a && !s->curve) ||
        (work->prepared && !singly && !open_table(s, offer))) {
        close_build(s);
        return NULL;
    }
    *routine = (parexp_routine){singly ? "one call for each request" : "the calls of parexp.h",
                                .step = singly || s->terms > 1 || s->repeat > 1};
    return s;
}

static parexp_status call_once(build_state *s, size_t index, const parexp_point *base) {
    const struct px_build_calls *call = s->call;
    const size_t first = index * s->terms;
    const px_request *slot = &s->slots[first];
    mpz_srcptr modulus = s->moduli[index].x;
    parexp_point *result = &s->results[index];
    if (s->table) {
        return s->curve ? call->table_scalar_mult(s->table, result, slot->k, &s->error)
                        : call->table_powmod(s->table, result->x, slot->k, &s->error);
    }
    if (s->terms > 1 && s->curve) {
        return call->multi_scalar_mult(s->context, result, s->curve, s->k_list + first,
                                       s->point_list + first, s->terms, &s->method, &s->error);
    }
    if (s->terms > 1) {
        return call->multi_powmod(s->context, result->x, s->base_list + first, s->k_list + first,
                                  s->terms, modulus, &s->method, &s->error);
    }
    if (s->factor_count > 0) {
        return call->powmod_crt(s->context, result->x, base->x, slot->k, modulus, s->factors,
                                s->factor_count, &s->method, &s->error);
    }
    return s->curve ? call->scalar_mult(s->context, result, s->curve, slot->k,
                                        s->generator ? NULL : base, &s->method, &s->error)
                    : call->powmod(s->context, result->x, base->x, slot->k, modulus, &s->method,
                                   &s->error);
}

static parexp_status call_batch(build_state *s, size_t count) {
    const struct px_build_calls *call = s->call;
    if (s->table) {
        return s->curve ? call->table_scalar_mult_batch(s->table, s->results, s->k_list, count,
                                                        &s->error)
                        : call->table_powmod_batch(s->table, s->result_list, s->k_list, count,
                                                   &s->error);
    }
    if (s->factor_count > 0) {
        return call->powmod_crt_batch(s->context, s->powers, count, s->factors, s->factor_count,
                                      &s->method, &s->error);
    }
    return s->curve
               ? call->scalar_mult_batch(s->context, s->multiples, count, &s->method, &s->error)
               : call->powmod_batch(s->context, s->powers, count, &s->method, &s->error);
}

/* A step is one request or the whole batch. */
static void run(void *opened, size_t first, size_t count) {
    build_state *s = opened;
    if (count > 1) {
        call_batch(s, count);
        return;
    }
    const parexp_point *base = &s->slots[first].base;
    for (size_t i = 0; i < s->repeat && call_once(s, first, base) == PAREXP_OK; i++) {
        base = &s->results[first];
    }
}

static bool fetch(void *opened, size_t index, parexp_result *result) {
    const build_state *s = opened;
    mpz_set(result->x, s->results[index].x);
    mpz_set(result->y, s->results[index].y);
    result->infinity = s->results[index].infinity;
    if (s->error.status != PAREXP_OK && index == 0) {
        px_say("a call of parexp.h failed: %s", s->error.message);
    }
    return s->error.status == PAREXP_OK;
}

static void *find_call(void *handle, const char *name, bool *ok, px_error *error) {
    void *found = dlsym(handle, name);
    *ok = *ok && (found || px_bad_input(error, "it lacks %s; give a build's libparexp.so", name));
    return found;
}

bool px_build_bind(px_library *library, void *handle, px_error *error) {
    static struct px_build_calls loaded[PX_MAX_CONTENDERS];
    static size_t loaded_count;
    bool ok = true;
#define FOUND(name)                                                                                \
    .name = (__typeof__(parexp_##name) *)find_call(handle, "parexp_" #name, &ok, error),
    library->build = &linked_calls;
    if (handle) {
        loaded[loaded_count] = (struct px_build_calls){CALLS(FOUND)};
        loaded[loaded_count].curve_restrict =
            (__typeof__(parexp_curve_restrict) *)dlsym(handle, "parexp_curve_restrict");
        library->build = &loaded[loaded_count++];
    }
    library->calls =
        (parexp_contender){PAREXP_CONTENDER_HEAD,
                           .version = library->build->version,
                           .supports = PAREXP_MODEXP | PAREXP_PRIME_CURVES | PAREXP_BINARY_CURVES |
                                       PAREXP_CHAINS | PAREXP_DISTINCT_MODULI | PAREXP_SUMS,
                           .collective = handle != NULL,
                           .load = load,
                           .run = run,
                           .fetch = fetch,
                           .close = close_build};
    return ok &&
           (strcmp(library->build->mpi_built_for(), parexp_mpi_built_for()) == 0 ||
            px_bad_input(error, "it was built for %s, and this program for %s; build both with one",
                         library->build->mpi_built_for(), parexp_mpi_built_for()));
}
