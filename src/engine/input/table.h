/* The wanted columns of a CSV file, a row at a time. */
#ifndef PX_TABLE_H
#define PX_TABLE_H

#include "input/text.h"

enum { PX_MAX_COLUMNS = 5 };

typedef struct {
    const char *name; /* NULL ends a list */
    bool required;
} px_column;

/* Start from {.text.stream = stream, .columns = columns}. */
typedef struct {
    px_text text;
    const px_column *columns;
    /* Of the current row, by wanted column: the trimmed cell, or NULL without such a column. */
    const char *cells[PX_MAX_COLUMNS];
    size_t places[PX_MAX_COLUMNS]; /* in the file, from 1; 0 without such a column */
    size_t line;                   /* where the current row starts */
    char delimiter;                /* 0 until the header is found */
    size_t width;                  /* of the header */
    bool provisional;              /* the header is a comment, and no row has followed it yet */
    px_buffer raw;                 /* the row's lines */
    px_buffer split;               /* its cells, each terminated */
    size_t cell_count;
} px_table;

/* Finds the header, then the next row with content; sets text.ended after the last. */
bool px_table_next(px_table *table, px_error *error);
void px_table_free(px_table *table);

#endif
