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

static bool refuse_reading(px_error *error) {
    return px_bad_input(error, "cannot be read (%s); name a readable file", strerror(errno));
}

/* Leaves the block empty at the end of the file. */
static bool fill_block(px_line_reader *reader, px_error *error) {
    const bool direct = reader->encoding && !*reader->encoding;
    char *raw = direct ? reader->block : reader->raw;
    const size_t room = (direct ? PX_BLOCK_BYTES : sizeof reader->raw) - reader->undecoded;
    const size_t length =
        reader->undecoded + fread(raw + reader->undecoded, 1, room, reader->stream);
    if (ferror(reader->stream)) {
        return refuse_reading(error);
    }
    reader->encoding = reader->encoding ? reader->encoding : marked_encoding(raw, length);
    reader->position = 0;
    reader->filled = length;
    if (*reader->encoding) {
        reader->undecoded = length;
        reader->filled = px_to_utf8(reader->block, reader->encoding, raw, &reader->undecoded);
        memmove(raw, raw + length - reader->undecoded, reader->undecoded);
    } else if (!direct) {
        memcpy(reader->block, raw, length);
    }
    reader->block[reader->filled] = '\0';
    return reader->filled > 0 || length == 0 || refuse_bytes(reader, error);
}

bool px_line_seek(px_line_reader *reader, size_t offset, size_t line, px_error *error) {
    if (!reader->encoding && !fill_block(reader, error)) {
        return false;
    }
    reader->line = line;
    reader->offset = offset;
    reader->ended = reader->unfinished = false;
    reader->undecoded = reader->position = reader->filled = 0;
    return fseeko(reader->stream, (off_t)offset, SEEK_SET) == 0 || refuse_reading(error);
}

/* Moves on by so many bytes of the block, which in UTF-16 and UTF-32 are not those of the file. */
static void advance(px_line_reader *reader, size_t length) {
    const unsigned char *text = (unsigned char *)reader->block + reader->position;
    reader->position += length;
    reader->offset += *reader->encoding ? 0 : length;
    const bool wide = strncmp(reader->encoding, "UTF-32", 6) == 0;
    for (size_t i = 0; *reader->encoding && i < length; i++) {
        reader->offset += (text[i] & 0xc0) == 0x80 ? 0 : wide || text[i] >= 0xf0 ? 4 : 2;
    }
}

/* The length up to the line's ending or the block's. Notes any byte that is not plain ASCII. */
static size_t span_line(const char *text, bool *unusual) {
    typedef signed char bytes __attribute__((vector_size(16), aligned(1), may_alias));
    typedef uint64_t words __attribute__((vector_size(16)));
    for (const char *at = text;; at++) {
        for (words low; low = (words)(*(const bytes *)at < ' '), !(low[0] | low[1]);) {
            at += sizeof low;
        }
        while ((signed char)*at >= ' ') {
            at++;
        }
        if (*at == '\n' || *at == '\r' || !*at) {
            return (size_t)(at - text);
        }
        *unusual |= *at != '\t';
    }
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

/* Passes the line's ending, which is next in the block. */
static bool pass_ending(px_line_reader *reader, px_error *error) {
    const char ending = reader->block[reader->position];
    advance(reader, 1);
    if (ending == '\r' && reader->position == reader->filled && !fill_block(reader, error)) {
        return false;
    }
    if (ending == '\r' && reader->block[reader->position] == '\n') {
        advance(reader, 1);
    }
    return ending || refuse_bytes(reader, error);
}

static bool keep_verbatim(px_string *copy, const px_string *line, size_t start, bool new_line,
                          px_error *error) {
    copy->length = start ? copy->length : 0;
    return px_string_add(copy, "\n", start && new_line, error) &&
           px_string_add(copy, line->data + start, line->length - start, error);
}

bool px_line_read(px_line_reader *reader, px_string *line, size_t limit, px_error *error) {
    const size_t start = line->length;
    const bool new_line = !reader->unfinished;
    bool found = !new_line, whole = false, unusual = false;
    reader->line += new_line;
    do {
        if (reader->position == reader->filled && !fill_block(reader, error)) {
            return false;
        }
        const char *text = reader->block + reader->position;
        const size_t length = span_line(text, &unusual);
        if (!px_string_add(line, text, length, error)) {
            return false;
        }
        found |= reader->filled > 0;
        advance(reader, length);
        whole = reader->filled == 0 || reader->position < reader->filled;
    } while (!whole && line->length < limit);
    if ((reader->position < reader->filled && !pass_ending(reader, error)) ||
        (reader->verbatim && !keep_verbatim(reader->verbatim, line, start, new_line, error))) {
        return false;
    }
    reader->unfinished = !whole;
    reader->ended = !found;
    reader->line -= !found;
    if (unusual) {
        make_plain(line, start);
    }
    return true;
}
