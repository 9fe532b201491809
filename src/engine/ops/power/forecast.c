/* `plan`, and parexp_plan_make. */
#include "base/rng.h"
#include "io/text.h"
#include "ops/power/choose.h"
#include "ops/power/power.h"

/* What the pointers of a parexp_plan point to. It owns the cuts. */
typedef struct {
    px_method method;
    double points[];
} plan_storage;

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

    const size_t room = (size_t)query.ranks + 1;
    plan_storage *storage = r->storage = px_alloc(1, sizeof *storage + room * sizeof(double));
    size_t *cuts = px_own(storage, px_alloc(room, sizeof *cuts));
    px_plan plan;
    if (!px_plan_init(&plan, query.ranks) || !cuts) {
        px_free(plan.parts);
        return px_no_memory(error);
    }
    px_plan_whole(&plan, &query);
    const double serial = plan.seconds;
    query.keep_empty_parts = true; /* they have points, but no cuts */
    schedule->plan(&plan, &query);
    for (r->points = storage->points; r->point_count < (size_t)plan.part_count; r->point_count++) {
        storage->points[r->point_count] = plan.parts[r->point_count].point;
    }
    query.keep_empty_parts = false;
    schedule->plan(&plan, &query);
    for (r->cuts = cuts; r->cut_count < (size_t)plan.part_count; r->cut_count++) {
        cuts[r->cut_count] = plan.parts[r->cut_count].end;
    }
    px_method *m = &storage->method;
    *m = recipe->method;
    m->window = plan.parts[0].window;
    m->ranks = query.ranks;
    const char *formulas = m->generic ? "generic" : "tuned";
    r->method = (parexp_method){m->schedule, m->recoding, m->kernel, m->coords, formulas,
                                m->window,   m->arity,    m->ranks,  m->threads};
    r->density = px_density(&query, m->window);
    r->predicted_seconds = plan.seconds;
    r->predicted_speedup = serial / plan.seconds;
    r->speedup_limit = serial / ((double)query.bits * query.costs.dbl);
    px_free(plan.parts);
    return true;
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
    PX_DOMAIN(residues);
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
    PX_SCOPED(px_finalists, finalists);
    return px_power_executor.choose(&finalists, solver, &papers, &work, error) &&
           predict(plan, solver, query, finalists.list->recipe, method->ranks, error);
}

/* ---- What `plan` prints ---- */

static void print_json(const parexp_plan *plan, const px_plan_request *r) {
    px_json json = px_plan_json(r, &((const plan_storage *)plan->storage)->method);
    px_json_string(&json, "coords", plan->method.coords);
    px_json_string(&json, "formulas", plan->method.formulas);
    px_json_integer(&json, "arity", plan->method.arity);
    px_json_integer(&json, "threads", plan->method.threads);
    px_json_number(&json, "phi", plan->phi);
    px_json_bool(&json, "phi_measured", plan->phi_measured);
    px_json_number(&json, "density", plan->density);
    px_json_number(&json, "doubling_seconds", plan->doubling_seconds);
    px_json_number(&json, "message_seconds", plan->message_seconds);
    px_json_bool(&json, "message_measured", plan->message_measured);
    px_json_integer(&json, "paper_ranks", plan->paper_ranks);
    px_json_integer(&json, "best_ranks", plan->best_ranks);
    px_json_array(&json, "points");
    for (size_t i = 0; i < plan->point_count; i++) {
        px_json_number(&json, NULL, plan->points[i]);
    }
    px_json_end(&json);
    px_json_array(&json, "cuts");
    for (size_t i = 0; i < plan->cut_count; i++) {
        px_json_integer(&json, NULL, plan->cuts[i]);
    }
    px_json_end(&json);
    px_json_number(&json, "predicted_seconds", plan->predicted_seconds);
    px_json_number(&json, "predicted_speedup", plan->predicted_speedup);
    px_json_number(&json, "speedup_limit", plan->speedup_limit);
    px_json_end(&json);
}

static void print_costs(const parexp_plan *plan, const px_plan_request *r) {
    if (r->workload->on_curves) {
        fprintf(r->out, "kP on %s with a %zu-bit scalar\n", r->domain->name, plan->exponent_bits);
    } else {
        fprintf(r->out, "modexp with a %zu-bit modulus and a %zu-bit exponent\n", r->query.bits,
                plan->exponent_bits);
    }
    const plan_storage *storage = plan->storage;
    fprintf(r->out, "  method       %s\n", px_label_method(&storage->method).text);
    const char *doubling = r->workload->on_curves ? "doubling" : "squaring";
    const char *unmeasured =
        r->query.message_given ? "given" : "not measured; run under `mpirun -n 2` for that";
    fprintf(r->out, "  phi          %.4g (%s): %s over a %s\n", plan->phi,
            plan->phi_measured ? "measured" : "given",
            r->workload->on_curves ? "an addition" : "a multiplication", doubling);
    fprintf(r->out, "  density      %.4g of the digits are not zero\n", plan->density);
    fprintf(r->out, "  %s     %s\n", doubling, px_duration(plan->doubling_seconds).text);
    fprintf(r->out, "  message      %s (%s)\n", px_duration(plan->message_seconds).text,
            plan->message_measured ? "measured" : unmeasured);
    fprintf(r->out, "  paper ranks  %d, by Lara's formula\n", plan->paper_ranks);
    fprintf(r->out, "  best ranks   %d, with combining and messages paid for\n", plan->best_ranks);
}

static void print_parts(const parexp_plan *plan, FILE *out, const char *which) {
    fprintf(out, "%s, on %d rank%s", which, plan->method.ranks, plan->method.ranks == 1 ? "" : "s");
    if (plan->cut_count < plan->point_count) {
        fprintf(out, ", of which %zu would get no bits", plan->point_count - plan->cut_count);
    }
    fprintf(out, "\n  points      ");
    for (size_t i = 0; i < plan->point_count; i++) {
        fprintf(out, " %.2f", plan->points[i]);
    }
    fprintf(out, "\n  cuts        ");
    for (size_t i = 0; i < plan->cut_count; i++) {
        fprintf(out, " %zu", plan->cuts[i]);
    }
    fprintf(
        out, "\n  predicted    %s, %.3f times the same method on one rank (a model; limit %.3f)\n",
        px_duration(plan->predicted_seconds).text, plan->predicted_speedup, plan->speedup_limit);
}

bool px_print_power_plan(px_solver *solver, const px_plan_request *r, px_error *error) {
    const px_domain *curve = r->workload->on_curves ? r->domain : NULL;
    parexp_plan plan;
    bool ok = px_forecast(&plan, solver, &r->query, curve, &r->method, error);
    if (ok && px_arg(r->args, "json")) {
        print_json(&plan, r);
    } else if (ok) {
        /* Unless a rank count was asked for, each of the two optimal counts has its parts listed.
         */
        const bool asked = r->method.ranks || r->method.cut_count;
        const bool is_best = plan.best_ranks == plan.method.ranks;
        print_costs(&plan, r);
        print_parts(&plan, r->out,
                    asked     ? "The plan asked for"
                    : is_best ? "The best plan"
                              : "The paper's plan");
        if (!asked && !is_best) {
            px_method method = r->method;
            method.ranks = plan.best_ranks;
            px_free(plan.storage);
            if ((ok = px_forecast(&plan, solver, &r->query, curve, &method, error))) {
                print_parts(&plan, r->out, "The best plan");
            }
        }
    }
    px_free(plan.storage);
    return ok;
}
