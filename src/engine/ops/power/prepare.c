/* Before a method for powers is chosen: refusing choices that do not suit each other or the work,
 * and measuring what the rest need. */
#include "ops/power/choose.h"

bool px_cuts_check(const px_method *method, size_t bits, px_error *error) {
    for (size_t i = 0; i < method->cut_count; i++) {
        if (method->cuts[i] >= bits) {
            return px_bad_input(error,
                                "--cuts: the cut %zu is out of range, since the digits to split "
                                "end at %zu; give only the inner cuts, below that",
                                method->cuts[i], bits);
        }
    }
    return true;
}

static bool check_parts(const px_method *method, px_error *error) {
    const bool named = strcmp(method->schedule, px_given_cuts.name) == 0;
    const int parts = (int)method->cut_count + 1;
    if (method->cut_count == 0) {
        return !named || px_bad_input(error, "--schedule cuts needs --cuts");
    }
    if (*method->schedule && !named) {
        return px_bad_input(error, "--cuts and --schedule %s both say how to split; keep one",
                            method->schedule);
    }
    const int ranks = method->ranks;
    return ranks >= parts || (ranks == 1 && method->threads >= parts) ||
           px_bad_input(error,
                        "--cuts makes %d parts, which need `mpirun -n %d` or --threads %d; only %d "
                        "rank%s offered",
                        parts, parts, parts, ranks, ranks == 1 ? " is" : "s are");
}

static bool check_recoding(const px_method *method, const px_work *work, px_error *error) {
    const px_recoding *recoding = px_recoding_find(method->recoding);
    const px_schedule *schedule = px_schedule_find(method->schedule);
    if (!recoding) {
        return true;
    }
    if (work->domain->kind == PX_RESIDUES && (recoding->is_signed || recoding->ladder)) {
        return px_bad_input(error, "--recoding %s works on curves only; use binary or window",
                            recoding->name);
    }
    if (schedule && schedule->needs_digits && !recoding->digits) {
        return px_bad_input(error,
                            "--schedule %s needs digits at bit positions, which --recoding %s "
                            "lacks; use wnaf",
                            schedule->name, recoding->name);
    }
    if (method->window && !recoding->min_window) {
        return px_bad_input(error, "--recoding %s has no width; leave out --window",
                            recoding->name);
    }
    if (method->window && method->window < recoding->min_window) {
        return px_bad_input(error, "--recoding %s needs a --window of at least %d", recoding->name,
                            recoding->min_window);
    }
    return !recoding->max_bits || work->bits <= recoding->max_bits ||
           px_bad_input(error, "--recoding %s takes scalars of at most %zu bits; use wnaf",
                        recoding->name, recoding->max_bits);
}

static bool suits_lanes(const px_method *method) {
    const px_schedule *schedule = px_schedule_find(method->schedule);
    return px_method_leaves_arithmetic_open(method) && !method->cut_count &&
           (!schedule || schedule->whole_requests);
}

static bool check_lanes(const px_method *method, const px_work *work, px_error *error) {
    const px_lanes_kernel *lanes = px_lanes_find(method->kernel);
    if (lanes && work->virtual_ranks) {
        return px_bad_input(error, "--kernel %s has no plan and no counts; time it with `bench`",
                            lanes->name);
    }
    return !lanes || suits_lanes(method) ||
           px_bad_input(error,
                        "--kernel %s computes whole requests in its own way; leave out --recoding, "
                        "--window, --coords, --formulas and --cuts, and use --schedule serial or "
                        "per-request",
                        lanes->name);
}

bool px_power_measure(px_profile *profile, px_solver *solver, px_method *method,
                      const px_work *work, px_error *error) {
    const px_world *world = solver->world;
    const int parts = (int)method->cut_count + 1;
    if (method->ranks == 0) {
        method->ranks = work->virtual_ranks && parts > 1 ? parts : world->size;
    }
    if (!px_check_name(PX_AXIS_SCHEDULE, method->schedule, error) ||
        !px_check_name(PX_AXIS_RECODING, method->recoding, error) ||
        !px_method_check(method, world, work, error) || !check_lanes(method, work, error) ||
        !check_recoding(method, work, error) || !px_cuts_check(method, work->bits, error) ||
        !check_parts(method, error)) {
        return false;
    }
    method->threads = PX_MAX(method->threads, 1);
    method->generic = method->generic && work->domain->kind != PX_RESIDUES;
    px_name_copy(method->schedule, parts > 1 ? px_given_cuts.name : method->schedule);
    px_warn_of_binding(solver, work->virtual_ranks ? 1 : method->threads);
    const bool lanes =
        *method->kernel || (work->count > 1 && !work->virtual_ranks && suits_lanes(method));
    if (!px_measure_kernels(profile, &solver->meter, method, work,
                            lanes ? px_lanes_for(method, work->domain, world) : NULL, error)) {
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
