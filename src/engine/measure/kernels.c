/* Which kernels have been timed on which domains, and timing those that have not. */
#include "base/clock.h"
#include "base/rng.h"
#include "measure/measure.h"
#include "measure/operations.h"

/* One kernel, for every modulus of the same size and parity or for one curve. */
struct px_kernel_timing {
    const void *kernel; /* a px_kernel or a px_lanes_kernel */
    int team;
    uint64_t domain_key[3];
    bool default_coords;
    px_kernel_profile single;
    px_lanes_costs lanes;
    px_kernel_timing *next;
};

static px_kernel_timing key_for(const px_method *method, const px_domain *domain) {
    const mpz_srcptr numbers[] = {domain->modulus, domain->a, domain->b, domain->order};
    px_kernel_timing timing = {.default_coords = !*method->coords};
    uint64_t *key = timing.domain_key;
    key[0] = domain->kind | (uint64_t)method->generic << 8 | (uint64_t)method->arity << 16;
    key[1] = px_limbs_for(px_domain_bits(domain));
    key[2] = px_limbs_for(mpz_scan1(domain->modulus, 0));
    for (size_t i = 0; domain->kind != PX_RESIDUES && i < sizeof numbers / sizeof(mpz_srcptr);
         i++) {
        for (size_t j = 0; j <= mpz_size(numbers[i]); j++) {
            key[2] = px_rng_make(key[2], mpz_getlimbn(numbers[i], (mp_size_t)j)).state;
        }
    }
    return timing;
}

/* The oldest match, so that one question always gets one answer. */
static const px_kernel_timing *find(const px_meter *meter, const px_kernel_timing *key,
                                    const char *coords) {
    const px_kernel_timing *found = NULL;
    for (const px_kernel_timing *known = meter->kernels; known; known = known->next) {
        if (known->kernel == key->kernel && known->team == key->team &&
            memcmp(known->domain_key, key->domain_key, sizeof key->domain_key) == 0 &&
            (*coords ? strcmp(known->single.coords, coords) == 0 : known->default_coords)) {
            found = known;
        }
    }
    return found;
}

static bool keep(px_meter *meter, px_kernel_timing timing) {
    px_kernel_timing *kept = px_alloc(1, sizeof timing);
    if (kept) {
        *kept = timing;
        kept->next = meter->kernels;
        meter->kernels = kept;
    }
    return kept != NULL;
}

void px_kernel_timings_free(px_kernel_timing *list) {
    for (px_kernel_timing *next = NULL; list; list = next) {
        next = list->next;
        px_free(list);
    }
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
        px_group_destroy(group);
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
    px_kernel_timing timing = key_for(method, work->domain);
    const px_kernel_profile *timed[PX_MAX_TIMED_KERNELS];
    px_group *groups[PX_MAX_TIMED_KERNELS];
    px_costs costs[PX_MAX_TIMED_KERNELS];
    double set_ups[PX_MAX_TIMED_KERNELS];
    size_t missing = 0;
    bool ok = true;
    timing.team = kernels->team;
    for (size_t i = 0; ok && i < count; i++) {
        timing.kernel = kernels[i].kernel;
        if (!find(meter, &timing, method->coords)) {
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
        timing.kernel = timed[i]->kernel;
        if (ok) {
            timing.single = describe(*timed[i], groups[i], costs[i], set_ups[i]);
            ok = keep(meter, timing) || px_no_memory(error);
        }
        px_group_destroy(groups[i]);
    }
    return ok;
}

bool px_measure_kernels(px_profile *profile, px_meter *meter, const px_method *method,
                        const px_work *work, px_error *error) {
    px_kernel_profile *kernels = profile->kernels;
    for (size_t first = 0, end = 0; first < profile->kernel_count; first = end) {
        while (end < profile->kernel_count && kernels[end].team == kernels[first].team) {
            end++;
        }
        if (!time_missing(meter, kernels + first, end - first, method, work, error)) {
            return false;
        }
    }
    px_kernel_timing key = key_for(method, work->domain);
    for (size_t i = 0; i < profile->kernel_count; i++) {
        const int ranks_with_cores = kernels[i].ranks_with_cores;
        key.kernel = kernels[i].kernel;
        key.team = kernels[i].team;
        kernels[i] = find(meter, &key, method->coords)->single;
        kernels[i].ranks_with_cores = ranks_with_cores;
    }
    if (!profile->lanes_kernel) {
        return true;
    }
    key.kernel = profile->lanes_kernel;
    key.team = 1;
    const px_kernel_timing *known = find(meter, &key, "");
    if (!known && (!px_time_lanes(&key.lanes, profile->lanes_kernel, work, error) ||
                   !(keep(meter, key) || px_no_memory(error)))) {
        return false;
    }
    profile->lanes = known ? known->lanes : key.lanes;
    return true;
}
