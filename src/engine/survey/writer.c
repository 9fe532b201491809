#include "survey/writer.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "bench/environment.h"
#include "io/record/buffer.h"
#include "survey/instructions.h"
#include "survey/layout.h"
#include "survey/replay.h"

/* Writes a comma, and then free text as a CSV cell. */
static void write_cell(FILE *out, const char *text) {
    text = *text ? text : "unknown";
    const char *quote = strpbrk(text, ",\"\r\n") ? "\"" : "";
    fprintf(out, ",%s", quote);
    for (; *text; text++) {
        fprintf(out, *text == '"' ? "\"\"" : "%c", *text);
    }
    fputs(quote, out);
}

/* Ends a row with its fastest, median and mean time. */
static void write_timings(FILE *out, const px_timing_summary *timings) {
    fprintf(out, ",%.4e,%.4e,%.4e\n", timings->fastest, timings->median, timings->mean);
}

static const char *timing(const px_survey_writer *writer, bool shared) {
    return writer->world->simulated ? "simulated" : shared ? "oversubscribed" : "measured";
}

static void write_faults(px_json *json, const px_faults *faults) {
    px_json_array(json, "injected");
    for (const px_fault *fault = faults->items; fault < faults->items + faults->count; fault++) {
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

bool px_survey_write_manifest(const px_survey_writer *writer, bool finished, const char *failure,
                              px_error *error) {
    const px_survey_config *config = writer->config;
    px_buffer text;
    if (!px_buffer_open(&text, error)) {
        return false;
    }
    px_json json = {.out = text.out};
    px_json_object(&json, NULL);
    px_json_string(&json, "workload", "nodes");
    px_json_bool(&json, "finished", finished);
    px_json_string(&json, "error", failure);
    px_json_number(&json, "seconds", config->plan.seconds);
    px_json_number(&json, "alone_seconds", config->plan.alone_seconds);
    px_json_integer(&json, "slices", writer->slices);
    write_faults(&json, &config->plan.faults);
    px_record_environment(&json, writer->world, config->argc, config->argv, config->plan.seed,
                          writer->started);
    px_json_object_end(&json);
    return px_buffer_save(&text, px_folder_replace, &writer->folder, "manifest.json", error);
}

static bool write_headers(const px_survey_writer *writer, px_error *error) {
    static const char *const headers[][2] = {
        {"cores.csv",
         "rank,host,cpu,cpu_model,timing,workload,kernel,library,phi,witnesses,digest,wrong,"
         "socket,instructions\n"},
        {"slices.csv", "rank,workload,slice,start,requests,wrong,fastest,median,mean\n"},
        {"links.csv", "rank,host,other_host,bytes,timing,trips,fastest,median,mean\n"},
        {"wrong.csv", "rank,workload,implementation,file,host,cpu,command,other_host,other_cpu,"
                      "other_command\n"},
    };
    for (size_t i = 0; i < PX_COUNT(headers); i++) {
        const char *header = headers[i][1];
        if (!px_folder_replace(&writer->folder, headers[i][0], header, strlen(header), error)) {
            return false;
        }
    }
    return true;
}

bool px_survey_writer_open(px_survey_writer *writer, const px_world *world,
                           const px_survey_config *config, int slices, px_error *error) {
    const size_t ranks = (size_t)world->size;
    *writer = (px_survey_writer){.cores = px_alloc(ranks, sizeof *writer->cores),
                                 .latest = px_alloc(ranks, sizeof *writer->latest),
                                 .shared = px_alloc(ranks, sizeof *writer->shared),
                                 .wrong = px_alloc(ranks, sizeof *writer->wrong),
                                 .world = world,
                                 .config = config,
                                 .started = (double)time(NULL),
                                 .slices = slices,
                                 .totals = {.cores = world->size}};
    if (!writer->cores || !writer->latest || !writer->shared || !writer->wrong) {
        return px_no_memory(error);
    }
    return px_folder_claim(&writer->folder, config->out, "manifest.json", error) &&
           px_survey_write_manifest(writer, false, NULL, error) && write_headers(writer, error);
}

void px_survey_writer_close(px_survey_writer *writer) {
    px_free(writer->cores);
    px_free(writer->latest);
    px_free(writer->shared);
    px_free(writer->wrong);
}

static void count_results(px_survey_writer *writer, int rank, uint64_t results, uint64_t wrong) {
    writer->totals.results += results;
    if (wrong && !writer->wrong[rank]) {
        writer->wrong[rank] = true;
        writer->totals.wrong_cores++;
    }
}

static void write_core(FILE *out, const px_survey_writer *writer, int rank, size_t which) {
    const px_core_report *core = &writer->cores[rank];
    const px_trial_report *trial = &core->trials[which];
    fprintf(out, "%d", rank);
    write_cell(out, px_place_node(&writer->world->places[rank]));
    fprintf(out, ",%d", core->cpu);
    write_cell(out, writer->world->places[rank].cpu_model);
    fprintf(out, ",%s,%s,%s,%s,%.4f,%d,x%016" PRIx64 ",%" PRIu64 ",%d,%s\n",
            timing(writer, writer->shared[rank]), px_trial_specs[which].name, trial->kernel,
            trial->library, trial->phi, core->witnesses, trial->digest, trial->wrong, core->socket,
            px_instructions_format(core->features).text);
}

bool px_survey_write_cores(px_survey_writer *writer, px_error *error) {
    const px_world *world = writer->world;
    if (!px_find_shared(writer->shared, world->places, writer->cores, world->size)) {
        return px_no_memory(error);
    }
    px_buffer text;
    if (!px_buffer_open(&text, error)) {
        return false;
    }
    for (int rank = 0; rank < world->size; rank++) {
        writer->totals.unmeasured += writer->shared[rank];
        for (size_t i = 0; i < PX_TRIALS; i++) {
            const px_trial_report *trial = &writer->cores[rank].trials[i];
            write_core(text.out, writer, rank, i);
            count_results(writer, rank, (uint64_t)PX_IMPLEMENTATIONS * PX_TRIAL_INPUTS,
                          trial->wrong);
            writer->disputed |= trial->digest != writer->cores[0].trials[i].digest;
        }
    }
    return px_buffer_save(&text, px_folder_append, &writer->folder, "cores.csv", error);
}

/* Writes a row per rank and workload. `when` holds any cells between the workload and the counts.
 */
static void write_latest(FILE *out, px_survey_writer *writer, const char *when) {
    for (int rank = 0; rank < writer->world->size; rank++) {
        for (size_t i = 0; i < PX_TRIALS; i++) {
            const px_trial_totals *row = &writer->latest[rank].trials[i];
            fprintf(out, "%d,%s%s,%" PRIu64 ",%" PRIu64, rank, px_trial_specs[i].name, when,
                    row->requests, row->wrong);
            write_timings(out, &row->seconds);
            count_results(writer, rank, row->requests, row->wrong);
        }
    }
}

bool px_survey_write_slice(px_survey_writer *writer, int slice, double start, px_error *error) {
    px_buffer text;
    if (!px_buffer_open(&text, error)) {
        return false;
    }
    char when[64];
    snprintf(when, sizeof when, ",%d,%.3f", slice, start);
    write_latest(text.out, writer, when);
    return px_buffer_save(&text, px_folder_append, &writer->folder, "slices.csv", error);
}

bool px_survey_write_alone(px_survey_writer *writer, px_error *error) {
    px_buffer text;
    if (!px_buffer_open(&text, error)) {
        return false;
    }
    fputs("rank,workload,requests,wrong,fastest,median,mean\n", text.out);
    write_latest(text.out, writer, "");
    return px_buffer_save(&text, px_folder_replace, &writer->folder, "alone.csv", error);
}

bool px_survey_write_links(px_survey_writer *writer, int rank,
                           const px_latency links[PX_LINK_ROUNDS], px_error *error) {
    px_buffer text;
    if (!px_buffer_open(&text, error)) {
        return false;
    }
    for (const px_latency *link = links; link < links + PX_LINK_ROUNDS; link++) {
        writer->totals.links += link->partner >= 0;
        for (size_t i = 0; link->partner >= 0 && i < PX_LATENCY_SIZES; i++) {
            fprintf(text.out, "%d", rank);
            write_cell(text.out, px_place_node(&writer->world->places[rank]));
            write_cell(text.out, px_place_node(&writer->world->places[link->partner]));
            fprintf(text.out, ",%zu,%s,%" PRIu64, px_latency_bytes[i],
                    timing(writer, writer->shared[rank] || writer->shared[link->partner]),
                    link->trips[i]);
            write_timings(text.out, &link->one_way[i]);
        }
    }
    return px_buffer_save(&text, px_folder_append, &writer->folder, "links.csv", error);
}

/* Where to replay for comparison: on the next core that has made no mistake or, failing that, on
 * another CPU of the suspect's machine. */
static px_replay another_core(const px_survey_writer *writer, int suspect) {
    const px_place *places = writer->world->places;
    const int cpu = writer->cores[suspect].cpu;
    for (int step = 1; step < writer->world->size; step++) {
        const int rank = (suspect + step) % writer->world->size;
        const bool same =
            places[rank].machine == places[suspect].machine && writer->cores[rank].cpu == cpu;
        if (!same && !writer->wrong[rank]) {
            return (px_replay){&places[rank], writer->cores[rank].cpu, NULL};
        }
    }
    const int cpus = places[suspect].machine_cpus;
    return cpus > 1 ? (px_replay){&places[suspect], (cpu + 1) % cpus, NULL} : (px_replay){0};
}

static void write_replay(FILE *out, const px_replay *replay) {
    if (!replay->place) {
        fputs(",none,-1,none", out);
        return;
    }
    write_cell(out, px_place_node(replay->place));
    fprintf(out, ",%d", replay->cpu);
    write_cell(out, replay->command);
}

static bool save_wrong(const px_survey_writer *writer, const px_wrong_result *result,
                       const char *input, px_error *error) {
    px_buffer text;
    if (!px_folder_replace(&writer->folder, result->file, input, strlen(input), error) ||
        !px_buffer_open(&text, error)) {
        return false;
    }
    fprintf(text.out, "%d,%s,%s,%s", result->rank, result->workload, result->implementation,
            result->file);
    write_replay(text.out, &result->here);
    write_replay(text.out, &result->elsewhere);
    fputc('\n', text.out);
    return px_buffer_save(&text, px_folder_append, &writer->folder, "wrong.csv", error);
}

bool px_survey_write_wrong(px_survey_writer *writer, int rank, size_t which,
                           const px_mismatch *mismatch, px_error *error) {
    const px_trial_spec *spec = &px_trial_specs[which];
    const px_trial_report *report = &writer->cores[rank].trials[which];
    char file[2 * PX_NAME_SIZE];
    snprintf(file, sizeof file, "wrong-rank-%d-%s.csv", rank, spec->name);
    px_wrong_result result = {.rank = rank,
                              .workload = spec->name,
                              .implementation =
                                  mismatch->by == PX_BY_ENGINE ? "parexp" : report->library,
                              .file = file,
                              .here = {&writer->world->places[rank], writer->cores[rank].cpu, NULL},
                              .elsewhere = another_core(writer, rank)};
    bool ok =
        (px_replay_command(&result.here, spec, report, file) &&
         (!result.elsewhere.place || px_replay_command(&result.elsewhere, spec, report, file))) ||
        px_no_memory(error);
    if (ok) {
        ok = save_wrong(writer, &result, mismatch->text, error);
        const px_survey_observer *observer = &writer->config->observer;
        observer->wrong(observer->context, writer->folder.path, &result);
    }
    px_replay_free(&result.here);
    px_replay_free(&result.elsewhere);
    return ok;
}
