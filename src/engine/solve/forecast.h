/* The plan for one request, on any number of ranks, without running it. */
#ifndef PX_FORECAST_H
#define PX_FORECAST_H

#include "solve/solve.h"

typedef struct {
    const px_domain *curve; /* NULL for exponentiation */
    size_t bits;            /* of the modulus; ignored with a curve */
    size_t exponent_bits;   /* 0 for the modulus's or the order's length */
    double phi;             /* 0 to measure it */
    double density;         /* of non-zero digits; 0 for the recoding's own */
    double message_seconds; /* negative to measure it, which takes two ranks */
    /* Left open, the schedule is `balanced`, the recoding `binary` and `ranks` the paper's count.
     */
    px_method method;
} px_forecast_query;

typedef struct {
    px_method method; /* resolved; `ranks` is the count planned for */
    size_t exponent_bits;
    double phi;
    bool phi_measured;
    double density;
    double doubling_seconds;
    double message_seconds;
    bool message_measured; /* false: given, or taken as 0 for want of a second rank */
    int paper_ranks;
    int best_ranks;
    double *points; /* upper ends of the parts, real-valued */
    size_t point_count;
    size_t *cuts; /* the same as integers, with empty parts dropped */
    size_t cut_count;
    double predicted_seconds;
    double predicted_speedup;
    double speedup_limit; /* serial time over the chain of doublings */
} px_forecast;

/* Collective; only rank 0's query is read, and only it gets the forecast. Free it in any case. */
bool px_forecast_make(px_forecast *forecast, px_solver *solver, const px_forecast_query *query,
                      px_error *error);
void px_forecast_free(px_forecast *forecast);

#endif
