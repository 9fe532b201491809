#include "survey/core.h"

#include <sched.h>
#include <string.h>

#include "base/clock.h"
#include "record/record.h"
#include "survey/vote.h"
#include "team/placement.h"

/* Requests in a row of one workload: the first warms the caches for the rest. */
enum { BURST = 8 };
_Static_assert(PX_TRIAL_INPUTS % BURST == 0, "a burst must not run past the last input");

/* Ranks that were given the same CPUs take them in turn, a core each while cores last. */
static void take_seat(px_core *core, const px_world *world) {
    core->report.cpu = world->local_index;
    core->report.core = -1;
    if (world->simulated) {
        return;
    }
    int cpus[PX_MAX_CPUS];
    const int count = px_usable_cpus(cpus, PX_MAX_CPUS);
    if (count > 0) {
        px_pin(cpus[world->local_index % count]);
        core->pinned = true;
    }
    cpu_set_t allowed;
    core->report.cpu = sched_getcpu();
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == 1) {
        core->report.core = px_core_of(core->report.cpu);
    }
}

/* As the program prints a result, in quotes because a point holds a comma. */
static void write_answer(FILE *out, const px_trial *trial, const mp_limb_t *flat) {
    px_value value;
    px_value_init(&value);
    px_unflatten(&value, &trial->domain, flat);
    const char *format = trial->workload == PX_KP ? ",\"0x%Zx,0x%Zx\"" : ",0x%Zx";
    gmp_fprintf(out, value.infinity ? ",infinity" : format, value.x, value.y);
    px_value_clear(&value);
}

static void write_input_file(FILE *out, const px_trial *trial, size_t input, const mp_limb_t *got) {
    const px_request *request = &trial->requests[input];
    if (trial->workload == PX_KP) {
        gmp_fprintf(out, "curve,scalar,x,y,expected,got\n%s,0x%Zx,0x%Zx,0x%Zx", trial->domain.name,
                    request->k, request->base.x, request->base.y);
    } else {
        gmp_fprintf(out, "base,exponent,modulus,expected,got\n0x%Zx,0x%Zx,0x%Zx", request->base.x,
                    request->k, trial->domain.modulus);
    }
    write_answer(out, trial, trial->agreed + input * trial->limbs);
    write_answer(out, trial, got);
    fputc('\n', out);
}

/* Compares an answer with the agreed one, and keeps the workload's first that differs. */
static bool is_wrong(px_core *core, size_t which, px_answerer by, size_t input,
                     const mp_limb_t *got) {
    const px_trial *trial = &core->trials[which];
    if (mpn_cmp(got, trial->agreed + input * trial->limbs, (mp_size_t)trial->limbs) == 0) {
        return false;
    }
    px_evidence *evidence = &core->evidence[which];
    FILE *out = evidence->found ? NULL : fmemopen(evidence->text, sizeof evidence->text - 1, "w");
    if (out) {
        write_input_file(out, trial, input, got);
        fclose(out);
        evidence->found = true;
        evidence->by = by;
    }
    return true;
}

static void report_trial(px_core *core, size_t which) {
    const px_trial *trial = &core->trials[which];
    px_trial_report *report = &core->report.trials[which];
    memcpy(report->kernel, trial->method.kernel, sizeof report->kernel);
    snprintf(report->library, sizeof report->library, "%s", trial->library);
    report->phi = trial->phi;
    report->digest = px_trial_digest(trial);
    for (px_answerer by = 0; by < PX_ANSWERERS; by++) {
        for (size_t input = 0; input < PX_TRIAL_INPUTS; input++) {
            const mp_limb_t *got = trial->answers + px_trial_answer(trial, by, input);
            report->wrong += is_wrong(core, which, by, input, got);
        }
    }
}

static bool name_the_core(const px_core *core, const px_world *world, px_error *error) {
    px_error_prefix(error, "rank %d on CPU %d of %s", world->rank, core->report.cpu,
                    world->place.host);
    return false;
}

bool px_core_open(px_core *core, const px_world *world, const px_survey_plan *plan,
                  px_error *error) {
    take_seat(core, world);
    bool ok = true;
    for (size_t i = 0; ok && i < PX_TRIALS; i++) {
        ok = px_trial_open(&core->trials[i], &px_trial_specs[i], plan, world->rank, error);
    }
    if (!px_world_agree(world, ok || name_the_core(core, world, error), error)) {
        return false;
    }
    for (size_t i = 0; i < PX_TRIALS; i++) {
        if (!px_trial_agree(&core->trials[i], world, &core->report.witnesses, error)) {
            return false;
        }
        report_trial(core, i);
    }
    return true;
}

void px_core_close(px_core *core) {
    for (size_t i = 0; i < PX_TRIALS; i++) {
        px_trial_close(&core->trials[i]);
    }
    if (core->pinned) {
        px_unpin();
    }
}

static bool run_burst(px_core *core, size_t which, px_slice *slice, px_error *error) {
    px_trial *trial = &core->trials[which];
    for (size_t input = core->next_input; input < core->next_input + BURST; input++) {
        double seconds;
        if (!px_trial_run(trial, input, &seconds, error)) {
            return false;
        }
        px_spans_add(&core->spans[which], seconds);
        slice->requests++;
        slice->wrong += is_wrong(core, which, PX_BY_ENGINE, input, trial->latest);
    }
    return true;
}

bool px_core_run(px_core *core, const px_world *world, px_slice slices[PX_TRIALS], double seconds,
                 px_error *error) {
    memset(slices, 0, PX_TRIALS * sizeof *slices);
    const double end = px_now() + seconds;
    do {
        for (size_t i = 0; i < PX_TRIALS; i++) {
            if (!run_burst(core, i, &slices[i], error)) {
                return name_the_core(core, world, error);
            }
        }
        core->next_input = (core->next_input + BURST) % PX_TRIAL_INPUTS;
    } while (px_now() < end && !px_stop_requested());
    for (size_t i = 0; i < PX_TRIALS; i++) {
        slices[i].seconds = px_spans_take(&core->spans[i]);
    }
    return true;
}
