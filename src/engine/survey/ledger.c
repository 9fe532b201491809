#include "survey/ledger.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "record/buffer.h"
#include "survey/layout.h"
#include "survey/replay.h"

/* A comma and a cell of free text. */
static void write_cell(FILE *out, const char *text) {
    text = *text ? text : "unknown";
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    fprintf(out, ",%s", quote);
    for (; *text; text++) {
        fprintf(out, *text == '"' ? "\"\"" : "%c", *text);
    }
    fputs(quote, out);
}

/* Ends a row of slices.csv or links.csv. */
static void write_spans(FILE *out, const px_span_summary *spans) {
    fprintf(out, ",%.4e,%.4e,%.4e\n", spans->fastest, spans->median, spans->mean);
}

static const char *timing(const px_ledger *ledger, bool shared) {
    return ledger->world->simulated ? "simulated" : shared ? "oversubscribed" : "measured";
}

static void write_faults(px_json *json, const px_survey_plan *plan) {
    px_json_array(json, "injected");
    for (const px_fault *fault = plan->faults; fault < plan->faults + plan->fault_count; fault++) {
        px_json_object(json, NULL);
        px_json_string(json, "kind", px_fault_name(fault->kind));
        px_json_integer(json, "rank", fault->rank);
        if (fault->kind == PX_FAULT_SLOW) {
            px_json_number(json, "percent", fault->percent);
        }
        px_json_object_end(json);
    }
    px_json_array_end(json);
}

bool px_ledger_manifest(const px_ledger *ledger, bool finished, const char *failure,
                        px_error *error) {
    const px_survey_config *config = ledger->config;
    px_buffer page;
    if (!px_buffer_open(&page, error)) {
        return false;
    }
    px_json json = {.out = page.out};
    px_json_object(&json, NULL);
    px_json_string(&json, "workload", "nodes");
    px_json_bool(&json, "finished", finished);
    px_json_string(&json, "error", failure);
    px_json_number(&json, "seconds", config->plan.seconds);
    px_json_integer(&json, "slices", ledger->slices);
    write_faults(&json, &config->plan);
    px_record_environment(&json, ledger->world, config->argc, config->argv, config->plan.seed,
                          ledger->started);
    px_json_object_end(&json);
    return px_buffer_save(&page, px_folder_replace, &ledger->folder, "manifest.json", error);
}

static bool write_headers(const px_ledger *ledger, px_error *error) {
    static const char *const headers[][2] = {
        {"cores.csv",
         "rank,host,cpu,cpu_model,timing,workload,kernel,library,phi,witnesses,digest,wrong\n"},
        {"slices.csv", "rank,workload,slice,start,requests,wrong,fastest,median,mean\n"},
        {"links.csv", "rank,host,other_host,bytes,timing,trips,fastest,median,mean\n"},
        {"wrong.csv", "rank,workload,implementation,file,host,cpu,command,other_host,other_cpu,"
                      "other_command\n"},
    };
    for (size_t i = 0; i < PX_COUNT(headers); i++) {
        const char *header = headers[i][1];
        if (!px_folder_replace(&ledger->folder, headers[i][0], header, strlen(header), error)) {
            return false;
        }
    }
    return true;
}

bool px_ledger_open(px_ledger *ledger, const px_world *world, const px_survey_config *config,
                    int slices, px_error *error) {
    const size_t ranks = (size_t)world->size;
    *ledger = (px_ledger){.cores = px_alloc(ranks, sizeof *ledger->cores),
                          .latest = px_alloc(ranks, sizeof *ledger->latest),
                          .shared = px_alloc(ranks, sizeof *ledger->shared),
                          .wrong = px_alloc(ranks, sizeof *ledger->wrong),
                          .world = world,
                          .config = config,
                          .started = (double)time(NULL),
                          .slices = slices,
                          .totals = {.cores = world->size}};
    if (!ledger->cores || !ledger->latest || !ledger->shared || !ledger->wrong) {
        return px_no_memory(error);
    }
    return px_folder_claim(&ledger->folder, config->out, "manifest.json", error) &&
           px_ledger_manifest(ledger, false, NULL, error) && write_headers(ledger, error);
}

void px_ledger_close(px_ledger *ledger) {
    px_free(ledger->cores);
    px_free(ledger->latest);
    px_free(ledger->shared);
    px_free(ledger->wrong);
}

static void count_results(px_ledger *ledger, int rank, uint64_t results, uint64_t wrong) {
    ledger->totals.results += results;
    if (wrong && !ledger->wrong[rank]) {
        ledger->wrong[rank] = true;
        ledger->totals.wrong_cores++;
    }
}

static void write_core(FILE *out, const px_ledger *ledger, int rank, size_t which) {
    const px_core_report *core = &ledger->cores[rank];
    const px_trial_report *trial = &core->trials[which];
    fprintf(out, "%d", rank);
    write_cell(out, ledger->world->places[rank].host);
    fprintf(out, ",%d", core->cpu);
    write_cell(out, ledger->world->places[rank].cpu_model);
    fprintf(out, ",%s,%s,%s,%s,%.4f,%d,x%016" PRIx64 ",%" PRIu64 "\n",
            timing(ledger, ledger->shared[rank]), px_trial_specs[which].name, trial->kernel,
            trial->library, trial->phi, core->witnesses, trial->digest, trial->wrong);
}

