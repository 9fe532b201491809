/* The columns that name an entry in every record. */
#ifndef PX_LABEL_H
#define PX_LABEL_H

#include "bench/case.h"
#include "io/json.h"

#define PX_LABEL_COLUMNS                                                                           \
    "workload,case,implementation,schedule,recoding,kernel,coords,ranks,threads,batch,window,"     \
    "arity,formulas,exponent_bits,density,processors"
typedef struct {
    const px_case *of;
    size_t batch;
    const char *implementation;
    px_method method;      /* for a library only its ranks and threads count */
    int processors;        /* ranks times threads really used */
    px_kernel_model model; /* of a threaded kernel; otherwise zeros */
} px_label;

px_label px_label_of(const px_case *c, size_t batch, const px_candidate *candidate);

/* Of one case and batch. */
bool px_label_equal(const px_label *a, const px_label *b);

void px_label_csv(FILE *out, const px_label *label);     /* with no comma after the last column */
void px_label_csv_end(FILE *out, const px_label *label); /* the last columns, and the line's end */
/* The header of a file of labels, with these columns before the last ones. */
void px_label_header(FILE *out, const char *columns);
void px_variant_json(px_json *json, const px_variant *variant);
void px_label_json(px_json *json, const px_label *label);

#endif
