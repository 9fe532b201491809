/* The plan for one power by CRT, on any number of ranks, without running it. */
#ifndef PX_CRT_FORECAST_H
#define PX_CRT_FORECAST_H

#include "parexp.h"
#include "solve/solve.h"

typedef struct {
    px_method method; /* resolved; `ranks` is the count that it uses */
    size_t part_bits;
    double message_seconds;
    double seconds;
    double one_rank_seconds; /* by CRT */
    double whole_seconds;    /* on one rank, without the factors */
} px_crt_forecast;

/* Inside a leader. The modulus is a product of this many primes of one length. Of the query it
 * reads the lengths and the message's time. With no rank count in the method, it takes the best. */
bool px_forecast_crt(px_crt_forecast *forecast, px_solver *solver, const parexp_query *query,
                     size_t primes, const px_method *method, px_error *error);

#endif
