#include "cli/bench/grid.h"

#include <stdlib.h>
#include <string.h>

#include "cli/operations.h"
#include "io/text.h"

const px_option px_grid_options[] = {
    {"bits", "LIST", "lengths of the modulus (default 1024,2048,4096; for modmul, 128 to 16384)"},
    {"curve", "LIST", "curve names, random:BITS or curve files (default secp256r1)"},
    {"curve-file", "LIST", "curve files only"},
    {"batch", "LIST", "requests per sample (default 1)"},
    {"ranks", "LIST", "rank counts (default: from 1 to all that run; for count, 1..8)"},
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

/* Records tell cases apart by name, so a name may stand for only one curve. */
static bool add_curve(px_owned_grid *owned, const char *text, bool path, px_error *error) {
    px_domain *grown = realloc(owned->curves, (owned->curve_count + 1) * sizeof *grown);
    if (!grown) {
        return px_no_memory(error);
    }
    owned->curves = grown;
    px_domain *curve = &grown[owned->curve_count++];
    px_domain_init(curve);
    if (!(path ? px_curve_load(curve, text, owned->notation.hex, error)
               : px_curve_find(curve, text, &owned->notation, error))) {
        return false;
    }
    for (const px_domain *earlier = grown; earlier < curve; earlier++) {
        if (strcmp(earlier->name, curve->name) == 0) {
            const bool same = px_domain_compare(earlier, curve) == 0;
            px_domain_clear(curve);
            owned->curve_count--;
            return same || px_bad_input(error,
                                        "two different curves are named %s; give each its "
                                        "own `name`",
                                        earlier->name);
        }
    }
    return true;
}

static bool read_curve(void *context, char *item, px_error *error) {
    return add_curve(context, item, false, error);
}

static bool read_curve_file(void *context, char *item, px_error *error) {
    return add_curve(context, item, true, error);
}

static bool read_cases(px_owned_grid *owned, const px_args *args, px_error *error) {
    const px_workload *spec = owned->grid.workload;
    const bool names = px_arg(args, "curve") != NULL;
    const bool files = px_arg(args, "curve-file") != NULL;
    if (!spec->on_curves) {
        return names || files
                   ? px_bad_input(error, "--curve%s is for kp; give %s its sizes with --bits",
                                  names ? "" : "-file", spec->name)
                   : px_arg_list(&owned->bits, args, "bits", spec->bench_sizes, PX_MAX_BITS, error);
    }
    if (px_arg(args, "bits")) {
        return px_bad_input(error, "--bits is not for kp; write --curve random:BITS for a curve of "
                                   "that size");
    }
    return ((files && !names) ||
            px_arg_items(args, "curve", spec->bench_sizes, read_curve, owned, error)) &&
           (!files || px_arg_items(args, "curve-file", "", read_curve_file, owned, error));
}

static bool read_moduli(void *list, char *item, px_error *error) {
    const bool distinct = px_same_word(item, "distinct");
    return distinct || px_same_word(item, "shared")
               ? px_list_add(list, distinct, error)
               : px_bad_input(error, "'%s' is neither shared nor distinct", px_excerpt(item).text);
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

/* Every combination of --moduli and the sizes of the operation whose flag is given. A size that
 * records give to other work, such as one term, stands for the plain operation. */
static bool read_variants(px_owned_grid *owned, const px_args *args, px_error *error) {
    const px_operation *operation = NULL;
    px_list moduli = {0};
    px_list sizes = {0};
    px_variant variant = {0};
    bool ok = read_base_and_exponent(&variant, args, error) &&
              px_arg_items(args, "moduli", "shared", read_moduli, &moduli, error) &&
              px_arg_operation(&operation, args, owned->grid.workload, PX_FOR_BENCH, error) &&
              (operation->size.most ? px_arg_list(&sizes, args, operation->bench_options->name, "",
                                                  operation->size.most, error)
                                    : px_list_add(&sizes, 1, error));
    const size_t count = moduli.count * sizes.count;
    owned->variants = ok ? calloc(count + 1, sizeof *owned->variants) : NULL;
    ok = ok && (owned->variants || px_no_memory(error));
    for (size_t i = 0; ok && i < count; i++) {
        variant.distinct_moduli = moduli.items[i % moduli.count];
        variant.size = sizes.items[i / moduli.count];
        variant.operation = variant.size == operation->size.absent
                                ? px_plain_operation(owned->grid.workload)
                                : operation;
        owned->variants[i] = variant;
    }
    owned->grid.args = args;
    owned->grid.variants = owned->variants;
    owned->grid.variant_count = count;
    free(moduli.items);
    free(sizes.items);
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

static unsigned kinds_of(const px_owned_grid *owned) {
    unsigned kinds = owned->curve_count ? 0 : PX_RESIDUES;
    for (size_t i = 0; i < owned->curve_count; i++) {
        kinds |= owned->curves[i].kind;
    }
    return kinds;
}

/* Adds each method once more with the user's cuts: on its threads if it has one rank and enough of
 * those, and otherwise on one rank per part. */
static bool add_cuts(px_owned_grid *owned, px_error *error) {
    px_methods *methods = &owned->methods;
    const size_t count = methods->count;
    const int parts = (int)owned->cuts.cut_count + 1;
    if (parts == 1) {
        return true;
    }
    px_method *items = realloc(methods->items, 2 * count * sizeof *items);
    if (!items) {
        return px_no_memory(error);
    }
    *methods = (px_methods){items, 2 * count};
    for (size_t i = 0; i < count; i++) {
        px_method *own = &items[count + i];
        *own = items[i];
        own->cuts = owned->cuts.cuts;
        own->cut_count = owned->cuts.cut_count;
        own->ranks = own->ranks == 1 && own->threads >= parts ? 1 : parts;
        px_name_copy(own->schedule, "cuts");
        if (strcmp(items[i].schedule, "cuts") == 0) {
            items[i] = *own;
        }
    }
    return true;
}

bool px_arg_grid(px_owned_grid *owned, const px_args *args, int most_ranks, px_error *error) {
    px_grid *grid = &owned->grid;
    if (!read_workload(&grid->workload, args->operand, error)) {
        return false;
    }
    char ranks[256];
    if (!px_arg_cuts(&owned->cuts, args, error)) {
        return false;
    }
    write_rank_series(ranks, sizeof ranks,
                      grid->workload->no_exponent ? 1 : PX_MIN(most_ranks, PX_MAX_RANKS));
    const size_t parts = owned->cuts.cut_count + 1;
    if (parts > 1 && !px_arg(args, "threads")) {
        snprintf(ranks, sizeof ranks, "%zu", parts);
    }
    const bool ok =
        px_arg_notation(&owned->notation, args, error) && read_cases(owned, args, error) &&
        px_arg_list(&owned->batches, args, "batch", "1", PX_MAX_BATCH, error) &&
        read_variants(owned, args, error) &&
        px_arg_methods(&owned->methods, args, kinds_of(owned),
                       parts > 1 ? "uniform,balanced" : "auto", ranks, "1", error) &&
        add_cuts(owned, error) &&
        px_arg_size(&grid->exponent_bits, args, "exponent-bits", 1, PX_MAX_SCALAR_BITS, error) &&
        px_arg_real(&grid->density, args, "density", 1e-6, 1, error);
    grid->bits = owned->bits.items;
    grid->curves = owned->curves;
    grid->case_count = owned->bits.count + owned->curve_count;
    grid->batches = owned->batches.items;
    grid->batch_count = owned->batches.count;
    grid->methods = owned->methods.items;
    grid->method_count = owned->methods.count;
    grid->seed = owned->notation.seed;
    return ok;
}

void px_owned_grid_free(px_owned_grid *owned) {
    for (size_t i = 0; i < owned->curve_count; i++) {
        px_domain_clear(&owned->curves[i]);
    }
    free((void *)owned->cuts.cuts);
    free(owned->variants);
    free(owned->curves);
    free(owned->bits.items);
    free(owned->batches.items);
    free(owned->methods.items);
}
