#include "io/json.h"

#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "io/text.h"

static void write_string(FILE *out, const char *value) {
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        const size_t length = px_utf8_length(at);
        if (length) {
            fwrite(at, 1, length, out);
            at += length - 1;
        } else if (*at >= 0x80) {
            fputs("\\ufffd", out);
        } else if (*at < 0x20) {
            fprintf(out, "\\u%04x", *at);
        } else {
            fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
        }
    }
    fputc('"', out);
}

static void new_line(const px_json *json) {
    fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

/* Returns the stream, for the item's value. */
static FILE *begin_item(px_json *json, const char *key) {
    if (json->depth > 0) {
        fputs(json->has_items ? "," : "", json->out);
        new_line(json);
    }
    if (key) {
        write_string(json->out, key);
        fputs(": ", json->out);
    }
    json->has_items = true;
    return json->out;
}

static void open_nest(px_json *json, const char *key, bool array) {
    fputc(array ? '[' : '{', begin_item(json, key));
    json->arrays = json->arrays << 1 | array;
    json->depth++;
    json->has_items = false;
}

void px_json_object(px_json *json, const char *key) {
    open_nest(json, key, false);
}

void px_json_array(px_json *json, const char *key) {
    open_nest(json, key, true);
}

void px_json_end(px_json *json) {
    json->depth--;
    if (json->has_items) {
        new_line(json);
    }
    fprintf(json->out, json->depth > 0 ? "%c" : "%c\n", json->arrays & 1 ? ']' : '}');
    json->arrays >>= 1;
    json->has_items = true;
}

void px_json_string(px_json *json, const char *key, const char *value) {
    if (value) {
        write_string(begin_item(json, key), value);
    } else {
        fputs("null", begin_item(json, key));
    }
}

void px_json_strings(px_json *json, const char *key, const char *const *values) {
    px_json_array(json, key);
    for (; *values; values++) {
        px_json_string(json, NULL, *values);
    }
    px_json_end(json);
}

/* Few digits that read back as the same double, with a point whatever the caller's locale. */
void px_json_number(px_json *json, const char *key, double value) {
    const locale_t callers = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    char text[40];
    int digits = DBL_DIG;
    do {
        snprintf(text, sizeof text, "%.*g", digits, value);
    } while (strtod(text, NULL) != value && digits++ < DBL_DECIMAL_DIG);
    freelocale(uselocale(callers));
    /* Finds "nan" and "inf" in the text, since a compiler flag can make isfinite always true. */
    fputs(strchr(text, 'n') ? "null" : text, begin_item(json, key));
}

void px_json_integer(px_json *json, const char *key, int64_t value) {
    fprintf(begin_item(json, key), "%" PRId64, value);
}

void px_json_bool(px_json *json, const char *key, bool value) {
    fputs(value ? "true" : "false", begin_item(json, key));
}
