#include "io/lines.h"

#include <errno.h>
#include <string.h>

#include "base/limbs.h"

enum { DROPPED = -2 };

/* With fewer digits before it, a backslash at the end of a line is text, as in C:\run1\. */
enum { WRAPPED_DIGITS = 8 };

static int peek_byte(px_line_reader *reader) {
    if (reader->position == reader->filled) {
        reader->position = 0;
        reader->filled = fread(reader->block, 1, sizeof reader->block, reader->stream);
    }
    return reader->position < reader->filled ? reader->block[reader->position] : EOF;
}

static int next_byte(px_line_reader *reader) {
    const int byte = peek_byte(reader);
    reader->position += byte != EOF;
    return byte;
}

static bool starts_with(const px_line_reader *reader, const char *mark, size_t length) {
    return reader->filled >= length && memcmp(reader->block, mark, length) == 0;
}

/* Without a byte-order mark, the zero bytes of the first ASCII character tell the encoding. */
static bool detect_encoding(px_line_reader *reader, px_error *error) {
    const unsigned char *first = reader->block;
    reader->unit = 1;
    peek_byte(reader);
    if (starts_with(reader, "PK\3\4", 4) || starts_with(reader, "\xd0\xcf\x11\xe0", 4)) {
        return px_bad_input(error, "this is a workbook or an archive, not text; save it as CSV");
    }
    if (starts_with(reader, "\x1f\x8b", 2)) {
        return px_bad_input(error, "this file is compressed; unpack it with gunzip first");
    }
    if (reader->filled >= 4) {
        reader->big_endian = first[0] == 0 || starts_with(reader, "\xfe\xff", 2);
        if (reader->big_endian) {
            reader->unit = first[1] == 0 ? 4 : 2;
        } else if (first[1] == 0 || starts_with(reader, "\xff\xfe", 2)) {
            reader->unit = first[2] == 0 && first[3] == 0 ? 4 : 2;
        }
    }
    return true;
}

static long next_code_unit(px_line_reader *reader) {
    long code = 0;
    for (int i = 0; i < reader->unit; i++) {
        const long byte = next_byte(reader);
        if (byte == EOF) {
            return i == 0 ? EOF : '?';
        }
        code = reader->big_endian ? code << 8 | byte : code | byte << 8 * i;
    }
    return code <= 0x10ffff ? code : '?';
}

static long next_wide(px_line_reader *reader) {
    const long code = next_code_unit(reader);
    return px_is_high_surrogate(code) ? px_join_surrogates(code, next_code_unit(reader)) : code;
}

/* A byte that starts no UTF-8 sequence is taken as Latin-1. */
static long next_narrow(px_line_reader *reader) {
    const int lead = next_byte(reader);
    if (lead < 0xc2 || lead > 0xf4) {
        return lead;
    }
    const int following = 1 + (lead >= 0xe0) + (lead >= 0xf0);
    long code = lead & (0x3f >> following);
    for (int i = 0; i < following; i++) {
        if ((peek_byte(reader) & 0xc0) != 0x80) {
            return lead;
        }
        code = code << 6 | (next_byte(reader) & 0x3f);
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
static long next_character(px_line_reader *reader) {
    for (;;) {
        const long code = plain_form(reader->unit == 1 ? next_narrow(reader) : next_wide(reader));
        const bool second_half = code == '\n' && reader->after_return;
        reader->after_return = code == '\r';
        if (code != DROPPED && !second_half) {
            return code == '\r' ? '\n' : code;
        }
    }
}

static bool add_utf8(px_string *line, long code, px_error *error) {
    char bytes[4];
    return px_string_add(line, bytes, px_utf8_write(bytes, code), error);
}

/* Adds the printable ASCII bytes that come next in the block, which need no decoding. */
static bool add_plain_bytes(px_line_reader *reader, px_string *line, px_error *error) {
    const unsigned char *start = reader->block + reader->position;
    const size_t left = reader->unit == 1 ? reader->filled - reader->position : 0;
    size_t length = 0;
    while (length < left && start[length] >= ' ' && start[length] <= '~') {
        length++;
    }
    reader->position += length;
    return px_string_add(line, (const char *)start, length, error);
}

static bool ends_in_wrapped_number(const px_string *line) {
    if (line->length <= WRAPPED_DIGITS || line->data[line->length - 1] != '\\') {
        return false;
    }
    return strspn(line->data + line->length - 1 - WRAPPED_DIGITS, PX_HEX_DIGITS) == WRAPPED_DIGITS;
}

bool px_line_read(px_line_reader *reader, px_string *line, size_t limit, px_error *error) {
    if ((!reader->unit && !detect_encoding(reader, error)) || !px_string_add(line, "", 0, error)) {
        return false;
    }
    long code = next_character(reader);
    reader->ended = code == EOF && !reader->unfinished;
    reader->line += code != EOF && !reader->unfinished;
    reader->unfinished = false;
    for (; code != EOF; code = next_character(reader)) {
        if (code == 0) {
            return px_bad_input(
                error, "line %zu: a zero byte shows that this is not a text file; save it as UTF-8",
                reader->line);
        }
        if (code != '\n') {
            if (!add_utf8(line, code, error) || !add_plain_bytes(reader, line, error)) {
                return false;
            }
        } else if (ends_in_wrapped_number(line)) {
            line->data[--line->length] = '\0';
            reader->line++;
        } else {
            return true;
        }
        if (line->length >= limit) {
            reader->unfinished = true;
            return true;
        }
    }
    return !ferror(reader->stream) ||
           px_bad_input(error, "cannot be read (%s); name a readable file", strerror(errno));
}
