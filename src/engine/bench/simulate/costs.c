#include "bench/simulate/costs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/limbs.h"
#include "base/rng.h"
#include "base/stats.h"

enum { SIZE_CLASSES = 40, KEPT_TIMES = 48, KEPT_PASSES = 64, NAME_SIZE = 192 };
/* A call this long may have lost the core to another program. */
static const double INTERRUPTIBLE_SECONDS = 30e-6;
static const double LEAST_CALL_SECONDS = 1e-9;
/* Shares of a pass's time. Classes that lack a cost may borrow one for the first. The host's speed
 * is judged only by classes that make up the second. */
static const double BORROWING_SHARE = 0.02, JUDGING_SHARE = 0.05;
enum { FEWEST_JUDGING_CALLS = 8 }; /* of a class that only planning has timed */

/* Every time is in seconds per unit. */
typedef struct {
    double cost;      /* 0 if unknown */
    bool from_rounds; /* planning times some calls only a few times, and cold */
    /* The current pass, with a uniform sample of its times. */
    size_t calls;
    double units, times[KEPT_TIMES];
    /* The earlier passes, each corrected for the host's speed. */
    size_t passes;
    double by_pass[KEPT_PASSES];
    bool seen_in_rounds, well_timed;
    double units_in_rounds;
    double reference; /* its cost in a like contest; 0 if it has none */
} size_class;

struct px_routine {
    char name[NAME_SIZE];
    size_class classes[SIZE_CLASSES];
    int used_classes; /* the others are untouched */
    px_trait trait;
    px_routine *next;
};

typedef struct {
    px_routine *operations;
    bool in_pass;
    px_rng rng;
    double timer_seconds; /* that timing an empty call gives */
    double slowness;      /* of the host in the last pass */
    size_t round_passes;
    double slowness_by_pass[KEPT_PASSES];
    double checked_at, checked_on_cpu;
} cost_table;

bool px_charging_paused = true;
static cost_table *table;

/* This rank's call in progress. */
static struct {
    px_routine *operation;
    size_class *class;
    size_t units;
    uint64_t blocks;
    double cost, start; /* `start` is 0 unless the call is timed */
} call;

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names to declare */
#define EACH_CLASS(operation, class)                                                               \
    for (px_routine *operation = table->operations; operation; (operation) = (operation)->next)    \
        for (size_class *class = (operation)->classes;                                             \
             (class) < (operation)->classes + (operation)->used_classes; (class)++)
/* NOLINTEND(bugprone-macro-parentheses) */

