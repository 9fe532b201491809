#include "survey/core/core.h"

#include <math.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/threads/placement.h"
#include "io/record/record.h"
#include "ranks/world.h"

/* A workload runs this long before the next has its turn. Wide vector instructions can lower the
 * clock for a millisecond or two, which would otherwise slow every workload. */
static const double turn_seconds = 0.01;

static void report_location(px_core_report *report) {
    cpu_set_t allowed;
    const bool pinned =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == 1;
    report->cpu = sched_getcpu();
    report->core = pinned ? px_core_of(report->cpu) : -1;
    report->socket = px_socket_of(report->cpu);
    report->features = px_cpu_features();
    report->node_cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
    for (int cpu = (int)sysconf(_SC_NPROCESSORS_CONF) - 1; cpu > 0; cpu--) {
        report->node_cores -= px_core_of(cpu) != cpu;
    }
}

/* Writes a CSV cell in the form in which `modexp` and `kp` print a result. */
static void write_answer(FILE *out, const px_trial *trial, const px_trial_value *flat) {
    PX_VALUE(value);
    px_unflatten(&value, &trial->domain, flat->limbs);
    const char *format = trial->spec->curve ? ",\"0x%Zx,0x%Zx\"" : ",0x%Zx";
    gmp_fprintf(out, value.infinity ? ",infinity" : format, value.x, value.y);
}

/* In a workload of batches the row is repeated, so that the replay uses every lane. */
static void write_input_file(FILE *out, const px_trial *trial, size_t input,
                             const px_trial_value *expected, const px_trial_value *got) {
    const px_request *request = &trial->requests[input];
    const bool curve = trial->spec->curve != NULL;
    fprintf(out, "%s,expected,got\n", curve ? "curve,scalar,x,y" : "base,exponent,modulus");
    for (size_t row = 0; row < trial->spec->batch; row++) {
        if (curve) {
            gmp_fprintf(out, "%s,0x%Zx,0x%Zx,0x%Zx", trial->domain.name, request->k,
                        request->base.x, request->base.y);
        } else {
            gmp_fprintf(out, "0x%Zx,0x%Zx,0x%Zx", request->base.x, request->k,
                        trial->domain.modulus);
        }
        write_answer(out, trial, expected);
        write_answer(out, trial, got);
        fputc('\n', out);
    }
}

/* Compares an answer with the agreed one, and keeps the workload's first that differs. */
static bool is_wrong(px_core *core, size_t which, px_implementation by, size_t input,
                     const px_trial_value *got) {
    const px_trial_value *expected = &core->agreed[which][input];
    if (memcmp(got, expected, sizeof *got) == 0) {
        return false;
    }
    px_mismatch *mismatch = &core->mismatches[which];
    FILE *out = *mismatch->text ? NULL : fmemopen(mismatch->text, sizeof mismatch->text - 1, "w");
    if (out) {
        write_input_file(out, &core->trials[which], input, expected, got);
        fclose(out);
        core->totals[which].has_mismatch = true;
        mismatch->by = by;
    }
    return true;
}

static void close_trials(void *memory) {
    px_core *core = memory;
    for (size_t i = 0; i < PX_TRIALS; i++) {
        px_trial_close(&core->trials[i]);
    }
}

px_core *px_core_open(uint64_t seed, px_core_faults faults, px_error *error) {
    px_core *core = px_new(sizeof *core, close_trials, error);
    if (!core) {
        return NULL;
    }
    report_location(&core->report);
    for (size_t i = 0; i < PX_TRIALS; i++) {
        if (!px_trial_open(&core->trials[i], core->first.of[i], &px_trial_specs[i], seed, faults,
                           error)) {
            px_free(core);
            return NULL;
        }
        core->report.trials[i] = core->trials[i].report;
    }
    return core;
}

static int support(const px_trial_value *answer, const px_ballot *const *ballots, int count) {
    static const int weights[PX_IMPLEMENTATIONS] = {[PX_BY_ENGINE] = 2, [PX_BY_LIBRARY] = 3};
    int total = 0;
    for (int i = 0; i < count; i++) {
        for (int by = 0; by < PX_IMPLEMENTATIONS; by++) {
            total += memcmp(answer, &ballots[i]->by[by], sizeof *answer) == 0 ? weights[by] : 0;
        }
    }
    return total;
}

