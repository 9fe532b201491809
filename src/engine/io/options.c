#include "io/options.h"

#include <stdlib.h>
#include <string.h>

#include "base/limbs.h"
#include "base/suggest.h"
#include "io/files.h"
#include "io/lines.h"
#include "io/number.h"
#include "io/text.h"

/* More dashes start a value, such as a key in PEM. */
static bool is_flag(const char *word) {
    return strspn(word, "-") == 2;
}

static const px_option *find_option(const px_option *const *tables, const char *word,
                                    px_error *error) {
    const int dashes = (int)strspn(word, "-");
    char name[PX_NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + dashes, "="), word + dashes);
    px_suggestion suggestion = {.typed = name};
    for (; *tables; tables++) {
        for (const px_option *option = *tables; option->name; option++) {
            if (dashes == 2 && strcmp(option->name, name) == 0) {
                return option;
            }
            px_suggest(&suggestion, option->name);
            if (*name && strncmp(option->name, name, strlen(name)) == 0 && suggestion.distance) {
                suggestion.nearest = option->name;
                suggestion.distance = 1;
            }
        }
    }
    px_error_set(error, PX_BAD_INPUT,
                 "unknown flag '%s'; the nearest is --%s, and --help lists all",
                 px_excerpt(word).text, suggestion.nearest);
    return NULL;
}

static bool add_given(px_args *args, const px_option *option, const char *value, px_error *error) {
    if (!option->value && value) {
        return px_bad_input(error, "--%s takes no value; write it alone", option->name);
    }
    if (option->value && (!value || !*value)) {
        return px_bad_input(error, "--%s needs a value; write --%s %s", option->name, option->name,
                            option->value);
    }
    if (value && strstr(option->value, "...")) {
        const bool ok = px_string_add(&args->repeated, value, strlen(value) + 1, error);
        if (!ok || px_arg(args, option->name)) {
            return ok;
        }
    }
    if (px_arg(args, option->name) || args->count == PX_MAX_GIVEN) {
        return px_bad_input(error, "--%s is given twice; give it once", option->name);
    }
    args->given[args->count].option = option;
    args->given[args->count++].value = value ? value : "";
    return true;
}

bool px_args_parse(px_args *args, const px_option *const *tables, int count, char *const *words,
                   px_error *error) {
    *args = (px_args){0};
    for (int i = 0; i < count; i++) {
        if (words[i][0] != '-') {
            if (args->operand) {
                return px_bad_input(error,
                                    "'%s' belongs to no flag; write a list without spaces, "
                                    "and quote a value that has them",
                                    px_excerpt(words[i]).text);
            }
            args->operand = words[i];
            continue;
        }
        const px_option *option = find_option(tables, words[i], error);
        if (!option) {
            return false;
        }
        const char *value = strchr(words[i], '=');
        if (value) {
            value++;
        } else if (option->value && i + 1 < count && !is_flag(words[i + 1])) {
            value = words[++i];
        }
        if (!add_given(args, option, value, error)) {
            return false;
        }
    }
    return true;
}

static bool read_value(px_string *text, const char *path, px_error *error) {
    px_line_reader reader = {.stream = px_file_open(path, error)};
    PX_SCOPED(px_string, line);
    bool ok = reader.stream != NULL;
    for (size_t bytes = 0; ok && !reader.ended; bytes += line.length + 1, line.length = 0) {
        ok = px_line_read(&reader, &line, PX_MAX_ROW_BYTES, error) &&
             (bytes + line.length < PX_MAX_ROW_BYTES ||
              px_bad_input(error, "it is longer than any number or list; name another file"));
        if (ok) {
            line.data[strcspn(line.data, "#")] = '\0';
            const char *kept = px_trim(line.data);
            ok = !*kept || (px_string_add(text, "\n", text->length > 0, error) &&
                            px_string_add(text, kept, strlen(kept), error));
        }
    }
    px_file_close(&reader.stream);
    return ok && (text->length > 0 || px_bad_input(error, "it is empty; write the value there"));
}

bool px_string_share(px_string *text, const px_world *world, bool ok, px_error *error) {
    px_world_broadcast(world, &text->length, sizeof text->length);
    if (world->rank != 0) {
        ok = ok && px_make_room(&text->data, &text->capacity, text->length + 1, 1, error);
    }
    if (!px_world_agree(world, ok, error)) {
        return false;
    }
    px_world_broadcast(world, text->data, text->length + 1);
    return true;
}

bool px_args_load(px_args *args, const px_world *world, px_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < args->count; i++) {
        const px_option *option = args->given[i].option;
        const char *value = args->given[i].value;
        if (*value == '@' && !strstr(option->value, "FILE") && !strstr(option->value, "DIR")) {
            px_string text = {0};
            /* The other ranks may not see the file, and a pipe can be read only once. */
            ok = world->rank != 0 || read_value(&text, value + 1, error);
            ok = px_string_share(&text, world, ok, error) ||
                 px_blame(error, "--%s %s", option->name, value);
            args->given[i].value = args->given[i].loaded = text.data;
        }
    }
    return ok;
}

