/* Which kernels have been timed on which domains, and timing those that have not. */
#include "arith/recode/recode.h"
#include "base/clock.h"
#include "tune/measure/arithmetic.h"
#include "tune/measure/meter.h"

static px_timing_key key_of(const px_kernel_profile *kernel, const px_method *method) {
    return (px_timing_key){kernel->kernel, kernel->team, method->arity, method->generic,
                           method->coords};
}

/* The default coordinates' timing also serves their name, so that one question has one answer. */
static bool keep(px_meter *meter, const px_kernel_profile *kernel, const px_method *method,
                 const px_domain *domain, px_error *error) {
    px_timing_key key = key_of(kernel, method);
    const bool ok = px_timing_keep(meter, domain, key, kernel, sizeof *kernel, error);
    key.coords = kernel->coords;
    return ok && (px_timing_find(meter, domain, key) ||
                  px_timing_keep(meter, domain, key, kernel, sizeof *kernel, error));
}

/* The first group of a kind meets cold code and fresh memory, so a quick one is made again. */
static px_group *make_group(double *seconds, px_meter *meter, const px_method *method,
                            const px_work *work, const px_kernel_profile *kernel, px_error *error) {
    px_group_config config = {.kernel = kernel->kernel,
                              .field.arity = method->arity,
                              .coords = *method->coords ? method->coords : NULL,
                              .generic = method->generic};
    config.field.team = kernel->team > 1 ? px_pool_team(meter->pool, kernel->team, error) : NULL;
    if (kernel->team > 1 && !config.field.team) {
        return NULL;
    }
    px_group *group = NULL;
    *seconds = 1;
    for (int trial = 0; trial == 0 || (group && trial < 3 && *seconds < 1e-3); trial++) {
        px_free(group);
        const double start = px_now();
        group = px_group_create(work->domain, &config, error);
        const double took = px_now() - start;
        *seconds = trial == 0 || took < *seconds ? took : *seconds;
    }
    return group;
}

static px_kernel_profile describe(px_kernel_profile kernel, const px_group *group, px_costs costs,
                                  double set_up) {
    kernel.costs = costs;
    kernel.costs.set_up = set_up;
    kernel.costs.element_bytes = group->limbs * sizeof(mp_limb_t);
    kernel.coords = group->coords;
    kernel.split_bits = group->split_bits;
    for (size_t i = 0; px_recodings[i].name; i++) {
        kernel.recodings |= (uint64_t)px_recoding_fits(&px_recodings[i], group) << i;
    }
    return kernel;
}

/* Times, side by side, those of `count` kernels with one team size that have not been timed. */
static bool time_missing(px_meter *meter, const px_kernel_profile *kernels, size_t count,
                         const px_method *method, const px_work *work, px_error *error) {
    const px_kernel_profile *timed[PX_MAX_TIMED_KERNELS];
    px_group *groups[PX_MAX_TIMED_KERNELS];
    px_costs costs[PX_MAX_TIMED_KERNELS];
    double set_ups[PX_MAX_TIMED_KERNELS];
    size_t missing = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        if (!px_timing_find(meter, work->domain, key_of(&kernels[i], method))) {
            timed[missing] = &kernels[i];
            groups[missing] =
                make_group(&set_ups[missing], meter, method, work, &kernels[i], error);
            ok = groups[missing++] != NULL;
        }
    }
    if (missing > 0) {
        ok = ok &&
             (px_time_groups(costs, groups, missing, work, meter->warm_up) || px_no_memory(error));
        px_pool_rest(meter->pool);
    }
    for (size_t i = 0; i < missing; i++) {
        if (ok) {
            const px_kernel_profile kernel = describe(*timed[i], groups[i], costs[i], set_ups[i]);
            ok = keep(meter, &kernel, method, work->domain, error);
        }
        px_free(groups[i]);
    }
    return ok;
}

bool px_measure_kernels(px_profile *profile, px_meter *meter, const px_method *method,
                        const px_work *work, const px_lanes_kernel *lanes, px_error *error) {
    profile->ranks = profile->threads = (px_processors){0};
    px_profile_list_kernels(profile, meter->world, method, work);
    px_kernel_profile *kernels = profile->kernels;
    for (size_t first = 0, end = 0; first < profile->kernel_count; first = end) {
        while (end < profile->kernel_count && kernels[end].team == kernels[first].team) {
            end++;
        }
        if (!time_missing(meter, kernels + first, end - first, method, work, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < profile->kernel_count; i++) {
        kernels[i] = *(const px_kernel_profile *)px_timing_find(meter, work->domain,
                                                                key_of(&kernels[i], method));
        if (work->virtual_ranks) {
            kernels[i].ranks_with_cores = method->ranks;
        } else if (kernels[i].team <= profile->threads_with_cores) {
            kernels[i].ranks_with_cores =
                px_ranks_with_cores(meter->world, method->ranks, kernels[i].team);
        }
    }
    const px_timing_key key = {lanes, .coords = ""};
    const px_lanes_costs *known = lanes ? px_timing_find(meter, work->domain, key) : NULL;
    profile->lanes_kernel = lanes;
    profile->lanes = known ? *known : (px_lanes_costs){0};
    return !lanes || known ||
           (px_time_lanes(&profile->lanes, lanes, work, error) &&
            px_timing_keep(meter, work->domain, key, &profile->lanes, sizeof profile->lanes,
                           error));
}
