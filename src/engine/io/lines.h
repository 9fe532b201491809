/* Lines of text, however the file was saved. */
#ifndef PX_LINES_H
#define PX_LINES_H

#include "base/limits.h"
#include "io/text.h"

/* Of a whole curve file, and of a request file's row unless its exponent or scalar is long. */
enum { PX_MAX_TEXT_BYTES = 8 << 20 };
/* Of a text that holds the longest exponent. A decimal digit holds more than 3.3 bits. */
#define PX_MAX_ROW_BYTES ((size_t)PX_MAX_SCALAR_BITS / 33 * 10 + PX_MAX_TEXT_BYTES)

/* Start from {.stream = stream}. */
typedef struct {
    FILE *stream;
    size_t line;     /* the number of the latest line read, from 1 */
    bool ended;      /* the latest call found no line */
    bool unfinished; /* the latest call stopped at its limit, and the next one carries on */
    int unit;        /* bytes per code unit; 0 until the encoding is known */
    bool big_endian;
    bool after_return;
    size_t position, filled;
    unsigned char block[4096];
} px_line_reader;

/* Adds the next line, without its ending, to `line`, but stops once that has `limit` bytes. Reads
 * UTF-8, UTF-16, UTF-32 and one-byte code pages, writes typographic spaces, quotes and minus signs
 * as their ASCII forms, and joins the lines of a number that bc has wrapped. */
bool px_line_read(px_line_reader *reader, px_string *line, size_t limit, px_error *error);

#endif
