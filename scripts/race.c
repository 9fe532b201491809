/* Times one row of `make bench`: builds of libparexp.so against the peers, interleaved, by a clock
 * around each call of parexp.h. scripts/headline.py runs it, and does the statistics.
 *
 *   race CASE EXPONENT BATCH VARIANT SECONDS ENTRY...
 *
 * CASE      the modulus's bits, or a curve's name
 * EXPONENT  its bits, 0 for the usual length, or e=N for one value
 * VARIANT   shared, distinct (a new modulus in every request), rsa (by CRT), generator (kG, or one
 *           base for the whole race) or new-base (one base for each call)
 * ENTRY     a peer's name, or LABEL:RANKS:THREADS:CALLS:LIBRARY, where CALLS is batch, single or
 *           table (single calls of a table that is built beforehand)
 *
 * It prints CSV: entry, version, routine, round, and seconds per request. Every call gets fresh
 * inputs, and all entries the same. Peers that are far behind the fastest one are left out. */
#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "bench/factors.h"
#include "curve/curve.h"
#include "parexp.h"
#include "peer/oracle.h"
#include "race_rsa.h"

enum { MOST_ENTRIES = 32, FEWEST_ROUNDS = 7, MOST_CALLS = 512, TRIAL_BATCH = 8 };
static const double SAMPLE_SECONDS = 4e-3;  /* of timed calls, after as many that warm up */
static const double WAKING_SECONDS = 15e-3; /* of warming up, for an entry on two cores */
static const double COLD_SECONDS = 50e-3;   /* a longer call needs no warming up */
static const double FAR_BEHIND = 1.6;

typedef struct {
    const char *label;
    px_instance instance; /* of a peer */
    /* Of a build of parexp: */
    parexp_context *context;
    parexp_curve *curve;
    parexp_method method;
    bool singly; /* one call for each request of a batch */
    parexp_table *table;
    __typeof__(parexp_table_powmod) *table_powmod;
    __typeof__(parexp_powmod) *powmod;
    __typeof__(parexp_powmod_batch) *powmod_batch;
    __typeof__(parexp_powmod_crt) *powmod_crt;
    __typeof__(parexp_scalar_mult) *scalar_mult;
    __typeof__(parexp_scalar_mult_batch) *scalar_mult_batch;
    __typeof__(parexp_close) *close;
    px_value *results; /* of the timed calls */
    double seconds;    /* of its latest call */
} entry;

typedef struct {
    px_peer_work work;
    px_domain domain;
    px_value generator;
    bool new_base;
    unsigned long exponent; /* 0 for random ones */
    px_factors *factors;    /* of an RSA key, or NULL */
    mpz_t private_exponent;
    px_rng rng;
    entry entries[MOST_ENTRIES];
    size_t entry_count;
    size_t calls;         /* timed in each sample */
    px_request *requests; /* the timed calls' batches, and then one to warm up on */
    px_domain *moduli;
    parexp_point *points, *sums; /* a batch each of operands and results, in parexp.h's types */
    parexp_power *powers;
    parexp_multiple *multiples;
} race;

static _Noreturn void fail(int status, const char *what, const char *why) {
    fprintf(stderr, "race: %s: %s\n", what, why);
    exit(status);
}

static void *allocate(size_t count, size_t size) {
    void *memory = px_alloc(count, size);
    if (!memory) {
        fail(PX_FAILED, "allocating", "out of memory");
    }
    return memory;
}

/* ---- Inputs ---- */

/* Draws primes until the public exponent has an inverse. */
static void draw_key(race *r) {
    px_error error = {0};
    mpz_t units;
    mpz_inits(units, r->private_exponent, NULL);
    do {
        px_factors_free(r->factors);
        r->factors = px_factors_draw(px_domain_bits(&r->domain), 2,
                                     px_rng_make(px_rng_next(&r->rng), 0), &error);
        if (!r->factors) {
            fail(PX_BAD_INPUT, "drawing a key", error.message);
        }
        mpz_sub(units, r->factors->modulus, r->factors->primes[0]);
        mpz_sub(units, units, r->factors->primes[1]);
        mpz_add_ui(units, units, 1);
        mpz_set_ui(r->private_exponent, RSA_PUBLIC_EXPONENT);
    } while (!mpz_invert(r->private_exponent, r->private_exponent, units));
    mpz_clear(units);
    mpz_set(r->domain.modulus, r->factors->modulus);
    r->work.factors = r->factors->list;
    r->work.factor_count = 2;
}

