#include "solve/table_plan.h"

void px_write_table_plan(px_json *json, const px_table_choice *choice, double build_seconds) {
    const px_table_plan *plan = &choice->recipe.plan;
    const size_t batch = choice->query.batch;
    px_json_string(json, "table", px_table_kind_name(plan));
    px_json_integer(json, "teeth", plan->comb.teeth);
    px_json_unsigned(json, "spacing", plan->comb.spacing);
    px_json_unsigned(json, "blocks", plan->comb.blocks);
    px_json_bool(json, "signed_digits", plan->comb.is_signed);
    px_json_integer(json, "slices", plan->slices);
    px_json_integer(json, "copies", plan->copies);
    px_json_unsigned(json, "planned_requests", choice->query.requests);
    px_json_unsigned(json, "table_bytes", plan->bytes);
    px_json_number(json, "table_seconds", build_seconds);
    px_json_number(json, "repaid_after", px_table_repaid_after(choice, build_seconds));
    px_json_number(json, "predicted_seconds", px_table_call_seconds(plan, batch) / (double)batch);
    px_json_number(json, "predicted_seconds_without_table",
                   px_seconds_without_table(&choice->query, batch, choice->processors));
}