const px_trial_value *px_vote(const px_ballot *const *ballots, int count) {
    const px_trial_value *winner = ballots[0]->by;
    int most = 0;
    for (int i = 0; i < count; i++) {
        for (int by = 0; by < PX_IMPLEMENTATIONS; by++) {
            const int total = support(&ballots[i]->by[by], ballots, count);
            if (total > most) {
                most = total;
                winner = &ballots[i]->by[by];
            }
        }
    }
    return winner;
}

/* In each round the indices of two partners have the same sum, modulo the count. */
int px_partners(int *partners, int most, int index, int count) {
    const int rounds = PX_MIN(count, most);
    int found = 0;
    for (int round = 0; round < rounds; round++) {
        const int partner = (round * count / rounds - index + count) % count;
        if (partner != index) {
            partners[found++] = partner;
        }
    }
    return found;
}

/* Counts the core's mistakes on an input, and adds the winner to the digest by which cores that
 * were not each other's witnesses compare. Stored surveys have such digests, so the mixing is
 * fixed. */
static void accept_answer(px_core *core, size_t which, size_t input, const px_trial_value *winner) {
    px_trial_report *report = &core->report.trials[which];
    core->agreed[which][input] = *winner;
    for (px_implementation by = 0; by < PX_IMPLEMENTATIONS; by++) {
        report->wrong += is_wrong(core, which, by, input, &core->first.of[which][input].by[by]);
    }
    for (size_t i = 0; i < px_flat_limbs(&core->trials[which].domain); i++) {
        px_rng mixer = {report->digest ^ winner->limbs[i]};
        report->digest = px_rng_next(&mixer);
    }
}

void px_core_vote(px_core *core, const px_first_answers *const *witnesses, int count) {
    core->report.witnesses = count;
    for (size_t which = 0; which < PX_TRIALS; which++) {
        for (size_t input = 0; input < PX_TRIAL_INPUTS; input++) {
            const px_ballot *ballots[1 + PX_MAX_WITNESSES] = {&core->first.of[which][input]};
            for (int i = 0; i < count; i++) {
                ballots[1 + i] = &witnesses[i]->of[which][input];
            }
            accept_answer(core, which, input, px_vote(ballots, 1 + count));
        }
    }
}

/* Runs at least PX_TRIAL_BATCH requests, of which the first warm the caches for the rest. */
static void run_workload(px_core *core, size_t which, double seconds) {
    px_trial *trial = &core->trials[which];
    const size_t batch = trial->spec->batch;
    const double end = px_now() + seconds;
    for (size_t done = 0; done < PX_TRIAL_BATCH || px_now() < end; done += batch) {
        const size_t first = core->next_input[which];
        px_timings_add(&core->timings[which], px_trial_run(trial, first));
        for (size_t i = 0; i < batch; i++) {
            core->totals[which].wrong +=
                is_wrong(core, which, PX_BY_ENGINE, first + i, &trial->latest[i]);
        }
        core->next_input[which] = (first + batch) % PX_TRIAL_INPUTS;
    }
}

void px_core_run(px_core *core, double seconds) {
    /* Whole cycles through the workloads fill the time. */
    const double each = seconds / PX_TRIALS;
    const double cycles = fmax(1, floor(each / turn_seconds));
    const double end = px_now() + seconds - each / cycles;
    do {
        for (size_t i = 0; i < PX_TRIALS; i++) {
            run_workload(core, i, each / cycles);
        }
    } while (px_now() < end && !px_stop_requested());
}

void px_core_take_totals(px_core *core, px_trial_totals totals[PX_TRIALS]) {
    for (size_t i = 0; i < PX_TRIALS; i++) {
        totals[i] = core->totals[i];
        totals[i].requests = core->timings[i].count * px_trial_specs[i].batch;
        totals[i].seconds = px_timings_take(&core->timings[i]);
        core->totals[i] = (px_trial_totals){0};
    }
}
