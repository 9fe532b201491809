#include "cli/bench/grid.h"

#include <stdlib.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "bench/split/split.h"
#include "cli/command.h"
#include "io/text.h"
#include "ops/power/power.h"

const px_option px_grid_options[] = {
    {"bits", "LIST", "lengths of the modulus (default 1024,2048,4096; for modmul, 128 to 16384)"},
    {"curve", "LIST", "curve names, random:BITS or curve files (default secp256r1)"},
    {"curve-file", "LIST", "curve files only"},
    PX_SUBGROUP_OPTION,
    {"batch", "LIST", "requests per sample (default 1)"},
    {"ranks", "LIST", "rank counts (default: from 1 to all that run; for count, 1..8)"},
    {"exponent-bits", "N", "the exponent's or scalar's length (default: the modulus's or order's)"},
    {"density", "SHARE",
     "the exact share of non-zero digits, such as 1/3; needs the recoding binary or naf"},
    {0},
};

static bool read_workload(const px_workload **workload, const char *word, px_error *error) {
    for (size_t i = 0; word && (*workload = px_workload_at(i)) != NULL; i++) {
        if (px_same_word(word, (*workload)->name)) {
            return true;
        }
    }
    return word ? px_bad_input(error, "unknown workload '%s'; write modexp, kp or modmul",
                               px_excerpt(word).text)
                : px_bad_input(error, "the workload is missing; write modexp, kp or modmul after "
                                      "the command");
}

typedef struct {
    px_grid *grid;
    px_notation notation;
    bool only_files;
} curve_reader;

/* Records tell cases apart by name, so a name may stand for only one curve. */
static bool read_curve(void *context, char *text, px_error *error) {
    const curve_reader *reader = context;
    px_grid *grid = reader->grid;
    px_domain *grown = realloc(grid->curves, (grid->case_count + 1) * sizeof *grown);
    if (!grown) {
        return px_no_memory(error);
    }
    grid->curves = grown;
    px_domain *curve = &grown[grid->case_count++];
    px_domain_init(curve);
    if (!(reader->only_files ? px_curve_load(curve, text, reader->notation.hex, error)
                             : px_curve_find(curve, text, &reader->notation, error)) ||
        !px_curve_restrict(curve, reader->notation.subgroup, error)) {
        return false;
    }
    for (const px_domain *earlier = grown; earlier < curve; earlier++) {
        if (strcmp(earlier->name, curve->name) == 0) {
            const bool same = px_domain_compare(earlier, curve) == 0;
            px_domain_clear(curve);
            grid->case_count--;
            return same || px_bad_input(error,
                                        "two different curves are named %s; give each its "
                                        "own `name`",
                                        earlier->name);
        }
    }
    return true;
}

static bool read_bits(px_grid *grid, px_error *error) {
    bool ok = px_arg_list(&grid->bits, grid->args, "bits", grid->workload->bench_sizes, PX_MAX_BITS,
                          error);
    for (; ok && grid->case_count < grid->bits.count; grid->case_count++) {
        ok = grid->bits.items[grid->case_count] > 1 ||
             px_bad_input(error, "--bits must be between 2 and %d", PX_MAX_BITS);
    }
    return ok;
}

static bool read_cases(px_grid *grid, px_notation notation, px_error *error) {
    const px_args *args = grid->args;
    const px_workload *spec = grid->workload;
    const bool names = px_arg(args, "curve") != NULL;
    const bool files = px_arg(args, "curve-file") != NULL;
    if (!spec->on_curves && notation.subgroup) {
        return px_bad_input(error, "--subgroup is for kp");
    }
    if (!spec->on_curves) {
        return names || files
                   ? px_bad_input(error, "--curve%s is for kp; give %s its sizes with --bits",
                                  names ? "" : "-file", spec->name)
                   : read_bits(grid, error);
    }
    if (px_arg(args, "bits")) {
        return px_bad_input(error, "--bits is not for kp; write --curve random:BITS for a curve of "
                                   "that size");
    }
    curve_reader by_name = {grid, notation, false};
    curve_reader by_path = {grid, notation, true};
    const char *usual = files ? "" : spec->bench_sizes;
    return px_arg_items(args, "curve", usual, read_curve, &by_name, error) &&
           px_arg_items(args, "curve-file", "", read_curve, &by_path, error);
}

enum { SHARED, DISTINCT, SPECIAL };

static bool read_moduli(void *list, char *item, px_error *error) {
    const int kind = px_find_word(item, (const char *[]){"shared", "distinct", "special", NULL});
    return kind >= 0 ? px_list_add(list, (size_t)kind, error)
                     : px_bad_input(error, "'%s' is not shared, distinct or special",
                                    px_excerpt(item).text);
}

