/* Modular multiplication. It runs on rank 0, where only a threaded kernel can share it out. */
#include <stdlib.h>

#include "ops/tasks.h"

static const px_executor_type executor_type;

static bool check_method(const px_method *method, px_error *error) {
    if (method->cut_count || (*method->schedule && !px_method_is_serial(method))) {
        return px_bad_input(
            error,
            "--schedule %s cannot split one multiplication; use --threads with a threaded --kernel",
            method->cut_count ? "cuts" : method->schedule);
    }
    return (!*method->recoding && !method->window) ||
           px_bad_input(error, "modmul has no exponent, so leave out --recoding and --window");
}

/* The work's bits are the length of each dependent chain. */
static double seconds_of(const px_kernel_profile *kernel, const px_work *work) {
    const px_costs *costs = &kernel->costs;
    return (double)work->count * ((double)work->bits * costs->product + costs->convert) +
           (double)work->moduli * costs->set_up;
}

static int compare_kernels(const void *a, const void *b, void *work) {
    return (seconds_of(a, work) > seconds_of(b, work)) -
           (seconds_of(a, work) < seconds_of(b, work));
}

/* The finalists are the two fastest kernels, and the fastest on one core. A named schedule has no
 * rivals. */
static bool choose(px_finalists *finalists, px_solver *solver, const px_method *method,
                   const px_work *work, px_error *error) {
    px_method label = {"serial", .arity = method->arity, .ranks = 1,
                       .threads = PX_MAX(method->threads, 1)};
    px_name_copy(label.kernel, method->kernel);
    if (!px_method_check(method, solver->world, work, error) || !check_method(method, error)) {
        return false;
    }
    px_warn_of_binding(solver, label.threads);
    px_profile profile;
    bool ok = px_measure_kernels(&profile, &solver->meter, &label, work, NULL, error);
    const size_t count = ok ? profile.kernel_count : 0;
    qsort_r(profile.kernels, count, sizeof *profile.kernels, compare_kernels, (void *)work);
    px_name_copy(label.recoding, "none");
    px_name_copy(label.coords, "none");
    bool has_serial = false;
    for (size_t i = 0; ok && i < count && (i == 0 || !*method->schedule); i++) {
        const px_kernel_profile *kernel = &profile.kernels[i];
        px_name_copy(label.kernel, kernel->kernel->name);
        const px_candidate candidate = {&executor_type,       label,
                                        .ranks = 1,           .members = 1,
                                        .team = kernel->team, .seconds = seconds_of(kernel, work)};
        if (i < 2 || (kernel->team == 1 && !has_serial)) {
            ok = px_finalists_add(finalists, candidate, error) != NULL;
        }
        has_serial |= kernel->team == 1;
    }
    return ok;
}

typedef struct {
    px_executor executor;
    px_group *group;         /* of the executor's domain, which follows the requests */
    mp_limb_t *a, *b, *flat; /* the group's own */
} multiplier;

static bool use_modulus(multiplier *m, const px_domain *domain, px_error *error) {
    if (m->group && mpz_cmp(m->executor.domain.modulus, domain->modulus) == 0) {
        return true;
    }
    const px_group_config config = px_method_group(&m->executor.candidate.label, m->executor.team);
    px_free(m->group);
    if (!(m->group = px_group_create(domain, &config, error))) {
        return false;
    }
    m->a = px_own(m->group, px_alloc_limbs(m->group->limbs));
    m->b = px_own(m->group, px_alloc_limbs(m->group->limbs));
    m->flat = px_own(m->group, px_alloc_limbs(px_flat_limbs(domain)));
    mpz_set(m->executor.domain.modulus, domain->modulus);
    return (m->group = px_if_complete(m->group)) || px_no_memory(error);
}

static bool build(px_executor *executor, const px_value *base, px_error *error) {
    (void)base;
    return use_modulus((multiplier *)executor, &executor->domain, error);
}

static void clear(px_executor *executor) {
    px_free(((multiplier *)executor)->group);
}

/* A chain enters and leaves the kernel's form once. */
static bool run(px_executor *executor, void *call, px_error *error) {
    multiplier *m = (multiplier *)executor;
    const px_batch *batch = call;
    for (size_t i = 0; i < batch->count; i++) {
        const px_request *task = &batch->tasks[batch->order[i]];
        if (i > 0 && px_cancel_poll(&executor->solver->world->cancel)) {
            break;
        }
        if (!use_modulus(m, task->domain, error)) {
            return false;
        }
        px_field *field = px_residues_field(m->group);
        px_flatten(m->flat, task->domain, &task->base);
        field->ops->encode(field, m->a, m->flat);
        px_limbs_from_mpz(m->flat, px_flat_limbs(task->domain), task->k);
        field->ops->encode(field, m->b, m->flat);
        field->ops->mul(field, m->a, m->a, m->b, PX_MAX(batch->repeat, 1));
        m->group->ops->store(m->group, m->flat, m->a);
        px_unflatten(&batch->results[batch->order[i]], task->domain, m->flat);
    }
    return true;
}

static void describe(const px_executor *executor, const char *what, char *text, size_t size) {
    const px_candidate *c = &executor->candidate;
    snprintf(text, size, "%s for modmul on %zu bits: kernel %s; 1 ranks x %d; predicted %.1f us",
             what, px_domain_bits(&executor->domain), c->label.kernel, c->team, 1e6 * c->seconds);
}

static const px_executor_type executor_type = {
    .object = PX_EXECUTOR,
    .size = sizeof(multiplier),
    .choose = choose,
    .run = run,
    .build = build,
    .clear = clear,
    .describe = describe,
};

static bool run_tasks(px_solver *solver, const px_problem *problem, px_batch tasks,
                      px_error *error) {
    px_sort_tasks(tasks);
    return px_run_batches(solver, &executor_type, problem, tasks, error);
}

static bool solve(px_solver *solver, const px_problem *problem, px_error *error) {
    return px_solve_by_tasks(solver, problem, run_tasks, error);
}

const px_operation px_modular_multiplication = {
    .commands = {{.workload = &px_modmul}},
    .executor = &executor_type,
    .solve = solve,
};
