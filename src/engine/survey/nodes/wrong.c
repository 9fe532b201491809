/* Saving a wrong result, with the shell commands that compute it again on a chosen core. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "io/console.h"
#include "survey/nodes/run.h"
#include "tune/profile.h"

enum { MOST_SHOWN = 8 };

/* Where to compute a saved input again. */
typedef struct {
    const px_place *place; /* NULL if there is no core for it */
    int cpu;
} location;

/* Writes `before`, and then the start of a word, quoted for a POSIX shell. */
static void write_word(FILE *out, const char *before, const char *word, size_t length) {
    const bool plain = strspn(word, PX_ALPHANUMERICS "_-./+") >= length;
    fprintf(out, plain ? "%s" : "%s'", before);
    for (size_t i = 0; i < length; i++) {
        fprintf(out, word[i] == '\'' ? "'\\''" : "%c", word[i]);
    }
    fputs(plain ? "" : "'", out);
}

static void write_srun(FILE *out, const px_place *place) {
    const char *partition = getenv("SLURM_JOB_PARTITION");
    fputs("srun --nodes=1 --ntasks=1 --exclusive --cpu-bind=none", out);
    if (partition) {
        write_word(out, " --partition=", partition, strlen(partition));
    }
    /* Where Slurm's name is unknown, it is most likely the host name without its domain. */
    const char *node = px_place_node(place);
    write_word(out, " --nodelist=", node, strcspn(node, *place->slurm_node ? "" : "."));
    fputc(' ', out);
}

/* Inside a Slurm job the command goes through srun; otherwise it is to be run on that node. */
static void write_command(FILE *out, location where, const px_trial_spec *spec,
                          const px_trial_report *report, const char *file) {
    if (getenv("SLURM_JOB_ID")) {
        write_srun(out, where.place);
    }
    fprintf(out, "taskset -c %d", where.cpu);
    char path[PATH_MAX];
    const char *program = realpath("/proc/self/exe", path) ? path : "parexp-mpi";
    write_word(out, " ", program, strlen(program));
    fprintf(out, " %s --input %s --schedule serial --kernel %s", spec->curve ? "kp" : "modexp",
            file, report->kernel);
    if (!px_lanes_find(report->kernel)) {
        fprintf(out, " --recoding %s --window %d", spec->recoding, spec->window);
    }
    if (spec->coords) {
        fprintf(out, " --coords %s", spec->coords);
    }
}

/* Where to replay for comparison: on the next core that has made no mistake or, failing that, on
 * another CPU of the suspect's machine. */
static location another_core(const px_survey_run *run, int suspect) {
    const px_place *places = run->world->places;
    const int cpu = run->cores[suspect].cpu;
    for (int step = 1; step < run->world->size; step++) {
        const int rank = (suspect + step) % run->world->size;
        const bool same =
            places[rank].machine == places[suspect].machine && run->cores[rank].cpu == cpu;
        if (!same && !run->seats[rank].erred) {
            return (location){&places[rank], run->cores[rank].cpu};
        }
    }
    const int cpus = places[suspect].machine_cpus;
    return cpus > 1 ? (location){&places[suspect], (cpu + 1) % cpus} : (location){0};
}

bool px_survey_write_wrong(px_survey_run *run, int rank, size_t which, const px_mismatch *mismatch,
                           px_error *error) {
    const px_trial_spec *spec = &px_trial_specs[which];
    const px_trial_report *report = &run->cores[rank].trials[which];
    const char *by = mismatch->by == PX_BY_ENGINE ? "parexp" : report->library;
    const location cores[] = {{&run->world->places[rank], run->cores[rank].cpu},
                              another_core(run, rank)};
    char file[2 * PX_NAME_SIZE];
    snprintf(file, sizeof file, "wrong-rank-%d-%s.csv", rank, spec->name);
    const bool shown = ++run->mismatches <= MOST_SHOWN;
    if (shown) {
        px_say("wrong result on rank %d, in %s by %s. To replay it from %s:", rank, spec->name, by,
               run->folder.path);
    }
    FILE *text = run->folder.text.out;
    fputs(mismatch->text, text);
    if (!px_folder_replace(&run->folder, file, error)) {
        return false;
    }
    fprintf(text, "%d,%s,%s,%s", rank, spec->name, by, file);
    for (size_t i = 0; i < PX_COUNT(cores); i++) {
        char command[2 * PATH_MAX] = "";
        FILE *out = cores[i].place ? fmemopen(command, sizeof command - 1, "w") : NULL;
        if (!out) {
            fputs(",none,-1,none", text);
            continue;
        }
        write_command(out, cores[i], spec, report, file);
        fclose(out);
        const char *node = px_place_node(cores[i].place);
        px_write_cell(text, node);
        fprintf(text, ",%d", cores[i].cpu);
        px_write_cell(text, command);
        if (shown) {
            px_say("  on %s (%s, CPU %d): %s", i ? "another" : "that core", node, cores[i].cpu,
                   command);
        }
    }
    fputc('\n', text);
    return px_folder_append(&run->folder, "wrong.csv", error);
}
