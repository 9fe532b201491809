/* Which finalist should run the next call, judged by the times of real calls. The leader runs
 * almost all of them. Now and then a rival takes turns with it for a few milliseconds, and takes
 * the lead if it is faster. What a rival loses in such a trial sets how long it waits for the next,
 * so trials cost about 1% of the time. It is pure: the caller reads the clock. */
#ifndef PX_RACE_H
#define PX_RACE_H

#include "choose/choose.h"

/* How long a finalist runs before it is judged. Another program on a rank's core takes it for some
 * milliseconds at a time, and spares a rank that has just slept. So a finalist on several
 * processors needs a longer turn to meet such a program. */
static inline double px_turn_seconds(bool alone) {
    return alone ? 2e-3 : 10e-3;
}

typedef struct {
    double seconds, work;
} px_tally;

typedef struct {
    int count, leader;
    int running;                   /* the finalist that is to run the next call */
    double cost[PX_MAX_FINALISTS]; /* seconds per unit of work: predicted, and later measured */
    bool alone[PX_MAX_FINALISTS];  /* it runs on one processor */
    double due[PX_MAX_FINALISTS];  /* on `clock`: when each rival's next trial starts */
    double clock;                  /* the sum of all calls' seconds */
    px_tally turn, lead;           /* of the present turn, and since the leader took the lead */
    bool cold;                     /* the running finalist has just taken over */
    double leader_cost;            /* in the leader's latest turn */
    struct {
        int rival; /* -1 outside a trial */
        int turns, wins;
        double rival_cost, leader_cost; /* summed over the turns */
        double loss;                    /* in seconds */
    } trial;
} px_race;

/* The finalists' seconds are for `work` units of work, in any unit that the caller keeps to. */
void px_race_start(px_race *race, const px_finalists *finalists, double work);

/* Reports a call that race->running made. Returns true if the lead has changed. */
bool px_race_report(px_race *race, double seconds, double work);

/* A benchmark keeps one finalist throughout, so it times them in turns before it begins. */
enum { PX_TURNS = 5 };

typedef struct {
    bool alone;
    double means[PX_TURNS], least[PX_TURNS]; /* seconds per run, in each turn */
} px_turns;

/* How many of a batch's requests each run of a turn takes, or 0 to leave the choice to the model.
 */
size_t px_race_requests(const px_finalists *finalists, size_t batch);

int px_race_winner(const px_turns *finalists, int count);

#endif
