/* Prepared points and bases. They go to their ranks once, as the terms of an MSM whose scalars are
 * 0, and are checked on the way. Later calls send only scalars.
 *
 * The copies serve scalars up to a planned length, and on residues only positive ones. Rank 0 keeps
 * the points too, and sums the terms of any other scalars as a plain MSM. */
#include <math.h>

#include "arith/curve/curve.h"
#include "base/clock.h"
#include "ops/msm/msm.h"

struct px_prepared {
    px_msm_call call; /* first, so that `pack_scalars` finds the rest */
    px_selection *selection;
    px_method method;   /* as it was asked for */
    px_problem problem; /* of the plain MSMs, on that method's processors */
    px_domain domain;
    px_value *values;
    size_t count, bits;
    mpz_t period; /* that scalars are reduced by; 0 if they are not */
    bool split;
    mpz_t zero, reduced;
    px_value rest;

    /* Of the call in progress. */
    px_term_source given;
    size_t next, misfits;
};

static void clear(void *prepared) {
    px_prepared *p = prepared;
    px_free(p->selection);
    px_domain_clear(&p->domain);
    px_value_clear(&p->call.value);
    px_value_clear(&p->rest);
    mpz_clears(p->period, p->zero, p->reduced, NULL);
}

static mpz_srcptr scalar_at(const px_prepared *p, size_t index) {
    return p->given.at(p->given.terms, p->given.first + index).k;
}

static inline bool fits(const px_prepared *p, mpz_srcptr k) {
    return mpz_sgn(p->period)
               ? mpz_size(k) <= px_limbs_for(PX_MAX_SCALAR_BITS)
               : px_bit_length(k) <= p->bits && (mpz_sgn(k) >= 0 || p->domain.kind != PX_RESIDUES);
}

/* A term of the plain MSM. */
static px_term misfit_at(const void *prepared, size_t index) {
    const px_prepared *p = prepared;
    const px_value *value = &p->values[index];
    mpz_srcptr k = p->given.at ? scalar_at(p, index) : p->zero;
    return (px_term){fits(p, k) ? p->zero : k, value->x, value->y, value->infinity};
}

static void pack_scalars(px_msm_call *call, mp_limb_t *records, size_t count) {
    px_prepared *p = (px_prepared *)call;
    const size_t limbs = call->form.scalar_limbs + 1;
    for (; count > 0; count--, records += limbs) {
        mpz_srcptr k = scalar_at(p, p->next++);
        if (!fits(p, k)) {
            p->misfits++;
            k = p->zero;
        } else if (p->split ? mpz_sgn(k) < 0 || mpz_cmp(k, p->period) >= 0
                            : px_bit_length(k) > p->bits) {
            mpz_mod(p->reduced, k, p->period);
            k = p->reduced;
        }
        px_put_limbs(records, limbs, k);
        if (mpz_sgn(k) < 0) {
            mpn_neg(records, records, (mp_size_t)limbs);
        }
    }
}

bool px_prepared_sum(px_prepared *p, px_value *result, px_term_source scalars, size_t count,
                     px_error *error) {
    if (count != p->count) {
        const bool on_curve = p->domain.kind != PX_RESIDUES;
        return px_bad_input(error, "%zu %s are given for %zu prepared %s; give one for each, or 0",
                            count, on_curve ? "scalars" : "exponents", p->count,
                            on_curve ? "points" : "bases");
    }
    p->given = scalars;
    p->next = p->misfits = 0;
    p->call.total = result;
    px_msm_start(result, &p->domain);
    if (!px_selection_run(p->selection, &p->call, (double)count, p->bits, error)) {
        return false;
    }
    if (p->misfits == 0) {
        return true;
    }
    const px_term_source misfits = {&p->domain, misfit_at, p, .skips_zeros = true};
    const bool ok = px_msm_solve_one(p->selection->solver, &p->rest, &p->problem, misfits, error);
    px_value_combine(result, &p->domain, result, &p->rest);
    return ok;
}

static bool copy_points(px_prepared *p, px_solver *solver, px_term_source points, px_error *error) {
    bool ok = (p->values = px_own(p, px_alloc_values(p->problem.terms))) || px_no_memory(error);
    for (; ok && p->count < p->problem.terms; p->count++) {
        const px_request term = px_view_term(&points, p->count);
        px_value_set(&p->values[p->count], &term.base);
        ok = px_loop_goes_on(solver, p->count, error);
    }
    return ok;
}

