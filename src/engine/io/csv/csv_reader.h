/* The wanted columns of a CSV file, a row at a time. A row that holds a request is never dropped:
 * it is delivered, or the file is refused, or a warning says that it was read as a comment. */
#ifndef PX_TABLE_H
#define PX_TABLE_H

#include "io/csv/header.h"

/* Set row.reader.stream, columns, hex and warnings; the other members start as 0. */
typedef struct {
    px_row row;
    const px_column *columns;
    bool hex; /* unprefixed digits are hexadecimal */
    px_warnings warnings;
    /* Of the current row, by wanted column: the cell, or NULL without such a column. */
    const char *cells[PX_MAX_COLUMNS];
    px_header header;
    px_string names;  /* the header's cells */
    bool provisional; /* the header is a comment, and no row has followed it yet */
    size_t doubts;    /* lines so far that could be read in two ways */
} px_table;

/* Finds the header, then the next row of data; sets row.reader.ended after the last. */
bool px_table_next(px_table *table, px_error *error);
/* Lists the unwanted columns in which the current row has digits, and returns the total length of
 * those cells. */
size_t px_table_ignored(const px_table *table, char *names, size_t size);
void px_table_free(px_table *table);

#endif