void *px_must_allocate(size_t size) {
    void *memory = px_alloc(1, size);
    if (!memory) {
        fputs("parexp-smpi: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void px_costs_share(const px_world *world) {
    if (world->rank == 0) {
        table = px_must_allocate(sizeof *table);
        *table = (cost_table){.rng = px_rng_make(1, 0), .slowness = 1};
    }
    px_world_broadcast(world, (void *)&table, sizeof(void *));
    px_charging_paused = false;
}

/* The bookkeeping here calls code that is charged elsewhere. */
typedef struct {
    bool paused;
    uint64_t blocks;
} pause_state;

static pause_state pause_charging(void) {
    const pause_state before = {px_charging_paused, px_unpaid_blocks};
    px_charging_paused = true;
    return before;
}

static void resume_charging(const pause_state *before) {
    px_charging_paused = before->paused;
    px_unpaid_blocks = before->blocks;
}

#define PAUSE_UNTIL_RETURN()                                                                       \
    __attribute__((cleanup(resume_charging), unused)) const pause_state before = pause_charging()

px_routine *px_routine_named(const char *format, ...) {
    if (!table) {
        return NULL;
    }
    PAUSE_UNTIL_RETURN();
    char name[NAME_SIZE];
    PX_FORMAT_INTO(name, sizeof name, format);
    px_routine *found = table->operations;
    while (found && strcmp(found->name, name) != 0) {
        found = found->next;
    }
    if (!found) {
        found = px_must_allocate(sizeof *found);
        memcpy(found->name, name, sizeof name);
        found->next = table->operations;
        table->operations = found;
    }
    return found;
}

px_routine *px_with_trait(px_routine *operation, px_trait trait) {
    operation->trait = trait;
    return operation;
}

static size_class *class_of(px_routine *operation, size_t units) {
    const int index = PX_MIN(units > 1 ? 64 - __builtin_clzll(units - 1) : 0, SIZE_CLASSES - 1);
    operation->used_classes = PX_MAX(operation->used_classes, index + 1);
    return &operation->classes[index];
}

/* The cost of this class, or else of the nearest that has one; 0 if none has. */
static double nearest_cost(const px_routine *operation, const size_class *class) {
    const ptrdiff_t index = class - operation->classes;
    for (ptrdiff_t distance = 0; distance < operation->used_classes; distance++) {
        if (operation->used_classes > index + distance && class[distance].cost > 0) {
            return class[distance].cost;
        }
        if (index >= distance && class[-distance].cost > 0) {
            return class[-distance].cost;
        }
    }
    return 0;
}

/* ---- Charging and timing one call ---- */

/* Returns how long other programs have held the core since the last check. The processor's clock is
 * too slow to read at every call. */
static double check_lost_seconds(double now) {
    const double on_cpu = px_thread_seconds();
    const double lost = (now - table->checked_at) - (on_cpu - table->checked_on_cpu);
    table->checked_at = now;
    table->checked_on_cpu = on_cpu;
    return lost;
}

void px_call_begin(px_routine *operation, size_t units, size_t size) {
    call.blocks = pause_charging().blocks;
    call.operation = operation;
    if (!operation) {
        return;
    }
    call.units = PX_MAX(units, 1);
    call.class = class_of(operation, size ? size : units);
    call.cost = nearest_cost(operation, call.class);
    const size_class *longest = &operation->classes[operation->used_classes - 1];
    if (operation->trait == PX_CHAINED && longest->from_rounds) {
        call.cost = fmax(call.cost, longest->cost);
    }
    call.start = 0;
    if (table->in_pass || call.cost == 0) {
        const double now = px_real_seconds();
        if (now > table->checked_at + 10 * INTERRUPTIBLE_SECONDS) {
            check_lost_seconds(now);
        }
        call.start = px_real_seconds();
    }
}

static double time_per_unit(void) {
    const double now = px_real_seconds();
    double seconds = now - call.start - table->timer_seconds;
    if (seconds > INTERRUPTIBLE_SECONDS) {
        const double lost = check_lost_seconds(now);
        seconds -= lost > 0 && lost < seconds ? lost : 0;
    }
    return fmax(seconds, LEAST_CALL_SECONDS) / (double)call.units;
}

static void keep_time(size_class *class, double seconds) {
    const size_t seen = class->calls++;
    const size_t slot = seen < KEPT_TIMES ? seen : px_rng_next(&table->rng) % (seen + 1);
    if (slot < KEPT_TIMES) {
        class->times[slot] = seconds;
    }
    class->units += (double)call.units;
}

void px_call_end(void) {
    if (call.operation) {
        const double seconds = call.start > 0 ? time_per_unit() : 0;
        if (table->in_pass) {
            keep_time(call.class, seconds);
        }
        px_charge((double)call.units * (call.cost > 0 ? call.cost : seconds));
    }
    resume_charging(&(pause_state){false, call.blocks});
}

/* ---- Passes ---- */

/* The mean of the middle half. Unlike a median, it does not jump between a host's two speeds. */
static double interquartile_mean(double *values, size_t count) {
    px_median(values, count); /* sorts them */
    const size_t left_out = (count + 1) / 4;
    double sum = 0;
    for (size_t i = left_out; i < count - left_out; i++) {
        sum += values[i];
    }
    return sum / (double)(count - 2 * left_out);
}

static double time_in_pass(size_class *class) {
    return interquartile_mean(class->times, PX_MIN(class->calls, KEPT_TIMES));
}

/* The best figure so far; 0 if there is none. */
static double estimate(size_class *class) {
    const bool improved = class->passes > 0 && class->seen_in_rounds && !class->from_rounds;
    return improved || (class->cost == 0 && class->passes > 0)
               ? interquartile_mean(class->by_pass, class->passes)
               : class->cost;
}

void px_pass_begin(void) {
    PAUSE_UNTIL_RETURN();
    double empty[KEPT_TIMES];
    for (size_t i = 0; i < KEPT_TIMES; i++) {
        const double start = px_real_seconds();
        empty[i] = px_real_seconds() - start;
    }
    table->timer_seconds = interquartile_mean(empty, KEPT_TIMES);
    table->in_pass = true;
}

void px_pass_hold(bool held) {
    table->in_pass = !held;
}

/* Compares the pass with what is known of the same classes, if that is enough to go by. A pass that
 * mostly reads tables is taken as it is. */
static void judge_slowness(void) {
    double total = 0, judged = 0, expected = 0, reading = 0;
    EACH_CLASS(operation, class) {
        const double seconds = class->calls > 0 ? class->units * time_in_pass(class) : 0;
        total += seconds;
        if (operation->trait == PX_READS_TABLE) {
            reading += seconds;
        } else if (class->well_timed || class->from_rounds) {
            judged += seconds;
            expected += class->units * estimate(class);
        }
    }
    if (reading > total / 2) {
        table->slowness = 1;
    } else if (judged > JUDGING_SHARE * total) {
        table->slowness = judged / expected;
    }
}

static bool costs_were_enough(px_pass_kind kind) {
    double total = 0, borrowed = 0;
    EACH_CLASS(operation, class) {
        if (class->calls > 0 && nearest_cost(operation, class) == 0) {
            return false;
        }
        const double seconds = class->units * nearest_cost(operation, class);
        const bool own = kind == PX_PLANNING_PASS ? class->cost > 0 : class->from_rounds;
        total += seconds;
        borrowed += own ? 0 : seconds;
    }
    return borrowed <= BORROWING_SHARE * total;
}

static void keep_pass(size_class *class, bool round) {
    if (round && !class->seen_in_rounds) {
        class->seen_in_rounds = true;
        class->passes = 0;
    }
    if (class->passes < (round ? KEPT_PASSES : 1)) {
        class->by_pass[class->passes++] = time_in_pass(class) / table->slowness;
        class->well_timed = round || class->calls >= FEWEST_JUDGING_CALLS;
    }
    class->units_in_rounds += round ? class->units : 0;
}

bool px_pass_end(px_pass_kind kind) {
    PAUSE_UNTIL_RETURN();
    const bool enough = costs_were_enough(kind);
    table->in_pass = false;
    judge_slowness();
    if (kind == PX_ROUND_PASS && table->round_passes < KEPT_PASSES) {
        table->slowness_by_pass[table->round_passes++] = table->slowness;
    }
    EACH_CLASS(operation, class) {
        if (class->calls > 0) {
            keep_pass(class, kind == PX_ROUND_PASS);
        }
        class->calls = 0;
        class->units = 0;
    }
    return enough;
}

/* The passes give only ratios. Their scale is that of the costs in force, or else that of the
 * reference costs, or else the host's usual speed in the rehearsal. */
static double find_scale(void) {
    double total = 0, judged = 0, expected = 0;
    EACH_CLASS(operation, class) {
        if (class->from_rounds) {
            return 1;
        }
        const double seconds = class->units_in_rounds * estimate(class);
        total += seconds;
        judged += class->reference > 0 ? seconds : 0;
        expected += class->units_in_rounds * class->reference;
    }
    if (judged > JUDGING_SHARE * total) {
        return expected / judged;
    }
    return table->round_passes ? interquartile_mean(table->slowness_by_pass, table->round_passes)
                               : 1;
}

void px_costs_adopt(void) {
    PAUSE_UNTIL_RETURN();
    const double scale = find_scale();
    table->round_passes = 0;
    table->slowness /= scale;
    EACH_CLASS(operation, class) {
        /* The file holds floats, and this launch must charge what later ones will. */
        *class = (size_class){.cost = (float)(scale * estimate(class)),
                              .from_rounds = class->from_rounds || class->seen_in_rounds};
    }
}

/* ---- The file ---- */

bool px_costs_read(FILE *file, bool as_reference) {
    PAUSE_UNTIL_RETURN();
    bool any = false;
    char line[2 * NAME_SIZE];
    while (fgets(line, sizeof line, file)) {
        char *at = line;
        const double cost = strtof(at, &at);
        const size_t units = strtoull(at, &at, 10);
        const bool from_rounds = strtol(at, &at, 10) != 0;
        if (!isfinite(cost) || cost <= 0 || *at++ != '\t' || !strchr(at, '\n')) {
            continue;
        }
        size_class *class = class_of(px_routine_named("%.*s", (int)strcspn(at, "\r\n"), at), units);
        if (as_reference) {
            class->reference = from_rounds ? cost : 0;
        } else {
            *class = (size_class){.cost = cost, .from_rounds = from_rounds};
        }
        any = true;
    }
    return any;
}

void px_costs_clear(void) {
    PAUSE_UNTIL_RETURN();
    EACH_CLASS(operation, class) {
        *class = (size_class){0};
    }
    table->slowness = 1;
    table->round_passes = 0;
}

void px_costs_write(FILE *file) {
    fputs("seconds_per_unit\tmost_units\tfrom_rounds\toperation\n", file);
    EACH_CLASS(operation, class) {
        if (class->cost > 0) {
            fprintf(file, "%.8e\t%llu\t%d\t%s\n", class->cost, 1ULL << (class - operation->classes),
                    class->from_rounds, operation->name);
        }
    }
}
