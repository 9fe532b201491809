#include "bench/manifest.h"

#include <math.h>

#include "bench/environment.h"

enum { ITEM_DEPTH = 2, SMALL_MESSAGE = 256 };

static bool open_list(px_item_list *list, px_error *error) {
    const bool ok = px_buffer_open(&list->text, error);
    list->json = (px_json){.out = list->text.out, .depth = ITEM_DEPTH};
    return ok;
}

static void write_list(px_json *json, const char *key, const px_item_list *list) {
    fflush(list->text.out);
    px_json_array(json, key);
    fwrite(list->text.bytes, 1, list->text.length, json->out);
    json->has_items = list->json.has_items;
    px_json_end(json);
}

bool px_manifest_open(px_manifest *manifest, const px_bench_config *config, const px_world *world,
                      px_error *error) {
    *manifest = (px_manifest){config, world, .phi = NAN, .link = {NAN, NAN, NAN, NAN}};
    return open_list(&manifest->missing, error) && open_list(&manifest->cases, error) &&
           open_list(&manifest->plans, error) && open_list(&manifest->skipped, error) &&
           px_folder_claim(&manifest->folder, config->out, "manifest.json", error);
}

void px_manifest_close(px_manifest *manifest) {
    px_buffer_close(&manifest->folder.text);
    px_buffer_close(&manifest->missing.text);
    px_buffer_close(&manifest->cases.text);
    px_buffer_close(&manifest->plans.text);
    px_buffer_close(&manifest->skipped.text);
}

void px_manifest_add_skip(px_manifest *manifest, const px_skip *skip) {
    px_json *json = &manifest->skipped.json;
    px_json_object(json, NULL);
    px_label_json(json, &skip->asked);
    px_json_string(json, "reason", skip->reason.message);
    px_json_end(json);
}

void px_manifest_add_missing(px_manifest *manifest, const px_known_library *library) {
    px_json *json = &manifest->missing.json;
    px_json_object(json, NULL);
    px_json_string(json, "name", library->name);
    px_json_string(json, "best_at", library->best_at);
    px_json_end(json);
}

static void write_contenders(px_json *json) {
    px_json_array(json, "contenders");
    for (size_t i = 0; px_library_at(i); i++) {
        const px_library *library = px_library_at(i);
        if (!px_is_library(library)) {
            px_json_object(json, NULL);
            px_json_string(json, "name", library->name);
            px_json_string(json, "version", *library->version ? library->version : NULL);
            px_json_string(json, "path", library->path);
            px_json_string(json, "sha256", library->hash.hex);
            px_json_bool(json, "collective", library->calls.collective);
            px_json_end(json);
        }
    }
    px_json_end(json);
}

static void write_plan(px_json *json, const px_contest *contest, const px_entry *entry) {
    const px_candidate *candidate = px_entry_candidate(entry);
    const px_kernel_model model = entry->label.model;
    px_json_object(json, NULL);
    px_label_json(json, &entry->label);
    px_json_bool(json, "chosen", entry->chosen);
    if (candidate->type->write_plan) {
        candidate->type->write_plan(candidate, contest->batch, json);
    } else {
        px_json_number(json, "predicted_seconds",
                       candidate->seconds / (double)(contest->batch * contest->repeat));
    }
    if (model.path > 0) {
        px_json_object(json, "model");
        px_json_number(json, "path", model.path);
        px_json_number(json, "serial", model.serial);
        px_json_integer(json, "synchronisations", model.synchronisations);
        px_json_end(json);
    }
    px_json_end(json);
}

void px_manifest_add_plans(px_manifest *manifest, const px_contest *contest) {
    manifest->rows_per_round = contest->count;
    for (const px_entry *entry = contest->entries; entry < contest->entries + contest->count;
         entry++) {
        const px_candidate *candidate =
            entry->chain_length || entry->label.method.split ? NULL : px_entry_candidate(entry);
        if (candidate) {
            write_plan(&manifest->plans.json, contest, entry);
        }
        if (candidate && candidate->type == &px_power_executor && isnan(manifest->phi)) {
            manifest->phi = px_recipe_phi(candidate->recipe);
        }
    }
}

void px_manifest_add_case(px_manifest *manifest, const px_contest *contest) {
    px_json *json = &manifest->cases.json;
    px_json_object(json, NULL);
    px_json_string(json, "case", contest->of->name);
    px_json_integer(json, "batch", contest->batch);
    px_variant_json(json, &contest->of->variant);
    px_json_integer(json, "rounds", contest->rounds);
    px_json_string(json, "stopped_by", contest->stopped_by);
    size_t strayed = 0;
    for (size_t i = 0; i < contest->count; i++) {
        strayed += contest->entries[i].strayed_samples;
    }
    px_json_integer(json, "samples_of_another_method", strayed);
    px_json_array(json, "peers");
    for (size_t i = 0; i < contest->count; i++) {
        const px_entry *entry = &contest->entries[i];
        if (entry->library) {
            px_json_object(json, NULL);
            px_json_string(json, "name", entry->label.implementation);
            px_json_integer(json, "ranks", entry->label.method.ranks);
            px_json_integer(json, "threads", entry->label.method.threads);
            px_json_string(json, "routine", entry->routine.name);
            px_json_bool(json, "constant_time", entry->routine.constant_time);
            px_json_bool(json, "x_only", entry->routine.x_only);
            px_json_end(json);
        }
    }
    px_json_end(json);
    px_json_end(json);
}

bool px_manifest_write(px_manifest *manifest, px_error *error) {
    const px_bench_config *config = manifest->config;
    px_json json = {.out = manifest->folder.text.out};
    fseek(json.out, 0, SEEK_SET); /* drops any rows that a failure left unfinished */
    px_json_object(&json, NULL);
    px_record_environment(&json, manifest->world, config->argv, config->grid.seed,
                          manifest->folder.claimed);
    px_json_string(&json, "workload", config->grid.workload->name);
    px_json_bool(&json, "finished", manifest->finished);
    px_json_string(&json, "error", manifest->failure);
    px_json_number(&json, "phi", manifest->phi);
    px_json_number(&json, "message_seconds", px_arrival_seconds(&manifest->link, SMALL_MESSAGE));
    px_json_object(&json, "link");
    px_json_number(&json, "latency", manifest->link.latency);
    px_json_number(&json, "latency_per_byte", manifest->link.latency_per_byte);
    px_json_number(&json, "send", manifest->link.send);
    px_json_number(&json, "send_per_byte", manifest->link.send_per_byte);
    px_json_end(&json);
    write_contenders(&json);
    write_list(&json, "missing_peers", &manifest->missing);
    px_json_integer(&json, "rows_per_round", manifest->rows_per_round);
    write_list(&json, "cases", &manifest->cases);
    write_list(&json, "plans", &manifest->plans);
    write_list(&json, "skipped", &manifest->skipped);
    px_json_end(&json);
    return px_folder_replace(&manifest->folder, "manifest.json", error);
}
