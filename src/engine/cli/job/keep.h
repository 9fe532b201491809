/* --keep: cells that pass from a row to its answer as they came. */
#ifndef PX_JOB_KEEP_H
#define PX_JOB_KEEP_H

#include "base/limbs.h"
#include "io/csv/csv_reader.h"
#include "io/options.h"

/* Start from {0}, and have the line reader fill `verbatim`. */
typedef struct {
    px_string verbatim;
    px_string names; /* each terminated */
    size_t count;
    struct px_span *spans;
    size_t capacity;
} px_keep;

bool px_keep_open(px_keep *keep, const px_args *args, px_error *error);
/* These add the names, or the cells of the current row, each followed by a comma. */
bool px_keep_header(px_string *out, const px_keep *keep, px_error *error);
bool px_keep_row(px_string *out, px_keep *keep, const px_csv *csv, px_error *error);
void px_keep_free(px_keep *keep);

#endif