void px_args_free(px_args *args) {
    px_string_free(&args->repeated);
    while (args->count > 0) {
        free(args->given[--args->count].loaded);
    }
}

const char *px_arg(const px_args *args, const char *name) {
    for (size_t i = 0; i < args->count; i++) {
        if (strcmp(args->given[i].option->name, name) == 0) {
            return args->given[i].value;
        }
    }
    return NULL;
}

bool px_arg_size(size_t *r, const px_args *args, const char *name, size_t least, size_t most,
                 px_error *error) {
    const char *text = px_arg(args, name);
    int64_t value = (int64_t)*r;
    const bool ok = !text || px_integer_parse(&value, text, (int64_t)least, (int64_t)most, error);
    *r = value;
    return ok || px_blame(error, "--%s", name);
}

bool px_arg_mebibytes(size_t *r, const px_args *args, const char *name, px_error *error) {
    double mebibytes = (double)*r / (1 << 20);
    const bool ok = px_arg_real(&mebibytes, args, name, 0, PX_MAX_TABLE_MIB, error);
    *r = (size_t)(mebibytes * (1 << 20));
    return ok;
}

bool px_arg_seed(uint64_t *r, const px_args *args, px_error *error) {
    size_t seed = 1;
    const bool ok = px_arg_size(&seed, args, "seed", 0, INT64_MAX, error);
    *r = seed;
    return ok;
}

/* The program never leaves the C locale, so strtod reads a decimal point. */
bool px_arg_real(double *r, const px_args *args, const char *name, double least, double most,
                 px_error *error) {
    const char *text = px_arg(args, name);
    if (!text) {
        return true;
    }
    char *end = NULL;
    double value = strtod(text, &end);
    const bool read = end != text;
    if (*end == '/') {
        const double divisor = strtod(end + 1, &end);
        value = divisor > 0 ? value / divisor : least - 1;
    } else if (*end == '%') {
        value /= 100;
        end++;
    }
    if (!read || *end) {
        return px_bad_input(error,
                            "--%s: '%s' is not a number; write one such as 0.25, with a "
                            "decimal point and no unit",
                            name, px_excerpt(text).text);
    }
    if (!(value >= least && value <= most)) {
        return px_bad_input(error,
                            "--%s: '%s' is not within the limits; give a number from %g to "
                            "%g",
                            name, px_excerpt(text).text, least, most);
    }
    *r = value;
    return true;
}

bool px_list_add(px_list *list, size_t value, px_error *error) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i] == value) {
            return true;
        }
    }
    if (list->count == PX_MAX_LIST) {
        return px_bad_input(error, "the list is past the limit of %d values; shorten it",
                            PX_MAX_LIST);
    }
    list->items[list->count++] = value;
    return true;
}

/* A line that ends in a comma has its separator, and one that ends in a colon or a backslash goes
 * on, as OpenSSL and bc print them. */
static void end_items_at_lines(char *text) {
    for (char *end = text; (end = strchr(end, '\n')); end++) {
        *end = strchr(",:\\", end[-1]) ? '\n' : ',';
    }
}

bool px_arg_items(const px_args *args, const char *name, const char *fallback,
                  px_item_reader *reader, void *context, px_error *error) {
    const char *text = px_arg(args, name);
    char *copy = strdup(text ? text : fallback);
    bool ok = copy || px_no_memory(error);
    for (size_t i = 0; ok && text && i < args->count; i++) {
        if (args->given[i].loaded == text) {
            end_items_at_lines(copy);
        }
    }
    for (char *rest = text || *fallback ? copy : NULL; ok && rest;) {
        char *item = px_trim(strsep(&rest, ","));
        ok = *item ? reader(context, item, error)
                   : px_bad_input(error, "the list has an empty item; write it as A,B,C");
    }
    free(copy);
    return ok || px_blame(error, "--%s", name);
}

typedef struct {
    px_list *list;
    int64_t most;
    bool takes_auto;
} range_reader;

static bool read_range(void *context, char *item, px_error *error) {
    const range_reader *reader = context;
    if (reader->takes_auto && px_same_word(item, "auto")) {
        return px_list_add(reader->list, 0, error);
    }
    if (reader->list->count > 0 && *item == '0' && strspn(item, PX_DECIMAL_DIGITS) == 3 &&
        !item[3]) {
        return px_bad_input(error,
                            "'%s' may be the end of a number such as 2,048; leave out a "
                            "number's comma, and an item's leading zero",
                            item);
    }
    char *dots = strstr(item, "..");
    if (dots) {
        *dots = '\0';
    }
    int64_t first = 0;
    int64_t last = 0;
    bool ok = px_integer_parse(&first, item, 1, reader->most, error) &&
              px_integer_parse(&last, dots ? dots + 2 : item, first, reader->most, error);
    for (; ok && first <= last; first++) {
        ok = px_list_add(reader->list, first, error);
    }
    return ok;
}

bool px_arg_list(px_list *list, const px_args *args, const char *name, const char *fallback,
                 size_t most, px_error *error) {
    range_reader reader = {list, (int64_t)most, strcmp(fallback, "auto") == 0};
    return px_arg_items(args, name, fallback, read_range, &reader, error);
}
