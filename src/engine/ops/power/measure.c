/* What must be measured before a method for powers can be chosen. */
#include "ops/power/choose.h"

static const px_lanes_kernel *lanes_for(const px_method *method, const px_work *work,
                                        const px_world *world) {
    const px_schedule *schedule = px_schedule_find(method->schedule);
    const bool suit = work->count > 1 && !work->virtual_ranks &&
                      px_method_leaves_arithmetic_open(method) &&
                      (!schedule || schedule->whole_requests);
    return suit || *method->kernel ? px_lanes_for(method, work->domain, world) : NULL;
}

static void complete(px_method *method, const px_work *work, int launched_ranks) {
    const int parts = (int)method->cut_count + 1;
    if (method->ranks == 0) {
        method->ranks = work->virtual_ranks && parts > 1 ? parts : launched_ranks;
    }
    method->threads = PX_MAX(method->threads, 1);
    method->generic = method->generic && work->domain->kind != PX_RESIDUES;
    if (method->cut_count > 0) {
        px_name_copy(method->schedule, px_given_cuts.name);
    }
}

bool px_power_measure(px_profile *profile, px_solver *solver, px_method *method,
                      const px_work *work, px_error *error) {
    if (!px_power_check(method, solver->world, work, error)) {
        return false;
    }
    complete(method, work, solver->world->size);
    px_warn_of_binding(solver, work->virtual_ranks ? 1 : method->threads);
    if (!px_measure_kernels(profile, &solver->meter, method, work,
                            lanes_for(method, work, solver->world), error)) {
        return false;
    }
    if (work->virtual_ranks || work->shares_queue || px_method_is_serial(method)) {
        return true;
    }
    const px_kernel_profile *first = &profile->kernels[0];
    const bool named = *method->schedule;
    const int ranks = named ? method->ranks : first->ranks_with_cores;
    const int offered_threads = named ? method->threads : profile->threads_with_cores;
    const int threads = first->team > 1 || (named && ranks > 1) ? 1 : offered_threads;
    const double doublings = (double)work->count * (double)work->bits;
    return px_measure_processors(profile, &solver->meter, ranks, threads,
                                 doublings * px_fastest_kernel(profile, doublings, 0)->costs.dbl,
                                 error);
}
