#include "io/text.h"

#include <iconv.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/limbs.h"

bool px_string_add(px_string *string, const char *data, size_t length, px_error *error) {
    if (!px_make_room(&string->data, &string->capacity, string->length + length + 1, 1, error)) {
        return false;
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

static uint64_t stir(uint64_t state, const char *sixteen_bytes) {
    uint64_t words[2];
    memcpy(words, sixteen_bytes, sizeof words);
    const __uint128_t product =
        (__uint128_t)(words[0] ^ 0x9e3779b97f4a7c15U) * (words[1] ^ state ^ 0xbf58476d1ce4e5b9U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Two chains take turns, so that neither waits for its multiplication. */
uint64_t px_digest(const void *data, size_t length, uint64_t key) {
    uint64_t states[2] = {key, length};
    const char *at = data;
    char last[32] = "";
    for (; length >= sizeof last; length -= sizeof last, at += sizeof last) {
        states[0] = stir(states[0], at);
        states[1] = stir(states[1], at + 16);
    }
    memcpy(last, at, length);
    return stir(key, (const char *)(uint64_t[]){stir(states[0], last), stir(states[1], last + 16)});
}

size_t px_to_utf8(char *out, const char *encoding, const char *in, size_t *length) {
    char *end = out;
    size_t room = *length / 2 * 3;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1) {
        iconv(converter, (char **)&in, length, &end, &room);
        iconv_close(converter);
    }
    return end - out;
}

size_t px_utf8_length(const unsigned char *text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0xc0 || text[0] >= 0xf8) {
        return 0;
    }
    const size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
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

int px_find_word(const char *word, const char *const *words) {
    int i = 0;
    while (words[i] && !px_same_word(word, words[i])) {
        i++;
    }
    return words[i] ? i : -1;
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

void px_write_cell(FILE *out, const char *text) {
    const char *quote = strpbrk(text, ",;\"#\r\n\t") ? "\"" : "";
    fprintf(out, ",%s%s", quote, strspn(text, "=+-@'") ? "'" : "");
    for (; *text; text++) {
        fprintf(out, *text == '"' ? "\"\"" : "%c", strchr("\r\n", *text) ? ' ' : *text);
    }
    fputs(quote, out);
}

px_figure px_duration(double seconds) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    px_figure figure = {"-"};
    size_t unit = 0;
    for (; seconds > 0 && seconds < 1 && unit + 1 < sizeof units / sizeof *units; unit++) {
        seconds *= 1000;
    }
    if (seconds == 0) {
        return (px_figure){"0 s"};
    }
    if (isfinite(seconds)) {
        snprintf(figure.text, sizeof figure.text, "%.*f %s", 1 + (seconds < 100) + (seconds < 10),
                 seconds, units[unit]);
    }
    return figure;
}
