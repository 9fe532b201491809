#include "survey/core.h"

#include <math.h>
#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/threads/placement.h"
#include "io/record/record.h"
#include "survey/vote.h"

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
}

/* Writes a CSV cell in the form in which `modexp` and `kp` print a result. */
static void write_answer(FILE *out, const px_trial *trial, const mp_limb_t *flat) {
    px_value value;
    px_value_init(&value);
    px_unflatten(&value, &trial->domain, flat);
    const char *format = trial->workload == &px_kp ? ",\"0x%Zx,0x%Zx\"" : ",0x%Zx";
    gmp_fprintf(out, value.infinity ? ",infinity" : format, value.x, value.y);
    px_value_clear(&value);
}

/* In a workload of batches the row is repeated, so that the replay uses every lane. */
static void write_input_file(FILE *out, const px_trial *trial, size_t input, const mp_limb_t *got) {
    const px_request *request = &trial->requests[input];
    const bool curve = trial->workload == &px_kp;
    fprintf(out, "%s,expected,got\n", curve ? "curve,scalar,x,y" : "base,exponent,modulus");
    for (size_t row = 0; row < trial->spec->batch; row++) {
        if (curve) {
            gmp_fprintf(out, "%s,0x%Zx,0x%Zx,0x%Zx", trial->domain.name, request->k,
                        request->base.x, request->base.y);
        } else {
            gmp_fprintf(out, "0x%Zx,0x%Zx,0x%Zx", request->base.x, request->k,
                        trial->domain.modulus);
        }
        write_answer(out, trial, trial->agreed + input * trial->limbs);
        write_answer(out, trial, got);
        fputc('\n', out);
    }
}

/* Compares an answer with the agreed one, and keeps the workload's first that differs. */
static bool is_wrong(px_core *core, size_t which, px_implementation by, size_t input,
                     const mp_limb_t *got) {
    const px_trial *trial = &core->trials[which];
    if (mpn_cmp(got, trial->agreed + input * trial->limbs, (mp_size_t)trial->limbs) == 0) {
        return false;
    }
    px_mismatch *mismatch = &core->mismatches[which];
    FILE *out = mismatch->found ? NULL : fmemopen(mismatch->text, sizeof mismatch->text - 1, "w");
    if (out) {
        write_input_file(out, trial, input, got);
        fclose(out);
        mismatch->found = true;
        mismatch->by = by;
    }
    return true;
}

bool px_core_open(px_core *core, uint64_t seed, px_core_faults faults, px_error *error) {
    report_location(&core->report);
    for (size_t i = 0; i < PX_TRIALS; i++) {
        px_trial *trial = &core->trials[i];
        px_trial_report *report = &core->report.trials[i];
        if (!px_trial_open(trial, &px_trial_specs[i], seed, faults, error)) {
            return false;
        }
        snprintf(report->kernel, sizeof report->kernel, "%s", trial->kernel);
        snprintf(report->library, sizeof report->library, "%s", trial->library);
        report->in_lanes = trial->lanes != NULL;
        report->phi = px_trial_phi(trial);
    }
    return true;
}

void px_core_close(px_core *core) {
    for (size_t i = 0; i < PX_TRIALS; i++) {
        px_trial_close(&core->trials[i]);
    }
}

void px_core_check_first_answers(px_core *core) {
    for (size_t i = 0; i < PX_TRIALS; i++) {
        const px_trial *trial = &core->trials[i];
        px_trial_report *report = &core->report.trials[i];
        report->digest = px_trial_digest(trial);
        for (px_implementation by = 0; by < PX_IMPLEMENTATIONS; by++) {
            for (size_t input = 0; input < PX_TRIAL_INPUTS; input++) {
                const mp_limb_t *got = trial->answers + px_trial_answer(trial, by, input);
                report->wrong += is_wrong(core, i, by, input, got);
            }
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
            const mp_limb_t *got = trial->latest + i * trial->limbs;
            core->wrong[which] += is_wrong(core, which, PX_BY_ENGINE, first + i, got);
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
        totals[i].requests = core->timings[i].count * px_trial_specs[i].batch;
        totals[i].wrong = core->wrong[i];
        totals[i].seconds = px_timings_take(&core->timings[i]);
        core->wrong[i] = 0;
    }
}
