#include "bench/simulate/cost_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rng.h"
#include "bench/libraries/library.h"
#include "bench/simulate/costs.h"

static void mix(uint64_t *digest, uint64_t number) {
    *digest = px_rng_make(*digest, number).state;
}

static void mix_text(uint64_t *digest, const char *text) {
    do {
        mix(digest, (unsigned char)*text);
    } while (*text++);
}

static void mix_method(uint64_t *digest, const px_method *m) {
    const char *const names[] = {m->schedule, m->recoding, m->kernel, m->coords};
    const int numbers[] = {m->window, m->arity, m->ranks, m->generic};
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        mix_text(digest, names[i]);
    }
    for (size_t i = 0; i < PX_COUNT(numbers); i++) {
        mix(digest, (uint64_t)numbers[i]);
    }
}

static uint64_t family_digest(const px_world *world, const px_case *c) {
    const px_variant *v = &c->variant;
    const uint64_t numbers[] = {world->features, c->sample.bits, v->distinct_moduli,
                                v->operation->combines ? 0 : v->size};
    uint64_t digest = 0;
    for (size_t i = 0; i < PX_COUNT(numbers); i++) {
        mix(&digest, numbers[i]);
    }
    mix_text(&digest, world->place.cpu_model);
    mix_text(&digest, v->operation->size.column ? v->operation->size.column : "");
    mix_text(&digest, c->name);
    mix_text(&digest, c->curve_id);
    return digest;
}

static uint64_t contest_digest(uint64_t family, const px_case *c, size_t batch) {
    const px_grid *grid = c->grid;
    uint64_t digest = family;
    mix(&digest, batch);
    mix(&digest, c->sample.terms);
    for (const px_option *flag = c->variant.operation->bench_options; flag && flag->name; flag++) {
        mix_text(&digest, flag->value && flag != c->variant.operation->bench_options &&
                                  px_arg(grid->args, flag->name)
                              ? px_arg(grid->args, flag->name)
                              : "");
    }
    mix(&digest, (uint64_t)(1e6 * grid->density));
    for (size_t i = 0; i < grid->method_count; i++) {
        mix_method(&digest, &grid->methods[i]);
    }
    for (size_t i = 0; px_library_at(i); i++) {
        mix_text(&digest, px_library_at(i)->name);
        mix_text(&digest, px_library_at(i)->version);
        mix_text(&digest, px_library_at(i)->hash.hex);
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
    if (folder && *folder &&
        ((mkdir(folder, 0777) != 0 && errno != EEXIST) ||
         !(files->own = open_locked(folder, c, contest_digest(family, c, batch), ".tsv")))) {
        return cannot_keep(error);
    }
    if (px_costs_read(files->own) || !files->own) {
        return true;
    }
    files->reference = open_locked(folder, c, family, "-reference.tsv");
    if (!files->reference) {
        return cannot_keep(error);
    }
    if (px_costs_read_reference(files->reference)) {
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
