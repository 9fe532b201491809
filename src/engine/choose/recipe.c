#include "choose/recipe.h"

bool px_recipe_copy(px_recipe *r, const px_recipe *recipe) {
    const px_plan *plan = &recipe->plan;
    px_plan room;
    const bool ok = px_plan_init(&room, plan->ranks);
    *r = *recipe;
    r->plan.parts = room.parts;
    r->plan.assignments = room.assignments;
    if (ok) {
        memcpy(room.parts, plan->parts, (size_t)plan->part_count * sizeof *plan->parts);
        memcpy(room.assignments, plan->assignments,
               (size_t)plan->ranks * sizeof *plan->assignments);
    }
    return ok;
}

void px_recipe_free(px_recipe *recipe) {
    px_plan_free(&recipe->plan);
}

px_method px_recipe_label(const px_recipe *recipe) {
    px_method method = recipe->method;
    if (*recipe->lanes) {
        px_name_copy(method.kernel, recipe->lanes);
        px_name_copy(method.recoding, "none");
        px_name_copy(method.coords, "none");
        method.window = 0;
    }
    return method;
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

const px_lanes_kernel *px_lanes_find(const char *name) {
    const px_lanes_kernel *const *kernel = px_lanes_kernels;
    while (*kernel && strcmp((*kernel)->name, name) != 0) {
        kernel++;
    }
    return *kernel;
}
