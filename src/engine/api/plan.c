#include "api/api.h"
#include "ops/power/power.h"

typedef struct {
    parexp_context *context;
    parexp_plan *plan;
    const parexp_query *query;
} call;

static bool lead(px_solver *solver, void *argument, px_error *error) {
    const call *c = argument;
    px_method method;
    return px_api_given(c->plan && c->query, "plan or the query", error) &&
           px_api_method(&method, c->context, &c->query->method, error) &&
           px_forecast(c->plan, solver, c->query, c->query->curve ? &c->query->curve->domain : NULL,
                       &method, error);
}

parexp_status parexp_plan_make(parexp_context *context, parexp_plan *plan,
                               const parexp_query *query, parexp_error *error) {
    if (plan) {
        *plan = (parexp_plan){0};
    }
    return px_api_lead(context, lead, false, &(call){context, plan, query}, error);
}

void parexp_plan_free(parexp_plan *plan) {
    if (plan) {
        px_free(plan->storage);
        *plan = (parexp_plan){0};
    }
}
