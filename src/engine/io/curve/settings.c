#include "io/curve/settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/owner.h"
#include "io/lines.h"

/* Marks the key's setting as found on this line; NULL for an unwanted key. */
static bool claim(px_setting **claimed, px_settings *settings, const char *key, size_t line,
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

/* ---- JSON, with the comments and trailing commas that hand-written files have ---- */

enum { MAX_DEPTH = 16 };

typedef struct {
    px_settings *settings;
    char *at;
    size_t line;
    int depth;
    const char *title; /* the key of the object being read */
    px_error *error;
} parser;

static char peek(parser *p) {
    for (;; p->at++) {
        if (*p->at == '#' || (p->at[0] == '/' && p->at[1] == '/')) {
            p->at += strcspn(p->at, "\n");
        }
        if (!px_is_space(*p->at)) {
            return *p->at;
        }
        p->line += *p->at == '\n';
    }
}

static bool accept(parser *p, char wanted) {
    const bool found = peek(p) == wanted;
    p->at += found;
    return found;
}

static bool expected(parser *p, const char *what) {
    if (!*p->at) {
        return px_bad_input(p->error, "the JSON ends where %s should follow; complete the file",
                            what);
    }
    p->at[strcspn(p->at, "\n")] = '\0';
    return px_bad_input(p->error, "line %zu: the JSON needs %s before '%s'", p->line, what,
                        px_excerpt(p->at).text);
}

static bool is_code_unit(const char *text) {
    return strncmp(text, "\\u", 2) == 0 && strspn(text + 2, PX_HEX_DIGITS) >= 4;
}

/* Writes what the escape whose backslash is at `at` stands for, and returns its length. Leaves `at`
 * on its last letter. */
static size_t unescape(parser *p, char *out) {
    if (!is_code_unit(p->at)) {
        p->at++;
        *out = strchr("nrt", *p->at) ? ' ' : strchr("\"\\/", *p->at) ? *p->at : '?';
        return 1;
    }
    char units[4];
    size_t length = 0;
    do { /* a high surrogate takes the next unit too */
        const long code = strtol((char[]){p->at[2], p->at[3], p->at[4], p->at[5], 0}, NULL, 16);
        units[length++] = (char)(code >> 8);
        units[length++] = (char)code;
        p->at += 6;
    } while (length == 2 && (units[0] & 0xfc) == 0xd8 && is_code_unit(p->at));
    p->at--;
    const size_t written = px_to_utf8(out, "UTF-16BE", units, &length);
    *out = written && *out ? *out : '?';
    return written ? written : 1;
}

/* Decodes in place. */
static bool parse_string(parser *p, const char **text) {
    if (!accept(p, '"')) {
        return expected(p, "a name in double quotes");
    }
    char *kept = p->at;
    *text = kept;
    for (; *p->at != '"'; p->at++) {
        if (!*p->at) {
            return expected(p, "a closing quote");
        }
        p->line += *p->at == '\n';
        if (p->at[0] == '\\' && p->at[1]) {
            kept += unescape(p, kept);
        } else {
            *kept++ = *p->at;
        }
    }
    p->at++;
    *kept = '\0';
    return true;
}

static bool keep(parser *p, px_setting *setting, const char *text, size_t length) {
    return !setting ||
           ((!setting->value.length || px_string_add(&setting->value, ",", 1, p->error)) &&
            px_string_add(&setting->value, text, length, p->error));
}

static bool parse_bare(parser *p, px_setting *setting) {
    const char *word = p->at;
    const size_t length = strcspn(word, ",:[]{}\"#/ \t\n\v\f");
    if (length == 0) {
        return expected(p, "a value");
    }
    p->at += length;
    if (setting) {
        setting->decimal = true;
    }
    return strncmp(word, "null", strlen("null")) == 0 || keep(p, setting, word, length);
}

static bool parse_value(parser *p, px_setting *setting);

static bool parse_member(parser *p) {
    const char *key = "";
    if (!parse_string(p, &key) || !(accept(p, ':') || expected(p, "a colon"))) {
        return false;
    }
    const char *outer = p->title;
    px_setting *setting = NULL;
    if (peek(p) == '{') {
        p->title = key;
    } else if (!claim(&setting, p->settings, key, p->line, p->error)) {
        return false;
    }
    if (setting && !*p->settings->title) {
        snprintf(p->settings->title, sizeof p->settings->title, "%s", outer);
    }
    const bool ok = parse_value(p, setting);
    p->title = outer;
    return ok;
}

static bool parse_items(parser *p, char closer, px_setting *setting) {
    if (++p->depth > MAX_DEPTH) {
        return px_bad_input(p->error,
                            "line %zu: the JSON nests deeper than %d levels; keep only "
                            "the curve's object",
                            p->line, MAX_DEPTH);
    }
    while (!accept(p, closer)) {
        if (!(closer == '}' ? parse_member(p) : parse_value(p, setting))) {
            return false;
        }
        if (!accept(p, ',') && peek(p) != closer) {
            return expected(p, closer == '}' ? "a comma or }" : "a comma or ]");
        }
    }
    p->depth--;
    return true;
}

static bool parse_value(parser *p, px_setting *setting) {
    const char *text = "";
    if (accept(p, '{')) {
        return parse_items(p, '}', NULL);
    }
    if (accept(p, '[')) {
        return parse_items(p, ']', setting);
    }
    if (peek(p) == '"') {
        return parse_string(p, &text) && keep(p, setting, text, strlen(text));
    }
    return parse_bare(p, setting);
}

/* The text is changed. */
static bool parse_json(px_settings *settings, char *text, size_t first_line, px_error *error) {
    parser p = {.settings = settings, .at = text, .line = first_line, .title = "", .error = error};
    return parse_value(&p, NULL) && (!peek(&p) || expected(&p, "the end of the file"));
}

/* ---- Lines ---- */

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
        if (!claim(&at->current, settings, unwrap(line, "\"\""), number, error)) {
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
            return parse_json(settings, text, number, error);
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
    PX_SCOPED(px_string, whole);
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
    return ok && parse_text(settings, whole.data, error);
}

void px_settings_free(px_settings *settings) {
    for (size_t i = 0; i < settings->count; i++) {
        px_string_free(&settings->items[i].value);
    }
}
