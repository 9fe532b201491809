/* The wanted columns of a CSV file, a row at a time. A line that may hold a request is never
 * dropped, and one that may be something else is never delivered: the file is refused. */
#ifndef PX_CSV_READER_H
#define PX_CSV_READER_H

#include "io/csv/row.h"

/* What a refusal is about. Reading can go on after a row's. */
typedef enum { PX_BAD_FILE, PX_BAD_ROW, PX_BAD_EARLIER_ROW } px_csv_fault;

/* Set row.reader.stream, columns and hex; the other members start as 0. */
typedef struct {
    px_row row;
    const px_column *columns;
    bool hex; /* unprefixed digits are hexadecimal */
    /* Of the current row, by wanted column: the cell, or NULL without such a column. */
    const char *cells[PX_MAX_COLUMNS];
    px_header header;
    px_string names;      /* the header's cells */
    size_t header_offset; /* a header that is only repeated leaves this as it is */
    bool provisional;     /* the header is a comment, and no row has followed it yet */
    px_error if_last;     /* why the current row is refused if none follows */
    px_csv_fault fault;   /* of the latest refusal */

    /* If the key is not 0, each row's text and place are hashed, comments and headers included. */
    uint64_t key;
    uint64_t digest, latest; /* the sum over the rows before the current one, and its own */
} px_csv;

/* A place between rows, with all that is needed to read on from there. {0} is the file's start. */
typedef struct {
    size_t offset, line, header_offset;
    char delimiter; /* 0 before the header */
    bool provisional;
} px_csv_mark;

/* Finds the header, then the next row of data; sets row.reader.ended after the last. */
bool px_csv_next(px_csv *csv, px_error *error);
/* Quickly passes a header, a comment or a row, whether sound or bad. Only PX_BAD_FILE fails. */
bool px_csv_skim(px_csv *csv, px_error *error);
px_csv_mark px_csv_tell(const px_csv *csv);
/* For a regular file. The digest goes on from the one given. */
bool px_csv_seek(px_csv *csv, px_csv_mark mark, uint64_t digest, px_error *error);
/* Whether the column at this place, from 1, is a wanted one. */
bool px_csv_wants(const px_csv *csv, size_t place);
void px_csv_free(px_csv *csv);

#endif
