/* The commands modexp, kp and modmul. */
#include <stdlib.h>

#include "cli/axes.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/format.h"
#include "input/requests.h"

typedef struct {
    px_requests requests;
    px_domain own_curve;
    px_problem problem;
    px_format format;
} job;

static void warn_about_file(const void *path, const char *line) {
    px_say("warning: %s: %s", px_file_label(path), line);
}

static bool read_file(px_requests *requests, const char *path, px_error *error) {
    const px_column *columns = px_request_columns(requests->workload);
    bool needed = requests->workload == PX_KP;
    for (size_t i = 0; columns[i].name; i++) {
        needed |= !requests->flags[i];
    }
    if (!needed) {
        return px_bad_input(error, "--input and the other flags both give the whole request; keep "
                                   "one of the two");
    }
    requests->warnings = (px_warnings){warn_about_file, path};
    FILE *stream = px_file_open(path, error);
    const bool ok = stream && px_requests_read(requests, stream, error);
    px_file_close(stream);
    if (!ok) {
        px_error_prefix(error, "%s", px_file_label(path));
    } else if (requests->count == 0) {
        px_say("warning: %s has a header but no rows", px_file_label(path));
    }
    return ok;
}

static bool read_own_curve(job *j, const px_args *args, px_error *error) {
    const char *path = px_arg(args, "curve-file");
    if (!path) {
        return true;
    }
    if (px_arg(args, "curve")) {
        return px_bad_input(error, "--curve and --curve-file both give the curve; keep one");
    }
    j->requests.own_curve = &j->own_curve;
    return px_curve_load(&j->own_curve, path, j->requests.notation.hex, error);
}

static bool prepare(job *j, const px_args *args, px_error *error) {
    px_requests *requests = &j->requests;
    const px_column *columns = px_request_columns(requests->workload);
    for (size_t i = 0; columns[i].name; i++) {
        requests->flags[i] = px_arg(args, columns[i].name);
    }
    const char *input = px_arg(args, "input");
    if (!px_arg_format(&j->format, args, error) ||
        !px_arg_method(&j->problem.method, args, error) ||
        !px_arg_notation(&requests->notation, args, error) || !read_own_curve(j, args, error) ||
        !(input ? read_file(requests, input, error) : px_requests_from_flags(requests, error))) {
        return false;
    }
    j->problem.requests = requests->items;
    j->problem.results = calloc(requests->count + 1, sizeof *j->problem.results);
    if (!j->problem.results) {
        return px_no_memory(error);
    }
    for (; j->problem.count < requests->count; j->problem.count++) {
        px_value_init(&j->problem.results[j->problem.count]);
    }
    return true;
}

static bool compute(const px_invocation *call, px_workload workload, px_error *error) {
    job j = {.requests.workload = workload, .problem.workload = workload};
    px_domain_init(&j.own_curve);
    const bool prepared = call->world->rank != 0 || prepare(&j, &call->args, error);
    const bool ok =
        px_world_agree(call->world, prepared, error) && px_solve(call->solver, &j.problem, error);
    for (size_t i = 0; i < j.problem.count; i++) {
        if (ok) {
            px_print_value(&j.problem.results[i], j.problem.requests[i].domain, j.format);
        }
        px_value_clear(&j.problem.results[i]);
    }
    free(j.problem.results);
    px_requests_free(&j.requests);
    px_domain_clear(&j.own_curve);
    return ok;
}

static bool run_modexp(const px_invocation *call, px_error *error) {
    return compute(call, PX_MODEXP, error);
}

static bool run_kp(const px_invocation *call, px_error *error) {
    return compute(call, PX_KP, error);
}

static bool run_modmul(const px_invocation *call, px_error *error) {
    return compute(call, PX_MODMUL, error);
}

static const px_option modexp_options[] = {
    {"base", "G", "decimal or 0x hexadecimal, like every number, with an optional sign"},
    {"exponent", "E", "a negative one means the inverse"},
    {"modulus", "M", "at least 1; odd or even"},
    {0},
};

static const px_option kp_options[] = {
    {"curve", "NAME", "a name from `parexp-mpi list`, random:BITS, or the path of a curve file"},
    {"scalar", "K", "decimal or 0x hexadecimal; a negative one means the negated point"},
    {"curve-file", "FILE", "a curve of your own, as JSON or as `key = value` lines"},
    {"point", "POINT",
     "X,Y, SEC 1 octets, X and Y as one hexadecimal string, or infinity (default: the generator)"},
    {0},
};

static const px_option modmul_options[] = {
    {"a", "A", "decimal or 0x hexadecimal, like every number, with an optional sign"},
    {"b", "B", "the other factor"},
    {"modulus", "M", "at least 1; odd or even"},
    {0},
};

static const px_option shared_options[] = {
    {"input", "FILE",
     "a CSV file with a request in each row, or - for standard input. Its header "
     "names the columns like the flags above, and a flag stands in for a column that it lacks"},
    {"decimal", NULL, "print decimal instead of 0x hexadecimal"},
    {"format", "FORM",
     "hex (default), decimal, fixed (hexadecimal of the modulus's full length, with no prefix) or "
     "sec1 (a point as uncompressed SEC 1 octets)"},
    {"verbose", NULL, "print each plan to standard error"},
    {"ranks", "N", "use at most this many ranks (default: all)"},
    {0},
};

const px_command px_modexp_command = {
    .name = "modexp",
    .summary = "Compute G^E mod M",
    .usage = "(--base G --exponent E --modulus M | --input FILE) [FLAGS]",
    .example = "mpirun -n 2 parexp-mpi modexp --base 4 --exponent 13 --modulus 497 --decimal",
    .options = {modexp_options, shared_options, px_notation_options, px_method_options},
    .run = run_modexp,
};

const px_command px_kp_command = {
    .name = "kp",
    .summary = "Compute the multiple kP of a point on an elliptic curve",
    .usage = "(--curve NAME --scalar K [--point X,Y] | --input FILE) [FLAGS]",
    .example = "mpirun -n 2 parexp-mpi kp --curve P-256 --scalar 0xc0ffee",
    .options = {kp_options, shared_options, px_notation_options, px_method_options},
    .run = run_kp,
};

const px_command px_modmul_command = {
    .name = "modmul",
    .summary = "Compute A * B mod M",
    .usage = "(--a A --b B --modulus M | --input FILE) [FLAGS]",
    .example = "parexp-mpi modmul --a 123 --b 456 --modulus 1001 --kernel bipartite --threads 2",
    .options = {modmul_options, shared_options, px_notation_options, px_method_options},
    .run = run_modmul,
};