static bool choose(px_prepared *p, px_solver *solver, const px_method *method,
                   const px_prepared_spec *spec, px_error *error) {
    px_work *work = &p->call.work;
    PX_SCOPED(px_finalists, finalists);
    *work = (px_work){p->problem.workload, &p->domain, .bits = p->bits, (double)p->bits, p->count};
    if (px_msm_choose(&finalists, solver, method, work, spec, error)) {
        p->split = ((px_msm_recipe *)finalists.list->recipe)->plan.method.split;
        p->selection = px_selection_create(solver, &finalists, work, error);
    }
    return p->selection != NULL;
}

px_prepared *px_prepared_open(px_solver *solver, const px_problem *problem, px_term_source points,
                              const px_prepared_spec *spec, px_error *error) {
    const px_domain *domain = points.domain;
    const bool sound =
        px_method_check_ranges(&problem->method, error) &&
        (domain->kind != PX_RESIDUES || px_check_modulus(&(px_request){.domain = domain}, error)) &&
        (spec->bits <= PX_MAX_SCALAR_BITS ||
         px_bad_input(error, "exponent_bits is too large; the limit is %zu", PX_MAX_SCALAR_BITS));
    px_prepared *p = sound ? px_new(sizeof *p, clear, error) : NULL;
    if (!p) {
        return NULL;
    }
    const double start = px_now();
    px_domain_init(&p->domain);
    px_domain_set(&p->domain, domain);
    px_value_init(&p->call.value);
    px_value_init(&p->rest);
    mpz_inits(p->period, p->zero, p->reduced, NULL);
    px_scalar_modulus(p->period, domain);
    p->bits = spec->bits ? spec->bits : px_scalar_bits(domain);
    if (mpz_sgn(p->period) && p->bits >= px_bit_length(p->period)) {
        p->bits = px_bit_length(p->period);
    } else {
        mpz_set_ui(p->period, 0);
    }
    p->call.pack = pack_scalars;
    p->call.form.scalar_limbs = px_limbs_for(p->bits + 1) - 1;
    p->method = problem->method;
    p->problem = (px_problem){&px_msm, problem->workload, .terms = problem->terms};
    p->problem.method.ranks = problem->method.ranks;
    p->problem.method.threads = problem->method.threads;
    if (!copy_points(p, solver, points, error) ||
        !choose(p, solver, &problem->method, spec, error) ||
        !px_msm_solve_one(solver, &p->rest, &p->problem,
                          (px_term_source){&p->domain, misfit_at, p, .selection = p->selection},
                          error)) {
        px_free(p);
        return NULL;
    }
    if (p->domain.subgroup == PX_SUBGROUP_CHECK) { /* that has now been done */
        p->domain.subgroup = PX_SUBGROUP_ASSUME;
    }
    px_leader_of(p->selection)->candidate.build_seconds = px_now() - start;
    return p;
}

void px_prepared_serve(px_prepared *prepared, px_problem *problem) {
    px_term_source *source = problem->handle;
    source->prepared = prepared;
    source->domain = &prepared->domain;
    problem->method = prepared->method;
}

bool px_prepared_is_short(const px_prepared *prepared, const px_problem *problem) {
    enum { MOST_TERMS = 4, FEWEST_SUMS = 128 };
    return problem->terms == prepared->count && problem->terms <= MOST_TERMS &&
           problem->count >= FEWEST_SUMS;
}

px_request px_view_term(const void *source, size_t index) {
    static mp_limb_t limb; /* never written */
    const mpz_t zero = MPZ_ROINIT_N(&limb, 0);
    const px_term_source *s = source;
    const px_term term = s->at(s->terms, s->first + index);
    return (px_request){s->domain,
                        s->prepared
                            ? s->prepared->values[(s->first + index) % s->prepared->count]
                            : (px_value){{*term.x}, {term.y ? *term.y : *zero}, term.infinity},
                        {term.k ? *term.k : *zero}};
}

const px_executor *px_prepared_executor(const px_prepared *prepared) {
    return px_leader_of(prepared->selection);
}

double px_prepared_repaid_after(const px_msm_recipe *recipe, double build_seconds) {
    const double saved = recipe->plain_seconds - recipe->plan.seconds;
    return saved > 0 ? ceil(build_seconds / saved) : INFINITY;
}
