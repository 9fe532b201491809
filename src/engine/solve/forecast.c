#include "solve/forecast.h"

#include "base/rng.h"
#include "solve/calibrate.h"
#include "solve/crew.h"

void px_forecast_free(px_forecast *forecast) {
    px_free(forecast->points);
    px_free(forecast->cuts);
    *forecast = (px_forecast){0};
}

static bool add_message_cost(px_forecast *forecast, px_query *query, px_solver *solver,
                             const px_forecast_query *asked, const px_work *work,
                             const px_recipe *recipe, px_error *error) {
    forecast->message_measured = asked->message_seconds < 0 && solver->world->size > 1;
    if (forecast->message_measured) {
        const px_calibration *core =
            px_calibrate(solver, &asked->method, work, px_kernel_find(recipe->method.kernel),
                         recipe->team, error);
        if (!core || !px_calibrate_messages(&query->costs, solver, core->costs.element_bytes,
                                            solver->world->size, false, error)) {
            return false;
        }
    } else if (asked->message_seconds > 0) {
        query->costs.message = asked->message_seconds;
    }
    forecast->message_seconds = query->costs.message;
    return true;
}

static void keep_points(px_forecast *forecast, const px_plan *plan) {
    forecast->point_count = (size_t)plan->part_count;
    for (int i = 0; i < plan->part_count; i++) {
        forecast->points[i] = plan->parts[i].point;
    }
}

static bool lay_out(px_forecast *forecast, const px_schedule *schedule, const px_query *query,
                    px_error *error) {
    const size_t room = (size_t)query->ranks + 1;
    px_plan plan = {.parts = px_alloc(room, sizeof(px_part))};
    forecast->points = px_alloc(room, sizeof *forecast->points);
    forecast->cuts = px_alloc(room, sizeof *forecast->cuts);
    if (!plan.parts || !forecast->points || !forecast->cuts) {
        px_free(plan.parts);
        return px_no_memory(error);
    }
    px_plan_whole(&plan, query);
    const double serial = plan.seconds;
    (schedule->points ? schedule->points : schedule->plan)(&plan, query);
    keep_points(forecast, &plan);

    schedule->plan(&plan, query);
    forecast->cut_count = (size_t)plan.part_count;
    for (int i = 0; i < plan.part_count; i++) {
        forecast->cuts[i] = plan.parts[i].end;
    }
    forecast->method.window = plan.parts[0].window;
    forecast->density = px_density(query, plan.parts[0].window);
    forecast->predicted_seconds = plan.seconds;
    forecast->predicted_speedup = serial / plan.seconds;
    forecast->speedup_limit = serial / ((double)query->bits * query->costs.dbl);
    px_free(plan.parts);
    return true;
}

static bool predict(px_forecast *forecast, px_solver *solver, const px_forecast_query *asked,
                    const px_work *work, px_error *error) {
    px_method method = asked->method;
    if (!*method.schedule) {
        px_name_copy(method.schedule, "balanced");
    }
    if (!*method.recoding) {
        px_name_copy(method.recoding, method.window ? "window" : "binary");
    }
    method.ranks = method.ranks ? method.ranks : 2;
    px_recipe recipe;
    bool ok = px_recipe_choose(&recipe, solver, &method, work, error);
    px_query query = recipe.query;
    ok = ok && add_message_cost(forecast, &query, solver, asked, work, &recipe, error);
    if (ok) {
        const px_schedule *schedule = px_schedule_find(method.schedule);
        forecast->paper_ranks = schedule->paper_ranks ? schedule->paper_ranks(&query) : 1;
        forecast->best_ranks = px_best_ranks(schedule, &query);
        query.ranks = asked->method.ranks ? asked->method.ranks : forecast->paper_ranks;
        forecast->method = recipe.method;
        forecast->method.ranks = query.ranks;
        forecast->exponent_bits = work->bits;
        forecast->phi_measured = asked->phi <= 0;
        forecast->phi = forecast->phi_measured ? px_recipe_phi(&recipe) : asked->phi;
        forecast->doubling_seconds = query.costs.dbl;
        ok = lay_out(forecast, schedule, &query, error);
    }
    px_recipe_free(&recipe);
    return ok;
}

static bool lead(px_forecast *forecast, px_solver *solver, const px_forecast_query *asked,
                 px_error *error) {
    if ((!asked->curve && (asked->bits < 1 || asked->bits > PX_MAX_BITS)) ||
        asked->exponent_bits > PX_MAX_BITS) {
        return px_bad_input(error, "a length must be between 1 and %d bits", PX_MAX_BITS);
    }
    if (!(asked->phi >= 0 && asked->phi <= 1e6)) {
        return px_bad_input(error, "phi must be above 0 and at most 1000000");
    }
    if (!(asked->density >= 0 && asked->density <= 1)) {
        return px_bad_input(error, "the density must be above 0 and at most 1");
    }
    px_domain residues;
    px_domain_init(&residues);
    if (!asked->curve) {
        px_rng rng = px_rng_make(1, asked->bits);
        px_rng_exact_bits(residues.modulus, &rng, asked->bits);
        mpz_setbit(residues.modulus, 0);
    }
    px_work work = {.workload = asked->curve ? PX_KP : PX_MODEXP,
                    .domain = asked->curve ? asked->curve : &residues,
                    .count = 1,
                    .density = asked->density,
                    .phi = asked->phi,
                    .pretend = true};
    work.bits = asked->exponent_bits ? asked->exponent_bits : px_scalar_bits(work.domain);
    const bool ok = predict(forecast, solver, asked, &work, error);
    px_domain_clear(&residues);
    return ok;
}

bool px_forecast_make(px_forecast *forecast, px_solver *solver, const px_forecast_query *query,
                      px_error *error) {
    *forecast = (px_forecast){0};
    if (solver->world->rank != 0) {
        return px_crew_serve(solver, error);
    }
    return px_crew_dismiss(solver, lead(forecast, solver, query, error), error);
}
