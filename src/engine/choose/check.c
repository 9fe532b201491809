#include "choose/check.h"

#include "choose/sum_names.h"

static bool check_range(const char *name, int value, int most, px_error *error) {
    return (value >= 0 && value <= most) ||
           px_bad_input(error, "%s is not within the limits; give 1 to %d, or leave it open", name,
                        most);
}

bool px_method_check_ranges(const px_method *method, px_error *error) {
    for (size_t i = 0; i < method->cut_count; i++) {
        if (method->cuts[i] == 0) {
            return px_bad_input(
                error, "--cuts: the cut 0 is out of range, since a part needs at least one bit");
        }
        if (i > 0 && method->cuts[i] <= method->cuts[i - 1]) {
            return px_bad_input(
                error,
                "--cuts: the cut %zu is out of order, since it follows %zu; give them rising",
                method->cuts[i], method->cuts[i - 1]);
        }
    }
    return check_range("window", method->window, PX_MAX_WINDOW, error) &&
           check_range("arity", method->arity, PX_MAX_ARITY, error) &&
           check_range("ranks", method->ranks, PX_MAX_RANKS, error) &&
           check_range("threads", method->threads, PX_MAX_THREADS, error) &&
           (method->cut_count < PX_MAX_RANKS ||
            px_bad_input(error, "--cuts: the limit is %d cuts", PX_MAX_RANKS - 1));
}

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

static bool check_parts(const px_method *method, const px_world *world, const px_work *work,
                        px_error *error) {
    const bool named = strcmp(method->schedule, px_given_cuts.name) == 0;
    const int parts = (int)method->cut_count + 1;
    if (method->cut_count == 0) {
        return !named || px_bad_input(error, "--schedule cuts needs --cuts");
    }
    if (*method->schedule && !named) {
        return px_bad_input(error, "--cuts and --schedule %s both say how to split; keep one",
                            method->schedule);
    }
    const int all = work->virtual_ranks ? parts : world->size;
    const int ranks = method->ranks ? method->ranks : all;
    return ranks >= parts || (ranks == 1 && method->threads >= parts) ||
           px_bad_input(error,
                        "--cuts makes %d parts, which need `mpirun -n %d` or --threads %d; only %d "
                        "rank%s offered",
                        parts, parts, parts, ranks, ranks == 1 ? " is" : "s are");
}

static bool check_product(const px_method *method, const px_work *work, px_error *error) {
    if (method->cut_count || (*method->schedule && strcmp(method->schedule, "serial") != 0)) {
        return px_bad_input(error,
                            "--schedule %s cannot split one product; use --threads with a "
                            "threaded --kernel",
                            method->cut_count ? "cuts" : method->schedule);
    }
    return (!*method->recoding && !method->window) ||
           px_bad_input(error, "%s has no exponent, so leave out --recoding and --window",
                        work->workload->name);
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

static bool check_kernel(const px_method *method, const px_world *world, const px_work *work,
                         px_error *error) {
    const px_kernel *kernel = px_kernel_find(method->kernel);
    const px_lanes_kernel *lanes = px_lanes_find(method->kernel);
    const px_schedule *schedule = px_schedule_find(method->schedule);
    if (method->arity && !kernel) {
        return px_bad_input(error, "--arity needs --kernel multipartite-v1 or multipartite-v2");
    }
    if ((kernel ? kernel->features : lanes ? lanes->features : 0) & ~world->features) {
        return px_bad_input(error,
                            "--kernel %s needs instructions that a rank's processor lacks; use "
                            "--kernel auto",
                            method->kernel);
    }
    if (lanes && (work->workload->product || !lanes->takes(work->domain))) {
        return px_bad_input(error,
                            "--kernel %s takes only powers with an odd modulus of at most %d bits, "
                            "and prime curves of at most %d; use --kernel auto",
                            lanes->name, PX_LANES_MAX_MODULUS_BITS, PX_LANES_MAX_CURVE_BITS);
    }
    if (lanes && work->virtual_ranks) {
        return px_bad_input(error, "--kernel %s has no plan and no counts; time it with `bench`",
                            lanes->name);
    }
    return !lanes ||
           (px_method_leaves_arithmetic_open(method) && !method->cut_count &&
            (!schedule || schedule->whole_requests)) ||
           px_bad_input(error,
                        "--kernel %s computes whole requests in its own way; leave out --recoding, "
                        "--window, --coords, --formulas and --cuts, and use --schedule serial or "
                        "per-request",
                        lanes->name);
}

bool px_method_check(const px_method *method, const px_world *world, const px_work *work,
                     px_error *error) {
    if (!px_method_check_ranges(method, error)) {
        return false;
    }
    const bool sum_schedule = px_choice_index(px_sum_schedules, method->schedule) >= 0;
    if (sum_schedule || px_choice_index(px_sum_recodings, method->recoding) >= 0) {
        return px_bad_input(error, "--%s %s is for many terms; add --product, --sum or --terms",
                            sum_schedule ? "schedule" : "recoding",
                            sum_schedule ? method->schedule : method->recoding);
    }
    if (!work->virtual_ranks && method->ranks > world->size) {
        return px_bad_input(error, "--ranks %d needs `mpirun -n %d`; this launch has %d",
                            method->ranks, method->ranks, world->size);
    }
    if (world->simulated && method->threads > 1) {
        return px_bad_input(error, "--threads cannot be simulated, because SimGrid does not time "
                                   "work in threads; run it on real cores");
    }
    if (*method->coords && work->domain->kind == PX_RESIDUES) {
        return px_bad_input(error, "--coords %s does not work on residues; it is for kp",
                            method->coords);
    }
    if (!check_kernel(method, world, work, error)) {
        return false;
    }
    return work->workload->product
               ? check_product(method, work, error)
               : check_recoding(method, work, error) && px_cuts_check(method, work->bits, error) &&
                     check_parts(method, world, work, error);
}
