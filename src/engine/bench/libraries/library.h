/* The code that parexp is raced against: libraries and users' own contenders. All have the
 * interface of parexp_contender.h. */
#ifndef PX_LIBRARY_H
#define PX_LIBRARY_H

#include <limits.h>

#include "arith/workload/workload.h"
#include "parexp_contender.h"
#include "parexp_split.h"
#include "ranks/world.h"

typedef enum {
    PX_BUILT_IN,  /* a library that is linked in; only these may supply an expected answer */
    PX_OPTIONAL,  /* a library that `make peers` has built */
    PX_CONTENDER, /* a user's file */
    PX_BUILD      /* parexp itself, through the calls of parexp.h */
} px_origin;

typedef struct {
    char hex[65]; /* as sha256sum prints it */
} px_sha256;

/* Reads the stream to its end. False if reading fails. */
bool px_sha256_of(px_sha256 *hash, FILE *in);

typedef void px_powmod_function(mpz_ptr result, mpz_srcptr base, mpz_srcptr exponent,
                                mpz_srcptr modulus);

typedef struct {
    parexp_contender calls;
    px_powmod_function *powmod;         /* of a contender in the short form; otherwise NULL */
    const struct px_build_calls *build; /* of a build; otherwise NULL */
    /* A split has one of these two and no `calls`, and only rank 0 loads it. */
    parexp_element (*split)(parexp_split *s);
    FILE *python; /* from the process that runs its file */
    px_origin origin;
    char name[PX_NAME_SIZE];
    char version[PX_NAME_SIZE];
    char path[PATH_MAX]; /* this and the hash are empty for a built-in library */
    px_sha256 hash;
} px_library;

static inline bool px_is_library(const px_library *library) {
    return library->origin == PX_BUILT_IN || library->origin == PX_OPTIONAL;
}

static inline bool px_is_split(const px_library *library) {
    return library->split || library->python;
}

/* ---- The process's list: the built-in libraries, then whatever was loaded ---- */

enum { PX_MAX_CONTENDERS = 16, PX_MAX_LIBRARIES = 4 * PX_MAX_CONTENDERS };

/* NULL past the last, or if there is none of that name. */
const px_library *px_library_at(size_t index);
const px_library *px_library_find(const char *name);

/* Loads the optional libraries from the folder PAREXP_PEERS, or else from where `make peers` and
 * `make install` put them beside the program. If one is there but does not load, it loads the rest
 * and returns false. */
bool px_libraries_load(px_error *error);

/* In place of a build's path: this build on one core, with one call for each request of a batch and
 * no prepared table. */
#define PX_SINGLY "singly"

/* Loads a contender or a build in this process only. */
const px_library *px_contender_load(const char *path, px_origin origin, px_error *error);

/* Collective. Loads rank 0's contenders and builds on the other ranks, and checks that all see the
 * same files. Every rank returns the same verdict and error. */
bool px_contenders_share(const px_world *world, px_error *error);

/* From now on, a contender that crashes or exits ends the program with a message that names it, and
 * status 1. */
void px_watch_for_crashes(void);

/* ---- One library, set up for one piece of work in this thread ---- */

typedef struct {
    const px_workload *workload;
    const px_domain *domain;
    size_t batch, repeat, exponent_bits; /* as in parexp_work */
    bool distinct_moduli;
    const px_value *fixed_base; /* or NULL */
    int communicator;
    size_t terms;              /* of each request; 0 means 1 */
    const mpz_srcptr *factors; /* of the modulus */
    size_t factor_count;
    mpz_srcptr exponent; /* of every request; or NULL */
    int ranks, threads;  /* of a job; a build spreads the work over them by itself */
    bool prepared;       /* a build gives the fixed base a table beforehand */
} px_library_work;

/* Whether the library has no use for the known factors of a modulus, and so gets the parts of each
 * power by CRT, as a batch. */
bool px_library_gets_parts(const px_library *library, const px_library_work *work);

typedef struct {
    const px_library *library;
    parexp_contender calls; /* the library's, unless the simulator charges for them */
    void *state;            /* NULL if it is not open */
    parexp_routine routine;
    size_t terms;                 /* of each request */
    struct px_termwise *termwise; /* if the library has no call for them, and computes each apart */
} px_instance;

/* False if the library cannot do this work. What the work points to must outlast the instance. */
bool px_instance_open(px_instance *instance, const px_library *library,
                      const px_library_work *work);
void px_instance_close(px_instance *instance); /* takes one that is not open, too */

/* Request i has the indices from i * terms on. Each is reduced: its base is canonical, and k >= 0
 * (below the modulus for modmul). */
void px_instance_load(const px_instance *instance, size_t index, const px_request *request);
/* Runs the first `count` requests. Returns the sum over them of the time from `start` until each
 * was done. */
double px_instance_run(const px_instance *instance, size_t count, double start);
/* False if the library reported an error. */
bool px_instance_fetch(const px_instance *instance, size_t index, px_value *result);

/* ---- Expected answers, from code that shares nothing with the engine's or a contender's ---- */

/* Opens a built-in library if the domain is a curve, where the plain affine code is slow. */
void px_oracle_open(px_instance *oracle, const px_workload *workload, const px_domain *domain,
                    size_t repeat);
/* The oracle was opened for the same work. The request is reduced. */
void px_oracle_answer(px_value *result, const px_instance *oracle, const px_workload *workload,
                      const px_request *request, size_t repeat);

/* ---- Every library that parexp knows, installed or not ---- */

typedef struct {
    const char *name;
    /* The rest tell where an optional library is stronger than the built-in ones. */
    const char *best_at; /* in words */
    unsigned features;   /* the PX_CPU_* that its lead depends on */
    const char *curves;  /* their main names; or NULL */
    size_t bits[2];      /* the least and the most of a modulus */
    bool modmul;         /* and not only modexp */
    size_t least_terms;  /* in a whole batch */
    bool rsa;            /* it takes an RSA key whole, and so does the CRT itself */
} px_known_library;

extern const px_known_library px_known_libraries[]; /* ends with a NULL name */

/* A bit for each of those; 0 for any other name. */
unsigned px_library_bit(const char *name);

/* After the first call, only the libraries that were named take part in `bench`. The name `none`
 * adds none. A library that is not installed may be named too. */
bool px_library_choose(const char *name, px_error *error);
bool px_library_is_chosen(const char *name);

/* Whether it is not loaded, and would lead on this processor: on this work, or on any if that is
 * NULL. */
bool px_library_is_missed(const px_known_library *library, const px_library_work *work);

#endif
