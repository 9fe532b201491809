/* Opening the builds of parexp and the peers, and timing one call of either. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "race.h"
#include "rsa.h"

static void *symbol(void *library, const char *name) {
    void *found = library ? dlsym(library, name) : NULL;
    if (!found) {
        fail(PX_BAD_INPUT, "loading a build of parexp", dlerror());
    }
    return found;
}

#define SYMBOL(library, name) ((__typeof__(name) *)symbol(library, #name))

static const char *name_or_auto(char **description) {
    const char *name = strsep(description, ":");
    return *name ? name : NULL;
}

static void open_build(entry *e, char *description, const race *r, bool leads) {
    parexp_error error = {0};
    e->label = strsep(&description, ":");
    e->method.ranks = (int)strtol(strsep(&description, ":"), NULL, 10);
    e->method.threads = (int)strtol(strsep(&description, ":"), NULL, 10);
    const char *calls = strsep(&description, ":");
    e->singly = strcmp(calls, "batch") != 0 || r->work.batch == 1;
    e->method.schedule = name_or_auto(&description);
    e->method.recoding = name_or_auto(&description);
    e->method.kernel = name_or_auto(&description);
    if (!leads && e->method.ranks == 1) {
        return;
    }
    void *library = dlopen(description, RTLD_NOW | RTLD_LOCAL);
    e->powmod = SYMBOL(library, parexp_powmod);
    e->powmod_batch = SYMBOL(library, parexp_powmod_batch);
    e->powmod_crt = r->factors ? SYMBOL(library, parexp_powmod_crt) : NULL;
    e->scalar_mult = SYMBOL(library, parexp_scalar_mult);
    e->scalar_mult_batch = SYMBOL(library, parexp_scalar_mult_batch);
    e->close = SYMBOL(library, parexp_close);
    give_cores(e);
    e->context = e->method.ranks > 1
                     ? SYMBOL(library, parexp_open)(MPI_Comm_c2f(MPI_COMM_WORLD), &error)
                     : SYMBOL(library, parexp_open_alone)(&error);
    if (e->context && r->work.workload == &px_kp) {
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

void open_entry(entry *e, char *description, const race *r, bool leads) {
    e->label = description;
    if (strchr(description, ':')) {
        open_build(e, description, r, leads);
    } else if (leads && px_peer_find(description)) {
        const bool as_rsa = r->factors && strcmp(description, "openssl") == 0;
        px_instance_open(&e->instance, as_rsa ? race_rsa_peer() : px_peer_find(description),
                         &r->work);
    }
}

bool is_open(const entry *e) {
    return e->context || e->instance.state;
}

void call_build(const race *r, const entry *e, bool leads) {
    const size_t count = leads ? r->work.batch : 0;
    const parexp_method *method = e->method.threads > 1 || e->method.kernel ? &e->method : NULL;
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

double time_peer(const entry *e, const px_request *requests, px_value *results, size_t count,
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

double time_call(race *r, entry *e, size_t call) {
    const size_t first = call * r->work.batch;
    e->seconds = e->context
                     ? time_build(r, e, r->requests + first, e->results + first)
                     : time_peer(e, r->requests + first, e->results + first, r->work.batch, px_now);
    return e->seconds;
}
