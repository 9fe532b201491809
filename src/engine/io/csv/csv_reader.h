/* The wanted columns of a CSV file, a row at a time. A line that may hold a request is never
 * dropped, and one that may be something else is never delivered: the file is refused. */
#ifndef PX_CSV_READER_H
#define PX_CSV_READER_H

#include "io/csv/header.h"

/* Set row.reader.stream, columns and hex; the other members start as 0. */
typedef struct {
    px_row row;
    const px_column *columns;
    bool hex; /* unprefixed digits are hexadecimal */
    /* Of the current row, by wanted column: the cell, or NULL without such a column. */
    const char *cells[PX_MAX_COLUMNS];
    px_header header;
    px_string names;  /* the header's cells */
    bool provisional; /* the header is a comment, and no row has followed it yet */
    px_error if_last; /* why the file is refused if no row follows the current one */
} px_csv;

/* Finds the header, then the next row of data; sets row.reader.ended after the last. */
bool px_csv_next(px_csv *csv, px_error *error);
/* Whether the column at this place, from 1, is a wanted one. */
bool px_csv_wants(const px_csv *csv, size_t place);
void px_csv_free(px_csv *csv);

#endif
