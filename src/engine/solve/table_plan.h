/* A fixed base's plan as JSON, for `plan` and for manifests. */
#ifndef PX_RECORD_TABLE_PLAN_H
#define PX_RECORD_TABLE_PLAN_H

#include "io/json.h"
#include "solve/table_choice.h"

/* Adds members to an open object. The build's time may be measured or predicted. */
void px_write_table_plan(px_json *json, const px_table_choice *choice, double build_seconds);

#endif
