#include "ops/power/schedules/schedule.h"

void px_recipe_relocate(void *recipe) {
    px_plan *plan = &((px_recipe *)recipe)->plan;
    plan->assignments = (px_assignment *)((px_recipe *)recipe + 1);
    plan->parts = (px_part *)(plan->assignments + plan->ranks);
}

double px_recipe_phi(const px_recipe *recipe) {
    const px_costs *costs = &recipe->query.costs;
    const px_schedule *schedule = px_schedule_find(recipe->method.schedule);
    return (schedule->needs_digits ? costs->add : costs->add_prepared) / costs->dbl;
}

px_group_config px_recipe_group(const px_recipe *recipe, px_team *team) {
    const px_method *method = &recipe->method;
    return (px_group_config){.kernel = px_kernel_find(method->kernel),
                             .field = {team, method->arity},
                             .coords = strcmp(method->coords, "none") != 0 ? method->coords : NULL,
                             .generic = method->generic};
}
