#include "bench/count.h"

#include "bench/bench.h"
#include "bench/split/split.h"
#include "bench/summary.h"
#include "ops/power/power.h"

static void write_rows(FILE *csv, const px_label *label, const px_counts *totals, int ranks,
                       double rounds, double phi) {
    for (int rank = 0; rank <= ranks; rank++) {
        const px_counts *sum = &totals[rank];
        const double doublings = (double)sum->doublings / rounds;
        const double additions = (double)sum->additions / rounds;
        px_label_csv(csv, label);
        fprintf(csv, rank < ranks ? ",%d" : ",critical", rank);
        fprintf(csv, ",%.10g,%.10g,%.10g,%.10g,%.10g,%.6g,%.10g\n", doublings, additions,
                (double)sum->products / rounds, (double)sum->squarings / rounds,
                (double)sum->inversions / rounds, phi, doublings + phi * additions);
    }
}

static bool run_rounds(px_counts *totals, px_worker *workers, const px_label *label, size_t rounds,
                       px_counts *counts, px_error *error) {
    const px_recipe *recipe = workers->recipe;
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    const bool split = recipe->method.split != NULL;
    PX_REQUEST(request, NULL);
    bool ok = true;
    for (size_t round = 0; ok && round < rounds; round++) {
        PX_AT_EXIT(px_script_free) px_script script = {.recipe = recipe};
        for (size_t i = 0; ok && i < recipe->count; i++) {
            px_case_draw(&request, NULL, label->of, round, i);
            px_worker_set(workers, i, &request);
            ok = !split || px_script_add(&script, request.k, error);
        }
        for (int rank = 0; ok && split && rank < recipe->plan.ranks; rank++) {
            ok = px_worker_take_steps(&workers[rank], &script.steps[rank], error);
        }
        ok = ok && px_run_virtual_ranks(totals, schedule, workers, recipe->plan.ranks,
                                        recipe->count, counts, px_recipe_phi(recipe), error);
        for (size_t i = 0; ok && split && i < recipe->count; i++) {
            px_case_draw(&request, NULL, label->of, round, i);
            ok = px_check_result(label, round, &request, px_worker_result(workers, i), error);
        }
    }
    return ok;
}

bool px_count_candidate(FILE *csv, const px_case *c, const px_candidate *candidate, size_t rounds,
                        px_error *error) {
    const px_recipe *recipe = candidate->recipe;
    const px_label label = px_label_of(c, recipe->count, candidate);
    const int ranks = recipe->plan.ranks;
    px_counts counts = {0};
    px_group_config config = px_method_group(&recipe->method, NULL);
    config.counts = &counts;
    if (config.kernel->takes_threads) { /* it does the same products as any other kernel */
        config.kernel = px_kernel_find("montgomery");
        config.field.arity = 0;
    }
    PX_OWNED px_group *inner = px_group_create(&c->sample.domain, &config, error);
    if (!inner) {
        return false;
    }
    px_observed_group counting;
    px_count_group(&counting, inner, &counts);
    px_worker *workers = px_own(inner, px_alloc((size_t)ranks, sizeof *workers));
    px_counts *totals = px_own(inner, px_alloc((size_t)ranks + 1, sizeof *totals));
    bool ok = workers && totals;
    for (int i = 0; ok && i < ranks; i++) {
        ok = px_worker_init(&workers[i], &counting.group, recipe, &c->sample.domain);
    }
    ok = ok ? run_rounds(totals, workers, &label, rounds, &counts, error) : px_no_memory(error);
    for (int i = 0; ok && c->sample.domain.kind == PX_RESIDUES && i <= ranks; i++) {
        totals[i].products = totals[i].additions; /* this group's operations are the field's */
        totals[i].squarings = totals[i].doublings;
    }
    if (ok) {
        write_rows(csv, &label, totals, ranks, (double)rounds, px_recipe_phi(recipe));
    }
    for (int i = 0; workers && i < ranks; i++) {
        px_worker_clear(&workers[i]);
    }
    return ok;
}

typedef struct {
    px_solver *solver;
    size_t rounds;
    double phi;
    px_summary summary;
    bool counted_any;
    px_error skip;
} count_run;

static bool count_batch(count_run *s, const px_case *c, size_t batch, px_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < c->grid->method_count; i++) {
        const px_method method = px_grid_method(c->grid, i);
        PX_SCOPED(px_finalists, finalists);
        px_work work;
        bool exists = px_case_work(&work, c, batch, &s->skip);
        work.phi = s->phi;
        work.virtual_ranks = true;
        exists = exists && px_split_choose(&finalists, s->solver, method, &work, &s->skip);
        if (exists) {
            fputs(s->counted_any ? "" : PX_COUNT_COLUMNS "\n", stdout);
            s->counted_any = true;
            ok = px_count_candidate(stdout, c, finalists.list, s->rounds, error);
        } else if (s->skip.status != PX_BAD_INPUT) {
            *error = s->skip;
            ok = false;
        } else {
            px_summary_skip(&s->summary, c, &method, &s->skip);
        }
    }
    return ok;
}

bool px_count(const px_grid *grid, size_t rounds, double phi, px_error *error) {
    if (px_plain_operation(grid->workload) != &px_power) {
        return px_bad_input(error, "count takes modexp or kp; `bench modmul` shows a "
                                   "multiplication's counted critical path");
    }
    count_run s = {.solver = px_solver_open_alone(error), .rounds = rounds, .phi = phi};
    bool ok = s.solver != NULL;
    for (size_t i = 0; ok && i < grid->case_count; i++) {
        PX_AT_EXIT(px_case_close) px_case c;
        ok = px_case_open(&c, grid, i, grid->variants, error);
        for (size_t j = 0; ok && j < grid->batches.count; j++) {
            ok = count_batch(&s, &c, grid->batches.items[j], error);
        }
    }
    px_summary_finish(&s.summary);
    px_solver_close(s.solver);
    return ok && (s.counted_any ||
                  px_bad_input(error, "no combination can be counted: %s", s.skip.message));
}