static bool read_base_and_exponent(px_variant *variant, const px_args *args, px_error *error) {
    const char *bases = px_arg(args, "bases");
    const char *exponent = px_arg(args, "exponent");
    variant->shared_base = bases && px_same_word(bases, "shared");
    if (bases && !variant->shared_base && !px_same_word(bases, "distinct")) {
        return px_bad_input(error, "--bases: '%s' is neither shared nor distinct",
                            px_excerpt(bases).text);
    }
    if (exponent && px_same_word(exponent, "private")) {
        variant->exponent = PX_PRIVATE_EXPONENT;
        return true;
    }
    return !exponent || px_same_word(exponent, "random") ||
           px_arg_size(&variant->exponent, args, "exponent", 1, INT64_MAX, error);
}

static bool check_exponent(const px_grid *grid, const px_variant *variant, px_error *error) {
    if (variant->exponent && grid->workload != &px_modexp) {
        return px_bad_input(error, "--exponent is for modexp");
    }
    if (variant->exponent && (grid->exponent_bits || grid->density > 0)) {
        return px_bad_input(
            error,
            "--exponent fixes the length and the digits; leave out --exponent-bits and --density");
    }
    return variant->exponent != PX_PRIVATE_EXPONENT ||
           (variant->operation->tasks_per_request && variant->size == 2) ||
           px_bad_input(error, "--exponent private is an RSA key's; add --primes 2");
}

static bool check_variant(const px_grid *grid, const px_variant *variant, px_error *error) {
    const px_workload *workload = grid->workload;
    const px_operation *operation = variant->operation;
    if (variant->distinct_moduli + variant->shared_base + (operation->bench_options != NULL) > 1) {
        return px_bad_input(
            error, "--%s and --%s are different kinds of work; give one of them in a run",
            operation->bench_options ? operation->bench_options->name : "bases shared",
            variant->distinct_moduli ? "moduli distinct" : "bases shared");
    }
    if (variant->distinct_moduli && (workload->on_curves || workload->no_exponent)) {
        return px_bad_input(error, "--moduli distinct is for modexp");
    }
    if (variant->special_modulus && (workload->on_curves || operation->tasks_per_request)) {
        return px_bad_input(error, "--moduli special is for modexp and modmul, without --primes");
    }
    if (variant->shared_base && px_plain_operation(workload) != &px_power) {
        return px_bad_input(error, "--bases shared is for modexp and kp");
    }
    bool ok = check_exponent(grid, variant, error);
    for (size_t i = 0; ok && operation->check_sample && i < grid->case_count; i++) {
        ok = operation->check_sample(workload->on_curves ? px_domain_bits(&grid->curves[i])
                                                         : grid->bits.items[i],
                                     variant->size, grid->args, error);
    }
    return ok;
}

/* Every combination of --moduli and the sizes of the operation whose flag is given. A size that
 * records give to other work, such as one term, stands for the plain operation. */
static bool read_variants(px_grid *grid, px_error *error) {
    const px_args *args = grid->args;
    const px_operation *operation = NULL;
    px_list moduli = {0};
    px_list sizes = {0};
    px_variant variant = {.subgroup = grid->curves ? grid->curves->subgroup : PX_ANY_POINTS};
    bool ok = read_base_and_exponent(&variant, args, error) &&
              px_arg_items(args, "moduli", "shared", read_moduli, &moduli, error) &&
              px_arg_operation(&operation, args, grid->workload, PX_FOR_BENCH, error) &&
              (operation->size.most ? px_arg_list(&sizes, args, operation->bench_options->name, "",
                                                  operation->size.most, error)
                                    : px_list_add(&sizes, 1, error));
    grid->variant_count = moduli.count * sizes.count;
    grid->variants = ok ? calloc(grid->variant_count + 1, sizeof *grid->variants) : NULL;
    ok = ok && (grid->variants || px_no_memory(error));
    for (size_t i = 0; ok && i < grid->variant_count; i++) {
        variant.distinct_moduli = moduli.items[i % moduli.count] == DISTINCT;
        variant.special_modulus = moduli.items[i % moduli.count] == SPECIAL;
        variant.size = sizes.items[i / moduli.count];
        variant.operation =
            variant.size == operation->size.absent ? px_plain_operation(grid->workload) : operation;
        variant.prepared = variant.operation->place && px_arg(args, "prepared");
        variant.local = variant.operation->place && px_arg(args, "local");
        grid->variants[i] = variant;
        ok = check_variant(grid, &variant, error);
    }
    return ok;
}

/* Every count up to 8, then 12, 16, 24, 32 and so on, and `most` itself. */
static void write_rank_series(char *text, size_t size, int most) {
    size_t length = snprintf(text, size, "1..%d", PX_MIN(most, 8));
    for (int power = 8; power < most; power *= 2) {
        length += snprintf(text + length, size - length, ",%d,%d", PX_MIN(power / 2 * 3, most),
                           PX_MIN(2 * power, most));
    }
}

static unsigned kinds_of(const px_grid *grid) {
    unsigned kinds = grid->curves ? 0 : PX_RESIDUES;
    for (size_t i = 0; grid->curves && i < grid->case_count; i++) {
        kinds |= grid->curves[i].kind;
    }
    return kinds;
}

