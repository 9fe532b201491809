/* Medians and paired ratios of a contest's samples. */
#include <math.h>

#include "base/stats.h"
#include "bench/contest.h"

static px_estimate seconds_of(px_contest *contest, size_t contender) {
    for (size_t round = 0; round < contest->rounds; round++) {
        contest->scratch[round] = contest->samples[round * contest->count + contender];
    }
    return px_median(contest->scratch, contest->rounds);
}

/* The other's time over the contender's, taken within each round. */
static px_estimate ratio_of(px_contest *contest, size_t other, size_t contender) {
    const size_t rounds = other == SIZE_MAX ? 0 : contest->rounds;
    for (size_t round = 0; round < rounds; round++) {
        const double *samples = contest->samples + round * contest->count;
        contest->scratch[round] = samples[other] / samples[contender];
    }
    return px_median(contest->scratch, rounds);
}

bool px_contest_is_precise(px_contest *contest, double precision) {
    for (size_t i = 0; i < contest->count; i++) {
        const px_estimate seconds = seconds_of(contest, i);
        const double reach = fmax(seconds.high - seconds.median, seconds.median - seconds.low);
        if (!(reach <= precision * seconds.median)) {
            return false;
        }
    }
    return true;
}

static double model_speedup(const px_contest *contest, const px_contender *contender) {
    const px_method *method = &contender->label.method;
    const px_kernel *kernel = px_kernel_find(method->kernel);
    if (!kernel || !kernel->model) {
        return NAN;
    }
    const px_kernel_model model = kernel->model(px_domain_bits(&contest->of->domain),
                                                contender->job->recipe.team, method->arity);
    return model.serial / model.path;
}

px_bench_table px_contest_table(px_contest *contest, px_bench_row *rows) {
    size_t fastest = SIZE_MAX;
    for (size_t i = 0; i < contest->count; i++) {
        const px_contender *contender = &contest->contenders[i];
        rows[i] = (px_bench_row){.implementation = contender->label.implementation,
                                 .method = contender->label.method,
                                 .chosen = contender->chosen,
                                 .constant_time = contender->constant_time,
                                 .processors = contender->label.processors,
                                 .timing = contender->timing,
                                 .seconds = seconds_of(contest, i),
                                 .over_serial = ratio_of(contest, contender->baseline, i),
                                 .chain_share = ratio_of(contest, contender->chain, i),
                                 .model_speedup = model_speedup(contest, contender)};
        if (contender->peer) {
            rows[i].method = (px_method){.ranks = 1, .threads = 1};
            if (fastest == SIZE_MAX || rows[i].seconds.median < rows[fastest].seconds.median) {
                fastest = i;
            }
        }
    }
    for (size_t i = 0; i < contest->count; i++) {
        rows[i].over_library = ratio_of(contest, fastest, i);
    }
    return (px_bench_table){.name = contest->of->name,
                            .batch = contest->batch,
                            .rounds = contest->rounds,
                            .fastest_peer =
                                fastest == SIZE_MAX ? NULL : rows[fastest].implementation,
                            .rows = rows,
                            .row_count = contest->count};
}
