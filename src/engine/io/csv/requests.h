/* Checked requests, from flags or from the rows of a file. */
#ifndef PX_REQUESTS_H
#define PX_REQUESTS_H

#include "arith/workload/workload.h"
#include "io/csv/csv_reader.h"
#include "io/curves.h"
#include "io/options.h"

typedef struct px_held_domain px_held_domain;

typedef struct {
    const px_workload *workload;
    px_notation notation;
    bool one_domain; /* a row with another modulus or curve than the first is refused */
    px_request *items;
    size_t count;

    /* The reader's own. */
    size_t capacity;
    px_column columns[PX_MAX_COLUMNS + 1];
    const char *flags[PX_MAX_COLUMNS]; /* by column, a value that serves every row, or NULL */
    const char *texts[PX_MAX_COLUMNS]; /* of the request being read, NULL where absent */
    int column;                        /* to blame if that request is refused */
    const px_domain *own_curve;        /* of rows that name it, or name none; may be NULL */
    px_held_domain *domains;
    void *curves_by_name;
} px_requests;

/* None yet. The caller may then set `notation` and `one_domain`. */
px_requests px_requests_of(const px_workload *workload);

/* Adds the rows of --input, or else the one request that the flags state. */
bool px_requests_load(px_requests *r, const px_args *args, px_error *error);
/* Then, if there is none, adds a term that changes no sum or product. */
bool px_requests_add_neutral(px_requests *r, px_error *error);
/* Adds every row. Errors name the line and column, but not the file. */
bool px_requests_read(px_requests *r, FILE *stream, px_error *error);
void px_requests_free(px_requests *r);

#endif