/* Adds each method once more with the user's cuts: on its threads if it has one rank and enough of
 * those, and otherwise on one rank per part. */
static bool add_cuts(px_grid *grid, px_error *error) {
    const size_t count = grid->method_count;
    const int parts = (int)grid->cuts.cut_count + 1;
    px_method *methods = realloc(grid->methods, 2 * count * sizeof *methods);
    if (!methods) {
        return px_no_memory(error);
    }
    grid->methods = methods;
    grid->method_count = 2 * count;
    for (size_t i = 0; i < count; i++) {
        px_method *own = &methods[count + i];
        *own = methods[i];
        own->cuts = grid->cuts.cuts;
        own->cut_count = grid->cuts.cut_count;
        own->ranks = own->ranks == 1 && own->threads >= parts ? 1 : parts;
        px_name_copy(own->schedule, "cuts");
        if (strcmp(methods[i].schedule, "cuts") == 0) {
            methods[i] = *own;
        }
    }
    /* Cuts that do not fit a case are a mistake, and no combination to skip. */
    bool ok = px_method_check_ranges(&methods[2 * count - 1], error);
    for (size_t i = 0; ok && i < grid->case_count; i++) {
        ok = px_cuts_check(&grid->cuts, px_grid_scalar_bits(grid, i), error);
    }
    return ok;
}

static bool read_methods(px_grid *grid, int most_ranks, px_error *error) {
    const size_t parts = grid->cuts.cut_count + 1;
    char ranks[256];
    write_rank_series(ranks, sizeof ranks,
                      grid->workload->no_exponent ? 1 : PX_MIN(most_ranks, PX_MAX_RANKS));
    if (parts > 1 && !px_arg(grid->args, "threads")) {
        snprintf(ranks, sizeof ranks, "%zu", parts);
    }
    return px_arg_methods(&grid->methods, &grid->method_count, grid->args, kinds_of(grid),
                          parts > 1 ? "uniform,balanced" : "auto", ranks, "1", error) &&
           (parts == 1 || add_cuts(grid, error));
}

static bool check_density(const px_grid *grid, px_error *error) {
    const char *recoding = grid->methods[0].recoding;
    bool fits = strcmp(recoding, "binary") == 0 || strcmp(recoding, "naf") == 0;
    for (size_t i = 1; i < grid->method_count; i++) {
        fits = fits && strcmp(grid->methods[i].recoding, recoding) == 0;
    }
    if (!fits) {
        return px_bad_input(error, "--density fixes the digits of one recoding, and every "
                                   "contender gets the same scalar; give --recoding binary or naf");
    }
    return grid->density <= 0.5 || strcmp(recoding, "naf") != 0 ||
           px_bad_input(error, "a NAF has no adjacent non-zero digits, so its --density is at most "
                               "1/2; use --recoding binary for more");
}

bool px_arg_grid(px_grid *grid, const px_args *args, int most_ranks, px_error *error) {
    *grid = (px_grid){.args = args};
    px_notation notation;
    if (!read_workload(&grid->workload, args->operand, error) ||
        !px_arg_cuts(&grid->cuts, args, error) || !px_arg_notation(&notation, args, error)) {
        return false;
    }
    grid->seed = notation.seed;
    return read_cases(grid, notation, error) &&
           px_arg_list(&grid->batches, args, "batch", "1", PX_MAX_BATCH, error) &&
           px_arg_size(&grid->exponent_bits, args, "exponent-bits", 1, PX_MAX_SCALAR_BITS, error) &&
           px_arg_real(&grid->density, args, "density", 1e-6, 1, error) &&
           read_variants(grid, error) && read_methods(grid, most_ranks, error) &&
           (grid->density == 0 || check_density(grid, error));
}

static bool add_split(px_grid *grid, const char *name, px_error *error) {
    const size_t first = grid->method_count;
    size_t room = first;
    if (!px_make_room(&grid->methods, &room, 2 * first, sizeof *grid->methods, error)) {
        return false;
    }
    for (size_t i = 0; i < first && !grid->methods[i].split; i++) {
        px_method *own = &grid->methods[grid->method_count];
        *own = px_grid_method(grid, i);
        px_name_copy(own->schedule, px_split.name);
        own->split = name;
        own->cut_count = 0;
        const px_method *same = &grid->methods[first];
        while (!px_method_equal(same, own)) {
            same++;
        }
        grid->method_count += same == own;
    }
    return true;
}

bool px_grid_add_splits(px_grid *grid, px_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && px_library_at(i); i++) {
        ok = !px_is_split(px_library_at(i)) || add_split(grid, px_library_at(i)->name, error);
    }
    return ok;
}

void px_grid_free(px_grid *grid) {
    for (size_t i = 0; grid->curves && i < grid->case_count; i++) {
        px_domain_clear(&grid->curves[i]);
    }
    free((void *)grid->cuts.cuts);
    free(grid->variants);
    free(grid->curves);
    free(grid->methods);
}