static void read_work(race *r, char **argv) {
    px_error error = {0};
    const size_t bits = strtoul(argv[1], NULL, 10);
    r->rng = px_rng_make(1, bits);
    px_domain_init(&r->domain);
    if (bits) {
        px_rng_exact_bits(r->domain.modulus, &r->rng, bits);
        mpz_setbit(r->domain.modulus, 0);
    } else if (!px_curve_lookup(&r->domain, argv[1], 1, &error)) {
        fail(PX_BAD_INPUT, argv[1], error.message);
    }
    px_value_init(&r->generator);
    mpz_set(r->generator.x, r->domain.gx);
    mpz_set(r->generator.y, r->domain.gy);
    if (bits) {
        px_rng_below(r->generator.x, &r->rng, r->domain.modulus);
    }
    r->new_base = strcmp(argv[4], "new-base") == 0;
    size_t exponent_bits = strtoul(argv[2], NULL, 10);
    r->exponent = strncmp(argv[2], "e=", 2) == 0 ? strtoul(argv[2] + 2, NULL, 10) : 0;
    while (r->exponent >> exponent_bits && r->exponent) {
        exponent_bits++;
    }
    r->work =
        (px_peer_work){.workload = bits ? PX_MODEXP : PX_KP,
                       .domain = &r->domain,
                       .batch = strtoul(argv[3], NULL, 10),
                       .repeat = 1,
                       .exponent_bits = exponent_bits ? exponent_bits : px_scalar_bits(&r->domain),
                       .distinct_moduli = strcmp(argv[4], "distinct") == 0,
                       .fixed_base = strcmp(argv[4], "generator") == 0 ? &r->generator : NULL};
    if (strcmp(argv[4], "rsa") == 0) {
        draw_key(r);
    }
}

/* Finding a point is slow, so each place in a batch keeps its own. */
static void draw(race *r, size_t index) {
    px_request *request = &r->requests[index];
    if (r->work.distinct_moduli) {
        px_rng_exact_bits(r->moduli[index].modulus, &r->rng, px_domain_bits(&r->domain));
        mpz_setbit(r->moduli[index].modulus, 0);
        request->domain = &r->moduli[index];
    }
    if (r->work.workload == PX_KP) {
        if (r->work.fixed_base) {
            px_value_set(&request->base, &r->generator);
        } else if (mpz_sgn(request->base.x) == 0) {
            px_point_random(&request->base, &r->domain, &r->rng);
        }
        px_rng_below(request->k, &r->rng, r->domain.order);
        return;
    }
    px_rng_below(request->base.x, &r->rng, request->domain->modulus);
    if (r->work.fixed_base || (r->new_base && index % r->work.batch > 0)) {
        mpz_set(request->base.x, r->new_base ? request[-1].base.x : r->generator.x);
    }
    if (r->factors) {
        mpz_set(request->k, r->private_exponent);
    } else if (r->exponent) {
        mpz_set_ui(request->k, r->exponent);
    } else {
        px_rng_exact_bits(request->k, &r->rng, r->work.exponent_bits);
    }
}

/* Draws the batch of one call, and returns it. */
static const px_request *draw_call(race *r, size_t call) {
    for (size_t i = 0; i < r->work.batch; i++) {
        draw(r, call * r->work.batch + i);
    }
    return &r->requests[call * r->work.batch];
}

static px_value *new_values(size_t count) {
    px_value *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        px_value_init(&values[i]);
    }
    return values;
}

static void allocate_inputs(race *r) {
    const size_t batch = r->work.batch;
    const size_t count = PX_MAX(MOST_CALLS / batch, 1) * batch + batch;
    r->requests = allocate(count, sizeof *r->requests);
    r->moduli = allocate(count, sizeof *r->moduli);
    for (size_t i = 0; i < count; i++) {
        px_request_init(&r->requests[i], &r->domain);
        px_domain_init(&r->moduli[i]);
    }
    for (size_t i = 0; i < r->entry_count; i++) {
        r->entries[i].results = new_values(count);
    }
    r->powers = allocate(batch, sizeof *r->powers);
    r->multiples = allocate(batch, sizeof *r->multiples);
    r->points = allocate(batch, sizeof *r->points);
    r->sums = allocate(batch, sizeof *r->sums);
    for (size_t i = 0; i < batch; i++) {
        mpz_inits(r->points[i].x, r->points[i].y, r->sums[i].x, r->sums[i].y, NULL);
    }
}

