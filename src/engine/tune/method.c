#include "tune/method.h"

void px_name_copy(char field[PX_NAME_SIZE], const char *name) {
    const size_t length = strnlen(name, PX_NAME_SIZE - 1);
    memmove(field, name, length);
    memset(field + length, 0, PX_NAME_SIZE - length);
}

bool px_method_leaves_arithmetic_open(const px_method *method) {
    return !*method->recoding && !method->window && !*method->coords && !method->generic;
}

bool px_method_equal(const px_method *a, const px_method *b) {
    return strcmp(a->schedule, b->schedule) == 0 && strcmp(a->recoding, b->recoding) == 0 &&
           strcmp(a->kernel, b->kernel) == 0 && strcmp(a->coords, b->coords) == 0 &&
           a->window == b->window && a->arity == b->arity && a->ranks == b->ranks &&
           a->threads == b->threads && a->generic == b->generic && a->split == b->split &&
           a->cut_count == b->cut_count &&
           (a->cut_count == 0 || memcmp(a->cuts, b->cuts, a->cut_count * sizeof *a->cuts) == 0);
}

static bool check_range(const char *name, int value, int most, px_error *error) {
    return (value >= 0 && value <= most) ||
           px_bad_input(error, "%s is not within the limits; give 1 to %d, or leave it open", name,
                        most);
}

bool px_method_check_ranges(const px_method *method, px_error *error) {
    for (size_t i = 0; i < method->cut_count; i++) {
        if (method->cuts[i] == 0) {
            return px_bad_input(
                error, "--cuts: the cut 0 is out of range, since a part needs at least one bit");
        }
        if (i > 0 && method->cuts[i] <= method->cuts[i - 1]) {
            return px_bad_input(
                error,
                "--cuts: the cut %zu is out of order, since it follows %zu; give them rising",
                method->cuts[i], method->cuts[i - 1]);
        }
    }
    return check_range("window", method->window, PX_MAX_WINDOW, error) &&
           check_range("arity", method->arity, PX_MAX_ARITY, error) &&
           check_range("ranks", method->ranks, PX_MAX_RANKS, error) &&
           check_range("threads", method->threads, PX_MAX_THREADS, error) &&
           (method->cut_count < PX_MAX_RANKS ||
            px_bad_input(error, "--cuts: the limit is %d cuts", PX_MAX_RANKS - 1));
}

static void extend(px_method_label *label, const char *word, int width) {
    size_t length = strlen(label->text);
    if (*word && strcmp(word, "none") != 0) {
        length += snprintf(label->text + length, sizeof label->text - length, "%s%s",
                           length ? " " : "", word);
        if (width) {
            snprintf(label->text + length, sizeof label->text - length, "/%d", width);
        }
    }
}

px_method_label px_label_method(const px_method *method) {
    px_method_label label = {""};
    extend(&label, method->split ? method->split : method->schedule, 0);
    extend(&label, !*method->recoding && method->window ? "auto" : method->recoding,
           method->window);
    extend(&label, !*method->kernel && method->arity ? "auto" : method->kernel, method->arity);
    extend(&label, method->coords, 0);
    extend(&label, method->generic ? "generic" : "", 0);
    extend(&label, *label.text ? "" : "auto", 0);
    return label;
}
