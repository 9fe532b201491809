#include "io/lines.h"

#include <errno.h>
#include <string.h>

#include "base/limbs.h"

static const char *marked_encoding(const char *start, size_t length) {
    if (length >= 4 && memcmp(start, "\xff\xfe\0\0", 4) == 0) {
        return "UTF-32LE";
    }
    if (length >= 4 && memcmp(start, "\0\0\xfe\xff", 4) == 0) {
        return "UTF-32BE";
    }
    return strncmp(start, "\xff\xfe", 2) == 0   ? "UTF-16LE"
           : strncmp(start, "\xfe\xff", 2) == 0 ? "UTF-16BE"
                                                : "";
}

static bool refuse_bytes(const px_line_reader *reader, px_error *error) {
    return px_bad_input(error,
                        "line %zu: this is not a text file; if it is a workbook, or in an unusual "
                        "encoding, save it as CSV in UTF-8, and if it is compressed, unpack it",
                        reader->line);
}

/* Leaves the block empty at the end of the file. */
static bool fill_block(px_line_reader *reader, px_error *error) {
    char *raw = reader->raw;
    const size_t length =
        reader->undecoded +
        fread(raw + reader->undecoded, 1, sizeof reader->raw - reader->undecoded, reader->stream);
    if (ferror(reader->stream)) {
        return px_bad_input(error, "cannot be read (%s); name a readable file", strerror(errno));
    }
    reader->encoding = reader->encoding ? reader->encoding : marked_encoding(raw, length);
    reader->position = 0;
    reader->filled = length;
    if (*reader->encoding) {
        reader->undecoded = length;
        reader->filled = px_to_utf8(reader->block, reader->encoding, raw, &reader->undecoded);
        memmove(raw, raw + length - reader->undecoded, reader->undecoded);
    } else {
        memcpy(reader->block, raw, length);
    }
    reader->block[reader->filled] = '\0';
    return reader->filled > 0 || length == 0 || refuse_bytes(reader, error);
}

/* Word processors and web pages put these into numbers, and joined files have a mark each. */
static void make_plain(px_string *line, size_t start) {
    static const char *const forms[][2] = {
        {"\ufeff", ""},   {"\u200b", ""},   {"\u200e", ""},   {"\u202a", ""},  {"\u202c", ""},
        {"\u202d", ""},   {"\x1a", ""},     {"\u00a0", " "},  {"\u2009", " "}, {"\u202f", " "},
        {"\u3000", " "},  {"\u2013", "-"},  {"\u2212", "-"},  {"\u2018", "'"}, {"\u2019", "'"},
        {"\u201c", "\""}, {"\u201d", "\""}, {"\u201e", "\""},
    };
    char *kept = line->data + start;
    for (const char *at = kept; *at;) {
        size_t i = *at >= ' ' && *at <= '~' ? PX_COUNT(forms) : 0;
        while (i < PX_COUNT(forms) && strncmp(at, forms[i][0], strlen(forms[i][0])) != 0) {
            i++;
        }
        if (*at == '\xa0' && (kept == line->data || !(kept[-1] & 0x80))) {
            *kept++ = ' '; /* a code page's no-break space; in UTF-8 it never follows ASCII */
            at++;
        } else if (i == PX_COUNT(forms)) {
            *kept++ = *at++;
        } else {
            *kept = *forms[i][1];
            kept += *kept != '\0';
            at += strlen(forms[i][0]);
        }
    }
    *kept = '\0';
    line->length = kept - line->data;
}

bool px_line_read(px_line_reader *reader, px_string *line, size_t limit, px_error *error) {
    const size_t start = line->length;
    bool found = reader->unfinished;
    bool whole = false;
    reader->line += !found;
    do {
        if (reader->position == reader->filled && !fill_block(reader, error)) {
            return false;
        }
        whole = reader->filled == 0;
        reader->position += reader->after_return && reader->block[reader->position] == '\n';
        reader->after_return = false;
        const char *text = reader->block + reader->position;
        const size_t length = strcspn(text, "\r\n");
        if (!px_string_add(line, text, length, error)) {
            return false;
        }
        reader->position += length;
        if (reader->position < reader->filled) {
            if (!text[length]) {
                return refuse_bytes(reader, error);
            }
            reader->after_return = text[length] == '\r';
            reader->position++;
            whole = true;
        }
        found |= *text != '\0';
    } while (!whole && line->length < limit);
    reader->unfinished = !whole;
    reader->ended = !found;
    reader->line -= !found;
    make_plain(line, start);
    return true;
}
