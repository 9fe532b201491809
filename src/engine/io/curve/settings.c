#include "io/curve/settings.h"

#include <string.h>

#include "io/lines.h"

bool px_settings_claim(px_setting **claimed, px_settings *settings, const char *key, size_t line,
                       px_error *error) {
    *claimed = NULL;
    for (px_setting *item = settings->items; item < settings->items + settings->count; item++) {
        *claimed = px_find_word(key, item->keys) >= 0 ? item : *claimed;
    }
    if (!*claimed) {
        return true;
    }
    if ((*claimed)->line) {
        return px_bad_input(error,
                            "line %zu: '%s' was given on line %zu already; a file describes one "
                            "thing, so keep each value once",
                            line, (*claimed)->keys[0], (*claimed)->line);
    }
    (*claimed)->line = line;
    return px_string_add(&(*claimed)->value, "", 0, error);
}

static char *unwrap(char *text, const char *pairs) {
    text = px_trim(text);
    const size_t length = strlen(text);
    for (; *pairs && length >= 2; pairs += 2) {
        if (text[0] == pairs[0] && text[length - 1] == pairs[1]) {
            text[length - 1] = '\0';
            return px_trim(text + 1);
        }
    }
    return text;
}

/* A line that carries on the value above it, as in OpenSSL's listings, or after the backslash with
 * which bc wraps a number. "a: 12" does not. The backslash is removed. */
static bool carries_on(px_setting *current, const char *line) {
    if (line[strspn(line, PX_HEX_DIGITS ": \t\\")] != '\0' || line[1] == ':') {
        return false;
    }
    px_string *value = current ? &current->value : NULL;
    if (value && value->length > 0 && value->data[value->length - 1] == '\\') {
        value->data[--value->length] = '\0';
        return true;
    }
    return strcspn(line, " \t") > 1;
}

/* Where the lines have got to. */
typedef struct {
    px_setting *current; /* NULL after an unwanted key */
    bool started;        /* past any title */
} progress;

static bool parse_line(px_settings *settings, progress *at, char *line, size_t number,
                       px_error *error) {
    char *value = line;
    char *sign = strpbrk(line, "=:");
    if (line[0] == '[') {
        snprintf(settings->title, sizeof settings->title, "%s", unwrap(unwrap(line, "[]"), "\"\""));
        return true;
    }
    if (!at->started || !carries_on(at->current, line)) {
        if (!sign) {
            return !at->started || px_bad_input(error,
                                                "line %zu: '%s' is not a setting; write key "
                                                "= value, or # before a comment",
                                                number, px_excerpt(line).text);
        }
        *sign = '\0';
        value = unwrap(sign + 1, "\"\"''[]");
        if (!px_settings_claim(&at->current, settings, unwrap(line, "\"\""), number, error)) {
            return false;
        }
        at->started |= at->current != NULL;
    }
    return !at->current || px_string_add(&at->current->value, value, strlen(value), error);
}

static bool parse_text(px_settings *settings, char *text, px_error *error) {
    progress at = {0};
    for (size_t number = 1; text; number++) {
        if (!at.started && text[strspn(text, " \t")] == '{') {
            return px_settings_parse_json(settings, text, number, error);
        }
        char *line = strsep(&text, "\n");
        line[strcspn(line, "#")] = '\0';
        line = px_trim(line);
        if (strncmp(line, "-----BEGIN", strlen("-----BEGIN")) == 0) {
            return at.started ||
                   px_bad_input(
                       error,
                       "line %zu: this is PEM; list its parameters with `openssl ecparam "
                       "-in FILE -param_enc explicit -text`, and read that listing with --hex",
                       number);
        }
        if (*line && !parse_line(settings, &at, line, number, error)) {
            return false;
        }
    }
    return true;
}

bool px_settings_read(px_settings *settings, FILE *stream, px_error *error) {
    px_line_reader reader = {.stream = stream};
    px_string whole = {0};
    bool ok = true;
    while (ok && !reader.ended) {
        ok = px_line_read(&reader, &whole, PX_MAX_TEXT_BYTES, error) &&
             (whole.length < PX_MAX_TEXT_BYTES ||
              px_bad_input(error,
                           "line %zu: the file is past the limit of %d MiB; keep only one curve "
                           "in it",
                           reader.line, PX_MAX_TEXT_BYTES >> 20)) &&
             px_string_add(&whole, "\n", 1, error);
    }
    ok = ok && parse_text(settings, whole.data, error);
    px_string_free(&whole);
    return ok;
}

void px_settings_free(px_settings *settings) {
    for (size_t i = 0; i < settings->count; i++) {
        px_string_free(&settings->items[i].value);
    }
}
