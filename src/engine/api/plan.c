#include <stdlib.h>

#include "api/api.h"
#include "solve/forecast.h"

static bool within(const char *name, double value, double least, double most, px_error *error) {
    return (value >= least && value <= most) ||
           px_bad_input(error, "%s is not within the limits; give a number from %.7g to %.7g", name,
                        least, most);
}

/* 0 leaves the value open. */
static bool open_or_within(const char *name, double value, double least, double most,
                           px_error *error) {
    return value == 0 || within(name, value, least, most, error);
}

static bool take_query(px_forecast_query *r, const parexp_query *query, px_error *error) {
    *r = (px_forecast_query){
        .curve = query->curve ? &query->curve->domain : NULL,
        .bits = query->bits,
        .exponent_bits = query->exponent_bits,
        .phi = query->phi,
        .density = query->density,
        .message_seconds = query->message_given ? query->message_seconds : -1,
    };
    return (query->curve || within("bits", (double)query->bits, 1, PX_MAX_BITS, error)) &&
           open_or_within("exponent_bits", (double)query->exponent_bits, 1, PX_MAX_BITS, error) &&
           open_or_within("phi", query->phi, 1e-6, 1e6, error) &&
           open_or_within("density", query->density, 1e-6, 1, error) &&
           (!query->message_given ||
            within("message_seconds", query->message_seconds, 0, 1e3, error)) &&
           px_api_method(&r->method, &query->method, error);
}

static parexp_plan public_form(px_forecast *forecast) {
    const px_method *method = &forecast->method;
    return (parexp_plan){
        .method = {method->schedule, method->recoding, method->kernel, method->coords,
                   method->generic ? "generic" : "tuned", method->window, method->arity,
                   method->ranks, PX_MAX(method->threads, 1)},
        .exponent_bits = forecast->exponent_bits,
        .phi = forecast->phi,
        .phi_measured = forecast->phi_measured,
        .density = forecast->density,
        .doubling_seconds = forecast->doubling_seconds,
        .message_seconds = forecast->message_seconds,
        .message_measured = forecast->message_measured,
        .paper_ranks = forecast->paper_ranks,
        .best_ranks = forecast->best_ranks,
        .points = forecast->points,
        .point_count = forecast->point_count,
        .cuts = forecast->cuts,
        .cut_count = forecast->cut_count,
        .predicted_seconds = forecast->predicted_seconds,
        .predicted_speedup = forecast->predicted_speedup,
        .speedup_limit = forecast->speedup_limit,
        .storage = forecast,
    };
}

static void discard(px_forecast *forecast) {
    if (forecast) {
        px_forecast_free(forecast);
        free(forecast);
    }
}

parexp_status parexp_plan_make(parexp_context *context, parexp_plan *plan,
                               const parexp_query *query, parexp_error *error) {
    px_error cause = {0};
    if (plan) {
        *plan = (parexp_plan){0};
    }
    if (!px_api_given(context, "context", &cause)) {
        return px_api_report(false, &cause, error);
    }
    const bool first = context->world->rank == 0;
    px_forecast_query asked = {0};
    px_forecast *forecast = calloc(1, sizeof *forecast);
    const bool taken = (forecast || px_no_memory(&cause)) &&
                       (!first || (px_api_given(plan && query, "plan or the query", &cause) &&
                                   take_query(&asked, query, &cause)));
    const bool ok = px_world_agree(context->world, taken, &cause) && taken &&
                    px_forecast_make(forecast, context->solver, &asked, &cause);
    if (ok && first) {
        *plan = public_form(forecast);
    } else {
        discard(forecast);
    }
    return px_api_report(ok, &cause, error);
}

void parexp_plan_free(parexp_plan *plan) {
    if (plan) {
        discard(plan->storage);
        *plan = (parexp_plan){0};
    }
}
