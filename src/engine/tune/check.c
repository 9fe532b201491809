/* Refusing a method that no measurement or plan could make work. */
#include "tune/profile.h"

static bool check_kernel(const px_method *method, const px_world *world, const px_work *work,
                         px_error *error) {
    const px_kernel *kernel = px_kernel_find(method->kernel);
    const px_lanes_kernel *lanes = px_lanes_find(method->kernel);
    if (method->arity && !kernel) {
        return px_bad_input(error, "--arity needs --kernel multipartite-v1 or multipartite-v2");
    }
    if ((kernel ? kernel->features : lanes ? lanes->features : 0) & ~world->features) {
        return px_bad_input(error,
                            "--kernel %s needs instructions that a rank's processor lacks; use "
                            "--kernel auto",
                            method->kernel);
    }
    if (lanes && (work->workload->no_exponent || !lanes->takes(work->domain))) {
        return px_bad_input(error,
                            "--kernel %s takes only powers with an odd modulus of at most %d bits, "
                            "and prime curves of at most %d; use --kernel auto",
                            lanes->name, PX_LANES_MAX_MODULUS_BITS, PX_LANES_MAX_CURVE_BITS);
    }
    return true;
}

bool px_method_check(const px_method *method, const px_world *world, const px_work *work,
                     px_error *error) {
    if (!px_method_check_ranges(method, error)) {
        return false;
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
    return check_kernel(method, world, work, error);
}
