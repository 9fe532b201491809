/* The columns that name an entry in every record. */
#ifndef PX_LABEL_H
#define PX_LABEL_H

#include "bench/case.h"
#include "io/json.h"

#define PX_LABEL_COLUMNS                                                                           \
    "workload,case,implementation,schedule,recoding,kernel,coords,ranks,threads,batch,window,"     \
    "arity,formulas,exponent_bits,density,processors"
typedef struct {
    const px_workload *workload;
    char name[PX_NAME_SIZE]; /* of the case */
    const char *curve_id;    /* the case's own */
    const char *implementation;
    px_method method;
    size_t batch, exponent_bits;
    double density;
    int processors;
    px_variant variant;
} px_label;

/* A library's label. */
px_label px_label_make(const px_case *c, size_t batch, const char *implementation);
px_label px_label_of(const px_case *c, size_t batch, const px_candidate *candidate);

/* Of one case and batch. */
bool px_label_equal(const px_label *a, const px_label *b);

void px_label_csv(FILE *out, const px_label *label);     /* with no comma after the last column */
void px_label_csv_end(FILE *out, const px_label *label); /* the last columns, and the line's end */
/* The header of a file of labels, with these columns before the last ones. */
void px_label_header(FILE *out, const char *columns);
/* What an operation's column holds. */
size_t px_variant_size(const px_variant *variant, const px_operation *operation);
void px_variant_json(px_json *json, const px_variant *variant);
void px_label_json(px_json *json, const px_label *label);

#endif