bool px_ledger_cores(px_ledger *ledger, px_error *error) {
    const px_world *world = ledger->world;
    if (!px_find_shared(ledger->shared, world->places, ledger->cores, world->size)) {
        return px_no_memory(error);
    }
    px_buffer page;
    if (!px_buffer_open(&page, error)) {
        return false;
    }
    for (int rank = 0; rank < world->size; rank++) {
        ledger->totals.unmeasured += ledger->shared[rank];
        for (size_t i = 0; i < PX_TRIALS; i++) {
            const px_trial_report *trial = &ledger->cores[rank].trials[i];
            write_core(page.out, ledger, rank, i);
            count_results(ledger, rank, (uint64_t)PX_ANSWERERS * PX_TRIAL_INPUTS, trial->wrong);
            ledger->disputed |= trial->digest != ledger->cores[0].trials[i].digest;
        }
    }
    return px_buffer_save(&page, px_folder_append, &ledger->folder, "cores.csv", error);
}

bool px_ledger_slice(px_ledger *ledger, int slice, double start, px_error *error) {
    px_buffer page;
    if (!px_buffer_open(&page, error)) {
        return false;
    }
    for (int rank = 0; rank < ledger->world->size; rank++) {
        for (size_t i = 0; i < PX_TRIALS; i++) {
            const px_slice *row = &ledger->latest[rank].slices[i];
            fprintf(page.out, "%d,%s,%d,%.3f,%" PRIu64 ",%" PRIu64, rank, px_trial_specs[i].name,
                    slice, start, row->requests, row->wrong);
            write_spans(page.out, &row->seconds);
            count_results(ledger, rank, row->requests, row->wrong);
        }
    }
    return px_buffer_save(&page, px_folder_append, &ledger->folder, "slices.csv", error);
}

bool px_ledger_links(px_ledger *ledger, int rank, const px_link links[PX_LINK_ROUNDS],
                     px_error *error) {
    px_buffer page;
    if (!px_buffer_open(&page, error)) {
        return false;
    }
    for (const px_link *link = links; link < links + PX_LINK_ROUNDS; link++) {
        ledger->totals.links += link->partner >= 0;
        for (size_t i = 0; link->partner >= 0 && i < PX_LINK_SIZES; i++) {
            fprintf(page.out, "%d", rank);
            write_cell(page.out, ledger->world->places[rank].host);
            write_cell(page.out, ledger->world->places[link->partner].host);
            fprintf(page.out, ",%zu,%s,%" PRIu64, px_link_bytes[i],
                    timing(ledger, ledger->shared[rank] || ledger->shared[link->partner]),
                    link->trips[i]);
            write_spans(page.out, &link->one_way[i]);
        }
    }
    return px_buffer_save(&page, px_folder_append, &ledger->folder, "links.csv", error);
}

/* The next core that has made no mistake; failing that, another CPU of the same machine. */
static px_replay another_core(const px_ledger *ledger, int suspect) {
    const px_place *places = ledger->world->places;
    const int cpu = ledger->cores[suspect].cpu;
    for (int step = 1; step < ledger->world->size; step++) {
        const int rank = (suspect + step) % ledger->world->size;
        const bool same =
            places[rank].machine == places[suspect].machine && ledger->cores[rank].cpu == cpu;
        if (!same && !ledger->wrong[rank]) {
            return (px_replay){places[rank].host, ledger->cores[rank].cpu, NULL};
        }
    }
    const int cpus = places[suspect].machine_cpus;
    return cpus > 1 ? (px_replay){places[suspect].host, (cpu + 1) % cpus, NULL} : (px_replay){0};
}

static void write_replay(FILE *out, const px_replay *replay) {
    if (!replay->host) {
        fputs(",none,-1,none", out);
        return;
    }
    write_cell(out, replay->host);
    fprintf(out, ",%d", replay->cpu);
    write_cell(out, replay->command);
}

static bool save_wrong(const px_ledger *ledger, const px_wrong_result *result, const char *input,
                       px_error *error) {
    px_buffer page;
    if (!px_folder_replace(&ledger->folder, result->file, input, strlen(input), error) ||
        !px_buffer_open(&page, error)) {
        return false;
    }
    fprintf(page.out, "%d,%s,%s,%s", result->rank, result->workload, result->implementation,
            result->file);
    write_replay(page.out, &result->here);
    write_replay(page.out, &result->elsewhere);
    fputc('\n', page.out);
    return px_buffer_save(&page, px_folder_append, &ledger->folder, "wrong.csv", error);
}

bool px_ledger_wrong(px_ledger *ledger, int rank, const px_trial *trial,
                     const px_evidence *evidence, px_error *error) {
    const px_trial_report *report = &ledger->cores[rank].trials[trial->spec - px_trial_specs];
    char file[2 * PX_NAME_SIZE];
    snprintf(file, sizeof file, "wrong-rank-%d-%s.csv", rank, trial->spec->name);
    px_wrong_result result = {
        .rank = rank,
        .workload = trial->spec->name,
        .implementation = evidence->by == PX_BY_ENGINE ? "parexp" : report->library,
        .file = file,
        .here = {ledger->world->places[rank].host, ledger->cores[rank].cpu, NULL},
        .elsewhere = another_core(ledger, rank)};
    px_method method = trial->method;
    memcpy(method.kernel, report->kernel, sizeof method.kernel);
    bool ok = (px_replay_command(&result.here, trial->workload, &method, file) &&
               (!result.elsewhere.host ||
                px_replay_command(&result.elsewhere, trial->workload, &method, file))) ||
              px_no_memory(error);
    if (ok) {
        ok = save_wrong(ledger, &result, evidence->text, error);
        const px_survey_observer *observer = &ledger->config->observer;
        observer->wrong(observer->context, ledger->folder.path, &result);
    }
    px_replay_free(&result.here);
    px_replay_free(&result.elsewhere);
    return ok;
}
