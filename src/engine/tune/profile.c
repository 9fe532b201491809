#include "tune/profile.h"

#include <math.h>

#include "arith/recode/recode.h"
#include "base/special.h"

static void add_kernel(px_profile *profile, const px_kernel *kernel, int team) {
    if (profile->kernel_count < PX_MAX_TIMED_KERNELS) {
        profile->kernels[profile->kernel_count++] = (px_kernel_profile){kernel, .team = team};
    }
}

/* Plans, counts and named recodings are for studying a method, so they keep the usual formulas on
 * every processor. */
static bool suits_auto(const px_kernel *kernel, const px_method *method, const px_work *work,
                       unsigned features) {
    const px_domain *domain = work->domain;
    const bool studied = work->virtual_ranks || *method->recoding || method->generic;
    const bool special = kernel->likes_special_forms && px_special_form_of(domain->modulus).k;
    const size_t bits = PX_MIN(px_domain_bits(domain) << special, PX_MAX_BITS);
    return px_kernel_worth_timing(kernel, domain->kind, bits, features) &&
           (!kernel->own_coords ||
            (*method->coords ? strcmp(method->coords, kernel->own_coords) == 0 : !studied));
}

int px_threads_with_cores(const px_world *world, const px_method *method) {
    int threads = PX_MAX(method->threads, 1);
    while (threads > 1 && px_world_oversubscribed(world, 1, threads)) {
        threads--;
    }
    return threads;
}

void px_profile_list_kernels(px_profile *profile, const px_world *world, const px_method *method,
                             const px_work *work) {
    const unsigned features = world->features;
    const px_recoding *recoding = px_recoding_find(method->recoding);
    const px_kernel *kernel = px_kernel_find(method->kernel);
    /* Two threads can share each step of the ladder, on any serial kernel. */
    const int serial_team = recoding && recoding->ladder ? PX_MIN(method->threads, 2) : 1;
    profile->kernel_count = 0;
    profile->threads_with_cores =
        work->virtual_ranks ? method->threads : px_threads_with_cores(world, method);
    if (kernel) {
        add_kernel(profile, kernel, kernel->takes_threads ? method->threads : serial_team);
        return;
    }
    for (size_t i = 0; (kernel = px_kernel_at(i)) != NULL; i++) {
        if (!kernel->takes_threads && suits_auto(kernel, method, work, features)) {
            add_kernel(profile, kernel, serial_team);
        }
    }
    if (profile->kernel_count == 0) {
        add_kernel(profile, px_kernel_find("plain"), serial_team);
    }
    /* A named schedule on one rank has the threads as its processors. */
    const bool threads_taken = *method->kernel || (*method->schedule && method->ranks == 1 &&
                                                   !px_method_is_serial(method));
    for (int team = method->threads; team > 1 && !threads_taken; team /= 2) {
        for (size_t i = 0; (kernel = px_kernel_at(i)) != NULL; i++) {
            /* Even timing a team that lacks cores would be slow. */
            if (team <= profile->threads_with_cores && (kernel->takes_threads & PX_TEAM_OF(team)) &&
                suits_auto(kernel, method, work, features)) {
                add_kernel(profile, kernel, team);
            }
        }
    }
}

const px_kernel_profile *px_fastest_kernel(const px_profile *profile, double doublings,
                                           double additions) {
    const px_kernel_profile *best = profile->kernels;
    double least = INFINITY;
    for (size_t i = 0; i < profile->kernel_count; i++) {
        const px_costs *c = &profile->kernels[i].costs;
        const double seconds = c->set_up + doublings * c->dbl + additions * c->add_prepared;
        best = seconds < least ? &profile->kernels[i] : best;
        least = fmin(least, seconds);
    }
    return best;
}

const px_lanes_kernel *px_lanes_find(const char *name) {
    const px_lanes_kernel *const *kernel = px_lanes_kernels;
    while (*kernel && strcmp((*kernel)->name, name) != 0) {
        kernel++;
    }
    return *kernel;
}

const px_lanes_kernel *px_lanes_for(const px_method *method, const px_domain *domain,
                                    const px_world *world) {
    if (*method->kernel) {
        return px_lanes_find(method->kernel);
    }
    const px_lanes_kernel *const *kernel = px_lanes_kernels;
    while (*kernel && ((*kernel)->features & ~world->features || !(*kernel)->takes(domain))) {
        kernel++;
    }
    return *kernel;
}
