/* The command plan. */
#include <stdlib.h>

#include "arith/curve/curve.h"
#include "cli/axes.h"
#include "cli/command.h"
#include "ops/power/power.h"

static bool read_domain(px_domain *domain, px_plan_request *r, px_error *error) {
    const char *name = px_arg(r->args, "curve");
    const char *path = px_arg(r->args, "curve-file");
    if (!!name + !!path + !!px_arg(r->args, "bits") != 1) {
        return px_bad_input(error, "give exactly one of --bits, --curve and --curve-file");
    }
    px_notation notation;
    if (!px_arg_notation(&notation, r->args, error)) {
        return false;
    }
    r->workload = name || path ? &px_kp : &px_modexp;
    if (name || path) {
        return (name ? px_curve_find(domain, name, &notation, error) || px_blame(error, "--curve")
                     : px_curve_load(domain, path, notation.hex, error)) &&
               px_curve_restrict(domain, notation.subgroup, error);
    }
    if (notation.subgroup) {
        return px_bad_input(error, "--subgroup is for curves; leave it out, or give --curve");
    }
    const bool ok = px_arg_size(&r->query.bits, r->args, "bits", 1, PX_MAX_BITS, error);
    px_sample_modulus(domain->modulus, ok ? r->query.bits : 1);
    return ok;
}

static bool read_query(px_plan_request *r, px_error *error) {
    parexp_query *query = &r->query;
    const px_args *args = r->args;
    query->message_given = px_arg(args, "message-seconds") != NULL;
    query->exponent_bits = px_scalar_bits(r->domain);
    return px_arg_size(&query->exponent_bits, args, "exponent-bits", 1, PX_MAX_SCALAR_BITS,
                       error) &&
           px_arg_real(&query->phi, args, "phi", 1e-6, 1e6, error) &&
           px_arg_real(&query->density, args, "density", 1e-6, 1, error) &&
           px_arg_real(&query->message_seconds, args, "message-seconds", 0, 1e3, error) &&
           px_arg_method(&r->method, args, error);
}

static bool plan(px_solver *solver, void *args, px_error *error) {
    PX_DOMAIN(domain);
    px_plan_request r = {stdout, args, .domain = &domain};
    const px_operation *operation = NULL;
    const bool ok =
        read_domain(&domain, &r, error) && read_query(&r, error) &&
        px_arg_operation(&operation, r.args, r.workload, PX_FOR_PLAN, error) &&
        (operation == &px_power || (r.query.phi == 0 && r.query.density == 0) ||
         px_bad_input(error, "--%s goes by measured costs; leave out --phi and --density",
                      operation->plan_options->name)) &&
        operation->print_plan(solver, &r, error);
    free((void *)r.method.cuts);
    return ok;
}

static bool run_plan(const px_invocation *call, px_error *error) {
    return px_solver_lead(call->solver, plan, (void *)&call->args, error);
}

static const px_option plan_options[] = {
    {"bits", "N", "plan a power with a modulus of this length"},
    {"curve", "NAME", "plan kP on this curve"},
    {"curve-file", "FILE", "plan kP on the curve in this file"},
    PX_SUBGROUP_OPTION,
    {"exponent-bits", "N", "the exponent's or scalar's length (default: the modulus's or order's)"},
    {"phi", "X",
     "a multiplication's cost in squarings, or an addition's in doublings (default: measured)"},
    {"density", "SHARE", "the share of non-zero digits (default: the recoding's own)"},
    {"message-seconds", "S", "the one-way time of a message (default: measured, given two ranks)"},
    {"ranks", "N", "plan for this many ranks, however many run (default: the optimal count)"},
    {"json", NULL, "print JSON"},
    {0},
};

const px_command px_plan_command = {
    .name = "plan",
    .summary = "Show the optimal rank count, the cuts and the predicted speedup",
    .note = "Here the schedule defaults to balanced and the recoding to binary, as in Lara (2012).",
    .usage = "(--bits N | --curve NAME) [FLAGS]",
    .example = "parexp-mpi plan --bits 1024 --phi 1.14 --json",
    .options = {plan_options, px_common_options},
    .operation_flags = PX_FOR_PLAN,
    .run = run_plan,
};
