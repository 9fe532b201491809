/* Which groups have been timed, and timing those that have not. */
#include "solve/calibrate.h"

#include "base/rng.h"
#include "solve/bursts.h"

static void make_key(uint64_t key[3], const px_method *method, const px_domain *domain) {
    const mpz_srcptr numbers[] = {domain->modulus, domain->a, domain->b, domain->order};
    key[0] = domain->kind | (uint64_t)method->generic << 8 | (uint64_t)method->arity << 16;
    key[1] = px_limbs_for(px_domain_bits(domain));
    key[2] = px_limbs_for(mpz_scan1(domain->modulus, 0));
    for (size_t i = 0; domain->kind != PX_RESIDUES && i < sizeof numbers / sizeof(mpz_srcptr);
         i++) {
        for (size_t j = 0; j <= mpz_size(numbers[i]); j++) {
            key[2] = px_rng_make(key[2], mpz_getlimbn(numbers[i], (mp_size_t)j)).state;
        }
    }
}

/* The oldest match, so that one question always gets one answer. */
static const px_calibration *find(const px_solver *solver, const px_calibration *wanted,
                                  const char *coords) {
    const px_calibration *found = NULL;
    for (const px_calibration *known = solver->calibrations; known; known = known->next) {
        if (known->kernel == wanted->kernel && known->team == wanted->team &&
            memcmp(known->key, wanted->key, sizeof known->key) == 0 &&
            (*coords ? strcmp(known->coords, coords) == 0 : known->default_coords)) {
            found = known;
        }
    }
    return found;
}

static px_group *make_group(px_solver *solver, const px_method *method, const px_work *work,
                            const px_calibration *wanted, px_error *error) {
    px_group_config config = {.kernel = wanted->kernel,
                              .field.arity = method->arity,
                              .coords = *method->coords ? method->coords : NULL,
                              .generic = method->generic};
    config.field.team = wanted->team > 1 ? px_solver_team(solver, wanted->team, error) : NULL;
    return wanted->team == 1 || config.field.team ? px_group_create(work->domain, &config, error)
                                                  : NULL;
}

static bool keep(px_solver *solver, px_calibration draft, const px_group *group, px_costs costs) {
    draft.costs = costs;
    draft.coords = group->coords;
    draft.costs.element_bytes = group->limbs * sizeof(mp_limb_t);
    draft.split_bits = group->split_bits;
    for (size_t i = 0; px_recodings[i].name; i++) {
        draft.recodings |= (uint64_t)px_recoding_fits(&px_recodings[i], group) << i;
    }
    draft.next = solver->calibrations;
    px_calibration *kept = px_alloc(1, sizeof draft);
    if (kept) {
        *kept = draft;
        solver->calibrations = kept;
    }
    return kept != NULL;
}

bool px_calibrate_rivals(const px_calibration **results, px_solver *solver, const px_method *method,
                         const px_work *work, const px_kernel *const *kernels, size_t count,
                         int team, px_error *error) {
    px_calibration draft = {.team = team, .default_coords = !*method->coords};
    make_key(draft.key, method, work->domain);
    const px_kernel *timed[PX_MOST_RIVALS];
    px_group *groups[PX_MOST_RIVALS];
    px_costs costs[PX_MOST_RIVALS];
    size_t missing = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        draft.kernel = kernels[i];
        if (!find(solver, &draft, method->coords)) {
            timed[missing] = kernels[i];
            groups[missing] = make_group(solver, method, work, &draft, error);
            ok = groups[missing++] != NULL;
        }
    }
    if (missing > 0) {
        ok = ok &&
             (px_time_groups(costs, groups, missing, work, solver->warm_up) || px_no_memory(error));
        px_solver_rest(solver);
    }
    for (size_t i = 0; i < missing; i++) {
        draft.kernel = timed[i];
        ok = ok && (keep(solver, draft, groups[i], costs[i]) || px_no_memory(error));
        px_group_destroy(groups[i]);
    }
    for (size_t i = 0; i < count; i++) {
        draft.kernel = kernels[i];
        results[i] = find(solver, &draft, method->coords);
    }
    return ok;
}

const px_calibration *px_calibrate(px_solver *solver, const px_method *method, const px_work *work,
                                   const px_kernel *kernel, int team, px_error *error) {
    const px_calibration *result = NULL;
    return px_calibrate_rivals(&result, solver, method, work, &kernel, 1, team, error) ? result
                                                                                       : NULL;
}
