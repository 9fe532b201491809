#include <mpi.h> /* for its version macros only */
#include <stdlib.h>

#include "api/api.h"
#include "input/number.h"

#define QUOTED(text) #text
#define DOTTED(a, b, c) QUOTED(a) "." QUOTED(b) "." QUOTED(c)

parexp_status px_api_report(bool ok, const px_error *cause, parexp_error *error) {
    const parexp_status status = ok ? PAREXP_OK : (parexp_status)cause->status;
    if (error) {
        error->status = status;
        snprintf(error->message, sizeof error->message, "%s", ok ? "" : cause->message);
    }
    return status;
}

static bool take_count(int *r, const char *name, int value, int most, px_error *error) {
    *r = value;
    return (value >= 0 && value <= most) ||
           px_bad_input(error, "%s is not within the limits; give 1 to %d, or leave it open", name,
                        most);
}

bool px_api_method(px_method *r, const parexp_method *method, px_error *error) {
    *r = (px_method){0};
    return !method ||
           (px_method_set(r, PX_AXIS_SCHEDULE, method->schedule, error) &&
            px_method_set(r, PX_AXIS_RECODING, method->recoding, error) &&
            px_method_set(r, PX_AXIS_KERNEL, method->kernel, error) &&
            px_method_set(r, PX_AXIS_COORDS, method->coords, error) &&
            (!method->formulas || px_formulas_parse(&r->generic, method->formulas, error)) &&
            take_count(&r->window, "window", method->window, PX_MAX_WINDOW, error) &&
            take_count(&r->arity, "arity", method->arity, PX_MAX_ARITY, error) &&
            take_count(&r->ranks, "ranks", method->ranks, PX_MAX_RANKS, error) &&
            take_count(&r->threads, "threads", method->threads, PX_MAX_THREADS, error));
}

const char *parexp_version(void) {
    return PX_VERSION;
}

const char *parexp_mpi_built_for(void) {
#if defined(OPEN_MPI)
    return "Open MPI " DOTTED(OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION, OMPI_RELEASE_VERSION);
#elif defined(MPICH_VERSION)
    return "MPICH " MPICH_VERSION;
#else
    return "another MPI";
#endif
}

void parexp_mpi_running(char *text, size_t size) {
    px_mpi_version(text, size);
}

/* Takes the world, which is NULL if it failed to open. */
static parexp_context *open_on(px_world *world, px_error *cause, parexp_error *error) {
    parexp_context *context = world ? malloc(sizeof *context) : NULL;
    bool ok = world && px_world_agree(world, context || px_no_memory(cause), cause) && context;
    if (ok) {
        *context = (parexp_context){world, px_solver_open(world, cause)};
        ok = context->solver != NULL;
    }
    px_api_report(ok, cause, error);
    if (!ok) {
        free(context);
        px_world_close(world);
        return NULL;
    }
    return context;
}

parexp_context *parexp_open(int communicator, parexp_error *error) {
    px_error cause = {0};
    return open_on(px_world_open(communicator, &cause), &cause, error);
}

parexp_context *parexp_open_alone(parexp_error *error) {
    px_error cause = {0};
    return open_on(px_world_alone(&cause), &cause, error);
}

void parexp_close(parexp_context *context) {
    if (context) {
        px_solver_close(context->solver);
        px_world_close(context->world);
        free(context);
    }
}

void parexp_listen(parexp_context *context, parexp_listener *listener, void *data) {
    if (context) {
        px_solver_listen(context->solver, listener, data);
    }
}
