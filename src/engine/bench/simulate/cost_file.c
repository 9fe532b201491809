#include "bench/simulate/cost_file.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rng.h"
#include "bench/libraries/library.h"
#include "bench/simulate/costs.h"

/* Mixes a line of text into a digest. */
__attribute__((format(printf, 2, 3))) static void mix(uint64_t *digest, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i == 0 || line[i - 1]; i++) {
        *digest = px_rng_make(*digest, (unsigned char)line[i]).state;
    }
}

static uint64_t family_digest(const px_world *world, const px_case *c) {
    const px_operation *operation = c->variant.operation;
    uint64_t digest = 0;
    mix(&digest, "%s %s %u", world->place.cpu_model, world->place.cpu_generation, world->features);
    mix(&digest, "%s %s %zu %d", c->name, c->curve_id, c->sample.bits,
        c->variant.distinct_moduli + 2 * c->variant.special_modulus);
    if (c->variant.subgroup) {
        mix(&digest, "%s", px_subgroup_words[c->variant.subgroup]);
    }
    mix(&digest, "%s %zu", operation->size.column ? operation->size.column : "",
        operation->combines ? 0 : c->variant.size);
    return digest;
}

static uint64_t contest_digest(uint64_t digest, const px_case *c, size_t batch) {
    const px_grid *grid = c->grid;
    mix(&digest, "%zu %zu %.6f", batch, c->sample.terms, grid->density);
    const px_option *flags = c->variant.operation->bench_options;
    for (size_t i = 1; flags && flags[i].name; i++) {
        const char *value = px_arg(grid->args, flags[i].name);
        mix(&digest, "%s", value ? value : "");
    }
    for (const px_method *m = grid->methods; m < grid->methods + grid->method_count; m++) {
        mix(&digest, "%s,%s,%s,%s,%d,%d,%d,%d", m->schedule, m->recoding, m->kernel, m->coords,
            m->window, m->arity, m->ranks, m->generic);
    }
    for (size_t i = 0; px_library_at(i); i++) {
        const px_library *library = px_library_at(i);
        mix(&digest, "%s %s %s", library->name, library->version, library->hash.hex);
    }
    return digest;
}

static bool cannot_keep(px_error *error) {
    return px_bad_input(error,
                        "cannot keep the simulator's costs in %s: %s. Set PAREXP_COSTS to a folder "
                        "that you can write in",
                        getenv("PAREXP_COSTS"), strerror(errno));
}

static FILE *open_locked(const char *folder, const px_case *c, uint64_t digest,
                         const char *ending) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s-%zu-%016llx%s", folder, c->grid->workload->name,
             px_domain_bits(&c->sample.domain), (unsigned long long)digest, ending);
    FILE *file = fopen(path, "a+");
    if (file) {
        flock(fileno(file), LOCK_EX); /* on a disk without locks, two first launches may differ */
        rewind(file);
    }
    return file;
}

static void close_file(FILE **file) {
    if (*file) {
        fclose(*file);
    }
    *file = NULL;
}

bool px_cost_files_open(px_cost_files *files, const px_world *world, const px_case *c, size_t batch,
                        px_error *error) {
    const char *folder = getenv("PAREXP_COSTS");
    const uint64_t family = family_digest(world, c);
    *files = (px_cost_files){0};
    px_costs_clear();
    if (!folder || !*folder) {
        return true;
    }
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) ||
        !(files->own = open_locked(folder, c, contest_digest(family, c, batch), ".tsv"))) {
        return cannot_keep(error);
    }
    if (px_costs_read(files->own, false)) {
        return true;
    }
    files->reference = open_locked(folder, c, family, "-reference.tsv");
    if (!files->reference) {
        return cannot_keep(error);
    }
    if (px_costs_read(files->reference, true)) {
        close_file(&files->reference);
    }
    return true;
}

static bool rewrite(FILE *file) {
    if (!file) {
        return true;
    }
    rewind(file);
    if (ftruncate(fileno(file), 0) != 0) {
        return false;
    }
    px_costs_write(file);
    return fflush(file) == 0 && !ferror(file);
}

bool px_cost_files_save(const px_cost_files *files, px_error *error) {
    return (rewrite(files->own) && rewrite(files->reference)) || cannot_keep(error);
}

void px_cost_files_close(px_cost_files *files) {
    close_file(&files->own);
    close_file(&files->reference);
}
