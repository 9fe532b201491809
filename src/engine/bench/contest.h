/* The entries of one case and batch, and their samples. */
#ifndef PX_CONTEST_H
#define PX_CONTEST_H

#include "bench/entry.h"
#include "bench/libraries/oracle.h"

typedef struct {
    px_solver *solver;
    const px_case *of;
    size_t batch;
    size_t repeat; /* the length of each dependent chain */
    px_entry *entries;
    size_t count;
    size_t *order; /* room to shuffle them */
    px_request
        *requests;     /* the batch, then a spare one to warm up on; each has the sample's terms */
    px_domain *moduli; /* theirs, if they are distinct */
    px_oracle oracle;
    /* A batch each of expected answers, of those for bare chains, and of one entry's results. */
    px_value *values;
    size_t chain_length; /* that the chains' answers are for; 0 for none */
    double *samples;     /* by round, then entry */
    double *scratch;
    size_t rounds, room;
} px_contest;

typedef void px_skip_reader(void *context, const px_label *asked, const char *reason);

/* Enters the grid's methods that can exist. If there are any, adds their baselines, their chains,
 * the libraries and the contenders. Close the contest in any case. */
bool px_contest_open(px_contest *contest, px_solver *solver, const px_case *c, size_t batch,
                     px_skip_reader *skipped, void *context, px_error *error);
void px_contest_close(px_contest *contest);

/* The work as a library is offered it on one core. */
px_library_work px_contest_work(const px_contest *contest);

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
bool px_contest_round(px_contest *contest, size_t round, const px_bench_observer *observer,
                      px_error *error);

/* Whether every median's 95% interval is within this share of it. */
bool px_contest_is_precise(px_contest *contest, double precision);

/* `rows` has room for every entry. Leaves `stopped_by` to the caller. */
px_bench_table px_contest_table(px_contest *contest, px_bench_row *rows);

#endif
