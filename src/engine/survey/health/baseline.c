/* The baseline file of the health check: `key = value` lines (docs/reference.md). */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/curve/settings.h"
#include "io/files.h"
#include "survey/health/health.h"

enum { BASELINE_FORMAT = 1, MOST_NANOSECONDS = 1000000000 };
enum { FORMAT, CPU_MODEL, CORES, CPUS, INSTRUCTIONS, MEAN, FIRST_WORKLOAD };
enum { KEYS = FIRST_WORKLOAD + PX_TRIALS };

static const char *key_name(size_t key) {
    static const char *const names[] = {"format_version", "cpu_model",    "cores",
                                        "cpus",           "instructions", "mean"};
    return key < FIRST_WORKLOAD ? names[key] : px_trial_specs[key - FIRST_WORKLOAD].name;
}

/* Reads a whole number from 1 to `most`, followed by the unit and nothing else. 0 if it is not. */
static int read_count(char *text, const char *unit, int most) {
    char *rest;
    const long value = strtol(text, &rest, 10);
    return value >= 1 && value <= most && px_same_word(px_trim(rest), unit) ? (int)value : 0;
}

/* Reads a value such as "montgomery-adx 61234 ns". The unit shows that the number is whole. */
static bool read_workload(px_baseline *baseline, size_t which, char *text) {
    const int length = (int)strcspn(text, " \t");
    snprintf(baseline->facts.kernels[which], PX_NAME_SIZE, "%.*s", length, text);
    baseline->fastest[which] = read_count(text + length, "ns", MOST_NANOSECONDS) / 1e9;
    return baseline->fastest[which] > 0;
}

static bool read_value(px_baseline *baseline, size_t key, char *text) {
    px_node_facts *facts = &baseline->facts;
    switch (key) {
    case FORMAT:
        return read_count(text, "", BASELINE_FORMAT) > 0;
    case CPU_MODEL:
        return snprintf(facts->cpu_model, sizeof facts->cpu_model, "%s", text) > 0;
    case CORES:
        facts->cores = read_count(text, "", PX_MAX_CPUS);
        return facts->cores > 0;
    case CPUS:
        facts->cpus = read_count(text, "", PX_MAX_CPUS);
        return facts->cpus > 0;
    case INSTRUCTIONS:
        return px_instructions_parse(&facts->features, text);
    case MEAN:
        baseline->mean = read_count(text, "ns", MOST_NANOSECONDS) / 1e9;
        return baseline->mean > 0;
    default:
        return read_workload(baseline, key - FIRST_WORKLOAD, text);
    }
}

static bool read_values(px_baseline *baseline, const px_setting *items, px_error *error) {
    static const char remedy[] = "save the baseline again with `parexp-mpi check --save`";
    for (size_t key = 0; key < KEYS; key++) {
        const px_setting *item = &items[key];
        if (!item->line) {
            return px_bad_input(error, "'%s' is missing; %s", key_name(key), remedy);
        }
        if (!read_value(baseline, key, item->value.data)) {
            return px_bad_input(error, "line %zu: %s cannot be '%s'; %s", item->line, key_name(key),
                                px_excerpt(item->value.data).text, remedy);
        }
    }
    return true;
}

bool px_baseline_read(px_baseline *baseline, const char *path, px_error *error) {
    px_setting items[KEYS] = {0};
    for (size_t key = 0; key < KEYS; key++) {
        items[key].keys[0] = key_name(key);
    }
    PX_AT_EXIT(px_settings_free) px_settings settings = {.items = items, .count = KEYS};
    PX_FILE file = px_file_open(path, error);
    return (file && px_settings_read(&settings, file, error) &&
            read_values(baseline, items, error)) ||
           px_blame(error, "%s", px_file_label(path));
}

static void write_values(FILE *out, const px_baseline *baseline) {
    const px_node_facts *facts = &baseline->facts;
    fprintf(out, "# A sound node, for `parexp-mpi check --baseline` of parexp %s.\n", PX_VERSION);
    fprintf(out, "%s = %d\n", key_name(FORMAT), BASELINE_FORMAT);
    fprintf(out, "%s = %s\n", key_name(CPU_MODEL), facts->cpu_model);
    fprintf(out, "%s = %d\n", key_name(CORES), facts->cores);
    fprintf(out, "%s = %d\n", key_name(CPUS), facts->cpus);
    fprintf(out, "%s = %s\n", key_name(INSTRUCTIONS), px_instructions_format(facts->features).text);
    fprintf(out, "%s = %.0f ns\n", key_name(MEAN), baseline->mean * 1e9);
    fputs("# Each workload's kernel, and its fastest request.\n", out);
    for (size_t i = 0; i < PX_TRIALS; i++) {
        fprintf(out, "%s = %s %.0f ns\n", key_name(FIRST_WORKLOAD + i), facts->kernels[i],
                baseline->fastest[i] * 1e9);
    }
}

bool px_baseline_write(const px_baseline *baseline, const char *path, px_error *error) {
    struct stat found;
    /* As root, the rename would even replace /dev/stdout. */
    if (lstat(path, &found) == 0 && !S_ISREG(found.st_mode)) {
        return px_bad_input(error, "%s is not a regular file; give --save a file's own path", path);
    }
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.new", path, (long)getpid());
    FILE *out = fopen(draft, "wxe");
    if (out) {
        write_values(out, baseline);
        if (fclose(out) == 0 && rename(draft, path) == 0) {
            return true;
        }
    }
    px_error_set(error, PX_FAILED, "cannot write %s (%s); give --save a path that you can write to",
                 path, strerror(errno));
    if (out) {
        unlink(draft);
    }
    return false;
}
