/* Lines of text, however the file was saved. */
#ifndef PX_LINES_H
#define PX_LINES_H

#include "base/limits.h"
#include "io/text.h"

/* Of a whole curve file, and of a request file's row unless its exponent or scalar is long. */
enum { PX_MAX_TEXT_BYTES = 8 << 20 };
/* Of a text that holds the longest exponent. A decimal digit holds more than 3.3 bits. */
#define PX_MAX_ROW_BYTES ((size_t)PX_MAX_SCALAR_BITS / 33 * 10 + PX_MAX_TEXT_BYTES)

enum { PX_BLOCK_BYTES = 16 << 10 };

/* Start from {.stream = stream}. */
typedef struct {
    FILE *stream;
    size_t line;          /* the number of the latest line read, from 1 */
    size_t offset;        /* in the file, of what comes next */
    bool ended;           /* the latest call found no line */
    bool unfinished;      /* the latest call stopped at its limit, and the next one carries on */
    px_string *verbatim;  /* if not NULL, it gets the same lines with their typographic forms */
    const char *encoding; /* that a byte-order mark named; "" without one, and NULL at the start */
    size_t undecoded, position, filled;
    char raw[PX_BLOCK_BYTES / 2], block[PX_BLOCK_BYTES + 16];
} px_line_reader;

/* Adds the next line, without its ending, to `line`, but stops once that has `limit` bytes. UTF-16
 * and UTF-32 need a byte-order mark. Other bytes pass as they are, but typographic spaces, quotes
 * and minus signs take their ASCII forms. */
bool px_line_read(px_line_reader *reader, px_string *line, size_t limit, px_error *error);
/* Goes to an offset of a regular file, and takes `line` for the number of the line before it. */
bool px_line_seek(px_line_reader *reader, size_t offset, size_t line, px_error *error);

#endif
