/* Checked requests, from flags or from the rows of a file. */
#ifndef PX_REQUESTS_H
#define PX_REQUESTS_H

#include "arith/curve/curve.h"
#include "arith/workload/workload.h"
#include "io/csv/csv_reader.h"
#include "io/curve/curves.h"
#include "io/format.h"
#include "io/options.h"

typedef struct px_held_domain px_held_domain;

/* Where a point was read. */
typedef struct {
    size_t line, place; /* from 1; 0 for flags, and for a column that the file lacks */
    int column;
} px_origin;

/* Points wait until there are this many, and are then checked and decompressed together. */
enum { PX_WAITING_POINTS = 1024 };

typedef struct {
    const px_workload *workload;
    px_notation notation;
    bool one_domain;  /* a row with another modulus or curve than the first is refused */
    px_format format; /* of the answers; a curve that lacks it is refused */
    px_request *items;
    size_t count;
    bool has_first;
    px_domain first; /* of the first request ever added */
    bool fatal;      /* the latest refusal is the fault of the flags or the header, not of a row */

    /* The reader's own. */
    size_t capacity, initialised;
    const px_domain *agreed; /* known to equal the first */
    px_column columns[PX_MAX_COLUMNS + 1];
    const char *flags[PX_MAX_COLUMNS]; /* by column, a value that serves every row, or NULL */
    const char *texts[PX_MAX_COLUMNS]; /* of the request being read, NULL where absent */
    int column;                        /* to blame if that request is refused */
    const px_domain *own_curve;        /* of rows that name it, or name none; may be NULL */
    px_held_domain *domains, *spares;  /* the spares are moduli that keep their memory */
    void *curves_by_name;
    px_string modulus_text; /* of the latest domain */
    size_t waiting;         /* the last items, whose points are not all finished yet */
    size_t finished;        /* of those */
    px_y_rule rules[PX_WAITING_POINTS];
    px_origin origins[PX_WAITING_POINTS];
} px_requests;

/* None yet. The caller may then set `notation`, `one_domain` and `format`. */
px_requests px_requests_of(const px_workload *workload);

/* Takes the flags that stand in for columns, and reads --curve-file. */
bool px_requests_open(px_requests *r, const px_args *args, px_error *error);
/* Adds the one request that the flags state. */
bool px_requests_add_flags(px_requests *r, px_error *error);
/* Adds a term that changes no sum or product. */
bool px_requests_add_neutral(px_requests *r, px_error *error);
/* Adds the current row, unless it is refused. Errors name the line and column, but not the file. At
 * most PX_WAITING_POINTS may then be `waiting` for px_requests_finish. */
bool px_requests_add_row(px_requests *r, const px_csv *csv, px_error *error);
/* Checks and decompresses the points that wait. A bad one is the error's culprit, and becomes
 * infinity. The next call goes on behind it. */
bool px_requests_finish(px_requests *r, px_error *error);
/* Forgets the requests. Their numbers keep their memory for the next ones, if `reuse`. */
void px_requests_clear(px_requests *r, bool reuse);
void px_requests_free(px_requests *r);

#endif
