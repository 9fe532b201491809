/* What the files behind parexp.h share. */
#ifndef PX_API_H
#define PX_API_H

#include "parexp.h"
#include "solve/solve.h"

/* A call's requests only point to the caller's numbers. The memory serves call after call. */
typedef struct {
    px_request *requests;
    px_domain *moduli;
    px_value *results; /* initialised */
    size_t capacity;
} px_api_views;

bool px_api_views_reserve(px_api_views *views, size_t count, px_error *error);
/* After a call: gives the memory back if it was a large one. */
void px_api_views_trim(px_api_views *views);
void px_api_views_free(px_api_views *views);

struct parexp_context {
    px_world *world;
    px_solver *solver;
    px_api_views views;
    size_t *cuts;
    size_t cut_count;
    px_crt *factor_lists[4]; /* the latest that passed; NULL in an empty place */
    size_t next_factor_list;
    parexp_table *tables; /* a list */
};

/* Frees the handles, and leaves their tables to the solver. */
void px_api_tables_free(parexp_table *list);

struct parexp_curve {
    px_domain domain;
};

/* Hands a verdict to the caller, whose `error` may be NULL. */
parexp_status px_api_report(bool ok, const px_error *cause, parexp_error *error);

/* Refuses a NULL argument. */
#define px_api_given(pointer, name, error)                                                         \
    ((pointer) || px_bad_input((error), "the %s is NULL; pass one", (name)))

/* Runs a collective call, and hands its verdict to the caller. */
parexp_status px_api_lead(parexp_context *context, px_leader *leader, void *argument,
                          parexp_error *error);

bool px_api_method(px_method *r, const parexp_context *context, const parexp_method *method,
                   px_error *error);

void px_api_point_in(px_value *r, const parexp_point *point);
/* Takes the value's numbers. */
void px_api_point_out(parexp_point *r, px_value *value);

#endif
