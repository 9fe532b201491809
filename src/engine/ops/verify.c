#include "ops/verify.h"

#include <math.h>

#include "arith/curve/curve.h"
#include "base/clock.h"
#include "io/text.h"

/* Where time decides, a sum's sample has this many terms, so that one plan serves every sample. */
enum { SAMPLED_TERMS = 8 };

double px_reference_seconds(const px_workload *workload, const px_request *request) {
    const px_domain *domain = request->domain;
    const double product = 2e-8 + 2e-9 * pow((double)mpz_size(domain->modulus), 1.6);
    const double bits = workload->no_exponent ? 0 : (double)px_bit_length(request->k);
    return (2 + bits) * product * (domain->kind == PX_RESIDUES ? 1 : 80);
}

static void inject(const px_verifier *v, const px_problem *problem) {
    for (size_t i = 0; v->injects && i < problem->count; i++) {
        mpz_combit(problem->results[i].x, 0);
        problem->results[i].infinity = false;
    }
}

static px_request request_at(const px_problem *problem, size_t index) {
    const px_operation *operation = problem->operation;
    return operation->view_term && problem->handle ? operation->view_term(problem->handle, index)
                                                   : problem->requests[index];
}

static double expected_seconds(const px_verifier *v, const px_problem *problem, size_t index) {
    const px_request request = request_at(problem, index);
    return (v->pace > 0 ? v->pace : 1) * px_reference_seconds(problem->workload, &request);
}

/* How many of so many requests are due, in groups of `group` where time decides. */
static size_t count_due(px_verifier *v, const px_problem *problem, size_t count, size_t group) {
    if (v->share > 0) {
        v->credit -= v->share * (double)count;
        const size_t due = PX_MIN((size_t)ceil(PX_MAX(-v->credit - 1e-9, 0)), count);
        v->credit += (double)due;
        return due;
    }
    const double seconds =
        (double)group * expected_seconds(v, problem, px_rng_next(&v->rng) % count);
    const double groups = v->verified ? v->allowance / seconds : v->allowance + v->grace >= seconds;
    return groups < 1 ? 0 : group * (size_t)PX_MIN(groups, (double)count / (double)group);
}

/* Compares one result with the reference's sum over these requests. */
static bool compare(px_verifier *v, px_solver *solver, const px_problem *problem, size_t first,
                    size_t count, const px_value *found, px_error *error) {
    const px_workload *workload = problem->workload;
    const double start = px_real_seconds();
    double estimate = 0;
    PX_REQUEST(task, NULL);
    PX_VALUE(total);
    PX_VALUE(part);
    px_curve_cancel = &solver->world->cancel;
    bool right = true;
    for (size_t i = 0; right && i < count && !px_cancel_poll(px_curve_cancel); i++) {
        const px_request request = request_at(problem, first + i);
        if (!(right = workload->check(&request, error))) { /* it passed the same check in lanes */
            break;
        }
        if (workload->reduce) {
            workload->reduce(&task, &request);
        }
        workload->reference(i ? &part : &total, workload->reduce ? &task : &request);
        if (i > 0) {
            px_value_combine(&total, request.domain, &total, &part);
        }
        estimate += px_reference_seconds(workload, &request);
    }
    px_curve_cancel = NULL;
    right &= workload->on_curves ? px_value_equal(found, &total) : mpz_cmp(found->x, total.x) == 0;
    v->pace = estimate > 0 ? (px_real_seconds() - start) / estimate : v->pace;
    v->verified += count;
    const bool assumed = request_at(problem, first).domain->subgroup == PX_SUBGROUP_ASSUME;
    return px_solver_goes_on(solver, error) &&
           (right ||
            px_fail(error, PX_WRONG,
                    "wrong result: independent code gives another answer; %stest the cores "
                    "with `parexp-mpi nodes`",
                    assumed ? "check the subgroup in place of assuming it, or " : ""));
}

/* One result from each of so many equal stretches. */
static bool verify_results(px_verifier *v, px_solver *solver, const px_problem *problem,
                           px_error *error) {
    const size_t count = problem->count;
    const size_t due = count_due(v, problem, count, 1);
    const double end = v->share > 0 ? INFINITY : px_real_seconds() + v->allowance;
    for (size_t i = 0, result = 0, first = 0; i < due && (i == 0 || px_real_seconds() < end); i++) {
        const size_t low = (size_t)((__uint128_t)count * i / due);
        const size_t high = (size_t)((__uint128_t)count * (i + 1) / due);
        const size_t at = low + px_rng_next(&v->rng) % (high - low);
        for (; result < at; result++) {
            first += px_terms_of(problem, result);
        }
        const size_t terms = px_terms_of(problem, at);
        const bool too_long =
            v->share == 0 && expected_seconds(v, problem, first) > v->allowance + v->grace;
        if (terms > 0 && !too_long &&
            !compare(v, solver, problem, first, terms, &problem->results[at], error)) {
            return error->status == PX_WRONG && px_blame_member(error, NULL, at);
        }
    }
    return true;
}

static bool verify_run(px_verifier *v, px_solver *solver, const px_problem *problem, size_t count,
                       px_error *error) {
    const size_t terms = px_terms_of(problem, 0);
    const size_t first = px_rng_next(&v->rng) % (terms - count + 1);
    PX_VALUE(part);
    bool ok = true;
    if (count < terms) {
        PX_OWNED px_request *views = px_alloc(count, sizeof *views);
        ok = views || px_no_memory(error);
        for (size_t i = 0; ok && i < count; i++) {
            views[i] = request_at(problem, first + i);
        }
        const px_problem run = {problem->operation,
                                problem->workload,
                                problem->method,
                                .requests = views,
                                &part,
                                1,
                                count};
        ok = ok && px_solve(solver, &run, error);
        inject(v, &run);
    }
    ok = ok &&
         compare(v, solver, problem, first, count, count < terms ? &part : problem->results, error);
    return ok || (error->status == PX_WRONG && px_blame_member(error, NULL, first));
}

static bool verify_sum(px_verifier *v, px_solver *solver, const px_problem *problem,
                       px_error *error) {
    const size_t terms = px_terms_of(problem, 0);
    const size_t group = PX_MIN(terms, SAMPLED_TERMS);
    const size_t due = terms ? count_due(v, problem, terms, group) : 0;
    const size_t run = v->share > 0 || due == terms ? due : group;
    bool ok = true;
    for (size_t done = 0; ok && done < due; done += run) {
        ok = verify_run(v, solver, problem, run, error);
    }
    return ok;
}

bool px_verify(px_verifier *v, px_solver *solver, const px_problem *problem, px_error *error) {
    inject(v, problem);
    if (problem->count == 0 || (v->share == 0 && v->allowance + v->grace <= 0)) {
        return true;
    }
    const double start = px_real_seconds();
    const bool ok = problem->operation->combines && problem->count == 1
                        ? verify_sum(v, solver, problem, error)
                        : verify_results(v, solver, problem, error);
    v->allowance -= px_real_seconds() - start;
    return ok;
}
