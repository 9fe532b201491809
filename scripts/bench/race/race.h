/* What the files of build/race share. main.c describes the program. */
#ifndef RACE_H
#define RACE_H

#include "bench/factors.h"
#include "bench/libraries/peer.h"
#include "parexp.h"

enum { MOST_ENTRIES = 32, MOST_CALLS = 512 };

/* One runner in the race: a peer, or a build of parexp on some ranks and threads. */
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

_Noreturn void fail(int status, const char *what, const char *why);

/* ---- inputs.c ---- */

/* From the arguments CASE, EXPONENT, BATCH and VARIANT. */
void read_work(race *r, char **argv, uint64_t seed);
/* After the entries are open. */
void allocate_inputs(race *r);
/* Draws the batch of one call, and returns it. */
const px_request *draw_call(race *r, size_t call);

/* ---- entries.c ---- */

/* A peer that cannot do the work stays closed, and so does an entry with no work for this rank. */
void open_entry(entry *e, char *description, const race *r, bool leads);
bool is_open(const entry *e);
/* The calls of parexp.h for one batch. The second rank makes them with no requests. */
void call_build(const race *r, const entry *e, bool leads);
/* Computes `count` requests, and returns the seconds by the given clock. */
double time_peer(const entry *e, const px_request *requests, px_value *results, size_t count,
                 double (*now)(void));
/* Computes the batch of one call, and returns the seconds. */
double time_call(race *r, entry *e, size_t call);

/* ---- cores.c ---- */

/* Starts MPI if there are two ranks, pins each rank to a core, and returns this one's number. */
int start_ranks(bool two);
/* Rank 0 gets every core for an entry with threads, and otherwise only the first. */
void give_cores(const entry *e);
/* Returns once the entry has its cores, and any second rank is about to make so many calls. */
void summon(const race *r, const entry *e, size_t calls);
/* The second rank's work, until rank 0 calls dismiss. */
void follow(const race *r);
void dismiss(void);
void end_ranks(void);

/* ---- rounds.c ---- */

/* Times the entries for so many seconds and at least so many rounds, and prints the samples. */
void lead(race *r, double seconds, size_t fewest_rounds);

#endif