/* ---- Entries ---- */

static void *symbol(void *library, const char *name) {
    void *found = library ? dlsym(library, name) : NULL;
    if (!found) {
        fail(PX_BAD_INPUT, "loading a build of parexp", dlerror());
    }
    return found;
}

#define SYMBOL(library, name) ((__typeof__(name) *)symbol(library, #name))

static void open_build(entry *e, char *description, const race *r) {
    parexp_error error = {0};
    e->label = strsep(&description, ":");
    e->method.ranks = (int)strtol(strsep(&description, ":"), NULL, 10);
    e->method.threads = (int)strtol(strsep(&description, ":"), NULL, 10);
    const char *calls = strsep(&description, ":");
    e->singly = strcmp(calls, "batch") != 0 || r->work.batch == 1;
    void *library = dlopen(description, RTLD_NOW | RTLD_LOCAL);
    e->powmod = SYMBOL(library, parexp_powmod);
    e->powmod_batch = SYMBOL(library, parexp_powmod_batch);
    e->powmod_crt = r->factors ? SYMBOL(library, parexp_powmod_crt) : NULL;
    e->scalar_mult = SYMBOL(library, parexp_scalar_mult);
    e->scalar_mult_batch = SYMBOL(library, parexp_scalar_mult_batch);
    e->close = SYMBOL(library, parexp_close);
    int started = 0;
    MPI_Initialized(&started);
    if (e->method.ranks > 1 && !started) {
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &started);
    }
    e->context = e->method.ranks > 1
                     ? SYMBOL(library, parexp_open)(MPI_Comm_c2f(MPI_COMM_WORLD), &error)
                     : SYMBOL(library, parexp_open_alone)(&error);
    if (e->context && r->work.workload == PX_KP) {
        e->curve = SYMBOL(library, parexp_curve_open)(r->domain.name, 1, &error);
    }
    if (e->context && strcmp(calls, "table") == 0) {
        const parexp_table_options options = {.exponent_bits = r->work.exponent_bits,
                                              .threads = e->method.threads};
        e->table_powmod = SYMBOL(library, parexp_table_powmod);
        e->table = SYMBOL(library, parexp_table_open)(e->context, r->generator.x, r->domain.modulus,
                                                      &options, &error);
    }
    if (error.status != PAREXP_OK) {
        fail(PX_FAILED, e->label, error.message);
    }
}

/* The calls of parexp.h for one batch. The other rank makes them with no requests. */
static void call_build(const race *r, const entry *e, bool leads) {
    const size_t count = leads ? r->work.batch : 0;
    const parexp_method *method = e->method.threads > 1 ? &e->method : NULL;
    parexp_error error;
    parexp_status status = PAREXP_OK;
    if (!e->singly) {
        status = e->curve ? e->scalar_mult_batch(e->context, r->multiples, count, method, &error)
                          : e->powmod_batch(e->context, r->powers, count, method, &error);
    }
    for (size_t i = 0; e->singly && status == PAREXP_OK && i < r->work.batch; i++) {
        const parexp_power *p = &r->powers[i];
        const parexp_multiple *m = &r->multiples[i];
        status = e->table ? e->table_powmod(e->table, p->result, p->exponent, &error)
                 : r->factors
                     ? e->powmod_crt(e->context, p->result, p->base, p->exponent, p->modulus,
                                     r->work.factors, r->work.factor_count, method, &error)
                 : e->curve ? e->scalar_mult(e->context, m->result, m->curve, m->scalar, m->point,
                                             method, &error)
                            : e->powmod(e->context, p->result, p->base, p->exponent, p->modulus,
                                        method, &error);
    }
    if (status != PAREXP_OK) {
        fail((int)status, e->label, error.message);
    }
}

