/* Which finalist should run the next call, judged by the times of real calls. The leader runs
 * almost all of them. Now and then a rival takes turns with it for a few milliseconds, and takes
 * the lead if it is faster. What a rival loses in such a trial sets how long it waits for the next,
 * so trials cost about 1% of the time. It is pure: the caller reads the clock. */
#ifndef PX_RACE_H
#define PX_RACE_H

#include "tune/executor.h"

typedef struct {
    double seconds, work;
} px_tally;

typedef struct {
    int count, leader;
    int running;                   /* the finalist that is to run the next call */
    double cost[PX_MAX_FINALISTS]; /* seconds per unit of work: predicted, and later measured */
    bool alone[PX_MAX_FINALISTS];  /* it runs on one processor */
    double due[PX_MAX_FINALISTS];  /* on `clock`: when each rival's next trial starts */
    bool tried[PX_MAX_FINALISTS];
    bool steady;         /* the machine has no noise, so one call is a whole turn */
    double clock;        /* the sum of all calls' seconds */
    px_tally turn, lead; /* of the present turn, and since the leader took the lead */
    bool cold;           /* the running finalist has just taken over */
    double leader_cost;  /* in the leader's latest turn */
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

/* Takes a rival out of the race, in place of a call that it was to make. */
void px_race_withdraw(px_race *race);

/* Makes the first trial of each near rival due now. Returns true once all have had one. */
bool px_race_hurry(px_race *race);

/* Leaves every further call to the leader. */
static inline void px_race_end(px_race *race) {
    race->running = race->leader;
    race->count = 1;
}

#endif
