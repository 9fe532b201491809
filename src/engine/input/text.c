#include "input/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/limbs.h"
#include "base/limits.h"

enum { DROPPED = -2 };

bool px_buffer_add(px_buffer *buffer, const char *data, size_t length, px_error *error) {
    const size_t needed = buffer->length + length + 1;
    if (needed > buffer->capacity) {
        char *grown = realloc(buffer->data, 2 * needed);
        if (!grown) {
            return px_no_memory(error);
        }
        buffer->data = grown;
        buffer->capacity = 2 * needed;
    }
    memcpy(buffer->data + buffer->length, data, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
    return true;
}

void px_buffer_free(px_buffer *buffer) {
    free(buffer->data);
    *buffer = (px_buffer){0};
}

static int peek_byte(px_text *text) {
    if (text->position == text->filled) {
        text->position = 0;
        text->filled = fread(text->block, 1, sizeof text->block, text->stream);
    }
    return text->position < text->filled ? text->block[text->position] : EOF;
}

static int next_byte(px_text *text) {
    const int byte = peek_byte(text);
    text->position += byte != EOF;
    return byte;
}

static bool starts_with(const px_text *text, const char *mark, size_t length) {
    return text->filled >= length && memcmp(text->block, mark, length) == 0;
}

/* Without a byte-order mark, the zero bytes of the first ASCII character tell the encoding. */
static bool detect_encoding(px_text *text, px_error *error) {
    const unsigned char *first = text->block;
    text->unit = 1;
    peek_byte(text);
    if (starts_with(text, "PK\3\4", 4) || starts_with(text, "\xd0\xcf\x11\xe0", 4)) {
        return px_bad_input(error, "this is a workbook or an archive, not text; save it as CSV");
    }
    if (starts_with(text, "\x1f\x8b", 2)) {
        return px_bad_input(error, "this file is compressed; unpack it with gunzip first");
    }
    if (text->filled >= 4) {
        text->big_endian = first[0] == 0 || starts_with(text, "\xfe\xff", 2);
        if (text->big_endian) {
            text->unit = first[1] == 0 ? 4 : 2;
        } else if (first[1] == 0 || starts_with(text, "\xff\xfe", 2)) {
            text->unit = first[2] == 0 && first[3] == 0 ? 4 : 2;
        }
    }
    return true;
}

static long next_wide(px_text *text) {
    long code = 0;
    for (int i = 0; i < text->unit; i++) {
        const long byte = next_byte(text);
        if (byte == EOF) {
            return i == 0 ? EOF : '?';
        }
        code = text->big_endian ? code << 8 | byte : code | byte << 8 * i;
    }
    return code <= 0x10ffff ? code : '?';
}

/* A byte that starts no UTF-8 sequence is taken as Latin-1. */
static long next_narrow(px_text *text) {
    const int lead = next_byte(text);
    if (lead < 0xc2 || lead > 0xf4) {
        return lead;
    }
    const int following = 1 + (lead >= 0xe0) + (lead >= 0xf0);
    long code = lead & (0x3f >> following);
    for (int i = 0; i < following; i++) {
        if ((peek_byte(text) & 0xc0) != 0x80) {
            return lead;
        }
        code = code << 6 | (next_byte(text) & 0x3f);
    }
    return code >= 0x80 && code <= 0x10ffff ? code : '?';
}

static long plain_form(long code) {
    static const struct {
        long first, last, plain;
    } forms[] = {
        {0x1a, 0x1a, DROPPED},     {0xa0, 0xa0, ' '},         {0x2000, 0x200a, ' '},
        {0x200b, 0x200f, DROPPED}, {0x2010, 0x2013, '-'},     {0x2018, 0x2019, '\''},
        {0x201c, 0x201e, '"'},     {0x202a, 0x202e, DROPPED}, {0x202f, 0x202f, ' '},
        {0x2060, 0x2060, DROPPED}, {0x2212, 0x2212, '-'},     {0x3000, 0x3000, ' '},
        {0xfeff, 0xfeff, DROPPED},
    };
    for (size_t i = 0; i < PX_COUNT(forms) && code >= forms[i].first; i++) {
        if (code <= forms[i].last) {
            return forms[i].plain;
        }
    }
    return code;
}

/* Every line ending comes out as one '\n'. */
static long next_character(px_text *text) {
    for (;;) {
        const long code = plain_form(text->unit == 1 ? next_narrow(text) : next_wide(text));
        const bool second_half = code == '\n' && text->after_return;
        text->after_return = code == '\r';
        if (code != DROPPED && !second_half) {
            return code == '\r' ? '\n' : code;
        }
    }
}

static bool add_utf8(px_buffer *buffer, long code, px_error *error) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[4] = {0};
    for (int i = following; i > 0; i--, code >>= 6) {
        bytes[i] = (char)(0x80 | (code & 0x3f));
    }
    bytes[0] = (char)(leads[following] | code);
    return px_buffer_add(buffer, bytes, following + 1, error);
}

static bool check_character(const px_text *text, const px_buffer *buffer, long code,
                            px_error *error) {
    if (code == 0) {
        return px_bad_input(error,
                            "line %zu: a zero byte shows that this is not a text file; "
                            "save it as UTF-8",
                            text->line);
    }
    if (buffer->length >= PX_MAX_TEXT_BYTES) {
        return px_bad_input(error,
                            "line %zu: the text is longer than the limit of %d MiB; a "
                            "number may have at most %d bits",
                            text->line, PX_MAX_TEXT_BYTES >> 20, PX_MAX_BITS);
    }
    return true;
}

bool px_text_line(px_text *text, px_buffer *buffer, px_error *error) {
    if ((!text->unit && !detect_encoding(text, error)) || !px_buffer_add(buffer, "", 0, error)) {
        return false;
    }
    long code = next_character(text);
    text->ended = code == EOF;
    text->line += !text->ended;
    for (; code != EOF; code = next_character(text)) {
        if (!check_character(text, buffer, code, error)) {
            return false;
        }
        if (code == '\n') {
            return true;
        }
        if (!add_utf8(buffer, code, error)) {
            return false;
        }
    }
    return !ferror(text->stream) ||
           px_bad_input(error, "cannot be read (%s); name a readable file", strerror(errno));
}

FILE *px_file_open(const char *path, px_error *error) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!stream) {
        px_error_set(error, PX_BAD_INPUT, "cannot be opened (%s); check the path and permissions",
                     strerror(errno));
    }
    return stream;
}

void px_file_close(FILE *stream) {
    if (stream && stream != stdin) {
        fclose(stream);
    }
}

const char *px_file_label(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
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

px_short_text px_excerpt(const char *text) {
    enum { SHOWN = 44 };
    px_short_text excerpt = {{0}};
    size_t length = 0;
    for (; *text && length < SHOWN; text++) {
        const unsigned char c = *text;
        length += snprintf(excerpt.text + length, sizeof excerpt.text - length,
                           c >= ' ' && c <= '~' ? "%c" : "\\x%02x", c);
    }
    snprintf(excerpt.text + length, sizeof excerpt.text - length, "%s", *text ? "..." : "");
    return excerpt;
}
