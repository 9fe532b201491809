/* Checked requests, from flags or from the rows of a file. */
#ifndef PX_REQUESTS_H
#define PX_REQUESTS_H

#include "arith/workload/workload.h"
#include "io/csv/csv_reader.h"
#include "io/curves.h"

typedef struct px_held_domain px_held_domain;

/* Set the first five members; the others start as 0. */
typedef struct {
    const px_workload *workload;
    px_notation notation;
    /* By column, the value of the flag of the same name or NULL. It serves every row. */
    const char *flags[PX_MAX_COLUMNS];
    /* The curve of rows that name it, or name none; may be NULL. It must outlive the requests. */
    const px_domain *own_curve;
    bool one_domain; /* a row with another modulus or curve than the first is refused */
    px_request *items;
    size_t count;
    size_t capacity;
    px_held_domain *domains;
    void *curves_by_name;
} px_requests;

typedef struct {
    px_column list[PX_MAX_COLUMNS + 1]; /* ends with a NULL name */
} px_request_columns;

px_request_columns px_columns_of(const px_workload *workload);

/* Adds the one request that the flags state. */
bool px_requests_from_flags(px_requests *requests, px_error *error);
/* Adds every row. Errors name the line and column, but not the file. */
bool px_requests_read(px_requests *requests, FILE *stream, px_error *error);
void px_requests_free(px_requests *requests);

#endif
