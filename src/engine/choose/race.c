#include "choose/race.h"

#include <math.h>

#include "base/stats.h"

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
static const double LONGEST_CALL = 2; /* times its expected time, on one processor */
static const double GAIN = 1.03;      /* that more processors must show in a benchmark's turns */
static const double LONGEST_RUN_SECONDS = 0.1; /* in a benchmark's turn */
enum { TURNS_PER_TRIAL = 3, FEWEST_STEPS = 4 };

void px_race_start(px_race *race, const px_finalists *finalists, double work) {
    *race = (px_race){.count = finalists->count, .cold = true, .trial.rival = -1};
    const double *seconds = finalists->seconds;
    for (int i = 0; i < race->count; i++) {
        race->cost[i] = seconds[i] / work;
        race->alone[i] = px_recipe_processors(&finalists->recipes[i]) == 1;
        const double turn = fmax(px_turn_seconds(race->alone[i]), seconds[i]);
        race->due[i] = FIRST_WAIT_PER_LOSS * turn * fabs(1 - seconds[0] / seconds[i]);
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
    if (race->turn.seconds >= px_turn_seconds(race->alone[race->running])) {
        (race->running == leader ? end_leaders_turn : end_rivals_turn)(race, race->turn);
        race->turn = (px_tally){0};
    }
    return race->leader != leader;
}

/* Lanes are not timed side by side with the other kernels, so the model may be far out between
 * them. A long batch is then raced on its first requests, in whole steps for every rank. */
size_t px_race_requests(const px_finalists *finalists, size_t batch) {
    if (finalists->seconds[0] <= LONGEST_RUN_SECONDS) {
        return finalists->count > 1 ? batch : 0;
    }
    size_t step = 1;
    int in_lanes = 0;
    for (int i = 0; i < finalists->count; i++) {
        const px_recipe *recipe = &finalists->recipes[i];
        step = PX_MAX(step, recipe->plan.step * (size_t)recipe->plan.ranks);
        in_lanes += *recipe->lanes != 0;
    }
    const size_t steps =
        (size_t)((double)batch * LONGEST_RUN_SECONDS / finalists->seconds[0]) / step;
    return in_lanes > 0 && in_lanes < finalists->count && steps >= FEWEST_STEPS ? steps * step : 0;
}

/* A core's pace can halve or double from one turn to the next, so each turn is compared with the
 * other finalist's turn beside it. */
static double median_share(const double *seconds, const double *yardstick) {
    double shares[PX_TURNS];
    for (int turn = 0; turn < PX_TURNS; turn++) {
        shares[turn] = seconds[turn] / yardstick[turn];
    }
    return px_median(shares, PX_TURNS).median;
}

/* On one processor a delay is never the method's fault, so the turns' quickest runs decide. Several
 * processors must then beat that finalist with their delays. */
int px_race_winner(const px_turns *finalists, int count) {
    int alone = -1;
    for (int i = 0; i < count; i++) {
        if (finalists[i].alone &&
            (alone < 0 || median_share(finalists[i].least, finalists[alone].least) < 1)) {
            alone = i;
        }
    }
    int winner = PX_MAX(alone, 0);
    const double *yardstick = finalists[winner].means;
    double least = 1 / GAIN;
    for (int i = 0; i < count; i++) {
        const double share = median_share(finalists[i].means, yardstick);
        if (!finalists[i].alone && share < least) {
            winner = i;
            least = share;
        }
    }
    return winner;
}
