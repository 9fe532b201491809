#include "measure/measure.h"

#include "ranks/orders.h"

void px_meter_init(px_meter *meter, px_world *world, px_team_pool *pool) {
    *meter = (px_meter){.world = world, .pool = pool};
    px_orders_handle(world, PX_ORDER_MEASURE, px_serve_measurement, meter);
}

void px_meter_clear(px_meter *meter) {
    px_kernel_timings_free(meter->kernels);
    px_free(meter->ranks.paces);
    px_free(meter->threads.paces);
}

/* Notes how many ranks have cores for each kernel's team. Drops the threaded kernels that `auto`
 * has no cores for, since even timing them would be slow. */
static void count_cores(px_profile *profile, const px_world *world, const px_method *method,
                        const px_work *work) {
    size_t kept = 0;
    for (size_t i = 0; i < profile->kernel_count; i++) {
        px_kernel_profile kernel = profile->kernels[i];
        if (work->virtual_ranks) {
            kernel.ranks_with_cores = method->ranks;
        } else if (kept > 0 && profile->kernels[kept - 1].team == kernel.team) {
            kernel.ranks_with_cores = profile->kernels[kept - 1].ranks_with_cores;
        } else if (kernel.team == 1 || !px_world_oversubscribed(world, 1, kernel.team)) {
            kernel.ranks_with_cores = px_ranks_with_cores(world, method->ranks, kernel.team);
        }
        if (kernel.ranks_with_cores > 0 || *method->kernel || !kernel.kernel->takes_threads) {
            profile->kernels[kept++] = kernel;
        }
    }
    profile->kernel_count = kept;
    int threads = method->threads;
    while (threads > 1 && !work->virtual_ranks && px_world_oversubscribed(world, 1, threads)) {
        threads--;
    }
    profile->threads_with_cores = threads;
}

bool px_measure(px_profile *profile, px_meter *meter, const px_method *method, const px_work *work,
                px_error *error) {
    profile->ranks = profile->threads = (px_processors){0};
    px_profile_list_kernels(profile, method, work, meter->world->features);
    count_cores(profile, meter->world, method, work);
    if (!px_measure_kernels(profile, meter, method, work, error)) {
        return false;
    }
    if (work->virtual_ranks || work->shares_queue || work->workload->product ||
        strcmp(method->schedule, px_serial.name) == 0) {
        return true;
    }
    const px_kernel_profile *first = &profile->kernels[0];
    const bool named = *method->schedule;
    const int ranks = named ? method->ranks : first->ranks_with_cores;
    const int offered_threads = named ? method->threads : profile->threads_with_cores;
    const int threads = first->team > 1 || (named && ranks > 1) ? 1 : offered_threads;
    double doubling = first->costs.dbl;
    for (size_t i = 1; i < profile->kernel_count; i++) {
        doubling = PX_MIN(doubling, profile->kernels[i].costs.dbl);
    }
    const double seconds = (double)work->count * (double)work->bits * doubling;
    const bool ok = px_measure_processors(meter, false, ranks, seconds, error) &&
                    px_measure_processors(meter, true, threads, seconds, error);
    profile->ranks = meter->ranks.profile;
    profile->threads = meter->threads.profile;
    return ok;
}
