/* The entries of one case and batch, and their samples. */
#ifndef PX_CONTEST_H
#define PX_CONTEST_H

#include "bench/entry.h"

/* A combination that cannot exist. */
typedef struct px_skip {
    px_label asked;
    px_error reason;
    struct px_skip *next;
} px_skip;

typedef struct {
    px_solver *solver;
    const px_case *of;
    size_t batch;
    size_t repeat;     /* the length of each dependent chain */
    px_entry *entries; /* they own the other arrays and the skips, but not the samples */
    size_t count;
    size_t *order; /* room to shuffle them */
    px_skip *skips, *last_skip;
    px_method last_serial; /* the latest baseline that was entered */

    /* Each of these has two batches. */
    px_request *requests; /* with the sample's terms; the second batch is a spare to warm up on */
    px_domain *moduli;    /* theirs, if they are distinct */
    px_value *expected;   /* the second batch is for the bare chains */
    size_t chain_length;  /* that the chains' answers are for; 0 for none */
    px_instance oracle;

    double *samples; /* by round, then entry; and then one more number for each round, as scratch */
    size_t rounds, room;
    const char *stopped_by; /* precision, seconds, rounds, signal or error; NULL until then */
} px_contest;

/* Enters the grid's methods that can exist. If there are any, adds their baselines, their chains,
 * the libraries and the contenders. Close the contest in any case. */
bool px_contest_open(px_contest *contest, px_solver *solver, const px_case *c, size_t batch,
                     px_error *error);
void px_contest_close(px_contest *contest);

/* The work as a library is offered it on one core. */
px_library_work px_contest_work(const px_contest *contest);

/* The first term of a request. */
static inline px_request *px_contest_request(const px_contest *contest, size_t index) {
    return &contest->requests[index * contest->of->sample.terms];
}

/* Draws this round's requests. */
void px_contest_draw(px_contest *contest, uint64_t round);

/* Makes a call's entry run spare batches until its race has settled. */
bool px_contest_settle(px_contest *contest, px_entry *entry, px_error *error);

/* Runs an entry untimed on the spare batch. */
void px_contest_warm(px_contest *contest, px_entry *entry);

/* Runs every entry once, untimed, on a whole batch. */
void px_contest_warm_up(px_contest *contest);

/* Times and checks every entry on this round's inputs, in shuffled order, and keeps the
 * samples. A request to stop drops the round, with the status PX_STOPPED. */
bool px_contest_round(px_contest *contest, size_t round, px_error *error);

/* Checks every entry's latest results, and prints the first wrong one with its input. */
bool px_contest_check(px_contest *contest, size_t round, px_error *error);

/* The same for one flat result of a plain power or multiple. */
bool px_check_result(const px_label *label, size_t round, const px_request *request,
                     const mp_limb_t *flat, px_error *error);

/* Whether every median's 95% interval is within this share of it. */
bool px_contest_is_precise(px_contest *contest, double precision);

/* Sets every entry's median and ratios. */
void px_contest_compare(px_contest *contest);

#endif
