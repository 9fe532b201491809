/* What happens between a caller's code and the engine's, in either direction. */
#include "api/api.h"
#include "ranks/permit.h"

_Static_assert(sizeof(parexp_error) == 1028, "programs that are built already allocate it");

bool px_api_begin(px_api_call *call, parexp_context *context) {
    px_floats_enter(&call->floats);
    call->cause.status = PX_OK;
    if (!context) {
        return true;
    }
    context->call = call;
    return context->world->size == 1 || px_permit_call(px_api_mpi_contexts > 1, &call->cause);
}

parexp_status px_api_end(px_api_call *call, bool ok, parexp_error *error) {
    const parexp_status status = ok ? PAREXP_OK : (parexp_status)call->cause.status;
    if (error) {
        error->status = status;
        *error->message = '\0';
        error->index = ok ? -1 : (ptrdiff_t)call->cause.culprit - 1;
    }
    if (error && !ok) {
        snprintf(error->message, sizeof error->message, "%.*s", (int)sizeof error->message - 1,
                 call->cause.message);
    }
    px_floats_leave(&call->floats);
    return status;
}

parexp_status px_api_lead(parexp_context *context, px_leader *leader, bool everywhere,
                          void *argument, parexp_error *error) {
    px_api_call call;
    bool ok =
        px_api_begin(&call, context) && px_api_given(context, "context or table", &call.cause);
    if (ok && context->has_abandoned) {
        px_api_tables_sweep(context);
    }
    ok = ok && px_solver_call(context->solver, leader, everywhere, argument, &call.cause);
    return px_api_end(&call, ok, error);
}

static void tell_listener(void *data, bool warning, const char *line) {
    const parexp_context *context = data;
    px_floats_leave(&context->call->floats);
    context->listener(context->listener_data, warning, line);
    px_floats_enter(&context->call->floats);
}

void parexp_listen(parexp_context *context, parexp_listener *listener, void *data) {
    if (context) {
        context->listener = listener;
        context->listener_data = data;
        context->solver->listener = listener ? tell_listener : NULL;
        context->solver->listener_context = context;
    }
}

static bool ask(px_api_stop stop, px_api_call *call) {
    px_floats_leave(&call->floats);
    const bool stops = stop.test && stop.test(stop.data);
    px_floats_enter(&call->floats);
    return stops;
}

static bool ask_for_context(void *data) {
    const parexp_context *context = data;
    return ask(context->stop, context->call);
}

static _Thread_local px_api_stop curve_stop;

void parexp_stop_when(parexp_context *context, parexp_stop_test *test, void *data) {
    *(context ? &context->stop : &curve_stop) = (px_api_stop){test, data};
    if (context) {
        context->world->interrupt.test = ask_for_context;
        context->world->interrupt.data = context;
    }
}

void parexp_stop(parexp_context *context) {
    if (context) {
        context->world->interrupt.wanted = true;
    }
}

/* The caller's test may itself call the library, and that call must not be cut short. */
static void ask_for_curve(void *call) {
    px_cancel *cancel = px_curve_cancel;
    px_curve_cancel = NULL;
    cancel->cancelled = cancel->cancelled || ask(curve_stop, call);
    px_curve_cancel = cancel;
}

bool px_api_read_curve(px_api_call *call, px_curve_reader *read, px_domain *curve, const char *text,
                       const void *detail) {
    px_cancel cancel = {.poll = ask_for_curve, .context = call, .owner = pthread_self()};
    px_curve_cancel = &cancel;
    const bool ok = read(curve, text, detail, &call->cause);
    px_curve_cancel = NULL;
    return cancel.cancelled ? px_stopped(&call->cause) : ok;
}
