#include "io/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool px_string_add(px_string *string, const char *data, size_t length, px_error *error) {
    const size_t needed = string->length + length + 1;
    if (needed > string->capacity) {
        char *grown = realloc(string->data, 2 * needed);
        if (!grown) {
            return px_no_memory(error);
        }
        string->data = grown;
        string->capacity = 2 * needed;
    }
    memcpy(string->data + string->length, data, length);
    string->length += length;
    string->data[string->length] = '\0';
    return true;
}

void px_string_free(px_string *string) {
    free(string->data);
    *string = (px_string){0};
}

size_t px_utf8_write(char *bytes, long code) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    code = code >= 0xd800 && code <= 0xdfff ? '?' : code;
    const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    for (int i = following; i > 0; i--, code >>= 6) {
        bytes[i] = (char)(0x80 | (code & 0x3f));
    }
    bytes[0] = (char)(leads[following] | code);
    return following + 1;
}

bool px_is_high_surrogate(long code) {
    return code >= 0xd800 && code < 0xdc00;
}

long px_join_surrogates(long high, long low) {
    return low >= 0xdc00 && low <= 0xdfff ? 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff)) : low;
}

bool px_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

char *px_trim(char *text) {
    while (px_is_space(*text)) {
        text++;
    }
    size_t length = strlen(text);
    while (length > 0 && px_is_space(text[length - 1])) {
        text[--length] = '\0';
    }
    return text;
}

static int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool px_same_word(const char *a, const char *b) {
    for (; *a && lower_case(*a) == lower_case(*b); a++) {
        b++;
    }
    return lower_case(*a) == lower_case(*b);
}

px_excerpt_text px_excerpt(const char *text) {
    enum { SHOWN = 44 };
    px_excerpt_text excerpt = {{0}};
    size_t length = 0;
    for (; *text && length < SHOWN; text++) {
        const unsigned char c = *text;
        length += snprintf(excerpt.text + length, sizeof excerpt.text - length,
                           c >= ' ' && c <= '~' ? "%c" : "\\x%02x", c);
    }
    snprintf(excerpt.text + length, sizeof excerpt.text - length, "%s", *text ? "..." : "");
    return excerpt;
}

void px_warn(const px_warnings *warnings, const char *format, ...) {
    if (!warnings->receive) {
        return;
    }
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    warnings->receive(warnings->data, line);
}
