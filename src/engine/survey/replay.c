#include "survey/replay.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Writes `before`, and then the word quoted for a POSIX shell. */
static void write_word(FILE *out, const char *before, const char *word, size_t length) {
    bool plain = true;
    for (size_t i = 0; i < length; i++) {
        plain &= isalnum((unsigned char)word[i]) || strchr("_-./+", word[i]);
    }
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

static void write_program(FILE *out) {
    char path[PATH_MAX];
    const ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    if (length > 0 && length < PATH_MAX) {
        write_word(out, " ", path, (size_t)length);
    } else {
        fputs(" parexp-mpi", out);
    }
}

bool px_replay_command(px_replay *replay, const px_trial_spec *spec, const px_trial_report *report,
                       const char *file) {
    size_t length;
    FILE *out = open_memstream(&replay->command, &length);
    if (!out) {
        return false;
    }
    if (getenv("SLURM_JOB_ID")) {
        write_srun(out, replay->place);
    }
    fprintf(out, "taskset -c %d", replay->cpu);
    write_program(out);
    fprintf(out, " %s --input %s --schedule serial --kernel %s", spec->curve ? "kp" : "modexp",
            file, report->kernel);
    if (!report->in_lanes) {
        fprintf(out, " --recoding %s --window %d", spec->recoding, spec->window);
    }
    if (spec->coords) {
        fprintf(out, " --coords %s", spec->coords);
    }
    return fclose(out) == 0;
}

void px_replay_free(px_replay *replay) {
    (free)(replay->command); /* in brackets, to escape SimGrid's macro */
    replay->command = NULL;
}
