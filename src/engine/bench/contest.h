/* The contenders of one case and batch, and their samples. */
#ifndef PX_CONTEST_H
#define PX_CONTEST_H

#include "bench/label.h"
#include "bench/peer.h"
#include "solve/crew.h"

typedef struct {
    px_label label;
    const char *timing;
    bool chosen; /* by `auto` on every axis */
    px_job *job; /* NULL for a peer */
    bool is_chain;
    size_t baseline, chain; /* indices of contenders, or SIZE_MAX */
    const px_peer *peer;
    px_peer_state *state;
    const char *routine;
    bool constant_time;
    double seconds, latency, ended; /* in the latest round */
} px_contender;

typedef struct {
    px_solver *solver;
    const px_case *of;
    size_t batch;
    size_t repeat; /* the length of each dependent chain */
    px_contender *contenders;
    size_t count;
    size_t *order;        /* room to shuffle them */
    px_request *requests; /* the batch, then one to warm up on */
    px_value *expected;   /* for the batch, then for its bare chains */
    size_t chain_length;  /* that the second half of `expected` is for; 0 for none */
    double *samples;      /* by round, then contender */
    double *scratch;
    size_t rounds, room;
} px_contest;

typedef void px_skip_reader(void *context, const px_label *asked, const char *reason);

/* Enters the grid's methods that can exist. If there are any, adds their baselines, their chains
 * and the peers. Close the contest in any case. */
bool px_contest_open(px_contest *contest, px_solver *solver, const px_case *c, size_t batch,
                     px_skip_reader *skipped, void *context, px_error *error);
void px_contest_close(px_contest *contest);

/* Runs every contender once, untimed, on a whole batch. */
void px_contest_warm_up(px_contest *contest);

/* Times and checks every contender on this round's inputs, in shuffled order, and keeps the
 * samples. A request to stop drops the round, with the status PX_STOPPED. */
bool px_contest_round(px_contest *contest, size_t round, px_error *error);

/* Whether every median's 95% interval is within this share of it. */
bool px_contest_is_precise(px_contest *contest, double precision);

/* `rows` has room for every contender. Leaves `stopped_by` to the caller. */
px_bench_table px_contest_table(px_contest *contest, px_bench_row *rows);

#endif