static double time_build(race *r, const entry *e, const px_request *requests, px_value *results) {
    for (size_t i = 0; i < r->work.batch; i++) {
        const px_request *request = &requests[i];
        mpz_set(r->points[i].x, request->base.x);
        mpz_set(r->points[i].y, request->base.y);
        r->powers[i] =
            (parexp_power){r->sums[i].x, r->points[i].x, request->k, request->domain->modulus};
        r->multiples[i] = (parexp_multiple){&r->sums[i], e->curve, request->k,
                                            r->work.fixed_base ? NULL : &r->points[i]};
    }
    const double start = px_now();
    call_build(r, e, true);
    const double seconds = px_now() - start;
    for (size_t i = 0; i < r->work.batch; i++) {
        mpz_set(results[i].x, r->sums[i].x);
        mpz_set(results[i].y, r->sums[i].y);
        results[i].infinity = r->sums[i].infinity;
    }
    return seconds;
}

static double time_peer(const entry *e, const px_request *requests, px_value *results, size_t count,
                        double (*now)(void)) {
    for (size_t i = 0; i < count; i++) {
        px_instance_load(&e->instance, i, &requests[i]);
    }
    const double start = now();
    px_instance_run(&e->instance, count, 0);
    const double seconds = now() - start;
    for (size_t i = 0; i < count; i++) {
        if (!px_instance_fetch(&e->instance, i, &results[i])) {
            fail(PX_WRONG, e->label, "it reported an error");
        }
    }
    return seconds;
}

/* Computes the batch of one call, and returns the seconds. */
static double time_call(race *r, entry *e, size_t call) {
    const size_t first = call * r->work.batch;
    e->seconds = e->context
                     ? time_build(r, e, r->requests + first, e->results + first)
                     : time_peer(e, r->requests + first, e->results + first, r->work.batch, px_now);
    return e->seconds;
}

/* ---- The second rank ---- */

