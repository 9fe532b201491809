#include "ops/power/forecast.h"

#include "base/rng.h"
#include "ops/power/choose.h"

/* What the pointers of a parexp_plan point to. */
typedef struct {
    px_method method;
    double *points;
    size_t cuts[];
} plan_storage;

void px_forecast_free(parexp_plan *plan) {
    plan_storage *storage = plan->storage;
    if (storage) {
        px_free(storage->points);
        px_free(storage);
    }
    *plan = (parexp_plan){0};
}

static bool within(const char *name, double value, double least, double most, px_error *error) {
    return (value >= least && value <= most) ||
           px_bad_input(error, "%s is not within the limits; give a number from %.10g to %.10g",
                        name, least, most);
}

static bool check_query(const parexp_query *q, bool on_curve, px_error *error) {
    return (on_curve || within("bits", (double)q->bits, 1, PX_MAX_BITS, error)) &&
           (q->exponent_bits == 0 ||
            within("exponent_bits", (double)q->exponent_bits, 1, PX_MAX_SCALAR_BITS, error)) &&
           (q->phi == 0 || within("phi", q->phi, 1e-6, 1e6, error)) &&
           (q->density == 0 || within("density", q->density, 1e-6, 1, error)) &&
           (!q->message_given || within("message_seconds", q->message_seconds, 0, 1e3, error));
}

static bool lay_out(parexp_plan *r, const px_recipe *recipe, const px_query *query,
                    px_error *error) {
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    const size_t room = (size_t)query->ranks + 1;
    plan_storage *storage = r->storage = px_alloc(1, sizeof *storage + room * sizeof(size_t));
    px_plan plan;
    if (!px_plan_init(&plan, query->ranks) || !storage ||
        !(storage->points = px_alloc(room, sizeof(double)))) {
        px_plan_free(&plan);
        return px_no_memory(error);
    }
    px_plan_whole(&plan, query);
    const double serial = plan.seconds;
    (schedule->points ? schedule->points : schedule->plan)(&plan, query);
    for (; r->point_count < (size_t)plan.part_count; r->point_count++) {
        storage->points[r->point_count] = plan.parts[r->point_count].point;
    }
    schedule->plan(&plan, query);
    for (; r->cut_count < (size_t)plan.part_count; r->cut_count++) {
        storage->cuts[r->cut_count] = plan.parts[r->cut_count].end;
    }
    const px_method *m = &storage->method;
    storage->method = recipe->method;
    r->method = (parexp_method){m->schedule,
                                m->recoding,
                                m->kernel,
                                m->coords,
                                m->generic ? "generic" : "tuned",
                                plan.parts[0].window,
                                m->arity,
                                query->ranks,
                                m->threads};
    r->points = storage->points;
    r->cuts = storage->cuts;
    r->density = px_density(query, plan.parts[0].window);
    r->predicted_seconds = plan.seconds;
    r->predicted_speedup = serial / plan.seconds;
    r->speedup_limit = serial / ((double)query->bits * query->costs.dbl);
    px_plan_free(&plan);
    return true;
}

static bool predict(parexp_plan *r, px_solver *solver, const parexp_query *asked,
                    const px_recipe *recipe, int ranks, px_error *error) {
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    px_query query = recipe->query;
    r->message_measured = !asked->message_given && solver->world->size > 1;
    if (r->message_measured) {
        query.link = *px_measure_link(&solver->meter);
    } else if (asked->message_given) {
        query.link = (px_link){.latency = asked->message_seconds};
    }
    r->message_seconds = px_element_arrival(&query);
    r->doubling_seconds = query.costs.dbl;
    r->exponent_bits = recipe->bits;
    r->phi_measured = asked->phi == 0;
    r->phi = r->phi_measured ? px_recipe_phi(recipe) : asked->phi;
    r->paper_ranks = schedule->paper_ranks ? schedule->paper_ranks(&query) : 1;
    r->best_ranks = px_best_ranks(schedule, &query);
    if (schedule != &px_given_cuts) {
        query.ranks = ranks ? ranks : r->paper_ranks;
    }
    return lay_out(r, recipe, &query, error);
}

void px_sample_modulus(mpz_t modulus, size_t bits) {
    px_rng rng = px_rng_make(1, bits);
    px_rng_exact_bits(modulus, &rng, bits);
    mpz_setbit(modulus, 0);
}

bool px_forecast(parexp_plan *plan, px_solver *solver, const parexp_query *query,
                 const px_domain *curve, const px_method *method, px_error *error) {
    *plan = (parexp_plan){0};
    if (!check_query(query, curve != NULL, error)) {
        return false;
    }
    px_method papers = *method;
    if (!*method->schedule && method->cut_count == 0) {
        px_name_copy(papers.schedule, "balanced");
    }
    if (!*method->recoding) {
        px_name_copy(papers.recoding, method->window ? "window" : "binary");
    }
    papers.ranks = method->ranks || method->cut_count ? method->ranks : 2;
    px_domain residues;
    px_domain_init(&residues);
    if (!curve) {
        px_sample_modulus(residues.modulus, query->bits);
    }
    px_work work = {.workload = curve ? &px_kp : &px_modexp,
                    .domain = curve ? curve : &residues,
                    .count = 1,
                    .density = query->density,
                    .phi = query->phi,
                    .virtual_ranks = true};
    work.bits = query->exponent_bits ? query->exponent_bits : px_scalar_bits(work.domain);
    px_finalists finalists = {0};
    const bool ok = px_power_executor.choose(&finalists, solver, &papers, &work, error) &&
                    predict(plan, solver, query, finalists.list->recipe, method->ranks, error);
    px_finalists_free(&finalists);
    px_domain_clear(&residues);
    return ok;
}
