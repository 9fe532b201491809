#include "tune/race.h"

#include <math.h>

static const double COLD_SECONDS = 2e-3; /* a shorter call does not count if it is a turn's first */
static const double SHORTEST_WAIT_SECONDS = 0.05;
/* A rival waits this many times what it lost, or what it is predicted to lose in its first turn. */
static const double WAIT_PER_LOSS = 300;
static const double FIRST_WAIT_PER_LOSS = 30;
/* Shares of the leader's cost: a rival wins below the first, its trial ends early above the second,
 * and below the third it is tried without waiting. */
static const double WINNING = 0.98;
static const double BEATEN = 1.06;
static const double PROMISING = 0.88;
static const double NEAR = 1.6; /* a rival within this many times the leader's cost may yet win */
static const double LONGEST_CALL = 2; /* times its expected time, on one processor */
enum { TURNS_PER_TRIAL = 3 };

/* How long a finalist runs before it is judged. Another program on a rank's core takes it for some
 * milliseconds at a time, and spares a rank that has just slept. So a finalist on several
 * processors needs a longer turn to meet such a program. */
static double turn_seconds(const px_race *race, int finalist) {
    return race->alone[finalist] ? 2e-3 : 10e-3;
}

void px_race_start(px_race *race, const px_finalists *finalists, double work) {
    *race = (px_race){.count = finalists->count, .cold = true, .trial.rival = -1};
    for (int i = 0; i < race->count; i++) {
        const px_candidate *finalist = &finalists->list[i];
        race->cost[i] = finalist->seconds / work;
        race->alone[i] = px_processors_of(finalist) == 1;
        const double turn = fmax(turn_seconds(race, i), finalist->seconds);
        const double loss = turn * fabs(1 - finalists->list->seconds / finalist->seconds);
        race->due[i] = finalist->costly ? INFINITY : FIRST_WAIT_PER_LOSS * loss;
    }
}

static void hand_over(px_race *race, int finalist) {
    race->cold = race->running != finalist;
    race->running = finalist;
}

static void end_leaders_turn(px_race *race, px_tally turn) {
    double *cost = &race->cost[race->leader];
    race->leader_cost = turn.seconds / turn.work;
    *cost += (race->leader_cost - *cost) / (race->lead.work > 0 ? 4 : 1);
    race->lead = (px_tally){race->lead.seconds + turn.seconds, race->lead.work + turn.work};
    for (int i = 0; i < race->count && race->trial.rival < 0; i++) {
        if (i != race->leader &&
            (race->clock >= race->due[i] || race->cost[i] < PROMISING * *cost)) {
            memset(&race->trial, 0, sizeof race->trial);
            race->trial.rival = i;
        }
    }
    if (race->trial.rival >= 0) {
        hand_over(race, race->trial.rival);
    }
}

static void make_wait(px_race *race, int finalist, double loss) {
    race->due[finalist] = race->clock + fmax(SHORTEST_WAIT_SECONDS, WAIT_PER_LOSS * loss);
}

/* One disturbed turn decides nothing: the rival must win most turns, and their sum. */
static void end_rivals_turn(px_race *race, px_tally turn) {
    const int rival = race->running;
    const double cost = turn.seconds / turn.work;
    race->trial.turns++;
    race->trial.wins += cost < WINNING * race->leader_cost;
    race->trial.rival_cost += cost;
    race->trial.leader_cost += race->leader_cost;
    race->trial.loss += turn.seconds - turn.work * race->leader_cost;
    const double share = race->trial.rival_cost / race->trial.leader_cost;
    if (race->trial.turns == TURNS_PER_TRIAL || share > BEATEN) {
        race->trial.rival = -1;
        race->tried[rival] = race->tried[race->leader] = true;
        race->cost[rival] = race->trial.rival_cost / race->trial.turns;
        if (share < WINNING && 2 * race->trial.wins > TURNS_PER_TRIAL) {
            race->cost[race->leader] = race->cost[rival] / share;
            make_wait(race, race->leader,
                      fmin(race->lead.seconds - race->lead.work * race->cost[rival],
                           -8 * race->trial.loss));
            race->leader = rival;
            race->lead = (px_tally){0};
        } else {
            race->cost[rival] = fmax(race->cost[rival], race->cost[race->leader]);
            make_wait(race, rival, race->trial.loss);
        }
    }
    hand_over(race, race->leader);
}

bool px_race_report(px_race *race, double seconds, double work) {
    const int leader = race->leader;
    if (race->alone[race->running]) { /* what holds up a lone processor is not the method's fault */
        seconds = fmin(seconds,
                       LONGEST_CALL * work * fmax(race->cost[race->running], race->cost[leader]));
    }
    const bool warming = race->cold && seconds < COLD_SECONDS;
    race->clock += seconds;
    race->cold = false;
    if (warming) { /* the call woke its ranks and filled its caches */
        race->trial.loss += seconds - work * race->cost[leader];
        return false;
    }
    race->turn = (px_tally){race->turn.seconds + seconds, race->turn.work + work};
    if (race->steady || race->turn.seconds >= turn_seconds(race, race->running)) {
        (race->running == leader ? end_leaders_turn : end_rivals_turn)(race, race->turn);
        race->turn = (px_tally){0};
    }
    return race->leader != leader;
}

void px_race_withdraw(px_race *race) {
    race->cost[race->running] = race->due[race->running] = INFINITY;
    race->trial.rival = -1;
    hand_over(race, race->leader);
}

bool px_race_hurry(px_race *race) {
    bool settled = race->trial.rival < 0;
    for (int i = 0; i < race->count; i++) {
        if (i != race->leader && !race->tried[i] && isfinite(race->due[i]) &&
            race->cost[i] < NEAR * race->cost[race->leader]) {
            race->due[i] = 0;
            settled = false;
        }
    }
    return settled;
}
