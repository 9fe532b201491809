/* One row of a CSV file: its cells, and what they would mean as a header. */
#ifndef PX_ROW_H
#define PX_ROW_H

#include "io/lines.h"

/* Start from {.reader.stream = stream}. */
typedef struct {
    px_line_reader reader;
    size_t line;     /* where the row starts */
    px_string raw;   /* as it stands in the file */
    px_string cells; /* one after another, each terminated */
    size_t cell_count;
} px_row;

/* How a row is split. A header is split with a delimiter alone. */
typedef struct {
    char delimiter;
    size_t width;       /* the header's cells; a # in or after the last may start a comment */
    bool multiline;     /* a quoted cell or a wrapped number may go on, and its lines are read */
    size_t scalar_cell; /* from 1, the one cell that may outgrow PX_MAX_TEXT_BYTES; or 0 */
} px_row_layout;

/* Reads the next line that is not empty; sets reader.ended after the last. */
bool px_row_read(px_row *row, px_row_layout layout, px_error *error);
/* Cells lose their quotes, their surrounding spaces, and the marks that keep a spreadsheet from
 * reading them as numbers: ="12" and '12. A row may be split again. */
bool px_row_split(px_row *row, px_row_layout layout, px_error *error);
/* The cell after `cell` among a row's `cells`. */
const char *px_next_cell(const char *cell);
void px_row_free(px_row *row);

enum { PX_MAX_COLUMNS = 5 };

/* Spaces come last, so that they separate cells only where nothing else does. */
#define PX_DELIMITERS ",;\t| "

typedef struct {
    const char *name; /* NULL ends a list */
    bool required;
    bool text;   /* its cells need not be numbers */
    bool scalar; /* an exponent or scalar, which may have PX_MAX_SCALAR_BITS bits */
} px_column;

/* What a row would mean as a header. */
typedef struct {
    px_row_layout layout;          /* of the rows below it */
    size_t places[PX_MAX_COLUMNS]; /* by wanted column, from 1; 0 without such a column */
    size_t matched;                /* how many wanted columns it names */
    const char *missing;           /* a required column that it lacks */
    const char *repeated;          /* a wanted column that it names twice */
    bool complete;                 /* it names some wanted columns, and lacks no required one */
} px_header;

/* Splits the row at whichever of the delimiters brings out the most wanted columns. */
bool px_header_match(px_header *best, px_row *row, const px_column *columns, const char *delimiters,
                     px_error *error);

#endif
