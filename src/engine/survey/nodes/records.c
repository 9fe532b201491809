/* The survey's folder, its manifest and its tables of cores. */
#include <inttypes.h>

#include "bench/environment.h"
#include "survey/nodes/run.h"

void px_survey_write_timings(FILE *out, const px_timing_summary *timings) {
    fprintf(out, ",%.4e,%.4e,%.4e\n", timings->fastest, timings->median, timings->mean);
}

const char *px_survey_timing(const px_survey_run *run, int rank, int other) {
    const bool shared = run->seats[rank].shared || run->seats[other].shared;
    return run->world->simulated ? "simulated" : shared ? "oversubscribed" : "measured";
}

static void write_faults(px_json *json, const px_faults *faults) {
    px_json_array(json, "injected");
    for (const px_fault *fault = faults->items; fault < faults->items + faults->count; fault++) {
        px_json_object(json, NULL);
        px_json_string(json, "kind", px_fault_names[fault->kind]);
        px_json_integer(json, "rank", fault->rank);
        if (fault->kind == PX_FAULT_SLOW) {
            px_json_number(json, "percent", fault->percent);
        }
        px_json_end(json);
    }
    px_json_end(json);
}

bool px_survey_write_manifest(px_survey_run *run, bool finished, const char *failure,
                              px_error *error) {
    const px_survey_config *config = &run->config;
    px_json json = {.out = run->folder.text.out};
    px_json_object(&json, NULL);
    px_json_string(&json, "workload", "nodes");
    px_json_bool(&json, "finished", finished);
    px_json_string(&json, "error", failure);
    px_json_number(&json, "seconds", config->seconds);
    px_json_number(&json, "alone_seconds", config->alone_seconds);
    px_json_integer(&json, "slices", run->slices);
    write_faults(&json, &config->faults);
    px_record_environment(&json, run->world, config->argv, config->seed, run->folder.claimed);
    px_json_end(&json);
    return px_folder_replace(&run->folder, "manifest.json", error);
}

bool px_survey_claim(px_survey_run *run, px_error *error) {
    static const char *const headers[][2] = {
        {"cores.csv", "rank,host,cpu,cpu_model,timing,workload,kernel,library,phi,witnesses,digest,"
                      "wrong,socket,instructions,physical_core,node_cores\n"},
        {"slices.csv", "rank,workload,slice,start,requests,wrong,fastest,median,mean\n"},
        {"links.csv", "rank,host,other_host,bytes,timing,trips,fastest,median,mean\n"},
        {"wrong.csv",
         "rank,workload,implementation,file,host,cpu,command,other_host,other_cpu,other_command\n"},
        {"alone.csv",
         "rank,workload,requests,wrong,fastest,median,mean\n"}, /* with that pass only */
    };
    bool ok = px_folder_claim(&run->folder, run->config.out, "manifest.json", error) &&
              px_survey_write_manifest(run, false, NULL, error);
    for (size_t i = 0; ok && i < PX_COUNT(headers) - (run->config.alone_seconds == 0); i++) {
        fputs(headers[i][1], run->folder.text.out);
        ok = px_folder_replace(&run->folder, headers[i][0], error);
    }
    return ok;
}

static void count_results(px_survey_run *run, int rank, uint64_t results, uint64_t wrong) {
    run->results += results;
    run->wrong_cores += wrong && !run->seats[rank].erred;
    run->seats[rank].erred |= wrong > 0;
}

bool px_survey_write_cores(px_survey_run *run, px_error *error) {
    FILE *out = run->folder.text.out;
    for (int rank = 0; rank < run->world->size; rank++) {
        const px_core_report *core = &run->cores[rank];
        for (size_t i = 0; i < PX_TRIALS; i++) {
            const px_trial_report *trial = &core->trials[i];
            fprintf(out, "%d", rank);
            px_write_cell(out, px_place_node(&run->world->places[rank]));
            fprintf(out, ",%d", core->cpu);
            px_write_cell(out, run->world->places[rank].cpu_model);
            fprintf(out, ",%s,%s,%s,%s,%.4f,%d,x%016" PRIx64 ",%" PRIu64 ",%d,%s,%d,%d\n",
                    px_survey_timing(run, rank, rank), px_trial_specs[i].name, trial->kernel,
                    trial->library, trial->phi, core->witnesses, trial->digest, trial->wrong,
                    core->socket, px_instructions_format(core->features).text, core->core,
                    core->node_cores);
            count_results(run, rank, (uint64_t)PX_IMPLEMENTATIONS * PX_TRIAL_INPUTS, trial->wrong);
            run->disputed |= trial->digest != run->cores[0].trials[i].digest;
        }
    }
    return px_folder_append(&run->folder, "cores.csv", error);
}

bool px_survey_write_latest(px_survey_run *run, const char *table, const char *when,
                            px_error *error) {
    for (int rank = 0; rank < run->world->size; rank++) {
        for (size_t i = 0; i < PX_TRIALS; i++) {
            const px_trial_totals *row = &run->latest[rank][i];
            fprintf(run->folder.text.out, "%d,%s%s,%" PRIu64 ",%" PRIu64, rank,
                    px_trial_specs[i].name, when, row->requests, row->wrong);
            px_survey_write_timings(run->folder.text.out, &row->seconds);
            count_results(run, rank, row->requests, row->wrong);
        }
    }
    return px_folder_append(&run->folder, table, error);
}
