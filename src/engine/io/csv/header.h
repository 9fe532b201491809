/* The header of a CSV file: which delimiter it has, and where the wanted columns stand. */
#ifndef PX_HEADER_H
#define PX_HEADER_H

#include "io/csv/row.h"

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
