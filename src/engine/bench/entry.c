#include "bench/entry.h"

#include "base/clock.h"

enum { WARM_REPEAT = 16 };

size_t px_entry_chain_length(const px_entry *entry) {
    return entry->is_chain ? entry->job->recipe.query.bits : 0;
}

void px_entry_load(px_entry *entry, const px_request *requests, size_t step, size_t count) {
    if (entry->peer_job) {
        px_peer_job_load(entry->peer_job, requests, step, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        px_lane_set(entry->job->lanes, i, &requests[i * step]);
    }
}

static double time_chain(px_entry *entry, size_t count, size_t repeat, double *waits) {
    px_lane *lane = entry->job->lanes;
    px_group *group = lane->group;
    double seconds = 0;
    if (entry->job->team) {
        px_team_wake(entry->job->team);
    }
    for (size_t i = 0; i < count; i++) {
        group->ops->load(group, lane->sum, px_lane_request(lane, i));
        const double start = px_now();
        group->ops->dbl(group, lane->sum, lane->sum, repeat * px_entry_chain_length(entry));
        seconds += px_now() - start;
        *waits += seconds;
        group->ops->store(group, px_lane_result(lane, i), lane->sum);
    }
    return seconds;
}

void px_entry_warm(px_entry *entry, px_solver *solver, size_t count, size_t repeat) {
    double waits = 0;
    if (entry->peer_job) {
        px_peer_job_run(entry->peer_job, false, &waits);
    } else if (entry->is_chain) {
        time_chain(entry, count, PX_MIN(repeat, WARM_REPEAT), &waits);
    } else {
        px_crew_run(solver, entry->job, count, PX_MIN(repeat, WARM_REPEAT));
    }
}

double px_entry_time(px_entry *entry, px_solver *solver, size_t count, size_t repeat,
                     double *waits) {
    if (entry->peer_job) {
        return px_peer_job_run(entry->peer_job, true, waits);
    }
    if (entry->is_chain) {
        const double seconds = time_chain(entry, count, repeat, waits);
        px_solver_rest(solver);
        return seconds;
    }
    double start = 0;
    const double seconds = px_crew_time(solver, entry->job, count, repeat, &start);
    for (size_t i = 0; i < count; i++) {
        *waits += entry->job->lanes->finished ? entry->job->lanes->finished[i] - start : seconds;
    }
    return seconds;
}

size_t px_entry_fetch(const px_entry *entry, px_value *results, const px_domain *domain,
                      size_t count) {
    if (entry->peer_job) {
        return px_peer_job_fetch(entry->peer_job, results);
    }
    for (size_t i = 0; i < count; i++) {
        px_unflatten(&results[i], domain, px_lane_result(entry->job->lanes, i));
    }
    return SIZE_MAX;
}
