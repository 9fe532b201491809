/* Before `bench` samples a contest, its operations need costs. Those that no earlier launch has
 * saved are timed in a rehearsal, where all entries take turns on the host. The contest is then
 * planned again by those costs, just as every later launch will plan it.
 *
 * The costs are kept in the folder PAREXP_COSTS. They are comparable only if they were timed side
 * by side, so each contest has its own file. Contests that differ only in their batch, terms and
 * methods form a family. Its first contest's costs are the reference for the others, so that all
 * their times are those of a host of one speed. The seed and the platform make no difference. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/contest.h"
#include "bench/simulate/wrap.h"
#include "io/files.h"
#include "io/record/record.h"

/* New costs can lead to another plan, with other operations. */
enum { MOST_REHEARSALS = 4 };
/* Of the host: the least that a rehearsal and each of its passes take. */
static const double REHEARSAL_SECONDS = 0.3, PASS_SECONDS = 5e-3;
static const double COLD_SECONDS = 2e-3; /* as in bench/round.c */
/* Vector units run slowly at first, after a library that does not use them. */
static const double WAKING_SECONDS = 3e-4;

PX_WRAP(px_world *, px_world_open)(int communicator, px_error *error) {
    px_world *world = PX_REAL(px_world_open)(communicator, error);
    if (world) {
        px_costs_share(world);
    }
    return world;
}

/* Both are NULL if the variable is unset or empty. */
typedef struct {
    FILE *own;
    FILE *reference; /* only while it is empty */
} cost_files;

/* Mixes a line of text into a digest. */
__attribute__((format(printf, 2, 3))) static void mix(uint64_t *digest, const char *format, ...) {
    char line[1024];
    PX_FORMAT_INTO(line, sizeof line, format);
    *digest = px_digest(line, strlen(line), *digest);
}

static uint64_t family_digest(const px_world *world, const px_case *c) {
    const px_operation *operation = c->variant.operation;
    uint64_t digest = 0;
    mix(&digest, "%s %s %u", world->place.cpu_model, world->place.cpu_generation, world->features);
    mix(&digest, "%s %s %zu %d %d %d", c->name, c->curve_id, c->sample.bits,
        c->variant.distinct_moduli, c->variant.special_modulus, (int)c->variant.subgroup);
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

/* Waits until no other launch has the files open, and puts their costs in force. */
static bool open_files(cost_files *files, const px_world *world, const px_case *c, size_t batch,
                       px_error *error) {
    const char *folder = getenv("PAREXP_COSTS");
    const uint64_t family = family_digest(world, c);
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
        px_file_close(&files->reference);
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

static bool has_costs_for_rounds(px_contest *contest) {
    px_pass_begin();
    px_contest_warm_up(contest);
    return px_pass_end(PX_TRIAL_PASS);
}

/* Runs an entry on a spare input, as rounds do before a short sample. The host does the work of all
 * its ranks. */
static void warm(px_contest *contest, px_entry *entry) {
    if (entry->seconds * entry->label.processors < COLD_SECONDS) {
        const double end = px_thread_seconds() + WAKING_SECONDS;
        do {
            px_contest_warm(contest, entry);
        } while (px_thread_seconds() < end);
    }
}

static void rehearse_round(px_contest *contest, uint64_t round) {
    px_contest_draw(contest, round);
    for (size_t i = 0; i < contest->count && !px_stop_requested(); i++) {
        px_entry *entry = &contest->entries[i];
        px_pass_hold(true);
        warm(contest, entry);
        px_pass_hold(false);
        px_entry_time(entry, contest->requests);
    }
}

static void rehearse(px_contest *contest) {
    px_pass_begin(); /* warming may have operations of its own */
    for (size_t i = 0; i < contest->count && !px_stop_requested(); i++) {
        warm(contest, &contest->entries[i]);
    }
    px_pass_end(PX_PLANNING_PASS);
    const double end = px_thread_seconds() + REHEARSAL_SECONDS;
    for (uint64_t round = UINT64_MAX; px_thread_seconds() < end && !px_stop_requested();) {
        const double pass_end = px_thread_seconds() + PASS_SECONDS;
        px_pass_begin();
        do {
            rehearse_round(contest, --round);
        } while (px_thread_seconds() < pass_end);
        px_pass_end(PX_ROUND_PASS);
    }
    px_costs_adopt();
}

PX_WRAP(bool, px_contest_open)
(px_contest *contest, px_solver *solver, const px_case *c, size_t batch, px_error *error) {
    *contest = (px_contest){0};
    cost_files files = {0};
    bool ok = open_files(&files, solver->world, c, batch, error);
    for (int rehearsals = 0; ok; rehearsals++) {
        px_meter_clear(&solver->meter); /* what it has measured, it measured by other costs */
        px_pass_begin();
        ok = PX_REAL(px_contest_open)(contest, solver, c, batch, error);
        const bool planned = px_pass_end(PX_PLANNING_PASS);
        if (!ok || contest->count == 0 || (has_costs_for_rounds(contest) && planned) ||
            rehearsals == MOST_REHEARSALS || px_stop_requested()) {
            break;
        }
        rehearse(contest);
        px_contest_close(contest);
        ok = (!px_stop_requested() || px_fail(error, PX_STOPPED, "stopped by a signal")) &&
             ((rewrite(files.own) && rewrite(files.reference)) || cannot_keep(error));
    }
    px_file_close(&files.own);
    px_file_close(&files.reference);
    return ok;
}
