#include <mpi.h> /* for its version macros only */

#include "api/api.h"
#include "base/clock.h"
#include "io/number.h"
#include "ranks/permit.h"

#define QUOTED(text) #text
#define DOTTED(a, b, c) QUOTED(a) "." QUOTED(b) "." QUOTED(c)

atomic_int px_api_mpi_contexts;

bool px_api_method(px_method *r, parexp_context *context, const parexp_method *method,
                   px_error *error) {
    *r = (px_method){.cuts = context->cuts, .cut_count = context->cut_count};
    if (!method) {
        return true;
    }
    r->window = method->window;
    r->arity = method->arity;
    r->ranks = method->ranks;
    r->threads = px_api_threads(context, method->threads);
    return px_method_set(r, PX_AXIS_SCHEDULE, method->schedule, error) &&
           px_method_set(r, PX_AXIS_RECODING, method->recoding, error) &&
           px_method_set(r, PX_AXIS_KERNEL, method->kernel, error) &&
           px_method_set(r, PX_AXIS_COORDS, method->coords, error) &&
           (!method->formulas || px_formulas_parse(&r->generic, method->formulas, error));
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
static parexp_context *open_on(px_world *world, px_error *cause) {
    parexp_context *context = world ? px_new(sizeof *context, NULL, cause) : NULL;
    if (!world || !px_world_agree(world, context != NULL, cause) || !context ||
        !(context->solver = px_solver_open(world, cause))) {
        px_free(context);
        px_world_close(world);
        return NULL;
    }
    context->world = world;
    /* Ranks that share a machine share its cores, and only rank 0 knows which ranks do. */
    int threads = PX_MIN(CPU_COUNT(&world->place.cpus), PX_MAX_THREADS);
    while (world->rank == 0 && threads > 1 &&
           px_world_oversubscribed(world, world->size, threads)) {
        threads--;
    }
    context->every_core = PX_MAX(threads, 1);
    px_world_broadcast(world, &context->every_core, sizeof context->every_core);
    return context;
}

parexp_context *parexp_open(int communicator, parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    const bool permitted = px_permit_call(++px_api_mpi_contexts > 1, &call.cause) &&
                           px_permit_communicator(communicator, &call.cause);
    parexp_context *context =
        permitted ? open_on(px_world_open(communicator, &call.cause), &call.cause) : NULL;
    if (context) {
        context->has_communicator = true;
    } else {
        px_api_mpi_contexts--;
    }
    px_api_end(&call, context, error);
    return context;
}

parexp_context *parexp_open_alone(parexp_error *error) {
    px_api_call call;
    px_api_begin(&call, NULL);
    parexp_context *context = open_on(px_world_alone(&call.cause), &call.cause);
    px_api_end(&call, context, error);
    return context;
}

void parexp_close(parexp_context *context) {
    if (!context) {
        return;
    }
    px_api_call call;
    px_api_begin(&call, NULL);
    context->solver->registry.closing = true;
    px_api_tables_sweep(context);
    px_solver_close(context->local.alone);
    px_solver_close(context->solver);
    if (context->has_communicator && px_permit_call(px_api_mpi_contexts > 1, &call.cause)) {
        px_world_close(context->world);
    } else {
        px_free(context->world);
    }
    px_api_mpi_contexts -= context->has_communicator;
    px_free(context->views.results);
    for (size_t i = 0; i < PX_COUNT(context->factor_lists); i++) {
        px_free(context->factor_lists[i]);
    }
    px_free(context->cuts);
    px_free(context);
    px_api_end(&call, true, NULL);
}

parexp_status parexp_set_cuts(parexp_context *context, const size_t *cuts, size_t count,
                              parexp_error *error) {
    px_api_call call;
    const bool ok =
        px_api_begin(&call, NULL) && px_api_given(context, "context", &call.cause) &&
        (count == 0 || px_api_given(cuts, "array of cuts", &call.cause)) &&
        px_method_check_ranges(&(px_method){.cuts = cuts, .cut_count = count}, &call.cause);
    size_t *copy = ok ? px_new(count * sizeof *copy, NULL, &call.cause) : NULL;
    if (copy) {
        px_free(context->cuts);
        context->cuts = count > 0 ? memcpy(copy, cuts, count * sizeof *copy) : copy;
        context->cut_count = count;
    }
    return px_api_end(&call, copy, error);
}

parexp_status parexp_set_verify(parexp_context *context, double share, parexp_error *error) {
    px_api_call call;
    const bool ok =
        px_api_begin(&call, NULL) && px_api_given(context, "context", &call.cause) &&
        ((share >= 0 && share <= 1) ||
         px_bad_input(&call.cause, "the share to verify is %g; give one from 0 to 1", share));
    if (ok) {
        context->verifier.share = share;
        context->verifier.rng.state += (uint64_t)(px_real_seconds() * 1e9);
    }
    return px_api_end(&call, ok, error);
}