/* Returns once the second rank is awake, and about to make so many calls with this entry. */
static void summon(const race *r, const entry *e, size_t calls) {
    if (!e || e->method.ranks > 1) {
        int order[2] = {e ? (int)(e - r->entries) : -1, (int)calls};
        MPI_Ssend(order, 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
    }
}

/* MPI_Recv would spin beside the peers, so this sleeps between looks. */
static void follow(const race *r) {
    for (;;) {
        int order[2];
        int arrived = 0;
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
        if (!arrived) {
            px_sleep(5e-4);
            continue;
        }
        MPI_Recv(order, 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (order[0] < 0) {
            return;
        }
        for (int i = 0; i < order[1]; i++) {
            call_build(r, &r->entries[order[0]], false);
        }
    }
}

/* ---- Rounds ---- */

static bool is_open(const entry *e) {
    return e->context || e->instance.state;
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Tries each peer on a few requests, and closes those that are far behind. It goes by processor
 * time, so that another program's turn on the core cannot put the fastest one out. */
static void drop_slow_peers(race *r) {
    const size_t count = PX_MIN(r->work.batch, TRIAL_BATCH);
    double least[MOST_ENTRIES];
    double best = INFINITY;
    for (size_t i = 0; i < r->entry_count; i++) {
        least[i] = INFINITY;
    }
    const double start = px_now();
    for (int trial = 0; trial < 20 && (trial < 2 || px_now() - start < 0.05); trial++) {
        const px_request *requests = draw_call(r, 0);
        for (size_t i = 0; i < r->entry_count; i++) {
            const entry *e = &r->entries[i];
            if (e->instance.state) {
                least[i] = fmin(least[i], time_peer(e, requests, e->results, count, cpu_seconds));
                best = fmin(best, least[i]);
            }
        }
    }
    for (size_t i = 0; i < r->entry_count; i++) {
        if (least[i] > FAR_BEHIND * best) {
            px_instance_close(&r->entries[i].instance);
        }
    }
}

/* Lets each build calibrate and plan, and sets the number of timed calls in a sample. */
static void prepare(race *r) {
    double slowest = 0;
    for (entry *e = r->entries; e < r->entries + r->entry_count; e++) {
        for (int i = 0; is_open(e) && (i == 0 || (i < 4 && e->seconds < 4 * COLD_SECONDS)); i++) {
            draw_call(r, 0);
            summon(r, e, 1);
            time_call(r, e, 0);
        }
        slowest = is_open(e) ? fmax(slowest, e->seconds) : slowest;
    }
    const double most = (double)PX_MAX(MOST_CALLS / r->work.batch, 1);
    r->calls = (size_t)fmin(most, ceil(SAMPLE_SECONDS / slowest));
}

/* Returns the seconds per request. */
static double sample(race *r, entry *e) {
    const bool two_cores = e->method.ranks > 1 || e->method.threads > 1;
    const double warming = two_cores ? WAKING_SECONDS : SAMPLE_SECONDS;
    const size_t warm_calls = e->seconds < COLD_SECONDS ? (size_t)ceil(warming / e->seconds) : 0;
    summon(r, e, warm_calls + r->calls);
    for (size_t i = 0; i < warm_calls; i++) {
        draw_call(r, r->calls);
        time_call(r, e, r->calls);
    }
    double seconds = 0;
    for (size_t call = 0; call < r->calls; call++) {
        seconds += time_call(r, e, call);
    }
    e->seconds = seconds / (double)r->calls;
    return e->seconds / (double)r->work.batch;
}

/* The first entry is a build. All others must agree with it, and it with the oracle on one request.
 */
static void compare_answers(const race *r, const px_oracle *oracle) {
    const size_t count = r->calls * r->work.batch;
    const px_value *ours = r->entries[0].results;
    for (const entry *e = r->entries + 1; e < r->entries + r->entry_count; e++) {
        for (size_t i = 0; is_open(e) && i < count; i++) {
            if (!px_result_agrees(&e->results[i], &ours[i], e->instance.routine.x_only)) {
                fail(PX_WRONG, e->label, "its answer differs from the first entry's");
            }
        }
    }
    if (oracle) {
        px_value expected;
        px_value_init(&expected);
        px_oracle_answer(oracle, &expected, &r->requests[count - 1]);
        if (!px_value_equal(&expected, &ours[count - 1])) {
            fail(PX_WRONG, r->entries[0].label, "its answer is wrong");
        }
        px_value_clear(&expected);
    }
}

static void lead(race *r, double seconds) {
    drop_slow_peers(r);
    prepare(r);
    size_t order[MOST_ENTRIES] = {0};
    bool has_peer = false;
    for (size_t i = 0; i < r->entry_count; i++) {
        has_peer |= r->entries[i].instance.state != NULL;
    }
    px_oracle oracle;
    px_oracle_open(&oracle, r->work.workload, &r->domain, 1);
    const double start = px_now();
    for (size_t round = 0; round < FEWEST_ROUNDS || px_now() - start < seconds; round++) {
        for (size_t call = 0; call < r->calls; call++) {
            draw_call(r, call);
        }
        for (size_t i = 0; i < r->entry_count; i++) {
            const size_t j = px_rng_next(&r->rng) % (i + 1);
            order[i] = order[j];
            order[j] = i;
        }
        for (size_t i = 0; i < r->entry_count; i++) {
            entry *e = &r->entries[order[i]];
            if (is_open(e)) {
                printf("%s,%s,%s,%zu,%.6e\n", e->label, e->context ? "" : e->instance.peer->version,
                       e->context ? "" : e->instance.routine.name, round, sample(r, e));
            }
        }
        compare_answers(r, has_peer ? NULL : &oracle);
    }
    px_oracle_close(&oracle);
}

int main(int argc, char **argv) {
    static race r;
    px_error error = {0};
    if (argc < 7 || argc - 6 > MOST_ENTRIES) {
        fail(PX_BAD_INPUT, "usage", "race CASE EXPONENT BATCH VARIANT SECONDS ENTRY...");
    }
    if (!px_peers_load(&error)) {
        fail(PX_BAD_INPUT, "loading the peers", error.message);
    }
    read_work(&r, argv);
    for (int i = 6; i < argc; i++) {
        entry *e = &r.entries[r.entry_count++];
        e->label = argv[i];
        if (strchr(argv[i], ':')) {
            open_build(e, argv[i], &r);
        } else if (px_peer_find(argv[i])) {
            const bool as_rsa = r.factors && strcmp(argv[i], "openssl") == 0;
            px_instance_open(&e->instance, as_rsa ? race_rsa_peer() : px_peer_find(argv[i]),
                             &r.work);
        }
    }
    allocate_inputs(&r);
    int with_mpi = 0;
    int rank = 0;
    MPI_Initialized(&with_mpi);
    if (with_mpi) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    }
    if (rank == 0) {
        lead(&r, strtod(argv[5], NULL));
    } else {
        follow(&r);
    }
    if (with_mpi && rank == 0) {
        summon(&r, NULL, 0);
    }
    for (entry *e = r.entries; e < r.entries + r.entry_count; e++) {
        if (e->context) {
            e->close(e->context);
        }
    }
    return with_mpi ? MPI_Finalize() : 0;
}
