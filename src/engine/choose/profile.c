#include "choose/profile.h"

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
    return px_kernel_worth_timing(kernel, domain->kind, px_domain_bits(domain), features) &&
           (!kernel->own_coords ||
            (*method->coords ? strcmp(method->coords, kernel->own_coords) == 0 : !studied));
}

static const px_lanes_kernel *lanes_for(const px_method *method, const px_work *work,
                                        unsigned features) {
    const px_schedule *schedule = px_schedule_find(method->schedule);
    if (*method->kernel) {
        return px_lanes_find(method->kernel);
    }
    if (work->count < 2 || work->virtual_ranks || work->workload->product ||
        !px_method_leaves_arithmetic_open(method) || (schedule && !schedule->whole_requests)) {
        return NULL;
    }
    const px_lanes_kernel *const *kernel = px_lanes_kernels;
    while (*kernel && ((*kernel)->features & ~features || !(*kernel)->takes(work->domain))) {
        kernel++;
    }
    return *kernel;
}

void px_profile_list_kernels(px_profile *profile, const px_method *method, const px_work *work,
                             unsigned features) {
    const px_recoding *recoding = px_recoding_find(method->recoding);
    const px_kernel *kernel = px_kernel_find(method->kernel);
    /* Two threads can share each step of the ladder, on any serial kernel. */
    const int serial_team = recoding && recoding->ladder ? PX_MIN(method->threads, 2) : 1;
    profile->kernel_count = 0;
    profile->lanes_kernel = lanes_for(method, work, features);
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
                                                   strcmp(method->schedule, px_serial.name) != 0);
    for (int team = method->threads; team > 1 && !threads_taken; team /= 2) {
        for (size_t i = 0; (kernel = px_kernel_at(i)) != NULL; i++) {
            if (kernel->takes_threads && kernel->takes_threads(team) &&
                suits_auto(kernel, method, work, features)) {
                add_kernel(profile, kernel, team);
            }
        }
    }
}

void px_add_message_costs(px_costs *costs, const px_processors *processors, int count) {
    const bool remote = processors->first_remote > 0 && count > processors->first_remote;
    const px_message_costs *path = remote ? &processors->remote : &processors->local;
    const double bytes = (double)costs->element_bytes;
    costs->message = path->latency + bytes * path->latency_per_byte;
    costs->send = path->send + bytes * path->send_per_byte;
}
