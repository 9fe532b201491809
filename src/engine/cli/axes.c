#include "cli/axes.h"

#include <stdlib.h>
#include <string.h>

#include "io/number.h"
#include "io/text.h"

enum { WINDOW = PX_AXES, ARITY, FORMULAS, THREADS, RANKS, LISTS };
enum { MAX_METHODS = 65536 };

const px_option px_common_options[] = {
    {"hex", NULL, "read numbers without 0x as hexadecimal"},
    {"seed", "N", "the seed of random inputs and curves (default 1)"},
    {"schedule", "NAME",
     "how the work is shared among the ranks (default auto); `parexp-mpi list` shows every NAME"},
    {"cuts", "A,B", "your own partition: the rising bit positions between the ranks' parts"},
    {"recoding", "NAME", "how the exponent or scalar is written in digits (default auto)"},
    {"kernel", "NAME", "the routine that multiplies (default auto)"},
    {"coords", "NAME", "a curve's coordinate system (default auto)"},
    {"window", "W", "the bits in one digit of the recoding (default auto)"},
    {"arity", "K", "blocks per operand in the multipartite kernels"},
    {"formulas", "KIND", "tuned (the default), or generic for the textbook curve formulas"},
    {"threads", "T", "threads per rank (default 1)"},
    {0},
};

static const char *flag_of(int list) {
    static const char *const names[] = {"window", "arity", "formulas", "threads", "ranks"};
    return list < PX_AXES ? px_axis_name((px_axis)list) : names[list - PX_AXES];
}

/* Lists a named axis as 0 for auto, and otherwise 1 + the value's index. */
typedef struct {
    px_list *list;
    px_axis axis;
    unsigned kinds;
} name_reader;

static bool read_name(void *context, char *item, px_error *error) {
    const name_reader *reader = context;
    const bool all = reader->kinds && px_same_word(item, "all");
    bool ok = all || px_method_set(&(px_method){0}, reader->axis, item, error);
    bool listed = false;
    px_choice choice;
    for (size_t i = 0; ok && px_choice_at(&choice, reader->axis, i); i++) {
        if (all ? (choice.kinds & reader->kinds) && !choice.special
                : px_same_word(choice.name, item)) {
            listed = true;
            ok = px_list_add(reader->list, 1 + i, error);
        }
    }
    return ok && (listed || px_list_add(reader->list, 0, error));
}

static bool read_formulas(void *context, char *item, px_error *error) {
    bool generic = false;
    return px_formulas_parse(&generic, item, error) && px_list_add(context, generic, error);
}

/* The last list varies fastest. */
static void combine(px_method *method, const px_list *lists, size_t index, px_error *error) {
    size_t values[LISTS];
    for (int i = LISTS - 1; i >= 0; i--) {
        values[i] = lists[i].items[index % lists[i].count];
        index /= lists[i].count;
    }
    *method = (px_method){.window = (int)values[WINDOW],
                          .arity = (int)values[ARITY],
                          .generic = values[FORMULAS],
                          .threads = (int)values[THREADS],
                          .ranks = (int)values[RANKS]};
    for (int axis = 0; axis < PX_AXES; axis++) {
        px_choice choice;
        if (values[axis] && px_choice_at(&choice, (px_axis)axis, values[axis] - 1)) {
            px_method_set(method, (px_axis)axis, choice.name, error); /* which knows that name */
        }
    }
}

static bool cross(px_method **methods, size_t *count, const px_list *lists, px_error *error) {
    *count = 1;
    for (int i = 0; i < LISTS; i++) {
        *count *= lists[i].count;
        if (*count > MAX_METHODS) {
            return px_bad_input(error,
                                "the lists make more than the limit of %d methods; split "
                                "them over several launches",
                                MAX_METHODS);
        }
    }
    *methods = calloc(PX_MAX(*count, 1), sizeof **methods);
    for (size_t i = 0; *methods && i < *count; i++) {
        combine(*methods + i, lists, i, error);
    }
    return *methods || px_no_memory(error);
}

bool px_arg_methods(px_method **methods, size_t *count, const px_args *args, unsigned kinds,
                    const char *schedules, const char *ranks, const char *threads,
                    px_error *error) {
    px_list lists[LISTS] = {0};
    bool ok = true;
    for (int axis = 0; ok && axis < PX_AXES; axis++) {
        name_reader reader = {&lists[axis], (px_axis)axis, kinds};
        ok = px_arg_items(args, flag_of(axis), axis == PX_AXIS_SCHEDULE ? schedules : "auto",
                          read_name, &reader, error);
    }
    return ok && px_arg_list(&lists[WINDOW], args, "window", "auto", PX_MAX_WINDOW, error) &&
           px_arg_list(&lists[ARITY], args, "arity", "auto", PX_MAX_ARITY, error) &&
           px_arg_items(args, "formulas", "tuned", read_formulas, &lists[FORMULAS], error) &&
           px_arg_list(&lists[THREADS], args, "threads", threads, PX_MAX_THREADS, error) &&
           px_arg_list(&lists[RANKS], args, "ranks", ranks, PX_MAX_RANKS, error) &&
           cross(methods, count, lists, error);
}

static bool read_cut(void *context, char *item, px_error *error) {
    px_method *method = context;
    int64_t cut = 0;
    const bool ok = px_integer_parse(&cut, item, 1, PX_MAX_SCALAR_BITS - 1, error);
    ((size_t *)method->cuts)[method->cut_count++] = (size_t)cut;
    return ok;
}

bool px_arg_cuts(px_method *method, const px_args *args, px_error *error) {
    const char *text = px_arg(args, "cuts");
    if (!text) {
        return true;
    }
    method->cuts = calloc(strlen(text) + 1, sizeof *method->cuts);
    return (method->cuts || px_no_memory(error)) &&
           px_arg_items(args, "cuts", "", read_cut, method, error) &&
           px_method_check_ranges(method, error);
}

bool px_arg_method(px_method *method, const px_args *args, px_error *error) {
    for (int i = 0; i < LISTS; i++) {
        const char *text = px_arg(args, flag_of(i));
        if (text && (strpbrk(text, ",\n") || strstr(text, ".."))) {
            return px_bad_input(error,
                                "--%s takes one value here, not '%s'; lists are for bench "
                                "and count",
                                flag_of(i), px_excerpt(text).text);
        }
    }
    px_method *only = NULL;
    const bool ok = px_arg_methods(&only, &(size_t){0}, args, 0, "auto", "auto", "auto", error);
    *method = only ? *only : *method;
    free(only);
    return ok && px_arg_cuts(method, args, error);
}

bool px_arg_notation(px_notation *notation, const px_args *args, px_error *error) {
    *notation = (px_notation){.hex = px_arg(args, "hex") != NULL};
    return px_arg_seed(&notation->seed, args, error) &&
           (px_subgroup_parse(&notation->subgroup, px_arg(args, "subgroup"), error) ||
            px_blame(error, "--subgroup"));
}
